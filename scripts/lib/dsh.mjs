// The pinned DSH hosts, and the environment that keeps one inside a home of its own.
import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { ensureFolder, ROOT } from './project.mjs'

/** The newest and the oldest host that we support, as PyPI spells them. */
export const DSH_VERSIONS = ['0.2.1rc2', '0.1.5rc1']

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

/**
 * Installs a host on first use, from DeepSeek's PyPI package, which carries the whole CLI and web UI.
 * Returns a PATH that leads to its `dsh`.
 */
export function pathWithDsh(version) {
  const tools = pinnedTools()
  const host = join(CACHE, version)
  ensureFolder(host, (folder) => {
    console.error(`Installing DSH ${version} in ${CACHE}`)
    const pip = ['-m', 'pip', 'download', '--quiet', '--disable-pip-version-check', '--no-deps']
    install('python3', [...pip, '--dest', folder, `deepseek-harness-runtime-bin==${version}`])
    const wheel = join(folder, readdirSync(folder)[0])
    install('python3', [join(ROOT, 'scripts/lib/unpack-dsh.py'), wheel, folder])
    rmSync(wheel)
    const launcher = `#!/bin/sh\nexec "${tools}/node" "${host}/node_modules/@deepseek-ai/dsh/lib/bin.js" "$@"\n`
    mkdirSync(join(folder, 'bin'))
    writeFileSync(join(folder, 'bin/dsh'), launcher, { mode: 0o755 })
  })
  return [join(host, 'bin'), tools, process.env.PATH].join(delimiter)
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
