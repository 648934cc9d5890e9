// The Tool manager page in a real DSH and a real browser. The tests share one page, and run in order.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, lstatSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { after, afterEach, before, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import { gzipSync } from 'node:zlib'
import { launchBrowser } from './support/browser.mjs'
import { API, makeHome, runCommand, startHost, until, writeFile, writeSkill } from './support/index.mjs'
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

const hostileText = (origin) => `# Tides\n\n**Bold** <img src="${origin}/raw.png" onerror="window.ran = 1">

<script>window.ran = 1</script>\n\n![chart](${origin}/chart.png) [run](javascript:window.ran=1)`

let home, host, browser, page, faults, manager

before(async () => {
  home = makeHome({ plugin: true })
  writeSkill(home.skills, 'tide', { description: 'Predict tide tables for a harbour' })
  writeSkill(home.skills, 'sourdough', { description: 'Bake sourdough bread from a starter' })
  writeSkill(home.skills, 'knots', { description: 'Tie sailing knots' })
  writeSkill(join(home.workspace, '.dsh/skills'), 'deploy', {
    description: 'Deploy this project',
    requires: { bins: ['no-such-cli'] },
  })
  writeFile(join(home.skills, 'broken/SKILL.md'), '---\nname: broken\n')
  ;[host, browser] = await Promise.all([startHost(home), launchBrowser()])
  ;({ page, faults } = await openWatchedPage(browser, host))
  manager = await openManager(page)
})

afterEach(() => assert.deepEqual(faults, []))

after(() => Promise.all([browser.close(), host.stop()]))

const control = (name) => manager.getByLabel(name, { exact: true })
const search = (text) => manager.getByRole('searchbox').fill(text)
const shows = (names) => until(async () => isDeepStrictEqual(await rowNames(manager), names), `the rows ${names}`)
const catalog = async () => (await host.turn(await host.newSession(), 'hello')).requests[0].text
const stored = (slug) => join(home.store, 'skills', slug, 'SKILL.md')

async function confirm(title, action) {
  await button(dialog(page, title).last(), action).click()
  await page.getByText(`${title}: `).waitFor()
}

async function undo() {
  await button(manager, 'Undo').click()
  await manager.getByText('Undone.').waitFor()
}

test('the bundle is within its budget', () => {
  assert.ok(gzipSync(readFileSync(join(home.installed, 'lib/client.js'))).length <= 80_000)
})

test('search, filters and the workspace picker narrow the list', async () => {
  await shows(['deploy', 'knots', 'sourdough', 'tide'])
  await assertAccessible(manager)
  await search('sou')
  await shows(['sourdough'])
  await search('baking bread')
  await shows(['sourdough'])
  await search('zzzz')
  await button(manager, 'Show all skills').click()
  await control('State').selectOption('Not ready')
  await shows(['deploy'])
  await manager.getByText('Needs no-such-cli').click()
  await dialog(page, 'deploy').getByText('The command no-such-cli is not installed.').waitFor()
  await page.keyboard.press('Escape')
  await control('State').selectOption('Any state')
  await control('Place').selectOption('Skills folder')
  await shows(['knots', 'sourdough', 'tide'])
  await control('Place').selectOption('Workspace')
  await shows(['deploy'])
  await control('Workspace').selectOption('No workspace')
  await shows(['knots', 'sourdough', 'tide'])
  await button(manager, '1 problem').click()
  await manager.getByText('~/.dsh/skills/broken/SKILL.md:1').waitFor()
  await button(manager, '1 problem').click()
})

test('the switches, the pin and the budget decide what the model is sent', async () => {
  await flip(control('Available: knots'))
  await flip(control('On by default: sourdough'))
  const switched = await catalog()
  assert.match(switched, /`tide`: Predict/)
  assert.doesNotMatch(switched, /knots|sourdough/)

  await flip(control('Available: knots'))
  await flip(control('On by default: sourdough'))
  await flip(control('Pin: sourdough'))
  await button(manager, 'Settings').click()
  const budget = dialog(page, 'Settings').getByLabel('Token budget')
  await budget.fill('lots')
  await budget.press('Enter')
  await page.getByText('Enter a whole number').waitFor()
  assert.equal(await budget.inputValue(), 'lots')
  await assertAccessible(dialog(page, 'Settings'))
  await budget.fill('0')
  await budget.press('Enter')
  await manager.getByText('Too many to name').waitFor()
  const tight = await catalog()
  assert.match(tight, /`sourdough`: Bake/)
  assert.doesNotMatch(tight, /`tide`/)
  const { total } = await host.api('/cost', {})
  assert.equal(await manager.locator('.smc-cost strong').textContent(), total.toLocaleString('en'))
  await page.keyboard.press('Escape')

  await button(manager, 'Try a request').click()
  await page.keyboard.type('predict the tide tables for our harbour')
  const suggestion = dialog(page, 'Try a request').getByRole('listitem')
  await suggestion.getByText('harbour', { exact: true }).waitFor()
  assert.match(await suggestion.innerText(), /^tide\s+Suggested/)
  await page.keyboard.press('Escape')
  await host.api('/settings/save', { settings: { catalogBudget: 4000 } })
  await manager.getByText('Every skill fits').waitFor()
})

