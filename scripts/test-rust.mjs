// Uses the build's profile, so that dependencies compile once. Optimising our own tests would take longer than it saves.
import { CARGO_PROFILE, run } from './lib/project.mjs'

const unoptimised = ['--config', `profile.${CARGO_PROFILE}.package.dsh-smc.opt-level=0`]
const args = ['test', '--locked', '--lib', '--profile', CARGO_PROFILE, ...unoptimised, ...process.argv.slice(2)]
run('cargo', args, { stdio: 'inherit' })
