// What the tests of each way to install share.
import assert from 'node:assert/strict'
import { execFile, execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { ROOT } from '../../scripts/lib/project.mjs'
import { environmentOf, writeSkill } from './home.mjs'
import { RUN_FOLDER } from './run.mjs'

/** `dsh plugin --profile web …`, without holding up the servers of this process. */
export function runPlugin(home, args, env) {
  const store = { pnpm_config_store_dir: join(RUN_FOLDER, 'pnpm-store') }
  const options = { env: { ...environmentOf(home), ...store, ...env } }
  return promisify(execFile)('dsh', ['plugin', '--profile', 'web', ...args], options)
}

/** Stock DSH drops this skill for its name, so only we can offer it. */
export const addSkill = (home) => writeSkill(home.skills, 'weekly', { name: 'Weekly Report', body: 'Monday first.' })

export async function assertMainJob(host) {
  const load = { name: 'skill', args: { name: 'weekly-report' } }
  const { requests, results } = await host.turn(await host.newSession(), 'hello', [load])
  assert.match(requests[0].text, /`weekly-report`/)
  assert.match(results[0], /Monday first/)
  assert.equal((await host.api('/page/skills', { offset: 0, limit: 10 })).items[0].slug, 'weekly-report')
}

/** What DSH's Plugins page shows of us, and the changelog. */
export function assertPresentation({ installed }) {
  for (const file of ['icon.svg', 'locale/en.json', 'locale/zh.json', 'CHANGELOG.md']) {
    assert.equal(readFileSync(join(installed, file), 'utf8'), readFileSync(join(ROOT, file), 'utf8'))
  }
}

/** As the README says: npm links the copy that DSH has. Returns a function that runs the command. */
export function linkCommand(home) {
  const prefix = join(home.home, 'npm')
  const options = { env: environmentOf(home), cwd: home.workspace, encoding: 'utf8' }
  execFileSync('npm', ['install', '--global', '--offline', '--prefix', prefix, home.installed], options)
  return (...args) => execFileSync(join(prefix, 'bin/dsh-smc'), args, options)
}
