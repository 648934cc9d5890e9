// MCP servers as stock DSH runs them: taken over, handed back, and kept alive by the fallback.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  dshPlugin,
  IS_EMULATED_DSH,
  IS_OLDEST_DSH,
  makeHome,
  runCommand,
  startHost,
  subagent,
  until,
  writeFile,
} from './support/index.mjs'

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
const POLICY = readFileSync(new URL('support/policy-plugin.mjs', import.meta.url))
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
    { name: 'archived', ...config('archived') },
    { name: 'broken', command: join(home.home, 'missing'), failOnStartupError: true },
  ]
  writeFile(join(home.store, 'mcp.json'), JSON.stringify({ servers }))
  assert.equal(runCommand(home, ['mcp', 'archive', 'archived']).status, 0)
  const patched = readFileSync(patch, 'utf8')
  assert.match(patched, /dsh-smc-fallback/)
  const host = await startHost(home, { GIVEN: 'outside' })
  t.after(() => host.stop())
  const running = ['plain', 'variable']

  await t.test('none starts while it is active, not even at boot', async () => {
    assert.deepEqual([await stockServers(host), stockStarts(host)], [[], 0])
    assert.equal(statSync(fallback).mode & 0o077, 0)
  })

  await t.test('with enabled: false, following each change', async () => {
    await host.api('/settings/save', { settings: { enabled: false } })
    await untilStock(host, running)
    assert.deepEqual([await wordOf(host, 'plain'), await wordOf(host, 'variable')], [WORD, 'from outside'])
    await host.api('/mcp/enabled', { name: 'plain', enabled: false })
    await untilStock(host, ['variable'])
    await host.api('/history/undo', {})
    await untilStock(host, running)
    assert.equal(statSync(fallback).mode & 0o077, 0)
    await host.api('/settings/save', { settings: { enabled: true } })
    await untilStock(host, [])
  })

  await t.test('while it is disabled in the profile', async () => {
    // As editors save in place: DSH's watcher sees the file emptied, and drops the write that follows.
    writeFile(patch, '')
    await sleep(15)
    writeFile(patch, patched + OFF)
    await untilStock(host, running)
    renameSync(writeFile(`${patch}.new`, patched), patch)
    await untilStock(host, [])
  })

  await t.test("while it is off on DSH's Plugins page", { skip: IS_OLDEST_DSH && 'it has no such page' }, async () => {
    for (const enabled of [false, true]) {
      await host.rpc('pluginManager/setBundleEnabled', { name: 'dsh-smc', enabled })
      await untilStock(host, enabled ? [] : running)
    }
    assert.doesNotMatch(host.log(), /inactive context/)
  })

  await t.test('without its addon', async () => {
    await host.restart(() => {
      const lib = join(home.installed, 'lib')
      for (const file of readdirSync(lib)) if (file.endsWith('.node')) rmSync(join(lib, file))
    })
    assert.deepEqual(await stockServers(host), running)
  })

  await t.test('once it and its store are removed, giving way to a namesake', async () => {
    const mine = { id: 'mine', name: CLIENT, config: { serverName: 'plain', ...config('mine') } }
    await host.restart(() => {
      dshPlugin(home, 'remove', 'dsh-smc')
      rmSync(home.store, { recursive: true })
      writeFile(patch, `${patched}- ${JSON.stringify({ insert: [mine] })}\n`)
    })
    assert.deepEqual([await wordOf(host, 'plain'), await wordOf(host, 'variable')], ['mine', 'from outside'])
  })

  await t.test("but not to another plugin's `servers`", async () => {
    const name = writeFile(join(home.home, 'languages.mjs'), 'export function apply() {}')
    const before = readFileSync(patch, 'utf8')
    const other = { insert: [{ name, config: { servers: { plain: {} } } }] }
    await host.restart(() => writeFile(patch, `${patched}- ${JSON.stringify(other)}\n`))
    assert.equal(await wordOf(host, 'plain'), WORD)
    writeFile(patch, before)
  })

  const hasManager = { skip: !IS_EMULATED_DSH && 'DSH has an MCP manager from 0.2.2' }
  await t.test("and to a namesake in DSH's MCP manager", hasManager, async () => {
    const servers = { variable: config('managed'), plain: { ...config('off'), enabled: false } }
    const before = readFileSync(patch, 'utf8')
    await host.restart(() =>
      writeFile(patch, `${patched}- ${JSON.stringify({ id: 'mcp-manager', config: { servers } })}\n`),
    )
    assert.deepEqual([await wordOf(host, 'plain'), await wordOf(host, 'variable')], [WORD, 'managed'])
    assert.doesNotMatch(host.log(), /already in use/)
    writeFile(patch, before)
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
  // A copy, because DSH would count a file of this checkout as part of our package.
  const policy = writeFile(join(home.home, 'policy.mjs'), POLICY)
  const staying = `# mine\n- insert:\n    - { id: policy, name: '${policy}' }\n${entry('computed', '!!js String(1 + 1)')}`
  writeFile(patch, staying + entry('taken', '!!js process.env.GIVEN'))
  const host = await startHost(home, { GIVEN: 'outside' })
  t.after(() => host.stop())
  assert.deepEqual(await stockServers(host), ['computed', 'taken'])
  const [stock, ours] = ['mcp__computed__word', 'mcp__taken__word']
  const select = { name: 'mcp_select', args: { names: ['taken'], selected: true } }

  await t.test('taking over leaves what cannot be carried', async () => {
    const { plan } = await host.api('/mcp/takeover', {})
    const slugs = (rows) => rows.map(({ slug }) => slug)
    assert.deepEqual([slugs(plan.items), slugs(plan.refused)], [['taken'], ['computed']])
    assert.ok(readFileSync(patch, 'utf8').startsWith(staying))
    await untilStock(host, ['computed'])
    await host.api('/settings/save', { settings: { catalogBudget: 0 } })
  })

  await t.test('an approval decides a call of ours as it does a stock one', async () => {
    const asking = (name) => ['rejected', 'cancelled', 'allowed-once'].map((verdict) => ({ name, args: { verdict } }))
    const { results } = await host.turn(await host.newSession(), 'go', [select, ...asking(stock), ...asking(ours)])
    assert.match(results[1], /the user rejected/)
    const refusals = results.slice(1, 3).map((text) => text.replace(stock, ours))
    assert.deepEqual(results.slice(3), ['2', ...refusals, 'outside'])
  })

  await t.test("a sub-agent's tool filter holds for what its parent selected", async () => {
    const childWith = async (filter) => {
      writeFile(join(home.workspace, 'filter.json'), JSON.stringify(filter))
      const turn = await host.turn(await host.newSession(), 'go', [select, subagent('try', [{ name: ours }, select])])
      const [{ requests, results }] = turn.children
      return {
        tools: requests
          .at(-1)
          .toolNames.filter((name) => /^mcp_/.test(name))
          .sort(),
        result: results[0],
      }
    }
    assert.deepEqual(await childWith({ deny: [stock] }), { tools: [ours, 'mcp_select'], result: 'outside' })
    const allowed = await childWith({ allow: ['skill', stock] })
    assert.deepEqual(allowed.tools, [stock])
    assert.match(allowed.result, /unknown tool/i)
  })

  await t.test('a running DSH starts what is ejected', async () => {
    await host.api('/mcp/save', { server: { name: 'added', ...config(WORD) } })
    await host.api('/mcp/save', { server: { name: 'limited', ...config('limited'), disabledTools: ['other'] } })
    assert.equal((await host.api('/eject', {})).ok, true)
    await untilStock(host, ['added', 'computed', 'taken'])
    assert.ok(!existsSync(fallback) && !readFileSync(patch, 'utf8').includes('dsh-smc-fallback'))
    assert.equal(statSync(patch).mode & 0o077, 0)
    assert.deepEqual([await wordOf(host, 'added'), await wordOf(host, 'taken')], [WORD, 'outside'])
  })
})
