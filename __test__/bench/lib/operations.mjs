// node --expose-gc operations.mjs HOME_JSON: times each operation in a process of its own, and prints JSON.
import { loadAddon } from '../../../lib/addon.js'
import { median, time } from './measure.mjs'

const STEPS = 1000
const REPEATS = 5
const MESSAGE = 'Merge these spreadsheets and chart the monthly revenue'

const home = JSON.parse(process.argv[2])
const residentMiB = () => {
  globalThis.gc()
  return process.memoryUsage.rss() / 2 ** 20
}
const core = new (loadAddon().Core)(JSON.stringify({ home: home.home, cwd: home.workspace, vars: {} }))
const before = residentMiB()
const figures = {}
const at = { sessionId: 'live', cwd: home.workspace }

async function send(operation, input) {
  const { status, body } = await core.call(operation, JSON.stringify(input))
  if (status !== 200) throw new Error(`${operation}: ${body}`)
  return body
}
const call = async (operation, input) => JSON.parse(await send(operation, input))

async function repeat(count, work) {
  const times = []
  for (let n = 0; n < count; n++) times.push(await time(() => work(n)))
  return median(times)
}

figures['First scan'] = await time(() => send('/contexts/get', at))
figures['First search, which builds the index'] = await time(() => send('/search', { query: MESSAGE }))
figures['Memory, in MiB'] = residentMiB() - before

let [version, sources] = [undefined, []]
async function step(userText) {
  ;({ version } = await call('conversation.tools', { ...at, byCode: false, version }))
  const { messages } = await call('conversation.step', { ...at, whole: false, sources, userText })
  sources = messages.map(({ source }) => source)
}
figures['First step of a conversation'] = await time(() => step(MESSAGE))
await repeat(STEPS, () => step(''))
figures['A step, after 1,000'] = await repeat(100, () => step(''))
figures['A step with a user message'] = await repeat(REPEATS, () => step(MESSAGE))

const [{ slug }] = (await call('skill_query', { ...at, args: {} })).skills
const operations = {
  skill: () => ({ ...at, args: { name: slug } }),
  skill_query: () => ({ ...at, args: { query: MESSAGE } }),
  skill_select: (n) => ({ ...at, args: { slug, selected: n % 2 === 0 } }),
  '/skills': () => at,
  '/skills/read': () => ({ slug }),
  '/search': () => ({ query: MESSAGE }),
  '/suggest': () => ({ message: MESSAGE }),
  '/cost': () => at,
  '/contexts': () => ({}),
  '/contexts/toggle': (n) => ({ ...at, slug, selected: n % 2 === 0 }),
  '/skills/pin': (n) => ({ slug, pinned: n % 2 === 0 }),
  '/settings/save': (n) => ({ settings: { suggest: n % 2 === 0 } }),
  '/doctor': () => ({}),
  '/history': () => ({}),
  '/mcp': () => ({}),
  '/cli': () => ({}),
}
for (const [name, input] of Object.entries(operations)) {
  figures[`\`${name}\``] = await repeat(REPEATS, (n) => send(name, input(n)))
}
const link = (n) => send(n % 2 ? '/skills/link' : '/skills/unlink', { slug })
figures['`/skills/link`, `unlink`'] = await repeat(REPEATS, link)
console.log(JSON.stringify(figures))
