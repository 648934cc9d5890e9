// npm run e2e [-- FILE… --test-name-pattern=…]
// Tests the packed plugin on each pinned host, or on the one that DSH_VERSION names.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { basename, join } from 'node:path'
import { packedPlugin, RUN_FOLDER, removeFolder, tempFolder } from '../__test__/support/run.mjs'
import { CHOSEN_VERSIONS, pathWithDsh } from './lib/dsh.mjs'
import { ROOT } from './lib/project.mjs'

/** These start first, so that no core waits for one of them at the end. */
const LONGEST = ['breaks', 'mcp', 'mcp-config', 'page', 'bridge', 'page-tools', 'manage', 'panel']

/** These boot DSH often, and open no page and call no other provider. The rest keep showing that we fit all of DSH. */
const LEAN = ['breaks', 'catalog', 'clis', 'manage', 'mcp', 'mcp-config']

function allFiles() {
  const files = readdirSync(join(ROOT, '__test__'), { recursive: true }).filter((file) => file.endsWith('.test.mjs'))
  const ordered = new Set([
    ...LONGEST.map((name) => `${name}.test.mjs`).filter((file) => files.includes(file)),
    ...files,
  ])
  return [...ordered].map((file) => join('__test__', file))
}

const args = process.argv.slice(2)
const flags = args.filter((arg) => arg.startsWith('-'))
const named = args.filter((arg) => !arg.startsWith('-'))
const queue = CHOSEN_VERSIONS.flatMap((version) =>
  (named.length ? named : allFiles()).map((file) => ({ file, version })),
)
// This one takes several times as long as any other, so that of the last host cannot wait for its turn.
const isLongest = ({ file }) => file.endsWith(`${LONGEST[0]}.test.mjs`)
queue.sort((a, b) => isLongest(b) - isLongest(a))
const isAlone = queue.length === 1
const failed = []

/** Its report is printed whole, so that those of two files do not mix. */
async function runFile({ file, version }) {
  // Each home holds a copy of the addon, so they do not wait for the end of the run.
  const folder = tempFolder('file')
  const lean = LEAN.includes(basename(file, '.test.mjs')) ? '1' : ''
  const tests = spawn(process.execPath, ['--test', '--test-reporter=spec', ...flags, file], {
    cwd: ROOT,
    env: { ...process.env, DSH_VERSION: version, SMC_RUN_FOLDER: RUN_FOLDER, SMC_FILE_FOLDER: folder, SMC_LEAN: lean },
    stdio: ['ignore', isAlone ? 'inherit' : 'pipe', 'inherit'],
  })
  const stop = () => tests.kill()
  process.once('exit', stop)
  const [[code], report = []] = await Promise.all([once(tests, 'exit'), tests.stdout?.toArray()])
  process.off('exit', stop)
  removeFolder(folder)
  if (!isAlone) console.log(`\n${file} on DSH ${version}\n${Buffer.concat(report)}`)
  if (code !== 0) failed.push(`${file} failed on DSH ${version}`)
}

async function work() {
  while (queue.length > 0) await runFile(queue.shift())
}

packedPlugin()
for (const version of CHOSEN_VERSIONS) pathWithDsh(version)
// A file spends about a third of its time waiting.
await Promise.all(Array.from({ length: availableParallelism() + 1 }, work))
for (const line of failed) console.error(line)
process.exitCode = failed.length ? 1 : 0
