// node --expose-gc search-engine.mjs ENGINE < { home, tools, queries }: one engine indexes a home's skills and answers the
// queries, alone in a process so that the growth in memory is its own. Prints its figures and answers as JSON.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import MiniSearch from 'minisearch'
import { loadAddon } from '../../../lib/addon.js'
import { writeFile } from '../../support/index.mjs'
import { time } from './measure.mjs'

const FIRST = 5

/** Each figure includes the call from JavaScript, and the build includes reading the files. */
async function ours(home, tools) {
  const core = new (loadAddon().Core)(JSON.stringify({ home: home.home, cwd: home.workspace, vars: {} }))
  async function call(operation, input) {
    const { status, body } = await core.call(operation, JSON.stringify(input))
    if (status !== 200) throw new Error(`${operation}: ${body}`)
    return JSON.parse(body)
  }
  const names = [...new Set(tools.map(({ server }) => server))]
  const safe = (name) => name.replace(/[^\w-]/g, '-')
  const original = new Map(names.map((name) => [safe(name).slice(0, 32), name]))
  const ids = ({ items }) => items.map(({ id, server, name }) => (server ? `${original.get(server)}/${name}` : id))

  /** Tells the addon what the shim would have learnt from each server. */
  async function learnTools() {
    const servers = [...original.keys()].map((name) => ({ name, command: 'replayed', pinned: true }))
    writeFile(join(home.store, 'mcp.json'), JSON.stringify({ servers }))
    for (const key of (await call('pool.plan', { open: [], busy: [], archived: [] })).start) {
      const server = key.slice(0, key.lastIndexOf('-'))
      const rows = tools.filter((tool) => tool.server === original.get(server))
      const known = rows.map(({ name, description, inputSchema }) => ({
        name: `mcp__${server}__${safe(name)}`,
        ownName: name,
        description: description ?? '',
        parameters: inputSchema,
        outputSchema: {},
      }))
      const knowledge = { tools: known, instructions: rows[0].serverDescription, hasResources: false }
      await call('pool.report', { key, status: 'running', knowledge })
    }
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
