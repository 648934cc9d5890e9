// How each route and agent tool grows with the library, with 10,000 conversations stored and one of 1,000 steps.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { makeHome, writeFile } from '../support/index.mjs'
import { loadSkills, writeLibrary } from './lib/corpus.mjs'
import { alternate, format, table } from './lib/measure.mjs'

const OPERATIONS = fileURLToPath(new URL('lib/operations.mjs', import.meta.url))
const CONVERSATIONS = 10_000

/** The copies get names of their own, so that none is taken for a duplicate. */
function timesTen(skills) {
  const copy = (n) =>
    skills.map(({ slug, text }) => ({ slug: `${slug}-v${n}`, text: text.replace(/^name:.*/m, `name: ${slug}-v${n}`) }))
  return Array.from({ length: 10 }, (_, n) => (n === 0 ? skills : copy(n))).flat()
}

function sample(skills) {
  const home = makeHome()
  try {
    writeLibrary(home.skills, skills)
    const row = (n) => [`session-${n}`, { on: [], off: [skills[n % skills.length].slug], updatedAt: '2027-01-01' }]
    const sessions = Object.fromEntries(Array.from({ length: CONVERSATIONS }, (_, n) => row(n)))
    writeFile(join(home.store, 'contexts.json'), JSON.stringify({ version: 1, default: { selected: [] }, sessions }))
    return JSON.parse(execFileSync(process.execPath, ['--expose-gc', OPERATIONS, JSON.stringify(home)]))
  } finally {
    home.remove()
  }
}

export default async function scale({ corpus, runs }) {
  const skills = loadSkills(corpus)
  const libraries = [skills.slice(0, 20), skills, timesTen(skills)]
  const figures = await alternate(runs, Object.fromEntries(libraries.map((all) => [all.length, () => sample(all)])))
  const [small, large, huge] = Object.values(figures)
  const row = (name) => [
    name,
    ...[small, large, huge].map((of) => format(of[name])),
    `${format(huge[name] / large[name])}×`,
  ]
  const header = ['Milliseconds', ...libraries.map(({ length }) => `${format(length)} skills`), 'Ten times the library']
  return `## Scale\n\nEach operation is called from JavaScript, without HTTP.\n\n${table(header, Object.keys(small).map(row))}`
}
