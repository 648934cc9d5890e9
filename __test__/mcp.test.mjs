// MCP servers on demand: real servers over both transports, and servers that misbehave.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { fileURLToPath } from 'node:url'
import {
  API,
  environmentOf,
  IS_OLDEST_DSH,
  makeHome,
  startHost,
  startProcess,
  subagent,
  until,
  writeFile,
  writeSkill,
} from './support/index.mjs'
import { ROUTES } from './support/routes.mjs'

const EVERYTHING = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'))
const MOODY = fileURLToPath(import.meta.resolve('./support/moody-server.mjs'))
const SECRET = 'planted-s3cret-value'

const home = makeHome({ plugin: true })
const pidFile = (name) => join(home.home, `${name}.pids`)
const moody = (name, env, ...tools) => ({
  name,
  transport: 'stdio',
  command: process.execPath,
  args: [MOODY, ...tools],
  env: { PIDS: pidFile(name), LABEL: name, API_TOKEN: SECRET, ...env },
})
const call = (name, args = {}) => ({ name, args })
const select = (names, selected) => call('mcp_select', { names, selected })
const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
const alive = (name) =>
  existsSync(pidFile(name)) ? readFileSync(pidFile(name), 'utf8').split('\n').filter(Number).filter(isAlive) : []
const gone = (name) => until(() => alive(name).length === 0, `every process of ${name} to end`)

/** Not `runCommand`, which would hold up the servers that run in this process. */
const command = (...args) =>
  new Promise((resolve) => {
    const [script, options] = [
      join(home.installed, 'bin/dsh-smc.js'),
      { cwd: home.workspace, env: environmentOf(home) },
    ]
    execFile(process.execPath, [script, ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, text: stdout + stderr }),
    )
  })

let host
const row = async (name, query = '') => (await host.api(`/mcp${query}`)).servers.find((server) => server.name === name)
const reaches = (name, status) => until(async () => (await row(name))?.status === status, `${name} to be ${status}`)
async function add(server) {
  const saved = await host.api('/mcp/save', { server })
  assert.ok(saved.ok, saved.error)
  await until(async () => (await row(server.name)).tools, `${server.name} to be learnt`)
}

before(async () => {
  writeFile(join(home.store, 'mcp.json'), JSON.stringify({ servers: [moody('small')] }))
  host = await startHost(home, { DSH_PERMISSION_MODE: 'danger-full-access' })
})
after(() => host.stop())

test('tools that fit are offered up front, and no process runs until one is called', async () => {
  await until(async () => (await row('small')).tools, 'the server to be learnt')
  await gone('small')
  const [first, second] = [await host.newSession(), await host.newSession()]
  assert.ok((await host.turn(first, 'hello')).requests[0].toolNames.includes('mcp__small__count'))
  assert.deepEqual(alive('small'), [])
  assert.deepEqual((await host.turn(first, 'count', [call('mcp__small__count')])).results, ['count 1'])
  const shared = await host.turn(second, 'count', [call('mcp__small__count'), call('mcp__small__breed')])
  assert.equal(shared.results[0], 'count 2')

  const deselected = await host.turn(first, 'done', [select(['small'], false)])
  assert.ok(!deselected.requests[1].toolNames.includes('mcp__small__count'))
  assert.equal(alive('small').length, 3)
  await host.rpc('workspace/archiveSession', { request: { sessionId: second } })
  await gone('small')
  const again = await host.turn(first, 'again', [select(['mcp__small__count']), call('mcp__small__count')])
  assert.match(again.results[1], /started anew.*count 1/s)
})

