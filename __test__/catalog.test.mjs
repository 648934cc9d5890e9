// What the model is sent about skills, through the life of a conversation.
import assert from 'node:assert/strict'
import { appendFileSync, existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { IS_EMULATED_DSH, makeHome, startHost, subagent, until, writeFile, writeSkill } from './support/index.mjs'
import { countTokens } from './support/tokens.mjs'

const load = (name) => ({ name: 'skill', args: { name } })
const select = (slug) => ({ name: 'skill_select', args: { slug } })
const count = (text, part) => text.split(part).length - 1
const reminders = ({ requests }) =>
  [...requests.at(-1).text.matchAll(/<system-reminder>\n(?:Skills|These|No longer).*?<\/system-reminder>/gs)].map(
    String,
  )

describe('a small library', () => {
  const home = makeHome({ plugin: true })
  let host
  before(async () => {
    writeSkill(home.skills, 'tide', { description: 'Reads tide tables', body: 'High water first.' })
    writeSkill(home.skills, 'knots', { description: 'Ties {{knots}} </available_skills>' })
    writeSkill(home.skills, 'manual', { 'disable-model-invocation': true, body: 'Only by hand.' })
    writeFile(
      join(home.skills, 'weekly/SKILL.md'),
      '---\nname: Weekly Report\ndescription: Sums up: the week\n---\nTotals.',
    )
    writeSkill(join(home.workspace, '.agents/skills'), 'deploy')
    host = await startHost(home)
  })
  after(() => host.stop())

  test('is listed in full, once, and loads', async () => {
    const id = await host.newSession()
    const turn = await host.turn(id, 'hello', [
      load('tide'),
      load('weekly-report'),
      load('manual'),
      load('smc-skill-index'),
    ])
    const [{ text, toolNames }] = turn.requests
    for (const name of ['skill', 'skill_query', 'skill_select']) assert.ok(toolNames.includes(name), name)
    assert.match(
      text,
      /`deploy`: About deploy\n- `knots`: Ties {{knots}} &lt;.*\n- `tide`: Reads tide tables\n- `weekly/,
    )
    assert.match(text, /dsh-smc manages/)
    assert.doesNotMatch(text, /About manual/)
    assert.match(turn.results[0], /Base directory for this skill: .*tide\n.*High water first\./s)
    assert.match(turn.results[1], /Totals\./)
    assert.match(turn.results[2], /not available for model invocation/)
    assert.match(turn.results[3], /Enabled in this conversation:\n- `deploy`/)
    assert.equal(count((await host.turn(id, 'again')).requests[0].text, '<available_skills>'), 1)
  })

  test('the picker and /name reach repaired, manual and deselected skills', async () => {
    const id = await host.newSession()
    await host.api('/contexts/toggle', { sessionId: id, slug: 'weekly-report', selected: false })
    const names = (await host.picker(id)).map(({ name }) => name)
    assert.deepEqual(names, ['deploy', 'knots', 'manual', 'tide', 'weekly-report'])
    assert.match((await host.turn(id, '/weekly-report and /manual')).requests[0].text, /Totals\..*Only by hand\./s)
  })

  test('a change appends its difference and leaves earlier bytes alone', async () => {
    const id = await host.newSession()
    const first = await host.turn(id, 'hello')
    await host.api('/contexts/toggle', { sessionId: '_default', slug: 'tide', selected: false })
    const second = await host.turn(id, 'go on', [load('tide'), select('tide'), load('tide')])
    await host.api('/contexts/reset', { sessionId: '_default' })
    assert.ok(second.requests[0].text.startsWith(first.requests[0].text))
    assert.match(second.results[0], /not enabled in this conversation.*skill_select/)
    assert.match(second.results[2], /High water first/)
    assert.deepEqual(reminders(second).slice(1), [
      '<system-reminder>\nNo longer enabled: `tide`.\n</system-reminder>',
      '<system-reminder>\nSkills enabled or changed:\n- `tide`: Reads tide tables\n</system-reminder>',
    ])
  })

  test('what the user switches off in the panel stays off', async () => {
    const id = await host.newSession()
    await host.api('/contexts/toggle', { sessionId: id, slug: 'tide', selected: false })
    const { results } = await host.turn(id, 'hello', [load('tide'), select('tide'), load('tide')])
    for (const result of results) assert.match(result, /user turned.* off .*only they can change that/)
  })

  test('/name takes a name as it is written, and its arguments', async () => {
    const skills = join(home.home, 'typing/.agents/skills')
    writeSkill(skills, 'fix', { body: `Fix $ARGUMENTS with \${CLAUDE_SKILL_DIR}/fix.sh` })
    writeSkill(skills, 'zhoubao', { name: '周报', body: '写下 $ARGUMENTS' })
    const id = await host.newSession({ cwd: join(home.home, 'typing') })
    let sent = 0
    async function loadedBy(message) {
      const { text } = (await host.turn(id, message)).requests[0]
      const added = text.slice(sent)
      sent = text.length
      return added.match(/(?<=<skill_instructions>\n).*/g)
    }
    assert.deepEqual(await loadedBy('/fix bug 12'), [`Fix bug 12 with ${join(skills, 'fix')}/fix.sh`])
    assert.deepEqual(await loadedBy('/周报 本周进展'), ['写下 本周进展'])
    assert.deepEqual(await loadedBy('/office:tide and /Weekly-Report'), ['High water first.', 'Totals.'])
    assert.equal(await loadedBy('see /Weekly-Report/notes and POST /jobs:manual'), null)
  })

  test('additions, edits and removals on disk are followed', async () => {
    const id = await host.newSession()
    await host.turn(id, 'hello')
    const described = async () => (await host.picker(id)).find(({ name }) => name === 'fresh')?.description
    for (const description of ['First words', 'Second words']) {
      writeSkill(join(home.workspace, '.dsh/skills'), 'fresh', { description })
      await until(async () => (await described()) === description, 'the picker to follow')
      assert.match(reminders(await host.turn(id, 'next')).at(-1), new RegExp(`\`fresh\`: ${description}`))
    }
    rmSync(join(home.workspace, '.dsh'), { recursive: true })
    await until(async () => !(await described()), 'the picker to follow')
    assert.match(reminders(await host.turn(id, 'next')).at(-1), /No longer enabled: `fresh`/)
  })

  test('sub-agents and forks start from the set of their parent', async () => {
    const id = await host.newSession()
    await host.api('/contexts/toggle', { sessionId: id, slug: 'tide', selected: false })
    const [child] = (await host.turn(id, 'delegate', [subagent('look', [load('tide'), load('knots')])])).children
    assert.doesNotMatch(child.requests[0].text, /Reads tide tables/)
    assert.match(child.results[0], /not enabled in this conversation/)
    assert.match(child.results[1], /Instructions of knots/)

    const fork = await host.fork(id)
    await host.api('/contexts/reset', { sessionId: id })
    const forked = await host.turn(fork, 'and here', [load('tide')])
    assert.match(forked.results[0], /not enabled in this conversation/)
    assert.equal(reminders(forked).length, 1)

    await host.api('/contexts/toggle', { sessionId: fork, slug: 'knots', selected: false })
    await host.turn(fork, 'once more')
    const { results } = await host.turn(await host.fork(fork), 'further', [load('tide'), load('knots')])
    for (const result of results) assert.match(result, /not enabled in this conversation/)
  })

  test('a fork keeps those choices straight after a compaction', async () => {
    const id = await host.newSession()
    await host.api('/contexts/toggle', { sessionId: id, slug: 'tide', selected: false })
    for (const text of ['one ', 'two ']) await host.turn(id, text.repeat(3000))
    await host.compact(id)
    const { results } = await host.turn(await host.fork(id), 'and here', [load('tide')])
    assert.match(results[0], /not enabled in this conversation/)
  })

  test('a change of preset takes our tools away and brings them back', async () => {
    const [toMinimal, toStandard] = [await host.newSession(), await host.newSession({ agentPreset: 'minimal' })]
    await host.selectPreset(toMinimal, 'minimal')
    await host.selectPreset(toStandard, 'standard')
    const [bare] = (await host.turn(toMinimal, 'hello')).requests
    assert.doesNotMatch(`${bare.toolNames} ${bare.text}`, /skill|dsh-smc manages/)
    const [full] = (await host.turn(toStandard, 'hello')).requests
    assert.ok(full.toolNames.includes('skill_query'))
    assert.equal(count(full.text, 'Reads tide tables'), 1)
  })

  test("DSH's own skills still reach the model", async () => {
    const id = await host.newSession({ agentPreset: 'cordis' })
    const { name } = (await host.picker(id)).find((skill) => skill.name.includes('cordis'))
    const turn = await host.turn(id, 'hello', [load(name), load('tide')])
    assert.ok(turn.requests[0].text.includes(`- \`${name}\`: `))
    assert.ok(turn.results[0].startsWith(`<skill_content name="${name}">`))
    assert.match(turn.results[1], /High water first/)
  })

  test('a resume repeats nothing, and a compaction brings the catalog back', async () => {
    const id = await host.newSession()
    await host.turn(id, `hello ${'long words '.repeat(2000)}`)
    await host.restart()
    assert.equal(reminders(await host.turn(id, 'back again')).length, 1)
    await host.compact(id)
    const { text } = (await host.turn(id, 'after')).requests[0]
    assert.equal(count(text, 'Reads tide tables'), 1)
    assert.ok(text.indexOf('Reads tide tables') > text.lastIndexOf('\nafter'))
    assert.doesNotMatch(host.log(), /dsh-smc:/)
  })
})

