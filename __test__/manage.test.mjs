// Changing the library in a real DSH: what the model and the picker see, a killed process, and the way out.
import assert from 'node:assert/strict'
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { API, dshPlugin, makeHome, startHost, tempFolder, until, writeFile, writeSkill } from './support/index.mjs'

/** Each path's mode, and its text or target. */
function tree(path) {
  const stats = lstatSync(path)
  if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`
  if (stats.isFile()) return [stats.mode, readFileSync(path, 'utf8')]
  return [stats.mode, Object.fromEntries(readdirSync(path).map((name) => [name, tree(join(path, name))]))]
}

async function call(host, path, body) {
  const answer = await host.api(path, body)
  assert.ok(answer.ok, answer.error)
  return answer
}

describe('a library that is taken in, used and ejected', () => {
  const home = makeHome({ plugin: true })
  const shared = join(home.home, '.agents/skills')
  const names = ['knots', 'review', 'shared', 'tide']
  let host

  async function load(name, sessionId) {
    const turn = await host.turn(sessionId ?? (await host.newSession()), 'hello', [{ name: 'skill', args: { name } }])
    return turn.results[0]
  }

  async function pickerOffers(expected) {
    const sessionId = await host.newSession()
    const offered = async () => (await host.picker(sessionId)).map(({ name }) => name).filter((n) => names.includes(n))
    await until(async () => String((await offered()).sort()) === String(expected), `the picker to offer ${expected}`)
  }

  before(async () => {
    writeSkill(home.skills, 'tide')
    writeFile(join(home.skills, 'tide/run.sh'), '#!/bin/sh\n', { mode: 0o755 })
    writeSkill(home.skills, 'knots')
    writeSkill(shared, 'shared')
    writeSkill(join(home.home, '.claude/skills'), 'review')
    host = await startHost(home)
  })
  after(() => host.stop())

  test('adopted skills still load, for DSH and for other agents, and undo puts the folders back', async () => {
    const start = [tree(home.skills), tree(shared)]
    const { change } = await call(host, '/skills/remigrate', {})
    assert.equal(realpathSync(join(shared, 'shared')), realpathSync(join(home.store, 'skills/shared')))
    assert.match(await load('tide'), /Instructions of tide/)
    await call(host, '/history/undo', { id: change })
    assert.deepEqual([tree(home.skills), tree(shared)], start)
    await call(host, '/skills/remigrate', {})
  })

  test('an unlinked skill leaves a live conversation and the picker', async () => {
    const sessionId = await host.newSession()
    assert.match(await load('knots', sessionId), /Instructions of knots/)
    assert.equal((await call(host, '/skills/unlink', { slug: 'knots' })).linked, false)
    assert.doesNotMatch(await load('knots', sessionId), /Instructions of knots/)
    await pickerOffers(['shared', 'tide'])
  })

  test("another agent's skill is offered, and loads once it is registered", async () => {
    const { sources } = await call(host, '/skills/discover')
    await call(host, '/skills/register', { items: sources.flatMap(({ items }) => items) })
    assert.match(await load('review'), /Instructions of review/)
  })

  test('a set decides what one conversation may load', async () => {
    const sessionId = await host.newSession()
    await call(host, '/sets/save', { name: 'Sea', slugs: ['tide'] })
    await call(host, '/sets/apply', { name: 'Sea', sessionId })
    assert.match(await load('review', sessionId), /not enabled in this conversation/)
    assert.match(await load('tide', sessionId), /Instructions of tide/)
  })

  test('a deleted skill comes back from the trash', async () => {
    await call(host, '/skills/delete', { slug: 'tide' })
    await pickerOffers(['review', 'shared'])
    const { items } = await call(host, '/trash')
    await call(host, '/trash/restore', { id: items[0].id })
    await pickerOffers(['review', 'shared', 'tide'])
  })

  test('the store follows DSH_STORE_ROOT, and after an eject stock DSH needs neither it nor the plugin', async (t) => {
    // /dev/shm is a file system of its own.
    const store = existsSync('/dev/shm') ? `/dev/shm/dsh-smc-test-${process.pid}` : tempFolder('store')
    t.after(() => rmSync(store, { recursive: true, force: true }))
    const tide = tree(join(home.store, 'skills/tide'))
    await host.stop()
    host = await startHost(home, { DSH_STORE_ROOT: store })
    assert.match(await load('tide'), /Instructions of tide/)
    assert.equal(readlinkSync(join(home.skills, 'tide')), join(store, 'skills/tide'))

    const { folder } = await call(host, '/eject', {})
    await host.restart(() => {
      dshPlugin(home, 'remove', 'dsh-smc')
      rmSync(store, { recursive: true })
    })
    assert.deepEqual(tree(join(home.skills, 'tide')), tide)
    assert.ok(existsSync(join(folder, 'knots/SKILL.md')))
    await pickerOffers(['review', 'shared', 'tide'])
    assert.match(await load('shared'), /Instructions of shared/)
  })
})

test('a DSH that is killed while adopting finds every skill where it was, and can go on', async (t) => {
  const COUNT = 1000
  const home = makeHome({ plugin: true })
  for (let index = 0; index < COUNT; index++) writeSkill(home.skills, `skill-${index}`)
  const start = tree(home.skills)
  const host = await startHost(home)
  t.after(() => host.stop())

  const cutShort = host.api('/skills/remigrate', {}).catch(() => {})
  while (!existsSync(join(home.store, 'skills/skill-1'))) await nextTurn()
  process.kill(host.pid, 'SIGKILL')
  await cutShort
  const wasInterrupted = readdirSync(join(home.store, 'history')).some((name) => name.endsWith('.pending'))
  await host.restart()
  const { changes } = await call(host, '/history')
  // On a busy machine the signal can come after the change.
  if (!wasInterrupted) await call(host, '/history/undo', { id: changes[0].id })
  t.diagnostic(wasInterrupted ? 'killed in the middle' : 'killed afterwards')
  assert.deepEqual(tree(home.skills), start)

  const events = await host.request(`${API}/events`)
  assert.equal((await call(host, '/skills/remigrate', {})).plan.items.length, COUNT)
  let heard = ''
  for await (const text of events.body.pipeThrough(new TextDecoderStream())) {
    heard += text
    if (/"task":"adopt","done":(\d+),"total":\1\b/.test(heard)) break
  }
})
