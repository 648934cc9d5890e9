// The page, timed inside the browser from the user's event to the frame that shows the result.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { ROOT } from '../../scripts/lib/project.mjs'
import { launchBrowser, openPage, openSettings } from '../support/browser.mjs'
import { startHost } from '../support/index.mjs'
import { button } from '../support/page.mjs'
import { alternate, format, median } from './lib/measure.mjs'
import { growthTable } from './lib/sizes.mjs'

const SETTLING_MS = 1500
const QUERIES = ['pdf', 'review a pull request', 'kubernetes deploy', 'spreadsheet']

/** Runs in the browser. `window.measured` is the time from the next `event` until `selector` matches and is painted. */
function arm([event, selector]) {
  window.measured = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`${selector} never came`)), 30_000)
    const onEvent = ({ timeStamp }) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) return
        observer.disconnect()
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)))
      })
      observer.observe(document.body, { subtree: true, childList: true, attributes: true })
    }
    addEventListener(event, onEvent, { capture: true, once: true })
  })
}

async function timeUntil(page, event, selector, act) {
  await page.evaluate(arm, [event, selector])
  await act()
  return page.evaluate(() => window.measured)
}

async function visit(browser, host) {
  const page = await openPage(browser, host)
  const settings = await openSettings(page)
  const open = (section, selector) => timeUntil(page, 'click', selector, () => button(settings, section).click())
  const stock = await open('Agent presets', '[role=dialog] li')
  const firstRows = await open('Tool manager', '.smc-virtual li')
  const rows = await page.locator('.smc-virtual li').count()

  const row = page.locator('.smc-virtual li').first()
  const click = (control, selector) => timeUntil(page, 'click', selector, () => control.click())
  const available = row.getByRole('switch').first()
  const switched = await click(available, '.smc-summary[data-off]')
  // A switch takes no click until all that the last one changed has been reloaded.
  await page.waitForTimeout(SETTLING_MS)
  await click(available, '.smc-virtual li:first-child .smc-summary:not([data-off])')
  await page.waitForTimeout(SETTLING_MS)
  const detail = await click(row.locator('.smc-summary'), 'dialog .smc-markdown')
  await page.keyboard.press('Escape')

  const keystrokes = []
  const box = settings.getByRole('searchbox')
  for (const query of QUERIES) {
    await box.fill('')
    for (const key of query) {
      keystrokes.push(await timeUntil(page, 'keydown', '.smc-virtual[aria-busy=false]', () => page.keyboard.press(key)))
    }
  }
  await button(settings, 'Close').click()
  const panel = await click(button(page, 'Tools'), '.smc-virtual li')
  await page.close()
  return {
    "Opening DSH's own Agent presets page": stock,
    'Opening Tool manager, to the first rows': firstRows,
    'Opening the conversation panel': panel,
    'Opening a skill': detail,
    'Switching a skill off': switched,
    'A keystroke in the search box, median': median(keystrokes),
    'A keystroke, 95th percentile': keystrokes.toSorted((a, b) => a - b)[Math.floor(keystrokes.length * 0.95)],
    'Rows in the DOM (a count)': rows,
  }
}

async function sample(home, runs) {
  const [host, browser] = await Promise.all([startHost(home), launchBrowser()])
  try {
    await host.api('/search', { query: 'wait for the index', cwd: home.workspace })
    return (await alternate(runs, { page: () => visit(browser, host) })).page
  } finally {
    await Promise.all([browser.close(), host.stop()])
  }
}

export default async function page({ corpus, runs }) {
  const table = await growthTable(corpus, 'Milliseconds until painted', (home) => sample(home, runs))
  const bundle = gzipSync(readFileSync(join(ROOT, 'lib/client.js'))).length
  return `## The page\n\n${table}\n\nThe bundle is ${format(bundle / 1000, 'kB')} gzipped.`
}
