// What the scripts share. It imports only Node's own modules, because it runs before `npm ci`.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const ADDON = `lib/dsh-smc.${process.platform}-${process.arch}.node`
export const CARGO_PROFILE = process.env.SMC_PROFILE ?? 'release'

// On Windows npm is a batch file, which only a shell starts.
const needsShell = (command) => process.platform === 'win32' && command === 'npm'

/** Runs a step of a script, and ends the script if it fails. Its output goes to stderr, to leave stdout for results. */
export function run(command, args, options) {
  const defaults = { cwd: ROOT, stdio: ['ignore', 2, 2], shell: needsShell(command) }
  const { status, error } = spawnSync(command, args, { ...defaults, ...options })
  if (status === 0) return
  console.error(error?.code === 'ENOENT' ? `${command} is needed, and is not on PATH` : `${command} ${args[0]} failed`)
  process.exit(status || 1)
}

/** Packs what is built into `folder`, and returns the tarball's path. */
export function pack(folder) {
  const args = ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder]
  return join(folder, execFileSync('npm', args, { cwd: ROOT, encoding: 'utf8', shell: needsShell('npm') }).trim())
}

/** Has `fill` make `folder` unless it exists. It appears whole or not at all, so processes may race for it. */
export function ensureFolder(folder, fill) {
  if (existsSync(folder)) return folder
  mkdirSync(dirname(folder), { recursive: true })
  const staging = mkdtempSync(`${folder}-`)
  try {
    fill(staging)
    renameSync(staging, folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    rmSync(staging, { recursive: true, force: true })
  }
  return folder
}
