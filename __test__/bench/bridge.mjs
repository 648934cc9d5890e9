// The bridge beside a client that speaks ACP to the same DSH profile itself, and beside a bare Node process.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { scriptedEnvironment, startBridge } from '../support/bridge.mjs'
import { makeHome, writeFile } from '../support/index.mjs'
import { startModel } from '../support/model.mjs'
import { alternate, format, median, table, time } from './lib/measure.mjs'

const TURNS = 40

const rssMiB = (pid) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024

async function bareNodeMiB() {
  const node = spawn(process.execPath, ['-e', 'console.log(); process.stdin.resume()'])
  await once(node.stdout, 'data')
  const size = rssMiB(node.pid)
  node.stdin.end()
  return size
}

function directClient(home, model) {
  const plugin = [{ insert: [{ id: 'dsh-smc', name: join(home.installed, 'lib/index.js') }] }]
  const patch = writeFile(join(home.home, 'plugin.yml'), JSON.stringify(plugin))
  const options = { cwd: home.workspace, env: scriptedEnvironment(home, model), stdio: ['pipe', 'pipe', 'ignore'] }
  const dsh = spawn('dsh', ['--profile', 'dsh-smc', '--patch', patch], options)
  const waiting = []
  createInterface(dsh.stdout).on('line', (line) => {
    const { id, result, error } = JSON.parse(line)
    if (error) waiting[id].reject(new Error(error.message))
    else if (result) waiting[id].resolve(result)
  })
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      const id = waiting.push({ resolve, reject }) - 1
      dsh.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`)
    })
  const ready = request('initialize', { protocolVersion: 1 })
  return {
    async start() {
      await ready
      return (await request('session/new', { cwd: home.workspace, mcpServers: [] })).sessionId
    },
    send: (sessionId, text) => request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }),
    stop: () => once(dsh.stdin.end() && dsh, 'exit'),
  }
}

const throughBridge = (home, bridge) => ({
  start: async () => (await bridge.call('dsh_start', { cwd: home.workspace })).conversation_id,
  send: (conversation_id, prompt) => bridge.call('dsh_send', { conversation_id, prompt }),
})

async function startTwice(client) {
  let id
  const first = await time(client.start)
  const second = await time(async () => {
    id = await client.start()
  })
  return { client, id, first, second, turns: [] }
}

async function measure(model) {
  const home = makeHome({ plugin: true })
  const bridge = await startBridge(home, model)
  await bridge.client.listTools()
  const [bare, fresh] = [await bareNodeMiB(), rssMiB(bridge.pid)]
  const ours = await startTwice(throughBridge(home, bridge))
  const direct = await startTwice(directClient(home, model))
  for (let turn = 0; turn < TURNS; turn++) {
    for (const side of turn % 2 ? [ours, direct] : [direct, ours]) {
      side.turns.push(await time(() => side.client.send(side.id, `Turn ${turn}.`)))
    }
  }
  const used = rssMiB(bridge.pid)
  await Promise.all([bridge.stop(), direct.client.stop()])
  home.remove()
  return {
    turn: median(ours.turns),
    directTurn: median(direct.turns),
    added: median(ours.turns.map((ms, turn) => ms - direct.turns[turn])),
    first: ours.first,
    second: ours.second,
    directFirst: direct.first,
    directSecond: direct.second,
    fresh: fresh - bare,
    used: used - bare,
  }
}

export default async function ({ runs }) {
  const model = await startModel()
  const { bridge: it } = await alternate(runs, { bridge: () => measure(model) })
  model.stop()
  const ms = (value) => format(value, 'ms')
  const second = (first, second) => `${ms(second)} (${format(first / second)} times quicker)`
  const rows = [
    ['A turn', `${ms(it.turn)} (${ms(it.added)} added)`, ms(it.directTurn)],
    ['The first conversation', ms(it.first), ms(it.directFirst)],
    ['A second one', second(it.first, it.second), second(it.directFirst, it.directSecond)],
    ['Idle, above bare Node', `${format(it.fresh, 'MiB')}; after ${TURNS} turns, ${format(it.used, 'MiB')}`, ''],
  ]
  return `## The bridge\n\n${table(['', 'Through the bridge', 'A direct ACP client'], rows)}`
}
