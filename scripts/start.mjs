// npm start [-- OPTIONS of `dsh web`]
// Serves DSH's web UI with the plugin as last built, from a home of its own in .sandbox/.
import { spawn, spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { DSH_VERSIONS, HOME_PATCH, homeVariables, pathWithDsh, pinnedTools } from './lib/dsh.mjs'
import { ensureFolder, pack, ROOT, run } from './lib/project.mjs'

const SANDBOX = join(ROOT, '.sandbox')

const isOnPath = (command) => !spawnSync(command, ['--version']).error

function findPath() {
  const { DSH_VERSION, PATH } = process.env
  if (DSH_VERSION || !isOnPath('dsh')) return pathWithDsh(DSH_VERSION || DSH_VERSIONS[0])
  // Our pnpm needs the Node that comes with it, so that folder goes first.
  return isOnPath('pnpm') ? PATH : [pinnedTools(), PATH].join(delimiter)
}

function fillHome(home) {
  cpSync(join(ROOT, 'samples/skills'), join(home, '.dsh/skills'), { recursive: true })
  writeFileSync(join(home, '.dsh/cordis.patch.yml'), HOME_PATCH)
  // Without `.git` the project would be this checkout.
  mkdirSync(join(home, 'workspace/.git'), { recursive: true })
}

/** Keeps the user's keys and proxies, and drops each variable that could lead to their real files. */
function sandboxEnvironment(home) {
  const leadsHome =
    /^(DSH_.*(HOME|ROOT|DIR)|XDG_.*_HOME|(LOCAL)?APPDATA|CODEX_HOME|CLAUDE_CONFIG_DIR|PNPM_HOME|npm_.*)$/i
  const kept = Object.entries(process.env).filter(([name]) => !leadsHome.test(name))
  return { ...Object.fromEntries(kept), ...homeVariables(home), PATH: findPath() }
}

/** Each tarball gets a new path, so that pnpm cannot take it for the one that it installed before. */
function install(options) {
  const packed = join(SANDBOX, 'packed')
  mkdirSync(packed, { recursive: true })
  const older = readdirSync(packed)
  run('dsh', ['plugin', '--profile', 'web', 'add', pack(mkdtempSync(join(packed, 'build-')))], options)
  for (const folder of older) rmSync(join(packed, folder), { recursive: true })
}

const home = ensureFolder(join(SANDBOX, 'home'), fillHome)
const options = { cwd: join(home, 'workspace'), env: sandboxEnvironment(home) }
install(options)
console.error(`\nThe sandbox's home is ${home}. Delete .sandbox to start afresh.`)

const dsh = spawn('dsh', ['web', ...process.argv.slice(2)], { ...options, stdio: 'inherit' })
process.on('SIGTERM', () => dsh.kill())
// Ctrl-C reaches DSH from the terminal: wait for it to finish.
process.on('SIGINT', () => {})
dsh.on('exit', (code) => process.exit(code ?? 0))
