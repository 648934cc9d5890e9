// A stand-in for DSH's desktop app, laid out as on macOS. The DSH in it is real, and is started as the app starts it.
// Electron is not: Node plays its part, and refuses to run a script without ELECTRON_RUN_AS_NODE.
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { installHost, pinnedTools } from '../../../scripts/lib/dsh.mjs'
import { environmentOf, writeFile } from '../home.mjs'
import { startHost } from '../host.mjs'
import { DSH_VERSION, RUN_FOLDER } from '../run.mjs'

const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`
const writeScript = (path, ...lines) => writeFile(path, ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 })

/** Installs the app in `home`. `env` is what its user has: a PATH without `node`, `npm`, `pnpm` or `dsh`. */
export function installDesktopApp(home) {
  const contents = join(home.home, "Lin's 应用/DeepSeek Harness.app/Contents")
  const executable = join(contents, 'MacOS/DeepSeek Harness')
  const resources = join(contents, 'Resources')
  const main = join(resources, 'main.mjs')
  const posing = `process.execPath = ${JSON.stringify(executable)}; process.versions.electron = '44.0.0'`
  const preload = writeFile(join(resources, 'electron.cjs'), posing)
  writeScript(
    executable,
    `[ "$ELECTRON_RUN_AS_NODE" = 1 ] || { echo 'This would open a window' >&2; exit 70; }`,
    `exec ${quoted(join(pinnedTools(), 'node'))} --require ${quoted(preload)} "$@"`,
  )
  writeScript(
    join(resources, 'runtime/cli/bin/dsh'),
    `ELECTRON_RUN_AS_NODE=1 exec ${quoted(executable)} --expose-internals ${quoted(main)} "$@"`,
  )
  copyFileSync(new URL('main.mjs', import.meta.url), main)
  symlinkSync(join(installHost(DSH_VERSION), 'node_modules'), join(resources, 'node_modules'))
  symlinkSync(join(pinnedTools(), '../pnpm'), join(resources, 'pnpm'))

  const path = join(home.home, 'bin')
  mkdirSync(path)
  symlinkSync('/bin/sh', join(path, 'sh'))
  const env = { ...environmentOf(home), PATH: path }
  const hostEnv = { ...env, ELECTRON_RUN_AS_NODE: '1', pnpm_config_store_dir: join(RUN_FOLDER, 'pnpm-store') }
  return { executable, env, start: () => startHost(home, hostEnv, [executable, '--expose-internals', main, '--app']) }
}
