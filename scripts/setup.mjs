// Runs `npm ci` unless node_modules already holds what the lock file names.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, run } from './lib/project.mjs'

function packagesOf(lockFile) {
  const path = join(ROOT, lockFile)
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {}
}

const installed = packagesOf('node_modules/.package-lock.json')
const isStale = Object.entries(packagesOf('package-lock.json')).some(
  ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version,
)

// `npm pack --dry-run` hands its flag down, and the build needs a real install.
if (isStale) run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-dry-run', '--no-audit', '--no-fund'])
