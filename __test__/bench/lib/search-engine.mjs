// node --expose-gc search-engine.mjs ENGINE < { home, queries }: one engine indexes a home's skills and answers the
// queries, alone in a process so that the growth in memory is its own. Prints its figures and answers as JSON.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import MiniSearch from 'minisearch'
import { loadAddon } from '../../../lib/addon.js'
import { time } from './measure.mjs'

const FIRST = 5

/** Each figure includes the call from JavaScript, and the build includes reading the files. */
async function ours(home) {
  const core = new (loadAddon().Core)(JSON.stringify({ home: home.home, cwd: home.workspace, vars: {} }))
  async function call(operation, input) {
    const { status, body } = await core.call(operation, JSON.stringify(input))
    if (status !== 200) throw new Error(`${operation}: ${body}`)
    return JSON.parse(body).items?.map(({ id }) => id)
  }
  // The scan is the catalog's work, which is done with or without search.
  await call('/skills', {})
  const search = (query) => call('/search', { query, kind: 'skill', limit: FIRST })
  return { build: () => search(''), search, suggest: (message) => call('/suggest', { message }) }
}

/** Its default tokenizer leaves a Chinese sentence whole and finds nothing, so it gets character pairs too. */
function miniSearch(home) {
  const spaced = MiniSearch.getDefault('tokenize')
  const pairs = (text) => text.replace(/\p{sc=Han}(?=(\p{sc=Han}))|\p{sc=Han}/gu, ' $&$1 ')
  const index = new MiniSearch({ fields: ['name', 'description', 'body'], tokenize: (text) => spaced(pairs(text)) })
  const documents = readdirSync(home.skills).map((id) => {
    const text = readFileSync(join(home.skills, id, 'SKILL.md'), 'utf8')
    const [, description, body = text] = text.match(/^description:(.*?)^(?:---|[\w-]+:)(.*)/ms) ?? []
    return { id, name: id, description, body }
  })
  const search = (query) =>
    index
      .search(query)
      .slice(0, FIRST)
      .map(({ id }) => id)
  return { build: () => index.addAll(documents), search, documents }
}

function residentMiB() {
  globalThis.gc()
  return process.memoryUsage.rss() / 2 ** 20
}

const { home, queries } = await json(process.stdin)
const engine = await { ours, miniSearch }[process.argv[2]](home)
const before = residentMiB()
const buildMs = await time(engine.build)
const memoryMiB = residentMiB() - before

const answers = []
for (const query of queries) {
  const answer = {}
  answer.ms = await time(async () => {
    answer.found = await engine.search(query)
  })
  answers.push(answer)
}
for (const [at, query] of queries.entries()) answers[at].suggested = await engine.suggest?.(query)
console.log(JSON.stringify({ buildMs, memoryMiB, answers }))
