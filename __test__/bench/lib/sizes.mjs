// Measures one thing on a small library, a large one, and one ten times as large.
import { join } from 'node:path'
import { makeHome, writeFile } from '../../support/index.mjs'
import { loadSkills, writeLibrary } from './corpus.mjs'
import { format, table } from './measure.mjs'

const CONVERSATIONS = 10_000

/** The copies get names of their own, so that none is taken for a duplicate. */
function timesTen(skills) {
  const copy = (n) =>
    skills.map(({ slug, text }) => ({ slug: `${slug}-v${n}`, text: text.replace(/^name:.*/m, `name: ${slug}-v${n}`) }))
  return Array.from({ length: 10 }, (_, n) => (n === 0 ? skills : copy(n))).flat()
}

function writeConversations(home, skills) {
  const row = (n) => [`session-${n}`, { on: [], off: [skills[n % skills.length].slug], updatedAt: '2027-01-01' }]
  const sessions = Object.fromEntries(Array.from({ length: CONVERSATIONS }, (_, n) => row(n)))
  writeFile(join(home.store, 'contexts.json'), JSON.stringify({ version: 1, default: { selected: [] }, sessions }))
}

/** `measure` gets a home with the plugin, the library and 10,000 stored conversations, and returns figures by name. */
export async function growthTable(corpus, unit, measure) {
  const all = loadSkills(corpus)
  const libraries = [all.slice(0, 20), all, timesTen(all)]
  const columns = []
  for (const skills of libraries) {
    const home = makeHome({ plugin: true })
    try {
      writeLibrary(home.skills, skills)
      writeConversations(home, skills)
      columns.push(await measure(home))
    } finally {
      home.remove()
    }
  }
  const [, large, huge] = columns
  const row = (name) => [name, ...columns.map((of) => format(of[name])), `${format(huge[name] / large[name])}×`]
  const header = [unit, ...libraries.map(({ length }) => `${format(length)} skills`), 'Ten times the library']
  return table(header, Object.keys(large).map(row))
}
