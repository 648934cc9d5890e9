// MCP servers as stock DSH runs them: taken over, handed back, and kept alive by the fallback.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { dshPlugin, makeHome, startHost, until, writeFile } from './support/index.mjs'

const SERVER = `
import { appendFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
appendFileSync(process.argv[2], process.ppid + '\\n')
const results = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'test', version: '1' } }),
  'tools/list': () => ({ tools: [{ name: 'word', inputSchema: { type: 'object' } }] }),
  'tools/call': () => ({ content: [{ type: 'text', text: process.env.WORD }] }),
}
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  const answer = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: method } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
}`
const CLIENT = '@deepseek-ai/dsh-mcp-client'
const WORD = `"é' \${x} #: !!js`
const OFF = '- id: dsh-smc\n  disabled: true\n'

function setUp() {
  const home = makeHome({ plugin: true })
  const script = writeFile(join(home.home, 'server.mjs'), SERVER)
  const starts = writeFile(join(home.home, 'starts'), '')
  const profile = join(home.dshHome, 'profiles/web')
  return {
    home,
    patch: join(profile, 'cordis.patch.yml'),
    fallback: join(profile, 'dsh-smc.fallback.json'),
    config: (word) => ({ transport: 'stdio', command: process.execPath, args: [script, starts], env: { WORD: word } }),
    /** Ours start through a launcher, so only a stock entry is a child of DSH itself. */
    stockStarts: (host) =>
      readFileSync(starts, 'utf8')
        .split('\n')
        .filter((parent) => parent === `${host.pid}`).length,
  }
}

/** The servers of DSH's own entries: the `minimal` preset gets no tool of ours. */
async function stockServers(host) {
  const { requests } = await host.turn(await host.newSession({ agentPreset: 'minimal' }), 'hello')
  return requests[0].toolNames.flatMap((name) => name.match(/^mcp__(.+)__word$/)?.[1] ?? []).sort()
}

const untilStock = (host, names) =>
  until(async () => `${await stockServers(host)}` === `${names}`, `stock servers to be [${names}]`)

/** A running DSH does not take up every edit of a patch, so the file is saved again until it does. */
async function patchUntilStock(host, patch, text, names) {
  let saves = 0
  const save = () => writeFile(patch, `${text}# ${saves++}\n`)
  save()
  const again = setInterval(save, 6000)
  await untilStock(host, names).finally(() => clearInterval(again))
}

async function wordOf(host, server) {
  const { results } = await host.turn(await host.newSession(), 'call', [{ name: `mcp__${server}__word`, args: {} }])
  return results[0]
}

test('active servers run as stock entries whenever the plugin does not run them', async (t) => {
  const { home, patch, fallback, config, stockStarts } = setUp()
  const servers = [
    { name: 'plain', ...config(WORD) },
    { name: 'variable', ...config(`from \${env:GIVEN}`) },
    { name: 'unset', ...config(`\${env:NOT_GIVEN}`) },
    { name: 'limited', ...config('limited'), disabledTools: ['other'] },
    { name: 'archived', ...config('archived'), enabled: false },
    { name: 'broken', command: join(home.home, 'missing'), failOnStartupError: true },
  ]
  writeFile(join(home.store, 'mcp.json'), JSON.stringify({ servers }))
  const host = await startHost(home, { GIVEN: 'outside' })
  t.after(() => host.stop())
  await until(() => readFileSync(patch, 'utf8').includes('dsh-smc-fallback'), 'the fallback')
  const patched = readFileSync(patch, 'utf8')
  const running = ['plain', 'variable']

  await t.test('none starts while it is active, not even at boot', async () => {
    assert.deepEqual([await stockServers(host), stockStarts(host)], [[], 0])
    await host.restart()
    assert.deepEqual([await stockServers(host), stockStarts(host)], [[], 0])
    assert.equal(statSync(fallback).mode & 0o077, 0)
  })

  await t.test('with enabled: false, at once and after a restart', async () => {
    await host.api('/settings/save', { settings: { enabled: false } })
    await untilStock(host, running)
    await host.restart()
    assert.deepEqual(await stockServers(host), running)
    await host.api('/mcp/enabled', { name: 'plain', enabled: false })
    await untilStock(host, ['variable'])
    await host.api('/history/undo', {})
    await untilStock(host, running)
    await host.api('/settings/save', { settings: { enabled: true } })
    await untilStock(host, [])
  })

  await t.test('while it is disabled in the profile', async () => {
    await patchUntilStock(host, patch, patched + OFF, running)
    await patchUntilStock(host, patch, patched, [])
    await host.restart(() => writeFile(patch, patched + OFF))
    assert.deepEqual(await stockServers(host), running)
  })

  await t.test('without its addon', async () => {
    await host.restart(() => {
      writeFile(patch, patched)
      const lib = join(home.installed, 'lib')
      for (const file of readdirSync(lib)) if (file.endsWith('.node')) rmSync(join(lib, file))
    })
    assert.deepEqual(await stockServers(host), running)
  })

  await t.test('once it and its store are removed, giving way to a namesake', async () => {
    await host.restart(() => {
      dshPlugin(home, 'remove', 'dsh-smc')
      rmSync(home.store, { recursive: true })
    })
    assert.deepEqual([await wordOf(host, 'plain'), await wordOf(host, 'variable')], [WORD, 'from outside'])
    const mine = { id: 'mine', name: CLIENT, config: { serverName: 'plain', ...config('mine') } }
    await host.restart(() => writeFile(patch, `${patched}- ${JSON.stringify({ insert: [mine] })}\n`))
    assert.equal(await wordOf(host, 'plain'), 'mine')
  })

  await t.test('a damaged fallback file does not stop DSH', async () => {
    await host.restart(() => writeFile(fallback, '[{"id": '))
    assert.deepEqual(await stockServers(host), ['plain'])
  })
})

test('native entries are taken over, and ejecting hands every server back', async (t) => {
  const { home, patch, fallback, config } = setUp()
  const entry = (name, word) => {
    const text = JSON.stringify({ serverName: name, ...config('§') }).replace('"§"', word)
    return `    - id: ${name}\n      name: '${CLIENT}'\n      config: ${text}\n`
  }
  const staying = `# mine\n- insert:\n${entry('computed', '!!js String(1 + 1)')}`
  writeFile(patch, staying + entry('taken', '!!js process.env.GIVEN'))
  const host = await startHost(home, { GIVEN: 'outside' })
  t.after(() => host.stop())
  assert.deepEqual(await stockServers(host), ['computed', 'taken'])

  const { plan } = await host.api('/mcp/takeover', {})
  const slugs = (rows) => rows.map(({ slug }) => slug)
  assert.deepEqual([slugs(plan.items), slugs(plan.refused)], [['taken'], ['computed']])
  assert.ok(readFileSync(patch, 'utf8').startsWith(staying))
  await untilStock(host, ['computed'])

  await host.api('/mcp/save', { server: { name: 'added', ...config(WORD) } })
  await host.api('/mcp/save', { server: { name: 'limited', ...config('limited'), disabledTools: ['other'] } })
  assert.equal((await host.api('/eject', {})).ok, true)
  assert.ok(!existsSync(fallback) && !readFileSync(patch, 'utf8').includes('dsh-smc-fallback'))
  await host.restart(() => dshPlugin(home, 'remove', 'dsh-smc'))
  assert.deepEqual(await stockServers(host), ['added', 'computed', 'taken'])
  assert.deepEqual([await wordOf(host, 'added'), await wordOf(host, 'taken')], [WORD, 'outside'])
})
