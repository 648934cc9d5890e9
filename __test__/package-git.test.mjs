// Installing from a git URL. Compiling takes minutes, so it is done only by `npm run test:git`;
// otherwise a stand-in for cargo hands over the addon that is already built, and all else is real.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { ADDON, CARGO_PROFILE, ensureFolder, ROOT } from '../scripts/lib/project.mjs'
import { environmentOf, makeHome, startHost, tempFolder, writeFile } from './support/index.mjs'
import { addSkill, assertMainJob, assertPresentation, linkCommand, runPlugin } from './support/package.mjs'
import { RUN_FOLDER } from './support/run.mjs'

/** One for all hosts, so that pnpm builds it once. */
function commitCheckout(repository) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgSign=false']
  const git = (...args) => execFileSync('git', [...identity, '--git-dir', repository, ...args], { cwd: ROOT })
  git('init', '--quiet', '--bare')
  git('--work-tree', ROOT, 'add', '--all')
  git('--work-tree', ROOT, 'commit', '--quiet', '--message', 'The checkout')
}

function standInForCargo() {
  const folder = tempFolder('cargo')
  const library = join(folder, 'libdsh_smc.so')
  symlinkSync(join(ROOT, ADDON), library)
  const built = { reason: 'compiler-artifact', target: { name: 'dsh_smc' }, filenames: [library] }
  writeFile(join(folder, 'cargo'), `#!/bin/sh\necho '${JSON.stringify(built)}'\n`, { mode: 0o755 })
  return folder
}

/** The build needs this user's toolchain, and gains from their caches. */
function buildEnvironment(home) {
  const own = environmentOf(home)
  const standIn = process.env.SMC_REAL_BUILD ? [] : [standInForCargo()]
  return {
    CARGO_HOME: join(homedir(), '.cargo'),
    RUSTUP_HOME: join(homedir(), '.rustup'),
    CARGO_TARGET_DIR: join(ROOT, 'target'),
    npm_config_cache: join(homedir(), '.npm'),
    npm_config_userconfig: join(homedir(), '.npmrc'),
    ...process.env,
    ...own,
    PATH: [...standIn, own.PATH].join(delimiter),
    SMC_PROFILE: CARGO_PROFILE,
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  }
}

test('a git URL needs one permission, and replaces the tarball while DSH is stopped', async (t) => {
  const url = `git+${pathToFileURL(ensureFolder(join(RUN_FOLDER, 'dsh-smc.git'), commitCheckout))}`
  const unpermitted = makeHome()
  const ownStore = { ...buildEnvironment(unpermitted), pnpm_config_store_dir: tempFolder('store') }
  await assert.rejects(runPlugin(unpermitted, ['add', url], ownStore), { stdout: /GIT_DEP_PREPARE_NOT_ALLOWED/ })

  const home = makeHome({ plugin: true })
  await runPlugin(home, ['add', url, `--allow-build=dsh-smc@${url}`], buildEnvironment(home))
  assert.ok(readFileSync(join(home.installed, '../../package.json'), 'utf8').includes(url))
  assert.ok(!existsSync(join(home.installed, 'src')))
  assertPresentation(home)
  addSkill(home)
  assert.match(linkCommand(home)('list'), /weekly-report/)
  const host = await startHost(home)
  t.after(() => host.stop())
  await assertMainJob(host)
})
