// A user of the desktop app, from installing to removing, with no Node and no `dsh` on the PATH.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { ROOT } from '../scripts/lib/project.mjs'
import { startBridge } from './support/bridge.mjs'
import { installDesktopApp } from './support/desktop/index.mjs'
import { API, IS_OLDEST_DSH, makeHome, packedPlugin, until, writeFile } from './support/index.mjs'
import { startModel } from './support/model.mjs'
import { addSkill, assertMainJob } from './support/package.mjs'

const MOODY = fileURLToPath(import.meta.resolve('./support/moody-server.mjs'))
/** How long the app waits for open requests before it gives up an update of its own. */
const UPDATE_PATIENCE_MS = 10_000
const skip = IS_OLDEST_DSH && 'this DSH has no way to serve the profile `desktop`'

test('the desktop app', { skip }, async (t) => {
  const home = makeHome()
  addSkill(home)
  const app = installDesktopApp(home)
  const host = await app.start()
  t.after(() => host.stop())
  await host.rpc('pluginManager/installBundle', { spec: packedPlugin(), options: {} })
  const { path } = await host.api('/page/command')
  const command = async (...args) =>
    (await promisify(execFile)(path, args, { env: app.env, cwd: home.workspace })).stdout
  const count = { name: 'mcp__small__count', args: {} }
  const events = host.request(`${API}/events`, undefined, { signal: AbortSignal.timeout(UPDATE_PATIENCE_MS) })
  const streamed = events.then((response) => response.text()).catch((error) => error.message)

  await t.test('its Plugins page has our icon, and our title in both languages', async () => {
    const { meta } = (await host.rpc('pluginManager/listBundles', {})).find(({ name }) => name === 'dsh-smc')
    const [en, zh] = ['en', 'zh'].map((id) => JSON.parse(readFileSync(join(ROOT, `locale/${id}.json`))).meta)
    assert.deepEqual(meta, {
      title: { en: 'Tool manager', zh: '工具管理' },
      description: { en: en.description, zh: zh.description },
      icon: `data:image/svg+xml;base64,${readFileSync(join(ROOT, 'icon.svg'), 'base64')}`,
    })
  })

  await t.test('the model gets its skills', () => assertMainJob(host))

  await t.test('the command adds and tests a server, and the model calls it', async () => {
    await command('mcp', 'add', 'small', '--', process.execPath, MOODY)
    assert.match(await command('mcp', 'test', 'small'), /count/)
    await until(async () => (await host.api('/mcp')).servers[0]?.tools, 'the server to be learnt')
    assert.deepEqual((await host.turn(await host.newSession(), 'count', [count])).results, ['count 1'])
  })

  await t.test("another client starts the bridge from its entry, and that finds the app's DSH", async (t) => {
    const config = writeFile(join(home.home, '.cursor/mcp.json'), '{}')
    await command('setup', '--yes')
    const entry = JSON.parse(readFileSync(config, 'utf8')).mcpServers['dsh-smc']
    assert.equal(entry.command, app.executable)
    const model = await startModel()
    t.after(() => model.stop())
    const scripted = { DEEPSEEK_API_KEY: 'scripted', DEEPSEEK_BASE_URL: model.url }
    const bridge = await startBridge(home, model, {
      entry: { ...entry, env: { ...app.env, ...scripted, ...entry.env } },
    })
    t.after(() => bridge.stop())
    const { conversation_id } = await bridge.call('dsh_start', { cwd: home.workspace })
    const script = model.play(conversation_id, [{ name: 'skill', args: { name: 'weekly-report' } }])
    assert.equal((await bridge.call('dsh_send', { conversation_id, prompt: 'hello' })).status, 'done')
    assert.match(script.results[0], /Monday first/)
  })

  await t.test("the page's event stream ends in time for an update of the app", async () => {
    assert.match(await streamed, /^retry: .*\nid: .+\nevent: start\n/)
  })

  await t.test('the server keeps running once the plugin is removed', async () => {
    await host.rpc('pluginManager/removeBundle', { name: 'dsh-smc' })
    const stockTurn = async (calls) => host.turn(await host.newSession({ agentPreset: 'minimal' }), 'count', calls)
    await until(async () => (await stockTurn()).requests[0].toolNames.includes(count.name), 'the fallback to start')
    assert.deepEqual((await stockTurn([count])).results, ['count 1'])
    assert.doesNotMatch(host.log(), /dsh-smc:/)
  })
})
