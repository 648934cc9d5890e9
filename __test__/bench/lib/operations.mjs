// node --expose-gc operations.mjs HOME_JSON ROUNDS: times each operation in a process of its own, and prints JSON.
import { environment, loadAddon } from '../../../lib/addon.js'
import { median } from './measure.mjs'
import { MESSAGE, round } from './round.mjs'

const STEPS = 1000

const [home, rounds] = process.argv.slice(2).map((argument) => JSON.parse(argument))
const at = { sessionId: 'live', cwd: home.workspace }
const addon = loadAddon()
const place = { home: home.home, cwd: home.workspace, vars: { PATH: process.env.PATH } }
const core = new addon.Core(JSON.stringify({ ...JSON.parse(environment()), ...place }))
const samples = {}
const called = new Set()

function residentMiB() {
  globalThis.gc()
  return process.memoryUsage.rss() / 2 ** 20
}

async function timed(label, work) {
  const startedAt = performance.now()
  const result = await work()
  samples[label] = [...(samples[label] ?? []), performance.now() - startedAt]
  return result
}

/** Gives a function that parses the answer, because that is the caller's cost. */
async function send(operation, input) {
  called.add(operation)
  const { status, body } = await core.call(operation, JSON.stringify(input))
  if (status !== 200) throw new Error(`${operation}: ${body}`)
  return () => JSON.parse(body)
}
const run = (operation, input, note = '') => timed(`\`${operation}\`${note}`, () => send(operation, input))

let [version, sources] = [undefined, []]
async function step(userText) {
  ;({ version } = (await send('conversation.tools', { ...at, isUrgent: false, version }))())
  const { messages } = (await send('conversation.step', { ...at, byCode: false, whole: false, sources, userText }))()
  sources = messages.map(({ source }) => source)
}

const before = residentMiB()
await timed('First scan', () => send('/contexts/get', at))
await timed('First search, which builds the index', () => send('/search', { query: MESSAGE }))
samples['Memory, in MiB'] = [residentMiB() - before]

await timed('First step of a conversation', () => step(MESSAGE))
for (let n = 0; n < STEPS; n++) await step('')
for (let n = 0; n < 100; n++) await timed('A step, after 1,000', () => step(''))
for (let n = 0; n < 20; n++) await timed('A step with a user message', () => step(MESSAGE))

const [{ slug }] = (await send('skill_query', { ...at, args: {} }))().skills
for (let n = 0; n < rounds; n++) await round(run, home, at, slug)
for (const route of ['/skills/remigrate', '/skills/rollback']) await run(route, {}, ', every skill')
await run('/eject', {}, ', with nothing stored')

const figures = Object.fromEntries(Object.entries(samples).map(([label, values]) => [label, median(values)]))
const untimed = JSON.parse(addon.describe()).routes.flatMap(({ path }) => (called.has(path) ? [] : path))
console.log(JSON.stringify({ figures, untimed }))
