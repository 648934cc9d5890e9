// What the scripts share. It imports no package, because it runs before `npm ci`.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { PLATFORM } from '../../js/host/platform.mjs'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const ADDON = `lib/dsh-smc.${PLATFORM}.node`
export const CARGO_PROFILE = process.env.SMC_PROFILE ?? 'release'

/** Runs a step of a script, and ends the script if it fails. Its output goes to stderr, to leave stdout for results. */
export function run(command, args, options) {
  // On Windows npm is a batch file, which only a shell starts.
  const shell = process.platform === 'win32' && command === 'npm'
  const defaults = { cwd: ROOT, stdio: ['ignore', 2, 2], encoding: 'utf8', maxBuffer: 1 << 28, shell }
  const words = shell ? args.map((arg) => `"${arg}"`) : args
  const { status, error, stdout } = spawnSync(command, words, { ...defaults, ...options })
  if (status === 0) return stdout
  console.error(error?.code === 'ENOENT' ? `${command} is needed, and is not on PATH` : `${command} ${args[0]} failed`)
  process.exit(status || 1)
}

/** The same, but it returns the step's stdout. */
export const outputOf = (command, args, options) => run(command, args, { stdio: ['ignore', 'pipe', 2], ...options })

/** Packs what is built in `source` into `folder`, and returns the tarball's path. */
export function pack(folder, source = ROOT) {
  const args = ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder]
  return join(folder, outputOf('npm', args, { cwd: source }).trim())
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
