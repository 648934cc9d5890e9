// Installing, switching off, and failing without harm to DSH.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { API, dshPlugin, installPlugin, makeHome, startHost, until, writeFile, writeSkill } from './support/index.mjs'
import { ROUTES } from './support/routes.mjs'

const loadTide = [{ name: 'skill', args: { name: 'tide' } }]
const STOCK = /A skill is a reusable set/

async function boot(t, home, env) {
  writeSkill(home.skills, 'tide', { description: 'Reads tide tables', body: 'High water first.' })
  writeSkill(home.skills, 'weekly', { name: 'Weekly Report' })
  const host = await startHost(home, env)
  t.after(() => host.stop())
  return host
}

async function assertStock(host) {
  const id = await host.newSession()
  const { requests, results } = await host.turn(id, 'hello', loadTide)
  assert.match(requests[0].text, STOCK)
  assert.doesNotMatch(`${requests[0].toolNames} ${requests[0].text}`, /skill_query|dsh-smc manages|weekly-report/)
  assert.match(results[0], /High water first/)
  assert.deepEqual(
    (await host.picker(id)).map(({ name }) => name),
    ['tide'],
  )
}

test('from stock DSH to the plugin and back', async (t) => {
  const home = makeHome()
  const bundled = join(home.home, 'bundled')
  const host = await boot(t, home, { DSH_BUNDLED_SKILL_DIR: bundled })
  const early = await host.newSession()
  await host.turn(early, 'hello')
  await host.restart(() => installPlugin(home))

  await t.test('a conversation begun before the install keeps its catalog and gets the difference', async () => {
    const { requests, results } = await host.turn(early, 'again', loadTide)
    assert.doesNotMatch(requests.at(-1).text, /No skills are currently available/)
    assert.equal(requests.at(-1).text.split('Reads tide tables').length, 2)
    assert.match(requests[0].text, /Skills enabled or changed:\n- `weekly-report`/)
    assert.match(results[0], /High water first/)
  })

  await t.test('no route answers without the sign-in', async () => {
    const forged = host.cookie.replace(/=[^;]*/g, '=forged')
    for (const { path, method } of ROUTES) {
      for (const headers of [{}, { cookie: forged }]) {
        assert.equal((await fetch(host.url + API + path, { method, headers })).status, 401, path)
      }
      // A link or an image on another site can make a signed-in browser send a GET.
      if (method === 'POST') assert.match(`${(await host.request(API + path)).status}`, /^40[45]$/, path)
    }
    const refused = await host.api('/skills/read', { path: join(home.dshHome, 'cordis.patch.yml') })
    assert.deepEqual([refused.status, refused.code], [404, 'unknown-skill'])
  })

  await t.test('enabled: false gives stock DSH back at once, and true takes over again', async () => {
    const live = await host.newSession()
    await host.turn(live, 'hello')
    await host.api('/settings/save', { settings: { enabled: false } })
    await assertStock(host)
    const [request] = (await host.turn(live, 'still there?')).requests
    assert.match(request.text, STOCK)
    assert.ok(!request.toolNames.includes('skill_query'))

    writeFile(join(home.store, 'settings.json'), '{"enabled": true}')
    await until(async () => (await host.api('/status')).state === 'active', 'a hand edit to apply')
    assert.match((await host.turn(live, 'and now?')).requests[0].text, /enabled or changed:\n- `weekly-report`/)
  })

  await t.test("bundled skills stay, and yield to the user's namesake", async () => {
    writeSkill(bundled, 'tide', { body: 'The bundled one.' })
    writeSkill(bundled, 'stars', { body: 'Find the pole star.' })
    const id = await host.newSession()
    await until(async () => (await host.picker(id)).some(({ name }) => name === 'stars'), 'the bundled skill')
    const { requests, results } = await host.turn(id, '/tide', [{ name: 'skill', args: { name: 'stars' } }])
    assert.match(requests[0].text, /High water first/)
    assert.match(results[0], /Find the pole star/)
  })

  await t.test('a broken skill and a corrupt store are reported, kept, and stop no turn', async () => {
    const corrupt = writeFile(join(home.store, 'contexts.json'), '{\n"default": oops')
    const broken = writeFile(join(home.skills, 'broken/SKILL.md'), '---\nname: broken\n')
    await host.restart()
    const id = await host.newSession()
    const select = { name: 'skill_select', args: { slug: 'tide', selected: false } }
    const { results } = await host.turn(id, 'hello', [select, ...loadTide])
    assert.ok(results[0].includes(`${corrupt}:2: `))
    assert.match(results[1], /High water first/)
    assert.equal(readFileSync(corrupt, 'utf8'), '{\n"default": oops')
    assert.deepEqual(
      (await host.api('/skills')).problems.map(({ path }) => path),
      [corrupt, broken],
    )
    assert.ok(host.log().includes(`dsh-smc: ${corrupt}:2: `))
  })
})

test('without its binary the plugin says so and leaves DSH as it was', async (t) => {
  const home = makeHome({ plugin: true })
  const lib = join(home.installed, 'lib')
  for (const file of readdirSync(lib).filter((name) => name.endsWith('.node'))) rmSync(join(lib, file))
  const host = await boot(t, home)
  await assertStock(host)
  const { state, reason } = await host.api('/status')
  assert.equal(state, 'failed')
  assert.match(reason, /dsh-smc\..*\.node cannot be loaded/)
  assert.ok(host.log().includes(reason))
})

test('beside the plugin that it replaces, it stands down and says so', async (t) => {
  const home = makeHome({ plugin: true })
  const [name, folder] = ['dsh-s-m-c-center', join(home.home, 'predecessor')]
  const manifest = {
    name,
    version: '0.2.8',
    type: 'module',
    main: 'index.js',
    dsh: { bundle: { patch: './patch.yml' } },
  }
  writeFile(join(folder, 'package.json'), JSON.stringify(manifest))
  writeFile(join(folder, 'patch.yml'), `- insert:\n    - id: ${name}\n      name: ${name}\n`)
  writeFile(join(folder, 'index.js'), 'export function apply() {}')
  dshPlugin(home, 'add', folder)
  const host = await boot(t, home)
  await assertStock(host)
  assert.equal((await host.api('/status')).state, 'standing-down')
  assert.match(host.log(), /dsh-s-m-c-center is mounted too/)
})
