// The MCP and CLI tabs and the panel's MCP part, in a real DSH and a real browser.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { launchBrowser, openPage, openSettings, seriousViolations } from './support/browser.mjs'
import { makeHome, startHost, until, writeFile, writeSkill } from './support/index.mjs'

const EVERYTHING = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'))

const home = makeHome({ plugin: true })
const stored = (name) => JSON.parse(readFileSync(join(home.store, name), 'utf8'))
const servers = () => stored('mcp.json').servers
let host
let browser
let page
let section

before(async () => {
  ;[host, browser] = await Promise.all([startHost(home), launchBrowser()])
  page = await openPage(browser, host)
  page.setDefaultTimeout(15_000)
  section = (await openSettings(page, 'Tool manager')).locator('.smc-page')
})
after(() => Promise.all([browser?.close(), host?.stop()]))

const dialog = (name) => page.getByRole('dialog', { name, exact: true })
const button = (scope, name) => scope.getByRole('button', { name, exact: true })
const row = (name) => section.getByRole('listitem').filter({ has: page.getByText(name, { exact: true }) })
const tab = (scope, name) => scope.getByRole('tab', { name }).click()
const isAccessible = async (scope) => assert.deepEqual(await seriousViolations(scope), [])

async function choose(name, action) {
  await button(section, `More for ${name}`).click()
  await page.getByRole('menuitem', { name: action }).click()
}

test('a CLI is added, probed, told to the model and removed', async () => {
  const answer = `[ "$1" = --version ] && echo tide 1.2.3 || printf 'Commands:\\n  high  <b>Next flood</b>\\n'`
  const path = writeFile(join(home.home, 'my tools/tide'), `#!/bin/sh\n${answer}\n`, { mode: 0o755 })
  await tab(section, 'CLI')
  await button(section, 'Add').click()
  const form = dialog('Add a CLI')
  await form.getByLabel('Name').fill('tide')
  await form.getByLabel('What it is for').fill('Predicts tides')
  await form.getByLabel('Command').fill('npx tide')
  await page.keyboard.press('Enter')
  await form.getByRole('alert').getByText('without arguments').waitFor()
  await isAccessible(form)
  await form.getByLabel('Command').fill(path)
  await page.keyboard.press('Enter')
  await row('tide').getByText('1.2.3').waitFor()
  assert.deepEqual(stored('cli.json').entries, [
    { name: 'tide', command: path, enabled: true, purpose: 'Predicts tides' },
  ])
  await isAccessible(section)

  await row('tide').getByText('Predicts tides').click()
  await dialog('tide').getByText('<b>Next flood</b>').waitFor()
  await isAccessible(dialog('tide'))
  await page.keyboard.press('Escape')

  await host.api('/cli/enabled', { name: 'tide', enabled: false })
  await row('tide').getByRole('switch', { checked: false }).waitFor()
  await choose('tide', 'Remove the entry')
  await button(dialog('Remove tide?'), 'Remove the entry').click()
  await row('tide').waitFor({ state: 'detached' })
  assert.ok(existsSync(path))
})

test('a workspace’s status script runs only after it was shown and trusted', async () => {
  const [root, ran] = [join(home.workspace, '.dsh/skills'), join(home.home, 'ran')]
  const state = '{"cliExists": false, "apiKey": {"present": false}}'
  writeFile(join(root, 'wind/scripts/cli-state.sh'), `touch ${ran}; echo '${state}'`)
  writeSkill(root, 'wind')
  await row('wind').getByText('Not trusted').click()
  await button(dialog('wind'), 'Review').click()
  const question = dialog('Trust the scripts of wind?')
  await question.getByText(`touch ${ran}`).waitFor()
  assert.ok(!existsSync(ran))
  await button(question, 'Trust and probe').click()
  await question.waitFor({ state: 'detached' })
  await dialog('wind').getByText('No API key').waitFor()
  await page.keyboard.press('Escape')
})

