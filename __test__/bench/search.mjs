// How often `/search` and `/suggest` find the right skill, and how fast, beside MiniSearch.
// `--labelled DIR` adds each .jsonl file there, with rows as in the corpus's queries. An empty `gold` means that
// nothing should be suggested.
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { makeHome } from '../support/index.mjs'
import { loadSkills, readRows, writeLibrary } from './lib/corpus.mjs'
import { alternate, format, median, table } from './lib/measure.mjs'

const ENGINE = fileURLToPath(new URL('lib/search-engine.mjs', import.meta.url))

/** Without a corpus there are no labels, and descriptions serve as queries to time. */
function loadQueries(corpus, labelled, skills) {
  if (!corpus) {
    const descriptions = skills.slice(0, 100).flatMap(({ text }) => text.match(/(?<=^description: ).*/m) ?? [])
    return descriptions.map((query) => ({ subset: 'descriptions', query }))
  }
  const files = labelled ? readdirSync(labelled).filter((file) => file.endsWith('.jsonl')) : []
  const extra = files.flatMap((file) => readRows(labelled, file))
  const marked = extra.map((row) => ({ ...row, subset: `${row.subset} (model-labelled)` }))
  return [...readRows(corpus, 'queries.jsonl'), ...marked]
}

/** The scores that the corpus's README gives, by subset: BM25, embeddings, and tuned BM25. */
function publishedBaselines(corpus) {
  const rows = readFileSync(join(corpus, 'README.md'), 'utf8').matchAll(/^\| `(\w+)`[^|]*\| \d+ \| (.*) \|$/gm)
  return Object.fromEntries([...rows].map(([, subset, scores]) => [subset, scores.split(' | ')]))
}

function ask(engine, home, tools, queries) {
  const asked = queries.map(({ query, subset }) => ({ query, kind: subset === 'mcp' ? 'mcp' : 'skill' }))
  const input = JSON.stringify({ home, tools, queries: asked })
  const output = execFileSync(process.execPath, ['--expose-gc', ENGINE, engine], { input, maxBuffer: 2 ** 28 })
  const { answers, ...figures } = JSON.parse(output)
  const bySubset = {}
  for (const [at, row] of queries.entries()) {
    bySubset[row.subset] ??= []
    bySubset[row.subset].push({ ...row, ...answers[at] })
  }
  for (const [subset, rows] of Object.entries(bySubset)) {
    const times = rows.map(({ ms }) => ms).sort((a, b) => a - b)
    figures[`${subset} median`] = median(times)
    figures[`${subset} p95`] = times[Math.ceil(times.length * 0.95) - 1]
  }
  return { figures, bySubset }
}

const percent = (rows, holds) => (100 * rows.filter(holds).length) / rows.length
const hasRight = (ids, gold) => gold.flat().some((id) => ids.includes(id))

const within = (rows, count) => percent(rows, ({ found, gold }) => hasRight(found.slice(0, count), gold))
const scores = (rows) => `${format(within(rows, 1))} / ${format(within(rows, 5))}`

function qualityTable({ ours, miniSearch }, baselines) {
  const row = ([subset, rows]) => {
    if (rows.every(({ gold }) => gold.length === 0)) {
      const bothered = rows.filter(({ suggested }) => suggested.length > 0).length
      return [subset, rows.length, '', '', '', '', '', `${bothered} get any`]
    }
    const suggested = percent(rows, ({ suggested, gold }) => hasRight(suggested, gold))
    const others = [...(baselines[subset] ?? ['', '', '']), scores(miniSearch[subset])]
    return [subset, rows.length, ...others, scores(rows), format(suggested)]
  }
  const header = ['Subset', 'Queries', 'BM25', 'MiniLM', 'Tuned BM25', 'MiniSearch', 'Ours', 'Among our suggestions']
  const caption = 'Percent with a right skill first / in the first five. The first three are from the corpus.'
  const published = Object.keys(baselines).flatMap((subset) => (ours[subset] ? [ours[subset]] : []))
  const mean = (count) => (published.reduce((sum, rows) => sum + within(rows, count), 0) / published.length).toFixed(1)
  const means = `Our mean of the corpus's subsets: ${mean(1)} / ${mean(5)}.`
  return `${caption} ${means}\n\n${table(header, Object.entries(ours).map(row))}`
}

function speedTable({ ours, miniSearch }, subsets) {
  const row = (label, figure, unit) => {
    const [theirs, own] = [miniSearch[figure], ours[figure]]
    return [label, format(theirs, unit), format(own, unit), `${format(theirs / own)}×`]
  }
  const queryRows = (subset) => ['median', 'p95'].map((at) => row(`Query, ${subset}, ${at}`, `${subset} ${at}`, 'ms'))
  const rows = [row('Build', 'buildMs', 'ms'), row('Memory', 'memoryMiB', 'MiB'), ...subsets.flatMap(queryRows)]
  return table(['', 'MiniSearch', 'Ours', 'Ratio'], rows)
}

export default async function search({ corpus, labelled, runs }) {
  const skills = loadSkills(corpus)
  const queries = loadQueries(corpus, labelled, skills)
  const tools = corpus ? readRows(corpus, 'mcp-tools.jsonl.gz') : []
  const answers = {}
  // Each sample has a new home, so that none loads an index that an earlier one saved.
  const sample = (engine) => () => {
    const home = makeHome()
    try {
      writeLibrary(home.skills, skills)
      const { figures, bySubset } = ask(engine, home, tools, queries)
      answers[engine] = bySubset
      return figures
    } finally {
      home.remove()
    }
  }
  const figures = await alternate(runs, { miniSearch: sample('miniSearch'), ours: sample('ours') })
  const quality = corpus ? [qualityTable(answers, publishedBaselines(corpus))] : []
  const heading = `## Search, with ${format(skills.length)} skills`
  return [heading, ...quality, speedTable(figures, Object.keys(answers.ours))].join('\n\n')
}
