// Loads the Rust addon for this platform. Every start of the command pays for what is done here.
import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, statSync, unlinkSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { PLATFORM } from './platform.mjs'

export interface Answer {
  status: number
  body: Buffer<ArrayBuffer>
}

export interface NativeCore {
  call(operation: string, input: string): Promise<Answer>
  callNow(operation: string, input: string): string
  watch(listener: (event: string) => void): void
  close(): void
}

export interface Addon {
  Core: new (environment: string) => NativeCore
  describe(): string
  runCommand(environment: string, argv: string[]): number
}

const PACKAGE = dirname(import.meta.dirname)
const FILE = `dsh-smc.${PLATFORM}.node`
const FROM_SOURCE = 'install dsh-smc from its git repository, which builds it here'
const load = createRequire(import.meta.filename)

export function loadAddon(): Addon {
  try {
    // A build from source holds its addon, and a release has it in a package for each platform.
    const built = join(PACKAGE, 'lib', FILE)
    const path = existsSync(built) ? built : load.resolve(`dsh-smc-${PLATFORM}`)
    return load(process.platform === 'win32' ? privateCopy(path) : path)
  } catch (cause) {
    throw new Error(`${FILE} cannot be loaded: ${explain(cause as NodeJS.ErrnoException)}.`, { cause })
  }
}

function explain({ code, message }: NodeJS.ErrnoException): string {
  if (code === 'MODULE_NOT_FOUND') {
    const released = 'Releases cover Windows, macOS and Linux on x64 and arm64'
    return `this install has no build for ${PLATFORM}. ${released}; on anything else, ${FROM_SOURCE}`
  }
  const glibc = message.match(/GLIBC_([\d.]+)' not found/)?.[1]
  if (glibc) return `it needs glibc ${glibc}, and this system's is older. Upgrade the system, or ${FROM_SOURCE}`
  return `${message.split('\n')[0]}. Install dsh-smc again`
}

/** Windows cannot delete a library that is loaded, so loading the package's own would block upgrades and removal. */
function privateCopy(path: string): string {
  const { size, mtimeMs } = statSync(path)
  const folder = join(homedir(), 'AppData/Local/dsh-smc')
  const build = `${size}-${mtimeMs}.node`
  const copy = join(folder, build)
  if (existsSync(copy)) return copy
  try {
    mkdirSync(folder, { recursive: true })
    for (const file of readdirSync(folder)) if (!file.startsWith(build)) removeUnlessLoaded(join(folder, file))
    copyFileSync(path, `${copy}.${process.pid}`)
    renameSync(`${copy}.${process.pid}`, copy)
    return copy
  } catch {
    return path
  }
}

function removeUnlessLoaded(path: string): void {
  try {
    unlinkSync(path)
  } catch {}
}

/** src/runtime.rs says what each kind is. */
function runtimeKind(): string {
  if (process.versions.electron) return 'electron'
  return 'pkg' in process ? 'single-file' : 'node'
}

export function environment(): string {
  const runtime = { kind: runtimeKind(), executable: process.execPath }
  return JSON.stringify({ home: homedir(), cwd: process.cwd(), vars: process.env, package: PACKAGE, runtime })
}
