// What MCP servers cost, as entries of stock DSH and with the plugin.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { CACHE } from '../../scripts/lib/dsh.mjs'
import { ensureFolder } from '../../scripts/lib/project.mjs'
import { makeHome, startHost, until, writeFile } from '../support/index.mjs'
import { requestTokens } from '../support/tokens.mjs'
import { loadSkills, readRows, writeLibrary } from './lib/corpus.mjs'
import { alternate, format, median, table } from './lib/measure.mjs'

const REPLAY = fileURLToPath(new URL('lib/mcp-server.mjs', import.meta.url))
const CALLS = 60
const SETTLE_MS = 2500
const OFFICIAL = ['everything', 'filesystem', 'github', 'memory', 'sequential-thinking']
const PACKAGES = {
  ...Object.fromEntries(OFFICIAL.map((name) => [name, `@modelcontextprotocol/server-${name}`])),
  notion: '@notionhq/notion-mcp-server',
  playwright: '@playwright/mcp',
}

/** They list their tools without credentials. Only `everything` is called. */
function realServers() {
  const folder = ensureFolder(join(CACHE, 'mcp-servers'), (prefix) => {
    const args = ['install', '--prefix', prefix, '--ignore-scripts', '--loglevel=error', ...Object.values(PACKAGES)]
    execFileSync('npm', args, { stdio: ['ignore', 2, 2] })
  })
  return Object.entries(PACKAGES).map(([name, id]) => {
    const root = join(folder, 'node_modules', id)
    const [script] = Object.values(JSON.parse(readFileSync(join(root, 'package.json'))).bin)
    return { name, command: 'node', args: [join(root, script), ...(name === 'filesystem' ? [folder] : [])] }
  })
}

function replayedServers(corpus) {
  const names = [...new Set(readRows(corpus, 'mcp-tools.jsonl.gz').map(({ server }) => server))]
  return names.map((server) => ({
    name: server.replace(/[^\w-]/g, '-').slice(0, 32),
    command: 'node',
    args: [REPLAY, corpus, server],
  }))
}

/** Every process that works in `home`, but DSH itself. */
function processesBeside({ pid, home }) {
  const read = (id, file) => readFileSync(`/proc/${id}/${file}`, 'utf8')
  return readdirSync('/proc')
    .filter((id) => /^\d+$/.test(id) && Number(id) !== pid)
    .flatMap((id) => {
      try {
        const isServer = read(id, 'environ').includes(`HOME=${home.home}\0`) && read(id, 'comm') !== 'sh\n'
        return isServer ? [Number(read(id, 'status').match(/VmRSS:\s+(\d+)/)[1]) / 1024] : []
      } catch {
        return []
      }
    })
}

async function callMs(host, plugin) {
  const id = await host.newSession()
  const name = 'mcp__everything__echo'
  if (plugin) await host.turn(id, 'hello', [{ name: 'mcp_select', args: { names: ['everything'], selected: true } }])
  const calls = Array.from({ length: CALLS }, (_, n) => ({ name, args: { message: `${n}` } }))
  const { requests, results } = await host.turn(id, 'hello', calls)
  assert.equal(results.at(-1), `Echo: ${CALLS - 1}`)
  return median(requests.slice(1).map(({ at }, n) => at - requests[n].at))
}

async function sample(plugin, servers, { skills = [], calls = false } = {}) {
  const home = makeHome({ plugin })
  writeLibrary(home.skills, skills)
  const entries = servers.map(({ name, ...rest }) => ({
    id: `mcp-${name}`,
    name: '@deepseek-ai/dsh-mcp-client',
    config: { serverName: name, transport: 'stdio', ...rest },
  }))
  if (plugin) writeFile(join(home.store, 'mcp.json'), JSON.stringify({ servers }))
  else if (servers.length)
    appendFileSync(join(home.dshHome, 'cordis.patch.yml'), `- insert: ${JSON.stringify(entries)}\n`)
  const host = await startHost(home)
  try {
    if (plugin) {
      const isLearnt = async () => (await host.api('/mcp')).servers.every(({ tools }) => tools) || sleep(200)
      await until(isLearnt, 'every server to be learnt', 300_000)
      await host.restart()
    }
    const tokens = requestTokens((await host.turn(await host.newSession(), 'hello')).requests[0])
    await sleep(SETTLE_MS)
    const idle = processesBeside(host)
    const figures = { tokens, bootMs: host.bootMs, processes: idle.length, idleMiB: idle.reduce((a, b) => a + b, 0) }
    return { ...figures, callMs: calls ? await callMs(host, plugin) : 0 }
  } finally {
    await host.stop()
    home.remove()
  }
}

export default async function mcp({ corpus, runs }) {
  const seven = realServers()
  const cases = {
    'Seven real servers': [seven, {}],
    'One real server, called': [seven.slice(0, 1), { calls: true }],
    'Seven real servers and all skills': [seven, { skills: loadSkills(corpus) }],
    ...(corpus && { "The corpus's servers, replayed": [replayedServers(corpus), {}] }),
  }
  const contestants = { empty: () => sample(false, []) }
  for (const [name, args] of Object.entries(cases)) {
    for (const side of ['stock', 'ours']) contestants[`${name}, ${side}`] = () => sample(side === 'ours', ...args)
  }
  const { empty, ...figures } = await alternate(runs, contestants)
  const rows = Object.entries(figures).map(([name, { tokens, bootMs, processes, idleMiB, callMs }]) => [
    name,
    format(tokens - empty.tokens),
    `${(bootMs / empty.bootMs).toFixed(2)}×`,
    `${processes}, ${format(idleMiB, 'MiB')}`,
    callMs ? `${callMs.toFixed(1)} ms` : '',
  ])
  const header = ['', 'Tokens added to every request', 'Boot / empty host', 'Idle processes', 'A step with a call']
  return `## MCP servers\n\nOurs is measured at the start after the one that learnt the tools.\n\n${table(header, rows)}`
}
