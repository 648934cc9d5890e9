// The page with a full library, timed inside the browser from the user's event to the frame that shows the result.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { launchBrowser, openPage, openSettings } from '../support/browser.mjs'
import { makeHome, startHost } from '../support/index.mjs'
import { button } from '../support/page.mjs'
import { loadSkills, writeLibrary } from './lib/corpus.mjs'
import { alternate, format, median, table } from './lib/measure.mjs'

const QUERIES = ['pdf', 'review a pull request', 'kubernetes deploy', 'spreadsheet']

/** Runs in the browser. `window.measured` is the time from the next `event` until `selector` matches and is painted. */
function arm([event, selector]) {
  window.measured = new Promise((resolve) => {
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

  const keystrokes = []
  const box = settings.getByRole('searchbox')
  for (const query of QUERIES) {
    await box.fill('')
    for (const key of query) {
      keystrokes.push(await timeUntil(page, 'keydown', '.smc-virtual[aria-busy=false]', () => page.keyboard.press(key)))
    }
  }
  await button(settings, 'Close').click()
  const panel = await timeUntil(page, 'click', '.smc-virtual li', () => button(page, 'Tools').click())
  await page.close()
  const slow = keystrokes.toSorted((a, b) => a - b)[Math.floor(keystrokes.length * 0.95)]
  return { stock, firstRows, panel, rows, keystroke: median(keystrokes), slow }
}

export default async function page({ corpus, runs }) {
  const skills = loadSkills(corpus)
  const home = makeHome({ plugin: true })
  writeLibrary(home.skills, skills)
  const [host, browser] = await Promise.all([startHost(home), launchBrowser()])
  try {
    await host.api('/search', { query: 'wait for the index', cwd: home.workspace })
    const { page } = await alternate(runs, { page: () => visit(browser, host) })
    const timed = (what, ms) => [what, format(ms, 'ms'), `${format(ms / page.stock)}×`]
    const bundle = gzipSync(readFileSync(join(home.installed, 'lib/client.js'))).length
    return [
      `## The page, with ${format(skills.length)} skills`,
      table(
        ['', 'Until painted', "Against DSH's own page"],
        [
          timed("Opening DSH's Agent presets page", page.stock),
          timed('Opening Tool manager, to the first rows', page.firstRows),
          timed('Opening the conversation panel', page.panel),
          timed('A keystroke in the search box, median', page.keystroke),
          timed('A keystroke in the search box, 95th percentile', page.slow),
        ],
      ),
      `The list has ${page.rows} rows in the DOM. The bundle is ${format(bundle / 1000, 'kB')} gzipped.`,
    ].join('\n\n')
  } finally {
    await Promise.all([browser.close(), host.stop()])
  }
}
