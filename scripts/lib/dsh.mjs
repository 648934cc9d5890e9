// The pinned DSH hosts, and the environment that keeps one inside a home of its own.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { emulate } from './emulation.mjs'
import { ensureFolder, ROOT } from './project.mjs'

export const EMULATED = 'emulated'

/** The newest real host that we can fetch, an emulation of later ones, and the oldest that we support. */
export const DSH_VERSIONS = ['0.2.1rc2', EMULATED, '0.1.5rc1']

export const CHOSEN_VERSIONS = process.env.DSH_VERSION ? [process.env.DSH_VERSION] : DSH_VERSIONS

/** Turns off the rows whose modules the PyPI packages lack: the first in 0.1.5, the second in 0.2.1. */
export const HOME_PATCH = ['session-title-llm', 'office-to-pdf'].map((id) => `- id: ${id}\n  disabled: true\n`).join('')

export const CACHE = resolve(process.env.DSH_TEST_HOSTS ?? join(tmpdir(), 'dsh-test-hosts'))

const install = (command, args) => execFileSync(command, args, { stdio: ['ignore', 2, 2] })

/** Installs Node 24 and pnpm, which DSH needs, on first use. Returns the folder that holds both commands. */
export function pinnedTools() {
  const tools = ensureFolder(join(CACHE, 'tools'), (folder) => {
    console.error(`Installing Node 24 and pnpm in ${CACHE}`)
    // The `node` package fetches its binary in an install script.
    const manifest = { private: true, dependencies: { node: '24', pnpm: '11' }, allowScripts: { node: true } }
    writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest))
    install('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', '--loglevel=error'])
  })
  return join(tools, 'node_modules/.bin')
}

/** DeepSeek's PyPI package carries the whole CLI and web UI. */
export function download(version, folder, pipFlags = []) {
  console.error(`Installing DSH ${version} in ${CACHE}`)
  const pip = ['-m', 'pip', 'download', '--quiet', '--disable-pip-version-check', '--no-deps']
  install('python3', [...pip, ...pipFlags, '--dest', folder, `deepseek-harness-runtime-bin==${version}`])
  const wheel = join(folder, readdirSync(folder)[0])
  install('python3', [join(ROOT, 'scripts/lib/unpack-dsh.py'), wheel, folder])
  rmSync(wheel)
}

function makeEmulation(folder) {
  install('cp', ['-Rl', join(installHost(DSH_VERSIONS[0]), 'node_modules'), folder])
  emulate(folder)
}

/** The words that start the DSH in the folder `host`. */
export const dshWords = (host, nodeFlags = []) => [
  join(pinnedTools(), 'node'),
  ...nodeFlags,
  join(host, 'node_modules/@deepseek-ai/dsh/lib/bin.js'),
]

export function installHost(version) {
  // A changed emulation is made anew.
  const digest = () =>
    createHash('sha256')
      .update(readFileSync(join(ROOT, 'scripts/lib/emulation.mjs')))
      .digest('hex')
  const host = join(CACHE, version === EMULATED ? `${version}-${digest().slice(0, 8)}` : version)
  return ensureFolder(host, (folder) => {
    if (version === EMULATED) makeEmulation(folder)
    else download(version, folder)
    const launcher = `#!/bin/sh\nexec "${dshWords(host).join('" "')}" "$@"\n`
    mkdirSync(join(folder, 'bin'))
    writeFileSync(join(folder, 'bin/dsh'), launcher, { mode: 0o755 })
  })
}

/** Installs a host on first use. Returns a PATH that leads to its `dsh`. */
export function pathWithDsh(version) {
  return [join(installHost(version), 'bin'), pinnedTools(), process.env.PATH].join(delimiter)
}

/** The variables that put DSH, its plugins and pnpm in `home`. */
export function homeVariables(home) {
  return {
    HOME: home,
    USERPROFILE: home,
    DSH_HOME: join(home, '.dsh'),
    DSH_TELEMETRY_DISABLED: '1',
    pnpm_config_update_notifier: 'false',
  }
}
