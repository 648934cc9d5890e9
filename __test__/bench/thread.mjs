// The longest time for which our code holds Node's thread in a real DSH, from V8's CPU profile of a working session.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startHost, writeSkill } from '../support/index.mjs'
import { MESSAGE } from './lib/round.mjs'
import { growthTable } from './lib/sizes.mjs'

async function work(host, home) {
  const id = await host.newSession()
  const [{ name }] = await host.picker(id)
  const calls = [
    { name: 'skill_query', args: { query: MESSAGE } },
    { name: 'skill', args: { name } },
    { name: 'skill', args: { name: 'smc-skill-index' } },
    { name: 'skill_select', args: { slug: name, selected: false } },
  ]
  await host.turn(id, MESSAGE, calls)
  writeSkill(home.skills, 'tide-tables')
  for (const route of ['/skills', '/contexts', '/mcp', '/cli']) await host.api(route)
  await host.api('/skills/unlink', { slug: name })
  await host.picker(id)
  await host.turn(id, '/tide-tables for tomorrow')
}

/** A hold is an unbroken run of samples with one of our functions on the stack, so it counts what we call too. */
function longestHold({ nodes, samples, timeDeltas }) {
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const ours = new Map()
  function mark({ id, callFrame, children = [] }, outer) {
    const isOurs = callFrame.url.includes('/node_modules/dsh-smc/')
    const name = outer ?? (isOurs ? `${callFrame.functionName}:${callFrame.lineNumber + 1}` : undefined)
    if (name) ours.set(id, name)
    for (const child of children) mark(byId.get(child), name)
  }
  mark(nodes[0])
  let [held, longest] = [0, { ms: 0 }]
  for (const [at, id] of samples.entries()) {
    held = ours.has(id) ? held + (timeDeltas[at + 1] ?? 0) / 1000 : 0
    if (held > longest.ms) longest = { ms: held, where: ours.get(id) }
  }
  return longest
}

async function sample(home) {
  const folder = join(home.home, 'profiles')
  const host = await startHost(home, { NODE_OPTIONS: `--cpu-prof --cpu-prof-interval=250 --cpu-prof-dir=${folder}` })
  await work(host, home).finally(() => host.stop())
  const holds = readdirSync(folder).map((file) => longestHold(JSON.parse(readFileSync(join(folder, file)))))
  const [{ ms, where }] = holds.sort((a, b) => b.ms - a.ms)
  console.error(`  the longest hold was in ${where}`)
  return { "The longest hold of Node's thread": ms }
}

export default async ({ corpus }) => `## Node's thread\n\n${await growthTable(corpus, 'Milliseconds', sample)}`
