// What outages.mjs runs in namespaces of its own.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { makeHome, startHost, until, writeFile, writeSkill } from '../support/index.mjs'
import { pendingChanges } from './share.mjs'

assert.match(readFileSync('/proc/self/uid_map', 'utf8'), /^\s*0\s+\d+\s+1\s*$/, 'run this through outages.mjs')

const IS_QUICK = process.argv.includes('--quick')
const BLOCK = 4096
const WATCH_QUOTA = '/proc/sys/user/max_inotify_watches'

const home = makeHome({ plugin: true })
const disk = join(home.home, 'disk')
home.store = join(disk, 'store')
mkdirSync(disk)
execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', disk])
for (const name of ['native', 'stored']) writeSkill(home.skills, name)
for (const name of ['registered', 'offered']) writeSkill(join(home.home, 'mine'), name)
writeSkill(join(home.workspace, '.dsh/skills'), 'local')
writeFile(join(home.skills, 'native/data.txt'), 'x'.repeat(3 * BLOCK))
const host = await startHost(home, { DSH_STORE_ROOT: home.store })

async function call(route, input) {
  const answer = await host.api(route, input)
  assert.ok(answer.ok, `${route}: ${answer.error}`)
  return answer
}

const problems = async () => (await call('/skills')).problems
const isOn = async (slug) =>
  (await call(`/skills?cwd=${home.workspace}`)).items.some((row) => row.slug === slug && row.linked)

/** Runs a turn in a new conversation, and tells whether the model got the skill. */
async function loads(name, options) {
  const { results } = await host.turn(await host.newSession(options), 'hello', [{ name: 'skill', args: { name } }])
  return results[0].includes(`Instructions of ${name}`)
}

/** All that the user would miss. */
async function belongings() {
  const routes = [`/skills?cwd=${home.workspace}`, '/settings', '/contexts', '/mcp', '/trash']
  const [skills, { settings }, { selections }, { servers }, trash] = await Promise.all(
    routes.map((route) => call(route)),
  )
  const rows = skills.items.map(({ slug, group, linked, pinned }) => [slug, group, linked, pinned])
  const data = readFileSync(join(home.skills, 'native/data.txt'), 'utf8')
  return { rows, data, settings, selections, servers: servers.map(({ name }) => name), trash: trash.items }
}

const CHANGES = [
  ['/skills/migrate', { slug: 'native' }],
  ['/skills/install', { source: join(home.home, 'mine/offered') }],
  ['/skills/unlink', { slug: 'stored' }],
  ['/skills/delete', { slug: 'native' }],
  ['/mcp/save', { server: { name: 'other', command: 'no-such-server' } }],
]
const WRITES = [
  ['/settings/save', { settings: { catalogBudget: 1 } }],
  ['/contexts/toggle', { sessionId: 'other', slug: 'native' }],
  ['/skills/pin', { slug: 'native', pinned: true }],
  ...CHANGES,
]

function assertRefusal({ error = 'it went through' }, route, cause) {
  assert.ok(cause.test(error) && error.includes(home.store), `${route}: ${error}`)
  return error
}

async function refusesEveryWrite(cause) {
  assert.ok(await loads('stored'))
  const errors = []
  for (const [route, input] of WRITES) errors.push(assertRefusal(await host.api(route, input), route, cause))
  return errors[0]
}

const filler = join(disk, 'filler')
const fill = () => assert.throws(() => writeFileSync(filler, Buffer.alloc(4 << 20)), { code: 'ENOSPC' })
// It is refused while a file is open for writing.
const remount = (mode) =>
  until(() => spawnSync('mount', ['-o', `remount,${mode}`, disk]).status === 0, `a ${mode} disk`)

function vanishing(folder, slug, during) {
  return {
    begin: () => renameSync(folder, `${folder}-away`),
    async during() {
      await until(async () => !(await isOn(slug)), `${slug} to go`)
      return during()
    },
    async end() {
      renameSync(`${folder}-away`, folder)
      await until(() => isOn(slug), `${slug} to come back`)
      assert.ok(await loads(slug), `${slug} loads once it is back`)
    },
  }
}