test('a real server over budget is found, selected and called, per conversation', async () => {
  await host.api('/settings/save', { settings: { catalogBudget: 300 } })
  await add({ name: 'everything', command: process.execPath, args: [EVERYTHING, 'stdio'] })
  writeSkill(home.skills, 'adder', { requires: { mcp: ['everything', 'linear'] } })
  const id = await host.newSession()
  const { requests, results } = await host.turn(id, 'go', [
    call('skill_query', { query: 'add two numbers', kind: 'mcp' }),
    call('skill', { name: 'adder' }),
    select(['mcp__everything__get-sum', 'mcp__everything__get-tiny-image']),
    call('mcp__everything__get-sum', { a: 2, b: 3 }),
    call('mcp__everything__get-tiny-image'),
    call('mcp__everything__echo', { message: 'not selected' }),
    subagent('add', [call('mcp__everything__get-sum', { a: 4, b: 5 })]),
  ])
  assert.deepEqual(
    requests[0].toolNames.filter((name) => name.includes('mcp')),
    ['mcp_select'],
  )
  assert.match(requests[0].text, /- `everything`: \d+ tools: echo /)
  assert.equal(JSON.parse(results[0]).tools[0].name, 'mcp__everything__get-sum')
  assert.match(results[1], /Not ready: the MCP server linear is not defined.*mcp_select\({"names":\["everything"\]/s)
  assert.match(results[3], /is 5/)
  assert.deepEqual([requests[4].images.length, requests[5].images.length], [0, 1])
  assert.match(requests[5].images[0].toString('latin1'), /^(.PNG|RIFF....WEBP)/s)
  assert.match(results[5], /unknown tool.*mcp_select\({"names":\["mcp__everything__echo"\]}\)/s)
  assert.match(JSON.stringify(requests.at(-1).body), /Background subagent/)
  assert.ok(!(await host.turn(await host.newSession(), 'hi')).requests[0].toolNames.join().includes('mcp__'))
  const selected = (await row('everything', `?sessionId=${id}`)).tools.filter((tool) => tool.selected)
  assert.deepEqual(
    selected.map(({ name }) => name),
    ['get-sum', 'get-tiny-image'],
  )

  if (!IS_OLDEST_DSH) {
    const listed = await host.turn(id, 'resources', [call('list_mcp_resources', { server: 'everything' })])
    assert.match(listed.results[0], /"uri":/)
    assert.equal(listed.requests[1].text.split('### MCP server: everything').length, 2)
  }

  await host.restart()
  const resumed = await host.turn(id, 'back', [call('mcp__everything__get-sum', { a: 1, b: 1 })])
  assert.match(resumed.results[0], /started anew.*is 2/s)
  assert.equal(resumed.requests[0].text.split('MCP servers. Load').length, 2)
})

test('a tool that the message matches is called in the first request, and after a restart', async () => {
  const [id, sum] = [await host.newSession(), 'mcp__everything__get-sum']
  const { requests, results } = await host.turn(id, 'What is the sum of these two numbers?', [
    call(sum, { a: 2, b: 3 }),
  ])
  assert.ok(requests[0].toolNames.includes(sum) && !requests[0].toolNames.includes('mcp__everything__echo'))
  assert.match(results[0], /is 5/)
  await host.restart()
  assert.ok((await host.turn(id, 'thanks')).requests[0].toolNames.includes(sum))
  assert.equal((await row('everything')).status, 'idle')

  await host.api('/contexts/mcp', { sessionId: id, names: ['everything'], selected: false })
  const refused = await host.turn(id, 'What is the sum of two more numbers?', [select(['everything']), call(sum)])
  for (const result of refused.results) assert.match(result, /the user turned .* off in this conversation/)
  assert.equal((await row('everything')).status, 'idle')
})

// Its time limit runs out while the next tests run.
let hanging
test('a test that hangs holds up nothing else', async () => {
  hanging = host.api('/mcp/test', { server: moody('stuck', { MOOD: 'hang' }) })
  await until(() => alive('stuck').length > 0, 'the server to start')
  assert.equal(await row('stuck'), undefined)
})

test('a sub-agent has the tools of its parent', async () => {
  const turn = await host.turn(await host.newSession(), 'go', [
    select(['small']),
    subagent('count', [call('mcp__small__count')]),
  ])
  assert.match(turn.children[0].results[0], /^count \d/)
})

test('in the ptc preset a selected tool is called from code, and the system prompt stays', async () => {
  const run = (code) => call('run_code', { code, description: 'Run it' })
  const { requests, results } = await host.turn(await host.newSession({ agentPreset: 'ptc' }), 'go', [
    run("return await tools.mcp_select({ names: ['mcp__everything__echo'], selected: true })"),
    run("return await tools.mcp__everything__echo({ message: 'from code' })"),
  ])
  assert.match(results[1], /Echo: from code/)
  assert.match(requests[1].text, /`mcp__everything__echo`: .*Arguments: {/)
  assert.ok(requests[2].text.startsWith(requests[0].text))
  assert.equal(requests[2].text.split('mcp__everything__echo`').length, 2)
  assert.doesNotMatch(requests[2].text, /mcp__everything__echo: |MCP resource servers/)
  assert.match(requests[2].text, /^ {2}mcp_select: .*^ {2}skill_query: /ms)
})

test('in the ptc preset a match is ready too, and a tool that is not says how to load it', async () => {
  const run = (code) => call('run_code', { code, description: 'Run it' })
  const id = await host.newSession({ agentPreset: 'ptc' })
  const { requests, results } = await host.turn(id, 'What is the sum of these two numbers?', [
    run("return await tools['mcp__everything__get-sum']({ a: 2, b: 3 })"),
    run("return await tools.mcp__everything__echo({ message: 'hi' })"),
    run("return await tools['mcp__everything__get-env']({})"),
  ])
  assert.match(requests[0].text, /`mcp__everything__get-sum`: .*Arguments: {/)
  assert.match(results[0], /is 5/)
  assert.match(results[1], /mcp_select\({"names":\["mcp__everything__echo"/)
  assert.match(results[2], /mcp_select\({"names":\["mcp__everything__get-env"/)
})

test('what the user or the command chose just before a message is there in its first request', async () => {
  const id = await host.newSession()
  const has = async (name) => (await host.turn(id, 'hello')).requests[0].toolNames.includes(name)
  assert.equal(await has('mcp__everything__echo'), false)
  await command('mcp', 'pin', 'everything')
  assert.equal(await has('mcp__everything__echo'), true)
  await host.api('/mcp/pin', { name: 'everything', pinned: false })
  assert.equal(await has('mcp__everything__echo'), false)
})

test('streamable HTTP', async (t) => {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address()
  await once(probe.close(), 'close')
  const server = startProcess(process.execPath, [EVERYTHING, 'streamableHttp'], {
    env: { ...process.env, PORT: `${port}` },
  })
  t.after(() => server.stop())
  await until(() => server.log().includes('listening'), 'the HTTP server')
  await add({ name: 'web', transport: 'streamable-http', url: `http://127.0.0.1:${port}/mcp` })
  const turn = await host.turn(await host.newSession(), 'go', [
    select(['web']),
    call('mcp__web__echo', { message: 'hi' }),
  ])
  assert.equal(turn.results[1], 'Echo: hi')
  assert.match((await command('mcp', 'test', 'web')).text, /^Connected: .*^echo /ms)
  await host.api('/mcp/delete', { name: 'web' })
})

test('foo and foo__bar are told apart, and a disabled tool is gone', async () => {
  const long = `a.${'long'.repeat(20)}`
  await Promise.all([add(moody('foo', {}, 'bar__x', long)), add(moody('foo__bar', { MOOD: 'flood' }, 'x'))])
  const idOf = async (server, tool) => (await row(server)).tools.find(({ name }) => name === tool).id
  const ids = [await idOf('foo', 'bar__x'), await idOf('foo__bar', 'x'), await idOf('foo', long)]
  const disable = async () => {
    await host.api('/mcp/tool', { name: 'foo', tool: 'bar__x', enabled: false })
    return call(ids[0])
  }
  const { requests, results } = await host.turn(await host.newSession(), 'go', [
    select(['foo', 'foo__bar']),
    ...ids.map((id) => call(id)),
    disable,
    call('skill_query', { query: ids[0] }),
  ])
  assert.deepEqual(results.slice(1, 4), ['bar__x of foo', 'x of foo__bar', `${long} of foo`])
  assert.match(results[4], /turned off/)
  assert.ok(!requests.at(-1).toolNames.includes(ids[0]))
  assert.ok(!results[5].includes(`"${ids[0]}"`))
})

test('a changed tool list, a crash and an error', async () => {
  const grown = async () => {
    await until(async () => (await row('small')).tools.some(({ name }) => name === 'grown'), 'the new list')
    return call('mcp__small__count')
  }
  const { results } = await host.turn(await host.newSession(), 'go', [
    select(['small']),
    call('mcp__small__grow'),
    grown,
    ...['grown', 'fail', 'die', 'count'].map((name) => call(`mcp__small__${name}`)),
  ])
  assert.equal(results[3], 'new tool')
  assert.match(results[4], /refused \*\*\*/)
  assert.match(results[6], /started anew.*count 1/s)
})

test('a failing server changes only its own status, and shows its stderr without secrets', async () => {
  await host.api('/mcp/save', { server: moody('broken', { MOOD: 'crash' }) })
  await host.api('/mcp/save', { server: { name: 'absent', command: 'no-such-command' } })
  await Promise.all([reaches('broken', 'failed'), reaches('absent', 'failed')])
  assert.equal((await row('broken')).stderr, 'cannot sign in with ***')
  assert.match((await row('absent')).error, /its process ended: no-such-command is not an executable file/)
  const { results } = await host.turn(await host.newSession(), 'go', [select(['broken'])])
  assert.match(results[0], /did not start.*cannot sign in with \*\*\*/s)
  assert.equal((await row('small')).status, 'running')
})

test("the command shows a running DSH's connections, and has it reconnect", async () => {
  assert.match((await command('mcp', 'list')).text, /^small +active, running .*^broken +active, failed /ms)
  assert.match((await command('mcp', 'show', 'broken')).text, /cannot sign in with \*\*\*/)
  const live = alive('small')
  const [small, broken] = await Promise.all(['small', 'broken'].map((name) => command('mcp', 'reconnect', name)))
  assert.deepEqual([small.status, broken.status], [0, 4])
  assert.match(small.text, /^Connected: /)
  await until(() => !live.some(isAlive), 'the old process to end')
  assert.equal((await row('small')).status, 'running')
})

/** Below `folder`, as far as another user could get. */
function filesOpenToOthers(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name)
    if (entry.isSymbolicLink() || entry.name === 'node_modules' || (statSync(path).mode & 0o055) === 0) return []
    return entry.isDirectory() ? filesOpenToOthers(path) : [path]
  })
}

test('a planted secret shows in no answer, event, log, preview or file that others can read', async (t) => {
  const echo = createServer(({ url, headers }, response) => {
    const login = Buffer.from(headers.authorization?.split(' ')[1] ?? '', 'base64')
    response.writeHead(500, { 'content-type': 'text/plain' }).end(`no ${url} for ${headers['x-key']} ${login}`)
  }).listen(0, '127.0.0.1')
  t.after(() => echo.close().closeAllConnections())
  await once(echo, 'listening')
  const address = `127.0.0.1:${echo.address().port}`
  const planted = (place) => `${SECRET}-${place}`
  const seen = []
  const listening = new AbortController()
  const { body } = await host.request(`${API}/events`, undefined, { signal: listening.signal })
  const events = new WritableStream({ write: (chunk) => void seen.push(Buffer.from(chunk).toString()) })
  body.pipeTo(events).catch(() => {})
  t.after(() => listening.abort())

  const crashing = { MOOD: 'crash', API_TOKEN: `${planted('env')}"\nmore` }
  const servers = [
    moody('argument', crashing, '-p', planted('flag'), `pg://me:${planted('login')}@db`),
    { name: 'header', url: `http://${address}/mcp?key=${planted('query')}`, headers: { 'X-Key': planted('header') } },
    { name: 'login', url: `http://me:${planted('url')}@${address}/mcp` },
    moody('boastful', { LABEL: planted('description') }),
  ]
  const ask = async (route, input) => {
    const answer = await host.api(route, input)
    seen.push(JSON.stringify(answer))
    return answer
  }
  const tell = async (...args) => seen.push((await command(...args)).text)
  await ask('/mcp/import', { text: JSON.stringify({ servers }), dryRun: true })
  await Promise.all(
    servers.map(async (server) => {
      await ask('/mcp/save', { server, dryRun: true })
      assert.ok((await ask('/mcp/save', { server })).ok)
      await Promise.all([ask('/mcp/reconnect', { name: server.name }), tell('mcp', 'test', server.name)])
      await tell('mcp', 'show', server.name)
    }),
  )
  assert.match(seen.join(), /no \/mcp\?key=\*\*\* for \*\*\*/)
  await ask('/mcp/test', { server: servers[1] })
  await ask('/mcp/save', { server: { ...servers[1], name: 'shared' }, cwd: home.workspace, level: 'project' })
  const source = `http://me:${planted('git')}@${address}/skills.git`
  assert.equal((await ask('/skills/install', { source })).ok, false)
  await Promise.all([tell('add', source), tell('doctor'), tell('history'), tell('mcp', 'export')])
  await ask('/mcp/export', { format: 'yaml' })
  for (const route of ['/eject', '/history/undo']) await ask(route, { dryRun: true })
  for (const { path, method } of ROUTES) {
    if (method === 'GET' && path !== '/events') await ask(`${path}?cwd=${encodeURIComponent(home.workspace)}`)
  }
  const calls = [...servers.map(({ name }) => select([name])), call('skill_query', { query: 'count', kind: 'mcp' })]
  seen.push(JSON.stringify((await host.turn(await host.newSession(), 'go', calls)).requests.at(-1).body))

  assert.ok(seen.some((text) => text.startsWith('data: ')))
  for (const text of [...seen, host.log()]) assert.ok(!text.includes(SECRET), text)
  for (const path of filesOpenToOthers(home.home)) assert.ok(!readFileSync(path).includes(SECRET), path)
  for (const { name } of servers) await host.api('/mcp/delete', { name })
})

test('a test uses the edited definition beside the live server, and has a time limit', async () => {
  const live = alive('small')
  const { test: edited } = await host.api('/mcp/test', { server: { ...(await row('small')), args: [MOODY, 'extra'] } })
  assert.ok(
    edited.tools.some(({ name }) => name === 'extra'),
    JSON.stringify(edited),
  )
  assert.ok(live.every(isAlive))
  assert.ok((await host.api('/mcp/reconnect', { name: 'small' })).test.ok)
  await until(() => !live.some(isAlive), 'the old process to end')
  assert.match((await hanging).test.error, /no answer within 30 s/)
  await gone('stuck')
})

test("a project's server runs only once trusted, and only there", async () => {
  writeFile(join(home.workspace, '.dsh/mcp.json'), JSON.stringify({ servers: [moody('own')] }))
  const id = await host.newSession()
  assert.match((await host.turn(id, 'go', [select(['own'])])).results[0], /no MCP tool or server/)
  const { digest } = await row('own', `?sessionId=${id}`)
  assert.equal((await host.api('/mcp/test', { server: moody('own'), cwd: home.workspace })).code, 'untrusted')
  assert.ok(!existsSync(pidFile('own')))
  assert.ok((await host.api('/mcp/trust', { name: 'own', digest, cwd: home.workspace })).ok)
  assert.equal((await host.turn(id, 'go', [select(['own']), call('mcp__own__count')])).results[1], 'count 1')
  const elsewhere = await host.turn(await host.newSession({ cwd: home.dshHome }), 'go', [select(['own'])])
  assert.match(elsewhere.results[0], /no MCP tool or server/)
})

test('a pinned server always runs, and nothing outlives a killed DSH', async () => {
  await add({ ...moody('pinned'), pinned: true })
  await reaches('pinned', 'running')
  await host.turn(await host.newSession(), 'go', [call('mcp__pinned__breed')])
  assert.equal(alive('pinned').length, 3)
  await host.stop('SIGKILL')
  await Promise.all(['pinned', 'small', 'own'].map(gone))
})

test('with no DSH running, the command tests a server itself and leaves no process', async () => {
  assert.match((await command('mcp', 'list')).text, /^pinned +pinned +user/m)
  const asked = [
    ['test', 'small'],
    ['test', 'broken'],
    ['reconnect', 'small'],
  ]
  const [small, broken, reconnect] = await Promise.all(asked.map((args) => command('mcp', ...args)))
  assert.deepEqual([small.status, broken.status, reconnect.status], [0, 4, 4])
  assert.match(small.text, /^count +\d+ tokens +Does count/m)
  assert.match(broken.text, /cannot sign in with \*\*\*/)
  assert.match(reconnect.text, /no running DSH/)
  await gone('small')
})