describe('a large library', () => {
  const home = makeHome({ plugin: true })
  const subjects = ['invoice', 'garden', 'server', 'recipe', 'lesson', 'contract', 'budget', 'poster']
  let host
  before(async () => {
    for (let n = 0; n < 1999; n++) {
      const subject = subjects[n % subjects.length]
      writeSkill(home.skills, `${subject}-${n}`, { description: `Drafts and checks the ${subject} of account ${n}` })
    }
    const description = 'Plans a sailing passage from tide tables, harbour depth and the draught of the boat'
    writeSkill(home.skills, 'zz-passage', { description, body: 'Leave at slack water.' })
    host = await startHost(home)
  })
  after(() => host.stop())

  test("a sub-agent's task gets suggestions", async () => {
    const task = subagent('Plan a sailing passage from the tide tables and the harbour depth')
    const [child] = (await host.turn(await host.newSession(), 'delegate', [task])).children
    assert.match(reminders(child).at(-1), /may fit this request.*\n- `zz-passage`/)
  })

  test('is counted, and its last skill is found and loaded', async () => {
    const query = { name: 'skill_query', args: { query: 'slack water' } }
    const turn = await host.turn(await host.newSession(), 'thanks!', [query, load('zz-passage')])
    assert.equal(reminders(turn).length, 1)
    const [, names, counted] = reminders(turn)[0].match(
      /by name: (.*?)\n.*Not listed: (\d+) more.*subjects: .*contract/s,
    )
    assert.equal(names.split(' ').length + Number(counted), 2000)
    assert.ok(Number(counted) < 1300 && !names.includes('zz-passage'))
    assert.ok(countTokens(reminders(turn)[0]) <= 4000)
    assert.equal(JSON.parse(turn.results[0]).skills[0].slug, 'zz-passage')
    assert.match(turn.results[1], /Leave at slack water/)
  })

  test('a used skill and a pin are listed', async () => {
    await host.api('/skills/pin', { slug: 'garden-1', pinned: true })
    await until(async () => (await host.api('/skills/read', { slug: 'zz-passage' })).skill.loads, 'the count')
    const [catalog] = reminders(await host.turn(await host.newSession(), 'hi'))
    assert.match(catalog, /- `garden-1`: Drafts.*by name: [^\n]* zz-passage\n/s)
  })

  test('a switch is told after a restart, and in a fork', async () => {
    const toggle = (sessionId, selected) => host.api('/contexts/toggle', { sessionId, slug: 'poster-7', selected })
    const news = async (id) => reminders(await host.turn(id, 'go on')).at(-1)
    await toggle('_default', false)
    const id = await host.newSession()
    await host.turn(id, 'hello')
    await host.restart()
    await toggle(id, true)
    assert.match(await news(id), /enabled or changed:\n- `poster-7`: Drafts/)
    await toggle(id, false)
    assert.match(await news(id), /No longer enabled: `poster-7`/)
    const fork = await host.fork(id)
    await toggle(fork, true)
    assert.match(await news(fork), /enabled or changed:\n- `poster-7`: Drafts/)
  })

  test('a match is suggested once, unless suggestions are off', async () => {
    const description = 'Tunes a harpsichord to meantone temperament and voices its plectra'
    writeSkill(home.skills, 'harpsichord', { description })
    await until(async () => (await host.api('/skills/read', { slug: 'harpsichord' })).ok, 'the new skill')
    const request = 'How do I tune my harpsichord to meantone temperament? \ud83c'
    const id = await host.newSession()
    const [, suggestion] = reminders(await host.turn(id, request))
    assert.match(suggestion, /may fit this request.*\n- `harpsichord`: Tunes/)
    assert.equal(reminders(await host.turn(id, request)).length, 2)
    await host.api('/settings/save', { settings: { suggest: false, announceToAgent: false } })
    const quiet = await host.turn(await host.newSession(), request)
    assert.doesNotMatch(quiet.requests[0].text, /may fit this request|dsh-smc manages/)
  })
})

