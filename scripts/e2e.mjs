// npm run e2e [-- FILE… --test-name-pattern=…]
// Tests the packed plugin on each pinned host, or on the one that DSH_VERSION names.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { packedPlugin, RUN_FOLDER } from '../__test__/support/run.mjs'
import { DSH_VERSIONS, pathWithDsh } from './lib/dsh.mjs'
import { ROOT } from './lib/project.mjs'

const args = process.argv.slice(2)
const flags = args.filter((arg) => arg.startsWith('-'))
const named = args.filter((arg) => !arg.startsWith('-'))
const all = readdirSync(join(ROOT, '__test__'), { recursive: true })
  .filter((file) => file.endsWith('.test.mjs'))
  .map((file) => join('__test__', file))
const defaults = ['--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism()}`]

packedPlugin()
for (const version of process.env.DSH_VERSION ? [process.env.DSH_VERSION] : DSH_VERSIONS) {
  pathWithDsh(version)
  console.log(`\nDSH ${version}\n`)
  const tests = spawn(process.execPath, [...defaults, ...flags, ...(named.length ? named : all)], {
    cwd: ROOT,
    env: { ...process.env, DSH_VERSION: version, SMC_RUN_FOLDER: RUN_FOLDER },
    stdio: 'inherit',
  })
  process.once('exit', () => tests.kill())
  const [code] = await once(tests, 'exit')
  if (code !== 0) {
    console.error(`Tests failed on DSH ${version}`)
    process.exitCode = 1
  }
}
