// How each route and agent tool grows with the library, with 10,000 conversations stored and one of 1,000 steps.
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { growthTable } from './lib/sizes.mjs'

const OPERATIONS = fileURLToPath(new URL('lib/operations.mjs', import.meta.url))

export default async function scale({ corpus, runs }) {
  let untimed
  const table = await growthTable(corpus, 'Milliseconds', (home) => {
    const args = ['--expose-gc', OPERATIONS, JSON.stringify(home), runs]
    const result = JSON.parse(execFileSync(process.execPath, args))
    untimed = result.untimed.map((route) => `\`${route}\``).join(', ')
    return result.figures
  })
  return `## Every operation\n\nEach is called from JavaScript, without HTTP.\n\n${table}\n\nNot timed here: ${untimed}.`
}