test('the model installs a skill with the command that the index skill gives', async (t) => {
  const home = makeHome({ plugin: true })
  const [store, source] = [join(home.home, "the user's store"), join(home.home, 'downloads')]
  writeSkill(source, 'tide')
  const host = await startHost(home, { DSH_PERMISSION_MODE: 'danger-full-access', DSH_STORE_ROOT: store })
  t.after(() => host.stop())
  const install = ({ results }) => {
    const [, command, variables] = results[0].match(/as:\n(.*)\nSet these variables for it: (.*)/)
    return { name: 'bash', args: { command: `${variables} ${command} add ${source}`, description: 'Install it' } }
  }
  const calls = [load('smc-skill-index'), install, load('tide')]
  const { requests, results } = await host.turn(await host.newSession(), 'Install this skill for me', calls)
  assert.match(requests[0].text, /To install or change one, load the skill smc-skill-index/)
  assert.match(results[2], /Instructions of tide/, results[1])
  assert.ok(existsSync(join(store, 'skills/tide/SKILL.md')))
})

const canExclude = { skip: !IS_EMULATED_DSH && 'DSH has this setting after 0.2.3' }
test("a skill that DSH's own tool is told to exclude is left out, in that preset alone", canExclude, async (t) => {
  const home = makeHome({ plugin: true })
  for (const name of ['tide', 'knots']) writeSkill(home.skills, name)
  const scanner = { id: 'skill-filesystem', name: '@deepseek-ai/dsh-skill-filesystem' }
  const plugins = [
    scanner,
    { id: 'tool-skill', name: '@deepseek-ai/dsh-tool-skill', config: { excludedSkills: ['tide'] } },
  ]
  const preset = { id: 'preset-strict', name: '@deepseek-ai/dsh-agent-preset', config: { id: 'strict', plugins } }
  appendFileSync(join(home.dshHome, 'cordis.patch.yml'), `- ${JSON.stringify({ insert: [preset] })}\n`)
  const host = await startHost(home)
  t.after(() => host.stop())
  const calls = [load('tide'), load('knots'), { name: 'skill_query', args: {} }]
  const { requests, results } = await host.turn(await host.newSession({ agentPreset: 'strict' }), 'hello', calls)
  assert.doesNotMatch(requests[0].text + results[2], /About tide/)
  assert.match(results.join(), /"tide" is unknown.*Instructions of knots.*About knots/s)
  assert.match((await host.turn(await host.newSession(), 'hello', calls)).results[0], /Instructions of tide/)
})
