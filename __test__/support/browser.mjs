// DSH's web UI in the Chromium on PATH.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import axe from 'axe-core'
import { chromium } from 'playwright-core'
import { IS_OLDEST_DSH } from './run.mjs'

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome']
const LOCALES = { en: 'en-US', zh: 'zh-CN' }

/** DSH shows its welcome notice once for each home. */
const welcomed = new WeakSet()

/** Playwright ends the browser with the test process; `close()` ends it sooner. */
export function launchBrowser() {
  const folders = process.env.PATH.split(delimiter)
  const executablePath = COMMANDS.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync)
  if (!executablePath) throw new Error(`The browser tests need one of these on PATH: ${COMMANDS.join(', ')}`)
  return chromium.launch({ executablePath })
}

/**
 * A signed-in page on a new conversation in the home's workspace. `locale` is `en` or `zh`; the other options,
 * such as `colorScheme` and `viewport`, are Playwright's.
 */
export async function openPage(browser, host, { locale = 'en', ...options } = {}) {
  await host.rpc('workspace/create', { request: { path: host.home.workspace } })
  const page = await browser.newPage({ locale: LOCALES[locale], viewport: { width: 1280, height: 900 }, ...options })
  await page.goto(host.launchUrl)
  if (!welcomed.has(host.home)) {
    const dismiss = page.getByRole('dialog').getByRole('button', { name: /^(Continue|继续)$/ })
    await dismiss.click()
    await dismiss.waitFor({ state: 'detached' })
    welcomed.add(host.home)
  }
  await page.getByRole('treeitem', { selected: true }).waitFor()
  return page
}

/** Opens Settings, at the section of that name if one is given, and returns the dialog. */
export async function openSettings(page, section) {
  const name = /^(Settings|设置)/
  if (!IS_OLDEST_DSH) await page.getByRole('button', { name: /^(Account menu|账号菜单)$/ }).click()
  await page.getByRole(IS_OLDEST_DSH ? 'button' : 'menuitem', { name }).click()
  const dialog = page.getByRole('dialog', { name })
  await dialog.waitFor()
  if (section) await dialog.getByRole('button', { name: section, exact: true }).click()
  return dialog
}

/** The serious and critical accessibility faults that axe finds inside `locator`, one line each. */
export async function seriousViolations(locator) {
  await locator.page().evaluate(axe.source)
  const { violations } = await locator.evaluate((element) => window.axe.run(element, { resultTypes: ['violations'] }))
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}: ${failureSummary}`))
}
