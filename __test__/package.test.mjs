import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { join, posix } from 'node:path'
import { test } from 'node:test'
import { build } from 'esbuild'
import { PLATFORM } from '../js/host/platform.mjs'
import { ADDON, CARGO_PROFILE, ROOT } from '../scripts/lib/project.mjs'
import { makeHome, packedPlugin, runCommand, writeFile } from './support/index.mjs'

const tarball = packedPlugin()
const entries = execFileSync('tar', ['-tzf', tarball], { encoding: 'utf8' }).trim().split('\n')
const files = entries.map((entry) => posix.relative('package', entry))
const home = makeHome({ plugin: true })
const readInstalled = (file) => JSON.parse(readFileSync(join(home.installed, file), 'utf8'))
const manifest = readInstalled('package.json')

test('the tarball holds what the manifest names, the addon, and nothing else', () => {
  const inEachLanguage = (path) => (path.includes('*') ? ['en', 'zh'].map((id) => path.replace('*', id)) : path)
  const exported = Object.values(manifest.exports).flatMap(inEachLanguage)
  const named = [...exported, ...Object.values(manifest.bin), manifest.dsh.bundle.patch, manifest.icon]
  const licences = ['LICENSE', 'lib/licenses.txt', `${ADDON}.licenses.txt`]
  const others = [ADDON, 'lib/probe.cjs', 'bin/package.json', 'dsh.plugin.json', 'CHANGELOG.md']
  const expected = [...named.map(posix.normalize), ...others, ...licences]
  assert.deepEqual(files.filter((file) => !file.startsWith('README')).sort(), expected.sort())
})

test('the licences of what is compiled and bundled come along', () => {
  const read = (file) => readFileSync(join(home.installed, file), 'utf8')
  assert.match(read(`${ADDON}.licenses.txt`), /^encoding_rs .*\n\nCopyright . WHATWG/m)
  assert.match(read('lib/licenses.txt'), /^marked .*\n\n[^=]*Christopher Jeffrey/m)
})

test('the tarball is at most 6 MB', { skip: CARGO_PROFILE !== 'release' && 'this is no release build' }, () => {
  const { size } = statSync(tarball)
  assert.ok(size <= 6_000_000, `it has ${size} bytes`)
})

test('installing fetches nothing and runs nothing', () => {
  const fetches = Object.keys(manifest).filter((field) => /dependencies$/i.test(field))
  const runs = Object.keys(manifest.scripts).filter((script) => /^((pre|post)?install|prepare)$/.test(script))
  assert.deepEqual({ fetches, runs }, { fetches: ['devDependencies'], runs: [] })
})

test('the host bundles import only what Node has', async () => {
  const entryPoints = ['lib/index.js', 'bin/dsh-smc.js']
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

/** Has the command believe that it runs elsewhere. */
function pretending(place, platform, arch) {
  const values = JSON.stringify({ platform: { value: platform }, arch: { value: arch } })
  const script = writeFile(join(place.home, 'pretend.cjs'), `Object.defineProperties(process, ${values})`)
  return { env: { NODE_OPTIONS: `--require ${script}` } }
}

test('an unsupported platform gets one line that says what to do', () => {
  const { status, stderr } = runCommand(home, ['list'], pretending(home, 'freebsd', 'x64'))
  assert.equal(status, 1)
  assert.match(stderr, /^dsh-smc: .*no build for freebsd-x64.*git repository.*\n$/)
})

test('so does a glibc that is too old', { skip: !PLATFORM.endsWith('glibc') && 'this system has no glibc' }, () => {
  const old = makeHome({ plugin: true })
  const addon = join(old.installed, ADDON)
  writeFileSync(addon, readFileSync(addon, 'latin1').replaceAll('GLIBC_2.28', 'GLIBC_9.28'), 'latin1')
  assert.match(runCommand(old, ['list']).stderr, /^dsh-smc: .*it needs glibc 9\.28.*git repository.*\n$/)
})

test('Windows loads a copy of the addon, which leaves the package free to be upgraded', () => {
  const windows = makeHome({ plugin: true })
  const copies = join(windows.home, 'AppData/Local/dsh-smc')
  const older = writeFile(join(copies, 'older.node'), '')
  renameSync(join(windows.installed, ADDON), join(windows.installed, 'lib/dsh-smc.win32-x64.node'))
  const list = () => runCommand(windows, ['list'], pretending(windows, 'win32', 'x64'))
  assert.equal(list().status, 0)
  const [copy, ...more] = readdirSync(copies).map((file) => join(copies, file))
  assert.deepEqual([more, copy === older], [[], false])
  writeFileSync(copy, 'damaged')
  assert.ok(list().stderr.includes(copy))
})

test('the lock file ties no one to a registry', () => {
  assert.doesNotMatch(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'), /"resolved":/)
})
