// Whatever DSH changes, it starts and finishes a turn, skills and servers stay in reach, and the user is told.
import assert from 'node:assert/strict'
import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { ROOT } from '../scripts/lib/project.mjs'
import { BREAKS } from './support/breaks.mjs'
import { startBridge } from './support/bridge.mjs'
import {
  breakBundle,
  environmentOf,
  IS_EMULATED_DSH,
  makeHome,
  runCommand,
  startHost,
  startProcess,
  until,
  writeFile,
  writeSkill,
} from './support/index.mjs'
import { startModel } from './support/model.mjs'

const MOODY = fileURLToPath(import.meta.resolve('./support/moody-server.mjs'))
const OTHER_PLUGIN = `export const inject = ['skills', 'tools']
export function apply(ctx) {
  const invocation = { modelInvocable: true, userInvocable: true }
  const buggy = { name: 'buggy', description: 'Buggy', invocation, source: 'custom', provider: 'other', rank: 1 }
  ctx.skills.registerProvider(() => ({ name: 'other', list: async () => [buggy], get: async () => buggy.no.such }))
  const output = { schema: {}, render: () => [{ type: 'text', text: 'theirs' }] }
  const tool = { name: 'skill', description: 'Theirs', parameters: { type: 'object' }, output, execute: async () => 1 }
  ctx.once('agent/created', ({ agent }) => void agent.ctx.tools.register(tool))
}`
const load = (name) => ({ name: 'skill', args: { name } })
const partOf = ({ code }) => code.match(/^(\w+)-stopped$/)?.[1] ?? []

function homeWithServer() {
  const home = makeHome({ plugin: true })
  writeSkill(home.skills, 'tide', { description: 'Reads tide tables', body: 'High water first.' })
  const server = { name: 'small', command: process.execPath, args: [MOODY], env: { RESOURCE: 'test://a' } }
  writeFile(join(home.store, 'mcp.json'), JSON.stringify({ servers: [server] }))
  assert.equal(runCommand(home, ['mcp', 'pin', 'small']).status, 0)
  return home
}

async function bootBroken(t, pattern, replacement) {
  const home = homeWithServer()
  breakBundle(home, 'index.js', pattern, replacement)
  const bundled = join(home.home, 'bundled')
  writeSkill(bundled, 'stars', { body: 'Find the pole star.' })
  const host = await startHost(home, { DSH_BUNDLED_SKILL_DIR: bundled })
  t.after(() => host.stop().finally(home.remove))
  return host
}

/** A part may stop in the middle of a turn, and DSH then takes a moment to start the server. */
async function assertAllInReach(host) {
  const calls = [load('tide'), load('stars'), { name: 'mcp__small__count' }]
  const [id, works] = [await host.newSession(), /High water first.*Find the pole star.*count \d/s]
  const play = async () => {
    const turn = await host.turn(id, 'hello', calls)
    return works.test(turn.results.join()) && turn
  }
  await until(play, 'a turn in which every call works')
  const { requests, results } = await host.turn(id, '/tide', calls)
  assert.match(results.join(), works)
  assert.match(requests[0].text.split('/tide').at(-1), /High water first/)
  assert.match(requests[0].text, /`tide`: Reads tide tables/)
  return requests[0]
}

function doctorsProblems(home) {
  const { findings } = JSON.parse(runCommand(home, ['doctor', '--json']).stdout)
  return findings.map(({ problem }) => problem).filter(({ code }) => code.endsWith('-stopped'))
}

for (const { what, pattern, replacement, stops } of BREAKS) {
  test(`${what}: ${stops.join(' and ') || 'nothing'} stops`, async (t) => {
    const host = await bootBroken(t, pattern, replacement)
    const { toolNames } = await assertAllInReach(host)
    assert.equal(toolNames.includes('skill_query'), !stops.includes('catalog'))
    assert.equal(toolNames.includes('mcp_select'), !stops.includes('catalog') && !stops.includes('servers'))

    await until(() => host.log().split('does not work as dsh-smc expects: ').length > stops.length, 'the log to tell')
    const problems = doctorsProblems(host.home)
    assert.deepEqual(problems.flatMap(partOf).sort(), stops, host.log())
    for (const { message } of problems) assert.ok(host.log().includes(`dsh-smc: ${message}`), host.log())
    if (!stops.includes('page')) assert.deepEqual((await host.api('/settings')).stopped, problems)
  })
}

test('ctx.effect is gone: the plugin fails as a whole', async (t) => {
  const host = await bootBroken(t, /ctx\.effect\b/g, '$&Gone')
  assert.ok(!(await assertAllInReach(host)).toolNames.includes('skill_query'))
  assert.match(host.log(), /dsh-smc: .*effectGone/)
})

