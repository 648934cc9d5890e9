// How often the first request shows the model the right skill or tool, and for how many tokens.
import { readFileSync } from 'node:fs'
import { makeHome, startHost, writeFile } from '../support/index.mjs'
import { countTokens } from '../support/tokens.mjs'
import { chart } from './lib/chart.mjs'
import { openCore, teachTools } from './lib/core.mjs'
import { loadSkills, readRows, writeLibrary } from './lib/corpus.mjs'
import { format, table } from './lib/measure.mjs'

/** Claude Code names every skill, and describes as many as fit in 1% of the context window. */
const CLAUDE_CODE_TOKENS = 10_000
const SIDES = { stock: 'Stock DSH', claudeCode: "Claude Code's rule", ours: 'dsh-smc' }
const FOLLOW_UPS = readFileSync(new URL('lib/follow-ups.txt', import.meta.url), 'utf8').match(/^[^#\n].*/gm)

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length
const percent = (rows, holds) => 100 * mean(rows.map((row) => Number(holds(row))))
const isDescribed = (text, slug) => text.includes(`\n- \`${slug}\`: `)
/** Only in a list: a word of some description does not count. */
const isNamed = (text, slug) =>
  isDescribed(text, slug) || new RegExp(`^Skills by name:.* ${slug}([ (]|$)`, 'm').test(text)

/** Plays the shim's part in a conversation's first step. Gives all that we add to its request. */
async function firstRequest(call, userText) {
  const sessionId = 'bench'
  const { kit } = await call('conversation.tools', { sessionId, requests: [userText], isUrgent: false })
  const { messages } = await call('conversation.step', { sessionId, whole: true, sources: [], userText, byCode: false })
  await call('conversation.close', { sessionId })
  const { tools, announcement } = await call('host.setup', {})
  const loaded = kit.tools.map(({ id, known }) => ({
    name: id,
    description: known.description,
    parameters: known.parameters,
  }))
  const definitions = JSON.stringify([...tools, ...(kit.select ? [kit.select] : []), ...loaded])
  const text = messages.map((message) => message.text).join('\n')
  const suggested = messages.find(({ source }) => source.part === 'suggestions')?.text ?? ''
  return { text, suggested, loaded, tokens: countTokens([announcement, definitions, text].join('\n')) }
}

async function eachRequest(call, messages) {
  const requests = []
  for (const message of messages) requests.push(await firstRequest(call, message))
  return requests
}

/** What a real DSH without the plugin sends, whatever the message. */
async function stockCatalog(home) {
  const host = await startHost(home)
  const { requests } = await host.turn(await host.newSession(), 'hello').finally(() => host.stop())
  return requests[0].text.match(/<system-reminder>\nA skill is.*<\/system-reminder>/s)[0]
}

/** From stock DSH's lines. Which of them keep their description is left to the order of the alphabet. */
function byClaudeCodesRule(stock) {
  const lines = stock.match(/^- `.*/gm).map((line) => ({ line, name: ` ${line.split('`')[1]}` }))
  let room = CLAUDE_CODE_TOKENS - countTokens(lines.map(({ name }) => name).join(','))
  const described = lines.filter(({ line, name }) => {
    room -= countTokens(line) - countTokens(name)
    return room >= 0
  })
  const names = lines.slice(described.length).map(({ name }) => name)
  return `\n${described.map(({ line }) => line).join('\n')}\nSkills by name:${names.join('')}`
}

async function inHome(skills, work) {
  const home = makeHome()
  writeLibrary(home.skills, skills)
  return work(home).finally(home.remove)
}

async function measurePack(home, asked) {
  const stock = await stockCatalog(home)
  const call = openCore(home)
  const ours = await eachRequest(
    call,
    asked.map(({ request }) => request),
  )
  const fixed = (text) => Array(asked.length).fill({ text, tokens: countTokens(text) })
  const figures = (requests) => ({
    named: percent([...asked.keys()], (at) => isNamed(requests[at].text, asked[at].gold)),
    described: percent([...asked.keys()], (at) => isDescribed(requests[at].text, asked[at].gold)),
    tokens: mean(requests.map(({ tokens }) => tokens)),
    most: Math.max(...requests.map(({ tokens }) => tokens)),
  })
  const bothered = percent(await eachRequest(call, FOLLOW_UPS), ({ suggested }) => suggested !== '')
  const longest = Math.max(...ours.map(({ suggested }) => countTokens(suggested)))
  return {
    stock: figures(fixed(stock)),
    claudeCode: figures(fixed(byClaudeCodesRule(stock))),
    ours: figures(ours),
    bothered,
    longest,
  }
}

async function measureSize(rows, others) {
  const byPack = {}
  for (const pack of new Set(rows.map((row) => row.pack))) {
    console.error(`  ${pack} and ${others.length} others`)
    const [skills, asked] = ['slug', 'request'].map((field) => rows.filter((row) => row.pack === pack && row[field]))
    // The pack comes last, so it replaces its namesakes.
    byPack[pack] = await inHome([...others, ...skills], (home) => measurePack(home, asked))
  }
  const over = (pick, sum = mean) => sum(Object.values(byPack).map(pick))
  const highest = (values) => Math.max(...values)
  const side = (name) => ({
    ...Object.fromEntries(
      ['named', 'described', 'tokens'].map((figure) => [figure, over((pack) => pack[name][figure])]),
    ),
    most: over((pack) => pack[name].most, highest),
  })
  const sides = Object.fromEntries(Object.keys(SIDES).map((name) => [name, side(name)]))
  const [bothered, longest] = ['bothered', 'longest'].map((figure) => over((pack) => pack[figure], highest))
  return { label: others.length ? `and ${format(others.length)} others` : 'alone', byPack, ...sides, bothered, longest }
}

async function measureTools(corpus, skills) {
  const tasks = readRows(corpus, 'queries.jsonl').filter(({ subset }) => subset === 'mcp')
  return inHome(skills, async (home) => {
    const call = openCore(home)
    const labelOf = await teachTools(call, home, readRows(corpus, 'mcp-tools.jsonl.gz'))
    const requests = await eachRequest(
      call,
      tasks.map(({ query }) => query),
    )
    const hasRight = (at) => requests[at].loaded.some(({ name }) => tasks[at].gold.flat().includes(labelOf.get(name)))
    return [
      `${labelOf.size} tools and ${format(skills.length)} skills`,
      `${format(percent([...tasks.keys()], hasRight))}%`,
      format(Math.max(...requests.map(({ loaded }) => countTokens(JSON.stringify(loaded))))),
      format(Math.max(...requests.map(({ tokens }) => tokens))),
      `${format(percent(await eachRequest(call, FOLLOW_UPS), ({ suggested }) => suggested !== ''))}%`,
    ]
  })
}

export default async function sight({ corpus, chartFile }) {
  const heading = "## The right skill in the model's sight"
  if (!corpus) return `${heading}\n\nThis needs a corpus with labelled requests.`
  const [rows, library] = [readRows(corpus, 'packs.jsonl.gz'), loadSkills(corpus)]
  const sizes = []
  for (const others of [0, 100, library.length]) sizes.push(await measureSize(rows, library.slice(0, others)))
  const tools = [await measureTools(corpus, []), await measureTools(corpus, library)]

  const panel = (title, figure, unit) => ({
    title,
    unit,
    groups: sizes.map((size) => Object.keys(SIDES).map((side) => size[side][figure])),
  })
  const panels = [
    panel('The right skill is named', 'named', '%'),
    panel('It is described', 'described', '%'),
    panel('Tokens added to the first request', 'tokens', ''),
  ]
  if (chartFile)
    writeFile(
      chartFile,
      chart(
        sizes.map(({ label }) => `A pack ${label}`),
        Object.values(SIDES),
        panels,
      ),
    )

  const sideRows = (size) =>
    Object.entries(SIDES).map(([side, name]) => {
      const { named, described, tokens, most } = size[side]
      return [`A pack ${size.label}`, name, `${format(named)}%`, `${format(described)}%`, format(tokens), format(most)]
    })
  const packs = Object.keys(sizes[0].byPack)
  const packRow = ({ label, byPack, bothered, longest }) => [
    `A pack ${label}`,
    ...packs.map((pack) => `${format(byPack[pack].ours.named)} / ${format(byPack[pack].ours.described)}`),
    `${format(bothered)}%`,
    format(longest),
  ]
  return [
    heading,
    table(['Library', 'Catalog', 'Named', 'Described', 'Tokens, mean', 'Tokens, most'], sizes.flatMap(sideRows)),
    table(
      ['Ours, named / described', ...packs, 'Follow-ups with suggestions', 'Longest suggestions'],
      sizes.map(packRow),
    ),
    table(
      ['Library', 'A right tool is ready', 'Its tools cost at most', 'Tokens, most', 'Follow-ups with suggestions'],
      tools,
    ),
  ].join('\n\n')
}
