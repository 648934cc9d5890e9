// npm run screenshots [-- --all FOLDER]
// Takes the pictures in docs/images from the built plugin in a real DSH. With --all, it puts every view into
// FOLDER instead, in both languages and both themes, for looking over a change.
import { execFileSync } from 'node:child_process'
import { cpSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { generateSkills } from '../__test__/bench/lib/generate.mjs'
import { launchBrowser, openPage } from '../__test__/support/browser.mjs'
import { makeHome, startHost, writeFile, writeSkill } from '../__test__/support/index.mjs'
import { button, chooseFromMenu, openManager } from '../__test__/support/page.mjs'
import { ROOT } from './lib/project.mjs'

const { all } = parseArgs({ options: { all: { type: 'string' } } }).values
const folder = all ? resolve(process.env.INIT_CWD ?? '.', all) : join(ROOT, 'docs/images')
const PUBLISHED = ['skills-en-light', 'detail-en-light', 'panel-en-light', 'skills-zh-dark', 'panel-zh-dark']

/** The samples, on top of a generated library that sorts after them, with something to show in each view. */
async function furnish() {
  const home = makeHome({ plugin: true })
  cpSync(join(ROOT, 'samples/skills'), home.skills, { recursive: true })
  for (const { slug, text } of generateSkills(400)) {
    writeFile(join(home.skills, `team-${slug}/SKILL.md`), text.replace(/^name: .*/m, `name: team-${slug}`))
  }
  writeFile(join(home.skills, 'unfinished/SKILL.md'), '---\nname: unfinished\n')
  writeSkill(join(home.workspace, '.dsh/skills'), 'deploy', { description: 'Deploy this project to staging' })
  writeSkill(join(home.home, '.claude/skills'), 'review', { description: 'Review a pull request' })
  writeSkill(home.skills, 'old-notes')

  const repository = join(home.home, 'repository')
  const identity = ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.com']
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: repository })
  function publish(body) {
    writeSkill(repository, 'triage', { description: 'Sort new bug reports by urgency', body })
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', body],
    ])
      git(...args)
  }
  publish('Read each report.')

  const host = await startHost(home)
  await host.api('/skills/install', { source: pathToFileURL(repository).href })
  publish('Read each report, and look for duplicates.')
  await host.api('/skills/delete', { slug: 'old-notes' })
  await host.api('/skills/pin', { slug: 'commit-message', pinned: true })
  await host.api('/skills/unlink', { slug: 'profile-csv' })
  await host.api('/contexts/toggle', { sessionId: '_default', slug: 'meeting-notes-zh', selected: false })
  await host.api('/sets/save', { name: 'Release', slugs: ['commit-message', 'release-notes'] })
  return host
}

async function tour(browser, host, locale, colorScheme) {
  const page = await openPage(browser, host, { locale, colorScheme, deviceScaleFactor: all ? 1 : 1.5 })
  const say = (english, chinese) => (locale === 'en' ? english : chinese)
  const top = page.locator('dialog').last()
  const close = () => page.keyboard.press('Escape')

  /** Pictures `subject` once it shows `text`. */
  async function take(view, subject, text) {
    await subject.getByText(text).first().waitFor()
    const name = `${view}-${locale}-${colorScheme}`
    if (!all && !PUBLISHED.includes(name)) return
    await page.mouse.move(0, 0)
    await subject.screenshot({ path: join(folder, `${name}.png`), animations: 'disabled' })
  }

  await button(page, say('Tools', '工具')).click()
  await top.getByRole('switch', { name: 'bisect-regression' }).click()
  await top.getByRole('switch', { name: 'meeting-notes-zh' }).click()
  await take('panel', top, say('You turned on', '由你启用'))
  await button(top, say('Follow the default', '恢复默认')).click()
  await close()

  const manager = await openManager(page, say('Tool manager', '工具管理'))
  const settings = page.getByRole('dialog').first()
  await manager.locator('.smc-legend').waitFor()
  await take('skills', settings, 'release-notes')

  const click = (english, chinese) => () => button(manager, say(english, chinese)).click()
  const more = (english, chinese) => () => chooseFromMenu(manager, say('More', '更多'), say(english, chinese))
  const add = (english, chinese) => async () => {
    await click('Add', '添加')()
    await top.getByRole('tab', { name: say(english, chinese) }).click()
  }
  async function tryRequest() {
    await click('Try a request', '试一试')()
    await page.keyboard.insertText('bisect to find the commit that broke the build')
  }
  const dialogs = {
    detail: [() => manager.getByRole('button', { name: /^bisect-regression/ }).click(), 'SKILL.md'],
    settings: [click('Settings', '设置'), say('Token budget', 'Token 预算')],
    try: [tryRequest, 'bisect-regression'],
    git: [add('Git', 'Git'), 'GitHub'],
    archive: [add('Archive', '压缩包'), '.zip'],
    agents: [add('Other agents', '其他智能体'), 'Claude Code'],
    sets: [more('Sets', '组合'), 'Release'],
    updates: [more('Updates', '更新'), 'triage'],
    history: [more('History', '历史记录'), 'old-notes'],
    trash: [more('Trash', '回收站'), 'old-notes'],
    plan: [more('Move all to library…', '全部移入技能库…'), 'bisect-regression'],
  }
  for (const [view, [open, text]] of Object.entries(dialogs)) {
    await open()
    await take(view, top, text)
    await close()
  }

  await manager.getByRole('tab', { name: say('Guide', '指南') }).click()
  await manager.getByText('unfinished').scrollIntoViewIfNeeded()
  await take('guide', settings, 'unfinished')
  await page.close()
}

const [host, browser] = await Promise.all([furnish(), launchBrowser()])
try {
  for (const locale of ['en', 'zh']) {
    for (const colorScheme of ['light', 'dark']) {
      const isWanted = all || PUBLISHED.some((name) => name.endsWith(`${locale}-${colorScheme}`))
      if (isWanted) await tour(browser, host, locale, colorScheme)
    }
  }
} finally {
  await Promise.all([browser.close(), host.stop()])
}
console.log(`The pictures are in ${folder}`)
