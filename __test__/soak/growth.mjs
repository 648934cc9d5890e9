// What a DSH holds on to after many turns, and after many reloads of the plugin.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { makeHome, startHost, until, writeSkill } from '../support/index.mjs'
import { holdings } from './proc.mjs'

const PROBE = { NODE_OPTIONS: `--expose-gc --import ${import.meta.resolve('./heap-probe.mjs')}` }
const SERVER = {
  name: 'counter',
  command: process.execPath,
  args: [fileURLToPath(import.meta.resolve('../support/moody-server.mjs'))],
}
const SKILLS = 200
const TURNS_PER_CONVERSATION = 25
const TURNS_PER_LOAD = 5
const SAMPLES = 5
/** The threads that run operations end after ten idle seconds. */
const SETTLE_MS = 12_000
/** How much more than stock DSH each may grow: this, and `NOISE` of stock's own growth. */
const ALLOWANCE = { heapMiB: 4, rssMiB: 40, handles: 0, watchers: 0, threads: 1, processes: 0 }
const NOISE = 0.1

async function sample(host) {
  await sleep(SETTLE_MS)
  const from = host.log().length
  process.kill(host.pid, 'SIGUSR2')
  const heap = await until(
    () =>
      host
        .log()
        .slice(from)
        .match(/heap in use: (\d+)\./)?.[1],
    'the size of the heap',
  )
  return { heapMiB: Number((heap / 2 ** 20).toFixed(1)), rssMiB: Math.round(host.rssMiB()), ...holdings(host) }
}

/** With skills and, for the plugin, a server. */
export async function startUsedHost({ plugin }) {
  const home = makeHome({ plugin })
  for (let index = 0; index < SKILLS; index++) writeSkill(home.skills, `skill-${index}`)
  const host = await startHost(home, PROBE)
  if (plugin) assert.ok((await host.api('/mcp/save', { server: SERVER })).ok)
  return host
}

/** Takes `count` steps, with a sample after the first and at even distances. */
async function measure({ plugin, count, step, onSample }) {
  const host = await startUsedHost({ plugin })
  try {
    const samples = []
    for (let done = 1; done <= count; done++) {
      await step(host, done - 1)
      if (done > 1 && done < count && done % Math.ceil(count / SAMPLES) > 0) continue
      samples.push({ dsh: plugin ? 'with dsh-smc' : 'stock', done, ...(await sample(host)) })
      onSample(samples.at(-1))
    }
    return samples
  } finally {
    await host.stop()
  }
}

async function useSkill(host, sessionId, index, calls = []) {
  const name = `skill-${index % SKILLS}`
  const { results } = await host.prompt(sessionId, `Use ${name}`, [{ name: 'skill', args: { name } }, ...calls])
  assert.match(results[0], new RegExp(`Instructions of ${name}\\.`))
  return results
}

/** Stock DSH answers these with errors of about the same length. */
const OUR_CALLS = [
  { name: 'skill_query', args: { query: 'count', limit: 1 } },
  { name: 'mcp_select', args: { names: [SERVER.name], selected: true } },
  { name: `mcp__${SERVER.name}__count` },
]

function takingTurns(plugin) {
  let sessionId
  return async (host, index) => {
    const isFirst = index % TURNS_PER_CONVERSATION === 0
    if (isFirst) sessionId = await host.newSession()
    if (index % TURNS_PER_LOAD > 0) return host.prompt(sessionId, `What is skill-${index % SKILLS} about?`)
    const results = await useSkill(host, sessionId, index, isFirst ? OUR_CALLS : [])
    if (isFirst && plugin) assert.match(results.at(-1), /count \d+/)
  }
}

/** Switches a plugin off and on as DSH's own page does. DSH 0.1.5 cannot. */
async function reload(host, moduleName) {
  const plugins = await host.rpc('pluginManager/listPlugins', {})
  const { entryId: id } = plugins.find((row) => row.moduleName === moduleName)
  for (const enabled of [false, true]) await host.rpc('pluginManager/setPluginEnabled', { id, enabled })
}

/** Stock DSH reloads a plugin of its own in place of ours. */
export function reloading(plugin) {
  let sessionId
  return async (host, index) => {
    sessionId ??= await host.newSession()
    await reload(host, plugin ? 'dsh-smc' : '@deepseek-ai/dsh-repeat-tool-reminder')
    const results = await useSkill(host, sessionId, index, OUR_CALLS)
    if (plugin) assert.match(results.at(-1), /count \d+/)
  }
}

/**
 * DSH keeps every conversation, so what counts is how much more it grows with the plugin than without.
 * That is measured from the second sample, when every cache is warm.
 */
async function compare(stepper, count, onSample) {
  const run = (plugin) => measure({ plugin, count, step: stepper(plugin), onSample })
  const [ours, stock] = [await run(true), await run(false)]
  const growth = (samples, what) => Number((samples.at(-1)[what] - samples[1][what]).toFixed(1))
  const rows = Object.entries(ALLOWANCE).map(([what, allowed]) => {
    const row = { 'with dsh-smc': growth(ours, what), stock: growth(stock, what) }
    const excess = row['with dsh-smc'] - Math.max(row.stock, 0)
    assert.ok(excess <= allowed + Math.abs(row.stock) * NOISE, `${what} grew by ${JSON.stringify(row)}`)
    return [what, row]
  })
  return Object.fromEntries(rows)
}

export const turns = ({ turns }, onSample) => compare(takingTurns, turns, onSample)
export const reloads = ({ reloads }, onSample) => compare(reloading, reloads, onSample)
