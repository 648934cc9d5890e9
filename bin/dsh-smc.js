#!/usr/bin/env node
import { environment, loadAddon } from '../lib/addon.js'

try {
  process.exitCode = loadAddon().runCommand(environment(), process.argv.slice(2))
} catch (error) {
  console.error(`dsh-smc: ${error.message}`)
  process.exitCode = 1
}
