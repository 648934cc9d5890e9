// npm test [-- FILE…]
// Builds in the quick profile, and runs the Rust tests and the end-to-end ones on the newest real host.
// SMC_PROFILE and DSH_VERSION choose otherwise.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { DSH_VERSIONS } from './lib/dsh.mjs'
import { ROOT } from './lib/project.mjs'

const env = { SMC_PROFILE: 'dev', DSH_VERSION: DSH_VERSIONS[0], ...process.env }

/** Runs scripts side by side, and ends this one if any of them fails. */
async function runTogether(...scripts) {
  const start = (args) => spawn(process.execPath, args, { cwd: ROOT, env, stdio: 'inherit' })
  const exits = await Promise.all(scripts.map((args) => once(start(args), 'exit')))
  if (exits.some(([code]) => code !== 0)) process.exit(1)
}

await runTogether(['scripts/setup.mjs'])
await runTogether(['scripts/build.mjs'], ['scripts/install-hosts.mjs'])
// The end-to-end tests often wait, so the Rust ones compile in the time that they leave.
await runTogether(['scripts/e2e.mjs', ...process.argv.slice(2)], ['scripts/test-rust.mjs', '--no-run'])
await runTogether(['scripts/test-rust.mjs'])
