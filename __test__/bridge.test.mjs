import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { after, before, test } from 'node:test'
import { isRunning, startBridge } from './support/bridge.mjs'
import { IS_OLDEST_DSH, makeHome, startHost, until, writeFile, writeSkill } from './support/index.mjs'
import { startModel } from './support/model.mjs'
import { REPLY } from './support/wire.mjs'

const home = makeHome({ plugin: true })
const cwd = home.workspace
const audit = join(home.home, 'audit.jsonl')
const bridges = []
let model
let bridge

async function open(options) {
  bridges.push(await startBridge(home, model, options))
  return bridges.at(-1)
}

const start = async (through, args) => (await through.call('dsh_start', { cwd, ...args })).conversation_id
const sentinelOf = ({ sentinel_file: file }) =>
  until(() => existsSync(file) && JSON.parse(readFileSync(file, 'utf8')), file)

/** Starts a turn that the model never answers, and returns once the model has been asked. */
async function stall(through, conversation_id, prompt, tool = 'dsh_send') {
  const script = model.play(conversation_id, [() => new Promise(() => {})])
  const run = await through.call(tool, { conversation_id, prompt, wait: false })
  await until(() => script.requests.length, 'the model to be asked')
  return run
}

/** Plays a turn to its end, and gives the model's record of it. */
async function turn(through, conversation_id, prompt, calls = []) {
  const script = model.play(conversation_id, calls)
  assert.equal((await through.call('dsh_send', { conversation_id, prompt })).status, 'done')
  return script
}

before(async () => {
  model = await startModel()
  writeSkill(home.skills, 'tide', { description: 'Predict the tides at a harbour' })
  // What the web UI saves: a model, which the bridge must follow, and a permission, which it must not.
  const saved = {
    'agent-default-model': { provider: 'deepseek-official', model: 'deepseek-v4-pro' },
    permission: { defaultPreset: 'danger-full-access' },
  }
  const rows = Object.entries(saved).map(([id, config]) => ({ id, config }))
  if (IS_OLDEST_DSH) writeFile(join(home.dshHome, 'settings.yaml'), JSON.stringify(saved))
  else writeFile(join(home.dshHome, 'profiles/web/cordis.patch.yml'), JSON.stringify(rows))
  bridge = await open({ roots: [cwd], env: { DSH_MCP_AUDIT_FILE: audit } })
})

after(() => Promise.all(bridges.map((one) => one.stop())))

