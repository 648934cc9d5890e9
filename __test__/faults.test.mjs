// The quick versions of soak/run.mjs.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { test } from 'node:test'
import { reloading, startUsedHost } from './soak/growth.mjs'
import { kills } from './soak/kills.mjs'
import { canIsolate, outages } from './soak/outages.mjs'
import { holdings } from './soak/proc.mjs'
import {
  environmentOf,
  IS_EMULATED_DSH,
  IS_OLDEST_DSH,
  makeHome,
  startProcess,
  tempFolder,
  until,
} from './support/index.mjs'

const onLinux = { skip: process.platform !== 'linux' && 'it needs Linux' }
const isNewest = !IS_OLDEST_DSH && !IS_EMULATED_DSH
const onOneHost = { skip: onLinux.skip || (!isNewest && 'the store does the same on every host') }
const reloadable = { skip: onLinux.skip || (IS_OLDEST_DSH && 'it cannot reload a plugin') }
const isolated = { skip: onOneHost.skip || (!canIsolate() && 'this system allows no user namespace') }

test('writers that are killed lose no acknowledged write and tear no file', onOneHost, async () => {
  const tallies = Object.values(await kills({ seed: 1, kills: 30, dshKills: 2 }))
  assert.ok(tallies.some(({ holdingTheLock }) => holdingTheLock > 0))
})

test('DSH runs through each outage, and recovers from it', isolated, async () => {
  assert.match((await outages({ quick: true }))['full disk'], /settings\.json: No space left/)
})

test('reloading the plugin leaves no watcher, handle or process behind', reloadable, async (t) => {
  const host = await startUsedHost({ plugin: true })
  t.after(() => host.stop())
  const step = reloading(true)
  const held = () => ['handles', 'watchers', 'processes'].map((what) => holdings(host)[what])
  await step(host, 0)
  const before = held()
  for (const index of [1, 2]) await step(host, index)
  await until(() => held().every((count, at) => count <= before[at]), `no more than ${before} to be held`)
})

test('Ctrl-C during a fetch leaves neither git nor its files', onOneHost, async (t) => {
  const silent = createServer().listen(0, '127.0.0.1')
  t.after(() => silent.close())
  await once(silent, 'listening')
  const [home, TMPDIR] = [makeHome({ plugin: true }), tempFolder()]
  const args = [join(home.installed, 'bin/dsh-smc.js'), 'add', `git://127.0.0.1:${silent.address().port}/skills`]
  const command = startProcess(process.execPath, args, { env: { ...environmentOf(home), TMPDIR } })
  const [socket] = await once(silent, 'connection')
  t.after(() => socket.destroy())
  await command.stop('SIGINT')
  await until(() => socket.resume().readableEnded, 'git to hang up')
  await until(() => readdirSync(TMPDIR).length === 0, 'its folder to go')
})
