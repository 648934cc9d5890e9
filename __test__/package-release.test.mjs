// From the tarball to a release's packages and out again, under a running DSH.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { basename, dirname, join } from 'node:path'
import { test } from 'node:test'
import { PLATFORM } from '../js/host/platform.mjs'
import { ADDON, ensureFolder, ROOT } from '../scripts/lib/project.mjs'
import { makeHome, startHost, tempFolder, writeFile } from './support/index.mjs'
import { addSkill, assertMainJob, assertPresentation, linkCommand, runPlugin } from './support/package.mjs'
import { RUN_FOLDER } from './support/run.mjs'

/** Only this machine's addon is real. */
function assemble(release) {
  const addons = tempFolder('addons')
  const otherLibc = `linux-${process.arch}-${PLATFORM.endsWith('musl') ? 'glibc' : 'musl'}`
  for (const end of ['', '.licenses.txt']) {
    cpSync(join(ROOT, ADDON + end), join(addons, basename(ADDON + end)))
    for (const other of [otherLibc, 'win32-x64']) writeFile(join(addons, `dsh-smc.${other}.node${end}`), other)
  }
  execFileSync(process.execPath, [join(ROOT, 'scripts/assemble.mjs'), addons, release])
}

/** Serves a folder of tarballs as a registry does. Returns its address. */
async function publish(t, folder) {
  const files = new Map()
  const server = createServer(({ url }, response) => response.writeHead(files.has(url) ? 200 : 404).end(files.get(url)))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close())
  const address = `http://127.0.0.1:${server.address().port}`
  for (const tarball of readdirSync(folder).map((file) => join(folder, file))) {
    const manifest = JSON.parse(execFileSync('tar', ['-xzOf', tarball, 'package/package.json']))
    const { name, version } = manifest
    const [path, bytes] = [`/${name}/-/${basename(tarball)}`, readFileSync(tarball)]
    const dist = { tarball: address + path, integrity: `sha512-${createHash('sha512').update(bytes).digest('base64')}` }
    const versions = { [version]: { ...manifest, dist } }
    const listing = { name, 'dist-tags': { latest: version }, versions, time: { [version]: new Date(0) } }
    files.set(path, bytes).set(`/${name}`, JSON.stringify(listing))
  }
  return address
}

test('the tarball, an upgrade to a release, and removal', async (t) => {
  const registry = { pnpm_config_registry: await publish(t, ensureFolder(join(RUN_FOLDER, 'release'), assemble)) }
  const home = makeHome({ plugin: true })
  const installed = () => readdirSync(dirname(home.installed)).filter((name) => name.startsWith('dsh-smc'))
  addSkill(home)
  const command = linkCommand(home)
  const host = await startHost(home)
  t.after(() => host.stop())
  await assertMainJob(host)
  assert.match(command('list'), /weekly-report/)

  await runPlugin(home, ['add', 'dsh-smc@latest'], registry)
  assert.deepEqual(installed(), ['dsh-smc', `dsh-smc-${PLATFORM}`])
  assert.ok(!readdirSync(join(home.installed, 'lib')).some((file) => file.includes('.node')))
  assertPresentation(home)
  await assertMainJob(host)
  assert.match(command('list'), /weekly-report/)
  await host.restart()
  await assertMainJob(host)

  await runPlugin(home, ['remove', 'dsh-smc'], registry)
  assert.deepEqual(installed(), [])
  const { requests } = await host.turn(await host.newSession(), 'still there?')
  assert.match(requests[0].text, /still there/)
  assert.doesNotMatch(host.log(), /dsh-smc:/)
})
