import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, statSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { join, posix } from 'node:path'
import { test } from 'node:test'
import { build } from 'esbuild'
import { ADDON, CARGO_PROFILE, ROOT } from '../scripts/lib/project.mjs'
import { makeHome, packedPlugin, runCommand } from './support/index.mjs'

const tarball = packedPlugin()
const entries = execFileSync('tar', ['-tzf', tarball], { encoding: 'utf8' }).trim().split('\n')
const files = entries.map((entry) => posix.relative('package', entry))
const home = makeHome({ plugin: true })
const readInstalled = (file) => JSON.parse(readFileSync(join(home.installed, file), 'utf8'))
const manifest = readInstalled('package.json')

test('the tarball holds what the manifest names, the addon, and nothing else', () => {
  const named = [...Object.values(manifest.exports), ...Object.values(manifest.bin), manifest.dsh.bundle.patch]
  const expected = [...named.map(posix.normalize), ADDON, 'lib/addon.js', 'dsh.plugin.json', 'LICENSE']
  assert.deepEqual(files.filter((file) => !file.startsWith('README')).sort(), expected.sort())
})

test('the tarball is at most 6 MB', { skip: CARGO_PROFILE !== 'release' }, () => {
  const { size } = statSync(tarball)
  assert.ok(size <= 6_000_000, `it has ${size} bytes`)
})

test('installing fetches nothing and runs nothing', () => {
  const fetches = Object.keys(manifest).filter((field) => /dependencies$/i.test(field))
  const runs = Object.keys(manifest.scripts).filter((script) => /^((pre|post)?install|prepare)$/.test(script))
  assert.deepEqual({ fetches, runs }, { fetches: ['devDependencies'], runs: [] })
})

test('the host bundles import only what Node has', async () => {
  const entryPoints = ['lib/index.js', 'lib/addon.js']
  const options = { bundle: true, platform: 'node', format: 'esm', packages: 'external', outdir: 'unwritten' }
  const { metafile } = await build({
    ...options,
    absWorkingDir: home.installed,
    entryPoints,
    metafile: true,
    write: false,
  })
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports.map(({ path }) => path))
  assert.deepEqual(
    imports.filter((path) => !isBuiltin(path)),
    [],
  )
})

test('later hosts are not refused', () => {
  assert.equal(manifest.engines.dsh, '>=0.1.5-rc.1')
})

test('the manifest for markets agrees with the package', () => {
  const { name, version, description, engines, exports } = manifest
  assert.deepEqual(readInstalled('dsh.plugin.json'), {
    id: name,
    version,
    description,
    main: exports['.'],
    engines: { dsh: engines.dsh },
    ...(exports['./client'] && { client: { main: exports['./client'] } }),
  })
})

test('the crate has the version of the package', () => {
  assert.equal(readFileSync(join(ROOT, 'Cargo.toml'), 'utf8').match(/^version = "(.*)"/m)[1], manifest.version)
})

test("the installed command passes on the addon's exit code", () => {
  const { status, stdout } = runCommand(home, ['--no-such-option'])
  assert.deepEqual({ status, stdout }, { status: 2, stdout: '' })
})

test('the command says which binary it lacks', () => {
  const broken = makeHome({ plugin: true })
  rmSync(join(broken.installed, ADDON))
  const { status, stderr } = runCommand(broken, ['list'])
  assert.equal(status, 1)
  assert.match(stderr, new RegExp(`^dsh-smc: .*${process.platform}-${process.arch}`))
})

test('the lock file ties no one to a registry', () => {
  assert.doesNotMatch(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'), /"resolved":/)
})