test('a server is tested, saved and edited, and its secret never reaches the page', async () => {
  await tab(section, 'MCP')
  await section.getByText('No MCP servers yet').waitFor()
  await button(section, 'Add').click()
  const form = dialog('Add an MCP server')
  await form.getByLabel('Name').fill('demo')
  await form.getByLabel('Command').fill(process.execPath)
  await form.getByLabel('Arguments').fill('-e\nconsole.error("no licence"); process.exit(1)')
  await form.getByLabel('Environment variables').fill('API_KEY=hunter2hunter2')
  await button(form, 'Test').click()
  await form.locator('pre', { hasText: 'no licence' }).waitFor()
  await isAccessible(form)
  await form.getByLabel('Arguments').fill(`${EVERYTHING}\nstdio`)
  await button(form, 'Save').click()
  await row('demo')
    .getByText(/\d+ tools · [\d,]+ tokens/)
    .waitFor()
  await isAccessible(section)

  await choose('demo', 'Edit')
  const edit = dialog('Edit demo')
  assert.doesNotMatch(await edit.getByLabel('Environment variables').inputValue(), /hunter2/)
  await edit.getByLabel('Name').fill('everything')
  await page.keyboard.press('Enter')
  await row('everything')
    .getByText(/\d+ tools/)
    .waitFor()
  assert.deepEqual(
    servers().map(({ name, args, env }) => ({ name, args, env })),
    [{ name: 'everything', args: [EVERYTHING, 'stdio'], env: { API_KEY: 'hunter2hunter2' } }],
  )
})

test('a tool is turned off, and a deleted server comes back with Undo', async () => {
  await row('everything').getByText('everything', { exact: true }).click()
  const details = dialog('everything')
  await details.getByRole('switch', { name: 'Allow echo' }).click()
  await until(() => servers()[0].disabledTools?.includes('echo'), 'the tool to be disabled')
  await isAccessible(details)
  await page.keyboard.press('Escape')

  const before = servers()
  await choose('everything', 'Delete')
  await row('everything').waitFor({ state: 'detached' })
  await button(section, 'Undo').click()
  await row('everything').waitFor()
  assert.deepEqual(servers(), before)
})

test('pasted servers are previewed and imported, and an export leaves secrets out', async () => {
  const mcpServers = {
    notes: { command: 'absent-notes-server', autoApprove: ['read'] },
    unwanted: { command: 'absent-other-server' },
  }
  await button(section, 'Import').click()
  await dialog('Import servers').getByLabel('Paste a configuration').fill(JSON.stringify({ mcpServers }))
  await button(dialog('Import servers'), 'Preview').click()
  const preview = dialog('Choose what to import')
  await preview.getByText('autoApprove').waitFor()
  await preview.getByRole('checkbox', { name: 'Import unwanted' }).uncheck()
  await isAccessible(preview)
  await button(preview, 'Import').click()
  await row('notes').getByText('Failed', { exact: true }).waitFor()
  await row('notes').getByRole('switch').click()
  await row('notes').getByText('Archived').waitFor()
  assert.deepEqual([servers().length, stored('mcp-archive.json').servers[0].name], [1, 'notes'])

  await button(section, 'More').click()
  await page.getByRole('menuitem', { name: 'Export' }).click()
  const exported = await dialog('Export servers').locator('pre').innerText()
  assert.match(JSON.parse(exported).mcpServers.everything.env.API_KEY, /^\$\{/)
  await page.keyboard.press('Escape')
})

test('a workspace’s server starts only after it was shown and trusted', async () => {
  const ran = join(home.home, 'started')
  const local = { name: 'local', transport: 'stdio', command: 'touch', args: [ran] }
  writeFile(join(home.workspace, '.dsh/mcp.json'), JSON.stringify({ servers: [local] }))
  await tab(section, 'CLI')
  await tab(section, 'MCP')
  await button(section, 'Review').click()
  const question = dialog('Trust this workspace’s servers?')
  await question.getByText(ran).waitFor()
  assert.ok(!existsSync(ran))
  await button(question, 'Trust').click()
  await question.waitFor({ state: 'detached' })
  await choose('local', 'Reconnect')
  await until(() => existsSync(ran), 'the server to start')
})

test('the panel gives one conversation a tool, and follows what the model selects', async () => {
  await host.api('/settings/save', { settings: { catalogBudget: 300 } })
  const [{ sessionId }] = (await host.rpc('session/list', { _request: {} })).items
  await page.reload()
  await button(page, 'Tools').click()
  const panel = page.locator('.smc-panel')
  await tab(panel, 'MCP')
  await panel.getByRole('searchbox').fill('get-')
  await panel.getByRole('switch', { name: 'Use get-sum in this conversation' }).click()
  await panel.getByText(/^1 of \d+ tools loaded/).waitFor()
  await isAccessible(panel)

  const select = { name: 'mcp_select', args: { names: ['mcp__everything__get-env'], selected: true } }
  const [first] = (await host.turn(sessionId, 'hello', [select])).requests
  assert.deepEqual(
    first.toolNames.filter((name) => name.startsWith('mcp__')),
    ['mcp__everything__get-sum'],
  )
  await panel.getByRole('switch', { name: 'Use get-env in this conversation', checked: true }).waitFor()
})
