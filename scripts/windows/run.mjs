// npm run test:windows [-- PART… FILTER]
// Builds for Windows and tests under Wine. PART is clippy, rust, command or dsh; FILTER is a part of a test's name.
import { copyFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { constants } from 'node:os'
import { join } from 'node:path'
import { ensureFolder, outputOf, pack, ROOT, run } from '../lib/project.mjs'
import { cargo, crossBuild } from './cross-build.mjs'
import { windowsDsh } from './dsh.mjs'
import { DRIVE, install, onWindows, runInWine, setUpWine } from './wine.mjs'

const PARTS = {
  clippy() {
    cargo('clippy', '--all-targets', '--', '-D', 'warnings')
    return true
  },

  /** With Developer Mode, because many of them make symlinks. The other parts run without it, as most users do. */
  rust(filter) {
    copyFileSync(crossBuild('--tests'), join(folder, 'tests.exe'))
    const variables = { DEVELOPER_MODE: '1', SMC_TEST_STRIDE: process.env.SMC_TEST_STRIDE ?? '11' }
    return runInWine(folder, [onWindows(join(folder, 'tests.exe')), ...filter], variables)
  },

  command: (filter) => nodeTests('__test__/platform.test.mjs', filter),

  dsh(filter) {
    ensureFolder(join(folder, 'packed'), (packed) => pack(packed, checkout()))
    return nodeTests('__test__/windows/main-job.mjs', filter, { SMC_WINDOWS_DSH: onWindows(windowsDsh()) })
  },
}

/** A built copy of the project on the Windows drive, whose only addon is that for Windows. */
function checkout() {
  return ensureFolder(join(folder, 'project'), (copy) => {
    run('npm', ['run', '--silent', 'build'], { env: { SMC_PROFILE: 'dev', ...process.env } })
    const tracked = outputOf('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0')
    for (const path of [...tracked, 'bin', 'lib'].filter((path) => path && existsSync(join(ROOT, path)))) {
      cpSync(join(ROOT, path), join(copy, path), { recursive: true, filter: (file) => !file.includes('.node') })
    }
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'))
    install('x86_64-w64-mingw32-strip', ['-o', join(copy, 'lib/dsh-smc.win32-x64.node'), crossBuild('--lib')])
  })
}

function nodeTests(file, filter, variables) {
  const flags = ['--test', '--test-reporter=spec', ...filter.map((text) => `--test-name-pattern=${text}`)]
  return runInWine(checkout(), ['node', ...flags, file], { SMC_RUN_FOLDER: onWindows(folder), ...variables })
}

const words = process.argv.slice(2)
const named = words.filter((word) => Object.hasOwn(PARTS, word))
const filter = words.filter((word) => !named.includes(word))

setUpWine()
mkdirSync(join(DRIVE, 'runs'), { recursive: true })
const folder = mkdtempSync(join(DRIVE, 'runs/run-'))
process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }))
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(128 + constants.signals[signal]))

const failed = []
for (const part of named.length ? named : Object.keys(PARTS)) {
  console.log(`==> [${Math.round(process.uptime())}s] ${part}`)
  if (!(await PARTS[part](filter))) failed.push(part)
}
console.log(`==> [${Math.round(process.uptime())}s] ${failed.length ? `failed: ${failed.join(', ')}` : 'passed'}`)
process.exitCode = failed.length ? 1 : 0
