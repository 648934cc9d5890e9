// Loads the Rust addon for this platform.
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { fileURLToPath } from 'node:url'

export interface Answer {
  status: number
  body: Buffer<ArrayBuffer>
}

export interface NativeCore {
  call(operation: string, input: string): Promise<Answer>
  watch(listener: (event: string) => void): void
  close(): void
}

export interface Addon {
  Core: new (environment: string) => NativeCore
  describe(): string
  runCommand(environment: string, argv: string[]): number
}

export function loadAddon(): Addon {
  const platform = `${process.platform}-${process.arch}`
  const path = fileURLToPath(new URL(`dsh-smc.${platform}.node`, import.meta.url))
  try {
    return createRequire(import.meta.url)(path)
  } catch (cause) {
    const [reason] = String(cause).split('\n')
    throw new Error(`${path} cannot be loaded (${reason}). Install a build of dsh-smc for ${platform}.`, { cause })
  }
}

export function environment(): string {
  const folder = fileURLToPath(new URL('..', import.meta.url))
  return JSON.stringify({ home: homedir(), cwd: process.cwd(), vars: process.env, package: folder })
}
