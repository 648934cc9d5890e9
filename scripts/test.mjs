// Every test. The end-to-end ones often wait, so the Rust ones compile in the time that they leave.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants, setPriority } from 'node:os'
import { ROOT, run } from './lib/project.mjs'

const compiler = spawn(process.execPath, ['scripts/test-rust.mjs', '--no-run'], { cwd: ROOT, stdio: 'ignore' })
setPriority(compiler.pid, constants.priority.PRIORITY_LOW)
const endToEnd = spawn(process.execPath, ['scripts/e2e.mjs'], { cwd: ROOT, stdio: 'inherit' })
const [[status]] = await Promise.all([once(endToEnd, 'exit'), once(compiler, 'exit')])
run(process.execPath, ['scripts/test-rust.mjs'], { stdio: 'inherit' })
process.exitCode = status ?? 1