test('a skill’s text stays text, and the keyboard opens and closes it', async () => {
  writeSkill(home.skills, 'tide', { description: 'Predict tide tables', body: hostileText(host.url) })
  const row = manager.getByRole('button', { name: /^tide/ })
  await row.focus()
  await page.keyboard.press('Enter')
  const detail = dialog(page, 'tide')
  await detail.getByRole('heading', { name: 'Tides' }).waitFor()
  await detail.getByText('its description is in every request').waitFor()
  await detail.getByText('<script>window.ran = 1</script>').waitFor()
  assert.equal(await detail.locator('img, script, a').count(), 0)
  await assertAccessible(detail)
  await detail.getByRole('tab', { name: 'Instructions' }).focus()
  await page.keyboard.press('ArrowRight')
  await detail.getByText('**Bold**').waitFor()
  await page.keyboard.press('Escape')
  await detail.waitFor({ state: 'detached' })
  assert.ok(await row.evaluate((element) => element === document.activeElement))

  writeSkill(home.skills, 'tide', { description: 'Predict the tides', body: `${'> '.repeat(20_000)}deep` })
  await manager.getByText('Predict the tides').click()
  await detail.getByText('> > deep').waitFor()
  await page.keyboard.press('Escape')
})

test('moving and deleting show their plan first, and can be undone', async () => {
  const isLink = (slug) => lstatSync(join(home.skills, slug)).isSymbolicLink()
  await control('Select knots').check()
  await control('Select tide').check()
  await chooseFromMenu(manager, 'Actions', 'Move to library…')
  await dialog(page, 'Move to library').getByText('~/.dsh/S-M-C/skills/knots').waitFor()
  await assertAccessible(dialog(page, 'Move to library'))
  assert.equal(isLink('knots'), false)
  await confirm('Move to library', 'Move to library')
  assert.deepEqual(['knots', 'tide', 'sourdough'].map(isLink), [true, true, false])
  await undo()
  assert.deepEqual(['knots', 'tide'].map(isLink), [false, false])

  const file = join(home.skills, 'knots/SKILL.md')
  const text = readFileSync(file, 'utf8')
  await manager.getByRole('button', { name: /^knots/ }).click()
  await button(dialog(page, 'knots'), 'Delete…').click()
  await confirm('Delete skills', 'Delete')
  await shows(['sourdough', 'tide'])
  assert.equal(existsSync(file), false)
  await chooseFromMenu(manager, 'More', 'Trash')
  await button(dialog(page, 'Trash'), 'Restore').click()
  await confirm('Restore', 'Restore')
  assert.equal(readFileSync(file, 'utf8'), text)
  await page.keyboard.press('Escape')
})

test('a set becomes the default, and the history takes that back', async () => {
  await control('Select knots').check()
  await chooseFromMenu(manager, 'Actions', 'Save as a set…')
  await page.keyboard.type('Sailing')
  await page.keyboard.press('Enter')
  await manager.getByText('Saved the set “Sailing”.').waitFor()
  await control('Select knots').uncheck()
  await chooseFromMenu(manager, 'More', 'Sets')
  await button(dialog(page, 'Sets').getByRole('listitem'), 'Use as default').click()
  await page.getByText('Applied “Sailing”.').waitFor()
  await page.keyboard.press('Escape')
  const narrowed = await catalog()
  assert.match(narrowed, /`knots`/)
  assert.doesNotMatch(narrowed, /`tide`/)

  await chooseFromMenu(manager, 'More', 'History')
  await button(dialog(page, 'History').getByRole('listitem').filter({ hasText: 'Applied a set' }), 'Undo').click()
  await confirm('Undo', 'Undo')
  await page.keyboard.press('Escape')
  assert.equal(await control('On by default: tide').isChecked(), true)
})

async function add(tab, choose) {
  await button(manager, 'Add').click()
  const adding = dialog(page, 'Add skills').first()
  await adding.getByRole('tab', { name: tab }).click()
  await choose?.(adding)
  await button(adding, 'Add 1 skill…').click()
  await confirm('Add skills', 'Add')
}