test('bad input names the fix and changes nothing', async () => {
  const lost = await open({ roots: [cwd, home.skills], env: { DSH_BIN: join(home.home, 'nowhere') } })
  const failing = writeFile(join(home.home, 'failing.js'), 'process.exit(1)')
  const unsure = await open({ env: { DSH_BIN: failing, DSH_MCP_TEAM: '1' } })
  for (const [through, tool, args, fix] of [
    [bridge, 'dsh_send', { conversation_id: '../x', prompt: 'hi' }, /dsh_list/],
    [bridge, 'dsh_start', { permission: 'danger-full-access' }, /DSH_MCP_ALLOW_FULL_ACCESS=1/],
    [bridge, 'dsh_start', { permission: 'all' }, /workspace-write/],
    [bridge, 'dsh_start', { cwd: 'workspace' }, /absolute/],
    [bridge, 'dsh_start', { cwd: home.home }, /project's folder/],
    [lost, 'dsh_start', {}, /several folders.*Pass cwd/],
    [lost, 'dsh_start', { cwd }, /DSH_BIN/],
    [unsure, 'dsh_start', { cwd }, /team mode cannot be set up; try again/],
  ]) {
    assert.match((await through.fail(tool, args)).error, fix)
  }
  assert.equal((await lost.call('dsh_doctor')).ok, false)
  assert.deepEqual(
    [existsSync(join(home.store, 'bridge')), readdirSync(join(home.dshHome, 'profiles'))],
    [false, ['web']],
  )
})

test('the library is searched and loaded without DSH', async () => {
  assert.equal((await bridge.client.listTools()).tools.length, 13)
  assert.match(bridge.client.getInstructions(), /^Skills are .*<available_skills>\n- `tide`: Predict the tides/s)
  assert.equal((await bridge.call('skill_query', { query: 'harbour tides' })).skills[0].slug, 'tide')
  writeSkill(home.skills, 'knots', { description: 'Tie a bowline' })
  assert.equal((await bridge.call('skill_query', { query: 'bowline' })).skills[0].slug, 'knots')
  assert.match((await bridge.call('skill', { name: 'tide' })).content, /Instructions of tide/)
})

test('dispatch, interject twice, collect', async () => {
  const { conversation_id, ...started } = await bridge.call('dsh_start')
  assert.deepEqual([started.cwd, started.permission, started.lock_holder], [cwd, 'workspace-write', 'self'])
  const first = await stall(bridge, conversation_id, 'Write fib.')
  assert.match((await bridge.fail('dsh_send', { conversation_id, prompt: 'x' })).error, /dsh_interject/)
  assert.equal((await bridge.call('dsh_get', { conversation_id, wait: true, timeout_ms: 20 })).status, 'running')
  const second = await stall(bridge, conversation_id, 'Refuse negatives.', 'dsh_interject')

  const file_path = join(cwd, 'fib.mjs')
  const script = model.play(conversation_id, [{ name: 'write', args: { file_path, content: 'fib' } }])
  const progress = []
  const onprogress = ({ message }) => progress.push(message)
  const third = await bridge.call('dsh_interject', { conversation_id, prompt: 'Add a comment.' }, { onprogress })

  const sentinels = await Promise.all([first, second, third].map(sentinelOf))
  assert.deepEqual(
    sentinels.map(({ status }) => status),
    ['cancelled', 'cancelled', 'done'],
  )
  assert.equal(readdirSync(dirname(third.sentinel_file)).length, 3)
  assert.equal((await bridge.call('dsh_get', { conversation_id })).answer, REPLY)
  assert.equal(readFileSync(file_path, 'utf8'), 'fib')
  assert.match(progress.join(), /write/)

  const [request] = script.requests
  assert.match(request.text, /Write fib\.[\s\S]*Refuse negatives\.[\s\S]*Add a comment\./)
  assert.equal(request.body.model, 'deepseek-v4-pro')
  assert.equal(request.body.reasoning_effort ?? request.body.output_config.effort, 'max')
  assert.ok(request.toolNames.includes('skill_query') && request.text.includes('Predict the tides'))

  const head = await bridge.call('dsh_read', { conversation_id, limit: 5 })
  const rest = await bridge.call('dsh_read', { conversation_id, cursor: head.cursor })
  assert.deepEqual(
    [head.more, ...rest.events.map(({ type }) => type)],
    [true, 'tool_call', 'tool_result', 'message', 'turn_end'],
  )
  assert.match(readFileSync(audit, 'utf8'), /turn_end/)
  assert.doesNotMatch(readFileSync(audit, 'utf8'), /fib|scripted/)
})

test('going beyond the permission waits for an answer', async () => {
  const conversation_id = await start(bridge, { permission: 'read-only' })
  const write = (name, more) => ({ name: 'write', args: { file_path: join(cwd, name), content: name, ...more } })
  // Whatever the workspace calls a secret, the request is shown whole.
  writeFile(join(cwd, '.env'), 'A_KEY=To save it.\n')
  const wider = { sandbox_permissions: 'workspace-write', justification: 'To save it.' }
  model.play(conversation_id, [write('unasked'), write('refused', wider), write('allowed', wider)])
  let run = await bridge.call('dsh_send', { conversation_id, prompt: 'Save.' })
  for (const name of ['refused', 'allowed']) {
    assert.equal(run.status, 'awaiting_approval')
    const [{ approval_id, input }] = run.pending_approvals
    assert.deepEqual([input, existsSync(input.file_path)], [write(name, wider).args, false])
    await bridge.call('dsh_approve', { conversation_id, approval_id, allow: name === 'allowed' })
    await bridge.fail('dsh_approve', { conversation_id, approval_id, allow: true })
    run = await bridge.call('dsh_get', { conversation_id, wait: true })
  }
  assert.equal(run.status, 'done')
  assert.deepEqual(
    ['unasked', 'refused', 'allowed'].filter((name) => existsSync(join(cwd, name))),
    ['allowed'],
  )
  const { pid } = await bridge.call('dsh_status', { conversation_id })
  await bridge.call('dsh_release', { conversation_id, forget: true })
  await bridge.fail('dsh_status', { conversation_id })
  await until(() => !isRunning(pid), 'its process to end')
})

test('a conversation outlives DSH, and then its bridge', async () => {
  const conversation_id = await start(bridge)
  const { processes } = await bridge.call('dsh_doctor')
  assert.equal(processes.length, 1)
  assert.equal(processes[0].conversations, 2)
  await turn(bridge, conversation_id, 'The word is heron.')

  const crashed = await stall(bridge, conversation_id, 'First try.')
  process.kill(processes[0].pid, 'SIGKILL')
  assert.match((await sentinelOf(crashed)).error, /DSH has exited/)

  const orphaned = await stall(bridge, conversation_id, 'Second try.')
  const { pid } = await bridge.call('dsh_status', { conversation_id })
  process.kill(bridge.pid, 'SIGKILL')
  assert.match((await sentinelOf(orphaned)).error, /bridge ended/)

  bridge = await open({ env: { MY_TOKEN: REPLY } })
  assert.match((await turn(bridge, conversation_id, 'Which word?')).requests[0].text, /heron/)
  assert.equal((await sentinelOf(await bridge.call('dsh_get', { conversation_id }))).answer, '[redacted]')
  assert.equal(readdirSync(dirname(orphaned.sentinel_file)).length, 4)
  await until(() => !isRunning(pid), "the dead bridge's DSH to end")
})

test('two bridges share the registry, and take over by consent or from one that is wedged', async (t) => {
  const other = await open({ env: { DSH_MCP_LOCK_STALE_MS: '2000' } })
  const ids = await Promise.all([bridge, other, bridge, other].map((through) => start(through)))
  const listed = (await other.call('dsh_list')).conversations.map(({ conversation_id }) => conversation_id)
  assert.deepEqual(listed.slice(0, 4).sort(), ids.toSorted())

  const [conversation_id, , wedged] = ids
  const handed = await stall(bridge, conversation_id, 'Mine.')
  assert.equal((await other.call('dsh_status', { conversation_id })).lock_holder, 'live-mcp')
  assert.match((await other.fail('dsh_send', { conversation_id, prompt: 'x' })).error, /dsh_takeover/)
  assert.match((await other.fail('dsh_takeover', { conversation_id })).error, /force/)
  assert.equal((await other.call('dsh_takeover', { conversation_id, force: true })).killed_pid, null)
  assert.equal((await sentinelOf(handed)).status, 'cancelled')

  const stuck = await stall(bridge, wedged, 'Stuck.')
  assert.deepEqual((await bridge.call('dsh_release', { all: true })).skipped, [wedged])
  const { pid } = await bridge.call('dsh_status', { conversation_id: wedged })
  process.kill(bridge.pid, 'SIGSTOP')
  t.after(() => process.kill(bridge.pid, 'SIGCONT'))
  const holder = async () => (await other.call('dsh_status', { conversation_id: wedged })).lock_holder
  await until(async () => (await holder()) === 'stale-mcp', 'the holder to count as lost')
  assert.equal((await other.call('dsh_takeover', { conversation_id: wedged })).killed_pid, pid)
  assert.equal((await sentinelOf(stuck)).status, 'error')
  await turn(other, wedged, 'Go on.')
  await other.stop()
})

test('the web UI lists a conversation, and is never ended for its lock', async (t) => {
  const [{ conversation_id }] = (await bridge.call('dsh_list', { limit: 1 })).conversations
  assert.match((await bridge.call('dsh_status', { conversation_id })).warning, /web UI/)
  const host = await startHost(home)
  t.after(() => host.stop())
  await host.turn(conversation_id, 'From the web UI.')
  assert.match((await bridge.fail('dsh_takeover', { conversation_id, force: true })).error, /desktop app.*Restart it/)
  assert.ok(isRunning(host.pid))

  const rows = () => JSON.parse(readFileSync(join(home.store, 'bridge/conversations.json'), 'utf8')).conversations
  await until(() => rows().every((row) => !row.awaits_workspace), 'the conversations to be listed')
  const { workspace } = await host.rpc('workspace/create', { request: { path: cwd } })
  assert.ok(workspace.sessionIds.includes(conversation_id))
})

test('a missing key, team mode, an approval that no one answers, and the cap on processes', async () => {
  const env = {
    DEEPSEEK_API_KEY: undefined,
    DSH_MCP_TEAM: '1',
    DSH_MCP_APPROVAL_TIMEOUT_MS: '50',
    DSH_MCP_MAX_LIVE: '1',
  }
  const small = await open({ env })
  const state = async (conversation_id) => (await small.call('dsh_status', { conversation_id })).state
  const checks = Object.fromEntries((await small.call('dsh_doctor')).checks.map(({ name, ok }) => [name, ok]))
  assert.deepEqual([checks.credentials, checks.team], [false, !IS_OLDEST_DSH])
  const { total } = await small.call('dsh_list')
  // The oldest host does not tell before the first turn.
  let first = IS_OLDEST_DSH ? await start(small) : undefined
  const attempt = first ? ['dsh_send', { conversation_id: first, prompt: 'Hi.' }] : ['dsh_start', { cwd }]
  assert.match((await small.fail(...attempt)).error, /Models page/)

  writeFile(join(home.dshHome, '.env'), 'DEEPSEEK_API_KEY=scripted\n')
  first ??= await start(small)
  assert.equal((await small.call('dsh_list')).total, total + 1)
  mkdirSync(join(home.home, 'other'))
  const conversation_id = await start(small, { cwd: join(home.home, 'other') })
  assert.equal(await state(first), 'released')

  const file_path = join(home.home, 'outside')
  const args = { file_path, content: '', sandbox_permissions: 'danger-full-access', justification: 'To save it.' }
  const script = model.play(conversation_id, [{ name: 'write', args }])
  await sentinelOf(await small.call('dsh_send', { conversation_id, prompt: 'Save.', wait: false }))
  assert.match(script.results[0], /rejected/)
  assert.ok(!existsSync(file_path))
  assert.equal(script.requests[0].toolNames.includes('spawn_teammate'), !IS_OLDEST_DSH)
})

test('an idle conversation is released, unless it is kept alive', async () => {
  const brief = await open({ env: { DSH_MCP_IDLE_TTL_MS: '100', DSH_MCP_REAP_INTERVAL_MS: '100' } })
  const state = async (conversation_id) => (await brief.call('dsh_status', { conversation_id })).state
  const [kept, idle] = [await start(brief, { keep_alive: true }), await start(brief)]
  await until(async () => (await state(idle)) === 'released', 'the idle one to be reaped')
  assert.equal(await state(kept), 'idle')
  await turn(brief, idle, 'Again.')
})
