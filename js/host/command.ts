#!/usr/bin/env node
// The `dsh-smc` command. It is built as one CommonJS file, which Node starts much sooner than a module.
import { environment, loadAddon } from './addon.ts'

try {
  process.exitCode = loadAddon().runCommand(environment(), process.argv.slice(2))
} catch (error) {
  console.error(`dsh-smc: ${(error as Error).message}`)
  process.exitCode = 1
}
