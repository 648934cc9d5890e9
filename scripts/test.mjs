// npm test [-- FILE…]
// Builds in the quick profile, and runs the Rust tests and the end-to-end ones on the newest real host.
// SMC_PROFILE and DSH_VERSION choose otherwise: an empty DSH_VERSION means every host.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { DSH_VERSIONS } from './lib/dsh.mjs'
import { ROOT } from './lib/project.mjs'

const env = { SMC_PROFILE: 'dev', DSH_VERSION: DSH_VERSIONS[0], ...process.env }

const start = (args, changes) =>
  once(spawn(process.execPath, args, { cwd: ROOT, env: { ...env, ...changes }, stdio: 'inherit' }), 'exit')

/** Always in the quick profile, which checks for overflow. */
const testRust = (...args) => start(['scripts/test-rust.mjs', ...args], { SMC_PROFILE: 'dev' })

/** Waits for scripts that run side by side, and ends this one if any of them fails. */
async function finish(...scripts) {
  const exits = await Promise.all(scripts)
  if (exits.some(([code]) => code !== 0)) process.exit(1)
}

await finish(start(['scripts/setup.mjs']))
await finish(start(['scripts/build.mjs']), start(['scripts/install-hosts.mjs']))
// The end-to-end tests often wait, so the Rust ones compile in the time that they leave.
await finish(start(['scripts/e2e.mjs', ...process.argv.slice(2)]), testRust('--no-run'))
await finish(testRust())