test('skills come from git, a folder, a dropped archive and another agent, and git’s are updated', async () => {
  const repository = join(home.home, 'repository')
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], { cwd: repository })
  writeSkill(repository, 'charts', { body: 'Read the legend.' })
  writeSkill(repository, 'unwanted')
  git('init', '-q')
  git('add', '.')
  git('commit', '-qm', 'First')
  await add('Git', async (adding) => {
    const field = adding.getByRole('textbox')
    await field.fill('no such thing')
    await field.press('Enter')
    await adding.getByRole('alert').getByText('neither a git address').waitFor()
    assert.equal(await field.inputValue(), 'no such thing')
    await field.fill(pathToFileURL(repository).href)
    await field.press('Enter')
    await adding.getByLabel('Select unwanted').uncheck()
    await assertAccessible(adding)
  })

  writeSkill(join(home.home, 'mine'), 'journal')
  await add('Folder', async (adding) => {
    await adding.getByRole('textbox').fill('~/mine')
    await button(adding, 'Find skills').click()
  })

  writeSkill(join(home.home, 'packed'), 'anchors')
  const bytes = [...execFileSync('tar', ['czf', '-', 'anchors'], { cwd: join(home.home, 'packed') })]
  await add('Archive', async (adding) => {
    const dataTransfer = await page.evaluateHandle((bytes) => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([new Uint8Array(bytes)], 'anchors.tar.gz'))
      return transfer
    }, bytes)
    await adding.getByText('Drop an archive here').dispatchEvent('drop', { dataTransfer })
  })

  writeSkill(join(home.home, '.claude/skills'), 'borrowed')
  await add('Other agents')

  await shows(['anchors', 'borrowed', 'charts', 'journal', 'knots', 'sourdough', 'tide'])
  assert.match(await catalog(), /`anchors`.*`borrowed`.*`charts`.*`journal`/s)

  writeSkill(repository, 'charts', { body: 'Check the datum.' })
  git('commit', '-qam', 'Second')
  await chooseFromMenu(manager, 'More', 'Updates')
  await dialog(page, 'Updates').getByText('SKILL.md').click()
  await dialog(page, 'Updates').getByText('+Check the datum.').waitFor()
  await confirm('Updates', 'Update 1 skill')
  assert.match(readFileSync(stored('charts'), 'utf8'), /Check the datum/)
})

test('the guide mends what the doctor finds, and ejects after a preview', async () => {
  rmSync(join(home.skills, 'broken'), { recursive: true })
  symlinkSync(join(home.home, 'nowhere'), join(home.skills, 'stray'))
  await manager.getByRole('tab', { name: 'Guide' }).click()
  await manager.getByText('A link leads nowhere.').waitFor()
  await assertAccessible(manager)
  await button(manager, 'Delete the link…').click()
  await confirm('Delete the link', 'Delete the link')
  await manager.getByText('No problems found.').waitFor()

  await button(manager, 'Preview…').click()
  await confirm('Hand everything back to DSH', 'Hand back')
  assert.ok(lstatSync(join(home.skills, 'charts')).isDirectory())
  await undo()
  assert.ok(existsSync(stored('charts')))
  await manager.getByRole('tab', { name: 'Skills' }).click()
})

test('changes from elsewhere arrive by themselves, and a long list keeps few rows', async () => {
  assert.equal(runCommand(home, ['unlink', 'tide']).status, 0)
  await manager.getByRole('switch', { name: 'Available: tide', checked: false }).waitFor()

  for (let number = 100; number < 600; number++) writeSkill(home.skills, `zone-${number}`)
  await manager.getByText('507 skills').waitFor()
  await manager.locator('.smc-scroll').evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight))
  await control('Pin: zone-599').waitFor()
  assert.ok((await rowNames(manager)).length < 40)

  await search('zone')
  await control('Pin: zone-100').waitFor()
  await search('')
  await flip(control('On by default: anchors'))
  await control('Select all').click()
  await chooseFromMenu(manager, 'Actions', 'Turn off by default')
  await manager.getByText('Turn off by default: 507 skills.').waitFor()
  const byDefault = async () => (await host.api('/contexts/get', { sessionId: '_default' })).selection.selected
  assert.deepEqual(await byDefault(), [])
  await undo()
  assert.deepEqual((await byDefault()).slice(0, 2), ['borrowed', 'charts'])
  await chooseFromMenu(manager, 'More', 'Sets')
  await button(dialog(page, 'Sets').locator('.smc-row', { hasText: 'Every skill' }), 'Use as default').click()
  await page.getByText('Applied “Every skill”.').waitFor()
  assert.equal((await byDefault())[0], 'anchors')
})

test('in Chinese and in the dark, a failure is explained and what was typed stays', async () => {
  await page.close()
  ;({ page, faults } = await openWatchedPage(browser, host, { locale: 'zh', colorScheme: 'dark' }))
  manager = await openManager(page, '工具管理')
  await control('可用：anchors').waitFor()
  await assertAccessible(manager)
  await button(manager, '添加').click()
  await page.keyboard.type('~/不存在')
  await page.keyboard.press('Enter')
  await page
    .getByRole('alert')
    .getByText(/不存在。|既不是/)
    .waitFor()
  assert.equal(await dialog(page, '添加技能').getByRole('textbox').inputValue(), '~/不存在')
  await assertAccessible(dialog(page, '添加技能'))
  await page.keyboard.press('Escape')

  await page.route(`**${API}/skills/pin`, (route) => route.abort())
  await control('置顶：anchors').click()
  await manager.getByText('DSH 没有响应').waitFor()
  assert.equal(await control('置顶：anchors').getAttribute('aria-pressed'), 'false')
})