async function reported(path) {
  assert.ok(await loads('native'), 'other skills load meanwhile')
  const { message } = await until(async () => (await problems()).find((problem) => problem.path === path), path)
  return `${path}: ${message}`
}

function watches() {
  const folder = `/proc/${host.pid}/fdinfo`
  const described = (handle) => spawnSync('grep', ['-s', '^inotify', join(folder, handle)]).stdout
  return readdirSync(folder).map(described).join('')
}
const isWatched = (folder) => watches().includes(` ino:${statSync(folder).ino.toString(16)} `)
const quota = readFileSync(WATCH_QUOTA)

const OUTAGES = {
  'read-only store': {
    begin: () => remount('ro'),
    during: () => refusesEveryWrite(/Read-only/),
    end: () => remount('rw'),
  },
  'full disk': { begin: fill, during: () => refusesEveryWrite(/No space/), end: () => rmSync(filler) },
  'disk that fills during a change': {
    async during() {
      const before = await belongings()
      let refusals = 0
      for (const [route, input] of IS_QUICK ? CHANGES.slice(0, 1) : CHANGES) {
        for (let room = 0; ; room += BLOCK, refusals++) {
          fill()
          truncateSync(filler, statSync(filler).size - room)
          const answer = await host.api(route, input)
          rmSync(filler)
          if (answer.ok) await call('/history/undo', { id: answer.change })
          else assertRefusal(answer, route, /No space/)
          await until(() => pendingChanges(home).length === 0, 'the change to be reverted')
          assert.deepEqual(await belongings(), before, `${route} with room for ${room} bytes`)
          if (answer.ok) break
        }
      }
      return `${refusals} refusals, each at a later write`
    },
  },
  'vanished store': vanishing(home.store, 'stored', () => reported(home.store)),
  'vanished registered skill': vanishing(join(home.home, 'mine'), 'registered', () =>
    reported(join(home.home, 'mine/registered')),
  ),
  'vanished root': vanishing(home.skills, 'native', async () => {
    assert.ok(await loads('local'))
    const { items } = await call('/skills/links')
    assert.deepEqual(
      items.map(({ state }) => state),
      ['missing', 'missing'],
    )
    return `${items[0].path}: missing`
  }),
  'vanished workspace': {
    ...vanishing(home.workspace, 'local', async () => assert.ok(await loads('native', { cwd: home.home }))),
    // DSH is started in it.
    keepsRunning: true,
  },
  'no watches left': {
    begin: () => writeFileSync(WATCH_QUOTA, '0'),
    async during() {
      for (const description of ['First', 'Second']) {
        writeSkill(home.skills, 'unwatched', { description })
        await until(async () => (await call('/skills')).items.some((row) => row.description === description), 'an edit')
      }
      assert.ok((await loads('unwatched')) && !isWatched(join(home.skills, 'unwatched')))
    },
    async end() {
      writeFileSync(WATCH_QUOTA, quota)
      if (!IS_QUICK) await until(() => isWatched(join(home.skills, 'unwatched')), 'the folder to be watched')
      rmSync(join(home.skills, 'unwatched'), { recursive: true })
      await until(async () => !(await isOn('unwatched')), 'the skill to go')
    },
  },
}

await call('/skills/migrate', { slug: 'stored' })
await call('/skills/register', { items: [{ sourcePath: join(home.home, 'mine/registered') }] })
await call('/skills/pin', { slug: 'stored', pinned: true })
await call('/mcp/save', { server: { name: 'kept', command: 'no-such-server' } })

const said = {}
let catalogBudget = 3000
try {
  for (const [name, { begin, during, end, keepsRunning }] of Object.entries(OUTAGES)) {
    console.error(name)
    const before = await belongings()
    await begin?.()
    said[name] = (await during())?.replaceAll(home.home, '~') ?? ''
    if (!IS_QUICK && begin && !keepsRunning) await host.restart().then(during)
    await end?.()
    assert.deepEqual(await belongings(), before)
    await call('/settings/save', { settings: { catalogBudget: catalogBudget++ } })
    await until(async () => (await problems()).length === 0, 'the problems to be withdrawn')
  }
} finally {
  await host.stop()
}
console.log(JSON.stringify(said))
