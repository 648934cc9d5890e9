// Uses the build's profile, so that dependencies compile once.
import { CARGO_PROFILE, run } from './lib/project.mjs'

run('cargo', ['test', '--locked', '--profile', CARGO_PROFILE], { stdio: 'inherit' })
