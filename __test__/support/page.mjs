// What the tests of the page and the panel share.
import assert from 'node:assert/strict'
import { openPage, openSettings, seriousViolations } from './browser.mjs'

/** A page that fails soon, and keeps its uncaught errors in `faults`. */
export async function openWatchedPage(browser, host, options) {
  const page = await openPage(browser, host, options)
  page.setDefaultTimeout(10_000)
  const faults = []
  page.on('pageerror', (error) => faults.push(error.stack))
  return { page, faults }
}

export async function openManager(page, title = 'Tool manager') {
  return (await openSettings(page, title)).locator('.smc-page')
}

export const button = (within, name) => within.getByRole('button', { name, exact: true })

/** One of our dialogs; DSH's own are no `<dialog>` elements. */
export const dialog = (page, name) => page.locator('dialog').and(page.getByRole('dialog', { name, exact: true }))

export async function chooseFromMenu(within, menu, item) {
  await button(within, menu).click()
  await within.page().getByRole('menuitem', { name: item, exact: true }).click()
}

/** Clicks a switch or a pin, and waits for the server's answer. */
export async function flip(control) {
  const isWrite = (response) => /\/(link|unlink|toggle|pin|save)$/.test(response.url())
  await Promise.all([control.page().waitForResponse(isWrite), control.click()])
}

export const rowNames = (within) => within.locator('.smc-virtual .smc-row-title').allTextContents()

export async function assertAccessible(locator) {
  assert.deepEqual(await seriousViolations(locator), [])
}
