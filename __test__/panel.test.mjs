// The conversation panel in a real DSH and a real browser. The tests share one page, and run in order.
import assert from 'node:assert/strict'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, afterEach, before, test } from 'node:test'
import { launchBrowser } from './support/browser.mjs'
import { API, breakBundle, makeHome, startHost, until, writeSkill } from './support/index.mjs'
import {
  assertAccessible,
  button,
  chooseFromMenu,
  dialog,
  flip,
  openManager,
  openWatchedPage,
  rowNames,
} from './support/page.mjs'

let home, host, browser, page, faults, panel, sessionId
const streams = new Set()

before(async () => {
  home = makeHome({ plugin: true })
  for (const slug of ['knots', 'sourdough', 'tide']) writeSkill(home.skills, slug)
  writeSkill(join(home.workspace, '.dsh/skills'), 'deploy')
  ;[host, browser] = await Promise.all([startHost(home), launchBrowser()])
  await host.api('/contexts/toggle', { sessionId: '_default', slug: 'knots', selected: false })
  await host.api('/sets/save', { name: 'Baking', slugs: ['sourdough'] })
  ;({ page, faults } = await openWatchedPage(browser, host))
  page.on('request', (request) => request.url().endsWith(`${API}/events`) && streams.add(request))
  page.on('requestfailed', (request) => streams.delete(request))
  panel = dialog(page, 'Tools in this conversation')
  sessionId = (await host.rpc('session/list', { _request: {} })).items[0].sessionId
})

afterEach(() => assert.deepEqual(faults, []))

after(() => Promise.all([browser.close(), host.stop()]))

const row = (slug) => panel.getByRole('listitem').filter({ hasText: slug })
const selected = async (id) => (await host.api('/contexts/get', { sessionId: id })).selection.selected

test('before the first message, the composer’s panel changes this conversation alone', async () => {
  await button(page, 'Tools').click()
  await panel.getByText('3 of 4 skills on').waitFor()
  await panel.getByText('Follows the default').waitFor()
  await page.keyboard.type('tid')
  await until(async () => (await rowNames(panel)).join() === 'tide', 'the search')
  await flip(row('tide').getByRole('switch'))
  await row('tide').getByText('You turned off').waitFor()
  await assertAccessible(panel)
  await panel.getByRole('searchbox').fill('')

  const { text } = (await host.turn(sessionId, 'hello')).requests[0]
  assert.match(text, /`deploy`.*`sourdough`/s)
  assert.doesNotMatch(text, /`tide`|`knots`/)
  assert.deepEqual(await selected('_default'), ['sourdough', 'tide'])
  await page.keyboard.press('Escape')
  await until(() => streams.size === 0, 'the event stream to close')
})

test('the sidebar’s panel shows what the model changes, applies a set, and follows the default again', async () => {
  await button(page, 'Conversation tools').click()
  await button(panel, 'Changed 1').click()
  await host.turn(sessionId, 'go on', [{ name: 'skill_select', args: { slug: 'knots', selected: true } }])
  await row('knots').getByText('Model turned on').waitFor()
  assert.deepEqual(await rowNames(panel), ['knots', 'tide'])
  assert.equal(streams.size, 1)

  await chooseFromMenu(panel, 'Sets', 'Use “Baking”')
  await panel.getByText('Applied “Baking”.').waitFor()
  assert.deepEqual(await selected(sessionId), ['deploy', 'sourdough'])

  await button(panel, 'Follow the default').click()
  await panel.getByText('Follows the default').waitFor()
  const { results } = await host.turn(sessionId, 'go on', [{ name: 'skill', args: { name: 'tide' } }])
  assert.match(results[0], /Instructions of tide/)
  await page.mouse.click(900, 20)
  await panel.waitFor({ state: 'detached' })
})

test('when its event stream starts again, the panel asks again only if it has missed something', async () => {
  const { page } = await openWatchedPage(browser, host)
  const waiting = []
  let asked = 0
  await page.route(`**${API}/events`, (route) => waiting.push(route))
  await button(page, 'Conversation tools').click()
  await dialog(page, 'Tools in this conversation').getByText('sourdough', { exact: true }).waitFor()
  // One list asks this, so each reload is one request.
  page.on('request', (request) => request.url().includes(`${API}/page/skills`) && asked++)
  async function startStream(id) {
    const route = await until(() => waiting.shift(), 'the page to connect')
    await route.fulfill({ contentType: 'text/event-stream', body: `retry: 10\nid: ${id}\nevent: start\ndata: {}\n\n` })
  }
  await startStream('first')
  await until(() => asked > 0, 'the panel to ask')
  for (const id of ['first', 'first', 'first']) await startStream(id)
  await until(() => waiting.length, 'the page to connect')
  assert.equal(asked, 1)
  await startStream('second')
  await until(() => asked === 2, 'the panel to ask again')
  await page.close()
})

test('in a DSH that has changed, the page still works, and says what has stopped', async () => {
  await page.close()
  await host.restart(() => {
    breakBundle(home, 'index.js', /session\.deriveMessages/g, '$&Gone')
    const interfaces = /dsh-client-ui-primitives|sidebar\.footer\.action|useWorkspaces|\.getSnapshot/g
    breakBundle(home, 'client.js', interfaces, '$&Gone')
  })
  ;({ page, faults } = await openWatchedPage(browser, host))
  await host.turn(await host.newSession(), 'hello')
  const manager = await openManager(page)
  await manager.getByText('cannot choose what the model sees').waitFor()
  await manager.getByText('deriveMessagesGone is not a function').waitFor()
  await flip(manager.getByRole('listitem').filter({ hasText: 'tide' }).getByRole('switch').first())
  assert.equal((await host.api('/skills/read', { slug: 'tide' })).skill.linked, false)
  await assertAccessible(manager)
})

test('without its addon, the page says why it is empty', async () => {
  await page.close()
  await host.restart(() => {
    const lib = join(home.installed, 'lib')
    for (const name of readdirSync(lib)) if (name.endsWith('.node')) rmSync(join(lib, name))
  })
  ;({ page, faults } = await openWatchedPage(browser, host))
  const manager = await openManager(page)
  await manager.getByText('could not start').waitFor()
  await manager.getByText((await host.api('/status')).reason).waitFor()
})
