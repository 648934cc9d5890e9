// The packed plugin in the Windows build of DSH. `npm run test:windows` runs this, on Windows Node.
import assert from 'node:assert/strict'
import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ROOT } from '../../scripts/lib/project.mjs'
import { makeHome, packedPlugin, runCommand, startHost, until } from '../support/index.mjs'
import { addSkill, assertMainJob } from '../support/package.mjs'

const EVERYTHING = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')

test('the main job in DSH for Windows', async (t) => {
  assert.equal(process.platform, 'win32')
  const home = makeHome({ plugin: packedPlugin() })
  addSkill(home)
  const host = await startHost(home)
  t.after(() => host.stop())

  await t.test('the catalog reaches the model, and a skill loads', () => assertMainJob(host))

  await t.test('a skill that the command adopts still loads', async () => {
    const { status, stderr } = runCommand(home, ['adopt', 'weekly-report'])
    assert.equal(status, 0, stderr)
    assert.ok(lstatSync(join(home.skills, 'weekly')).isSymbolicLink())
    await until(async () => (await host.api('/skills')).items[0]?.group === 'stored', 'DSH to see the adoption')
    await assertMainJob(host)
  })

  await t.test('a stdio server’s tool is called', async () => {
    const server = { name: 'everything', transport: 'stdio', command: 'node', args: [EVERYTHING] }
    assert.ok((await host.api('/mcp/save', { server })).ok)
    await until(async () => (await host.api('/mcp')).servers[0].tools, 'the server to be learnt')
    const calls = [
      { name: 'mcp_select', args: { names: ['everything'], selected: true } },
      { name: 'mcp__everything__echo', args: { message: '周报' } },
    ]
    assert.match((await host.turn(await host.newSession(), 'hello', calls)).results[1], /Echo: 周报/)
  })
})
