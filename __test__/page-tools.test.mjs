// The MCP and CLI tabs and the panel's MCP part, in a real DSH and a real browser.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { launchBrowser, openPage, openSettings, seriousViolations } from './support/browser.mjs'
import { makeHome, startHost, writeFile, writeSkill } from './support/index.mjs'

const home = makeHome({ plugin: true })
const stored = (name) => JSON.parse(readFileSync(join(home.store, name), 'utf8'))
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
const isAccessible = async (scope) => assert.deepEqual(await seriousViolations(scope), [])

async function choose(name, action) {
  await button(section, `More for ${name}`).click()
  await page.getByRole('menuitem', { name: action }).click()
}

test('a CLI is added, probed, told to the model and removed', async () => {
  const answer = `[ "$1" = --version ] && echo tide 1.2.3 || printf 'Commands:\\n  high  <b>Next flood</b>\\n'`
  const path = writeFile(join(home.home, 'my tools/tide'), `#!/bin/sh\n${answer}\n`, { mode: 0o755 })
  await section.getByRole('tab', { name: 'CLI' }).click()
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
