// node --expose-gc search-engine.mjs ENGINE < { home, tools, queries }: one engine indexes a home's skills and answers the
// queries, alone in a process so that the growth in memory is its own. Prints its figures and answers as JSON.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import MiniSearch from 'minisearch'
import { openCore, teachTools } from './core.mjs'
import { time } from './measure.mjs'

const FIRST = 5

/** Each figure includes the call from JavaScript, and the build includes reading the files. */
async function ours(home, tools) {
  const call = openCore(home)
  let labelOf
  const ids = ({ items }) => items.map(({ id, server }) => (server ? labelOf.get(id) : id))
  async function learnTools() {
    labelOf = await teachTools(call, home, tools)
    await search({ query: '', kind: 'mcp' })
  }

  // The scan is the catalog's work, which is done with or without search.
  await call('/contexts', {})
  const search = async (query) => ids(await call('/search', { ...query, limit: FIRST }))
  const suggest = async (message) => ids(await call('/suggest', { message }))
  return { build: () => search({ query: '' }), learnTools, search, suggest }
}

/** Its default tokenizer leaves a Chinese sentence whole and finds nothing, so it gets character pairs too. */
function miniSearch(home, tools) {
  const spaced = MiniSearch.getDefault('tokenize')
  const pairs = (text) => text.replace(/\p{sc=Han}(?=(\p{sc=Han}))|\p{sc=Han}/gu, ' $&$1 ')
  const options = { fields: ['name', 'description', 'body'], tokenize: (text) => spaced(pairs(text)) }
  const indexes = { skill: new MiniSearch(options), mcp: new MiniSearch(options) }
  const documents = readdirSync(home.skills).map((id) => {
    const text = readFileSync(join(home.skills, id, 'SKILL.md'), 'utf8')
    const [, description, body = text] = text.match(/^description:(.*?)^(?:---|[\w-]+:)(.*)/ms) ?? []
    return { id, name: id, description, body }
  })
  const search = ({ query, kind }) =>
    indexes[kind]
      .search(query)
      .slice(0, FIRST)
      .map(({ id }) => id)
  const asDocument = (tool) => ({ ...tool, id: `${tool.server}/${tool.name}`, body: tool.serverDescription })
  const learnTools = () => indexes.mcp.addAll(tools.map(asDocument))
  return { build: () => indexes.skill.addAll(documents), learnTools, search, documents }
}

function residentMiB() {
  globalThis.gc()
  return process.memoryUsage.rss() / 2 ** 20
}

const { home, tools, queries } = await json(process.stdin)
const engine = await { ours, miniSearch }[process.argv[2]](home, tools)
const before = residentMiB()
const buildMs = await time(engine.build)
const memoryMiB = residentMiB() - before

await engine.learnTools()
const answers = []
for (const query of queries) {
  const answer = {}
  answer.ms = await time(async () => {
    answer.found = await engine.search(query)
  })
  answers.push(answer)
}
for (const [at, { query }] of queries.entries()) answers[at].suggested = await engine.suggest?.(query)
console.log(JSON.stringify({ buildMs, memoryMiB, answers }))