test('DSH refuses our skills in the middle of a turn: the next one has its own', async (t) => {
  const host = await bootBroken(t, /invocation: \{ modelInvocable, userInvocable \}/, '$&, rank: "first"')
  await host.send(await host.newSession(), '/tide')
  await until(() => /DSH scans the skill folders itself.*invalid rank/.test(host.log()), 'the log to tell')
  await until(
    () =>
      host
        .newSession()
        .then((id) => host.picker(id))
        .catch(() => false),
    "DSH's scan to return",
  )
  assert.ok((await assertAllInReach(host)).toolNames.includes('skill_query'))

  await t.test('the doctor remembers it until a DSH starts that is whole', async () => {
    await host.restart(() => {
      assert.deepEqual(doctorsProblems(host.home).flatMap(partOf), ['scan'])
      breakBundle(host.home, 'index.js', /, rank: "first"/, '')
    })
    assert.deepEqual(doctorsProblems(host.home), [])
  })
})

test("a fork's history cannot be read: forks stops", {
  skip: !IS_EMULATED_DSH && 'a fork names its parent',
}, async (t) => {
  const host = await bootBroken(t, /\.observeSession\b/, '$&Gone')
  const id = await host.newSession()
  await host.turn(id, 'hello')
  assert.match((await host.turn(await host.fork(id), 'and here', [load('tide')])).results[0], /High water first/)
  await until(() => /a fork starts from the default/.test(host.log()), 'the log to tell')
  assert.deepEqual(doctorsProblems(host.home).flatMap(partOf), ['forks'])
})

test('servers stops under the bridge: DSH runs them there too', async (t) => {
  const [home, model] = [homeWithServer(), await startModel()]
  breakBundle(home, 'index.js', /agent\.ctx\.tools\.register\b/, '$&Gone')
  const bridge = await startBridge(home, model)
  t.after(() => Promise.all([bridge.stop(), model.stop()]))
  const { conversation_id } = await bridge.call('dsh_start', { cwd: home.workspace })
  await until(async () => {
    const script = model.play(conversation_id, [{ name: 'mcp__small__count' }])
    await bridge.call('dsh_send', { conversation_id, prompt: 'count' })
    return /^count \d/.test(script.results[0])
  }, 'a turn in which the call works')
})

test('Ctrl-C while DSH starts is not taken for a change in DSH', async (t) => {
  const home = homeWithServer()
  t.after(home.remove)
  const interrupted = `new Promise((_, reject) => {
    this.#ctx.effect(() => () => reject(new Error('cut short')))
    console.error('interrupting')
    process.kill(process.pid, 'SIGINT')
  })`
  breakBundle(home, 'index.js', /this\.#loader\.import\("@deepseek-ai\/dsh-scope"\)/, interrupted)
  const dsh = startProcess('dsh', ['web', '--no-open', '--port', '0'], { env: environmentOf(home) })
  t.after(() => dsh.stop())
  await until(() => !dsh.isRunning(), 'DSH to end')
  assert.match(dsh.log(), /interrupting/)
  assert.doesNotMatch(dsh.log(), /dsh-smc:/)
  assert.deepEqual(doctorsProblems(home), [])
})

test("another plugin's bug, or its own skill tool for one agent, stops nothing", async (t) => {
  const home = homeWithServer()
  const plugin = writeFile(join(home.home, 'other.mjs'), OTHER_PLUGIN)
  appendFileSync(join(home.dshHome, 'cordis.patch.yml'), `- ${JSON.stringify({ insert: [{ name: plugin }] })}\n`)
  const host = await startHost(home)
  t.after(() => host.stop().finally(home.remove))
  const play = async (name) => host.turn(await host.newSession(), 'hello', [load(name), { name: 'mcp__small__count' }])
  assert.match((await play('tide')).results.join(), /^theirs,count \d/)
  assert.match((await play('buggy')).results[0], /Cannot read properties/)
  assert.ok((await play('tide')).requests[0].toolNames.includes('skill_query'))
  assert.deepEqual((await host.api('/settings')).stopped, [])
})

test('every service and event that the shim declares has a break', () => {
  const declared = ['dsh.ts', 'internals.ts'].map((file) => readFileSync(join(ROOT, 'js/host', file), 'utf8')).join('')
  const services = declared.match(/^interface Services \{$.*?^\}$/ms)[0].match(/(?<=^ {2})\w+(?=:)/gm)
  const events = declared.match(/(?<=^ {2}')[a-z-]+\/[a-z-]+(?='\()/gm)
  const broken = BREAKS.map(({ pattern }) => pattern.source.replaceAll('\\', '')).join()
  assert.ok(services.includes('tools') && events.includes('agent/pre-step'))
  assert.deepEqual(
    [...services, ...events].filter((name) => !broken.includes(name)),
    [],
  )
})
