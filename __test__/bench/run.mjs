// npm run bench [-- CORPUS_DIR] [--only NAME]… [--runs N] [--labelled DIR] [--chart FILE]
// Every other file in this folder is a section: its default export takes the options and returns Markdown.
import { existsSync, readdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { basename, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { CARGO_PROFILE } from '../../scripts/lib/project.mjs'
import { DSH_VERSION } from '../support/index.mjs'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', multiple: true },
    runs: { type: 'string', default: '3' },
    labelled: { type: 'string' },
    chart: { type: 'string' },
  },
})
const sections = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.mjs') && file !== 'run.mjs')
  .map((file) => basename(file, '.mjs'))
const chosen = values.only ?? sections
const runs = Number(values.runs)
// npm runs scripts in the project's folder, and says where the user was.
const [corpus, labelled, chartFile] = [positionals[0], values.labelled, values.chart].map(
  (path) => path && resolve(process.env.INIT_CWD ?? '.', path),
)

function refuse(reason) {
  console.error(reason)
  process.exit(2)
}

if (!chosen.every((name) => sections.includes(name))) refuse(`--only takes one of: ${sections.join(', ')}`)
if (!Number.isInteger(runs) || runs < 1) refuse('--runs takes a whole number from 1')
if (corpus && !existsSync(corpus)) refuse(`There is no corpus at ${corpus}`)
if (labelled && !existsSync(labelled)) refuse(`There are no labelled queries at ${labelled}`)

const machine = `${availableParallelism()} cores, ${process.platform}-${process.arch}`
const library = corpus ? 'the corpus' : 'a generated library'
console.log(`DSH ${DSH_VERSION}; ${CARGO_PROFILE} build; ${machine}; ${library}; medians of ${runs}; o200k tokens.`)
for (const name of chosen) {
  const { default: section } = await import(`./${name}.mjs`)
  console.log(`\n${await section({ corpus, labelled, runs, chartFile })}`)
}
