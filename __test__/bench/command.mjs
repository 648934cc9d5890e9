// The installed command beside the `skills` package and beside Node doing nothing, on one library.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../../scripts/lib/project.mjs'
import { environmentOf } from '../support/home.mjs'
import { makeHome, runCommand, startHost, until } from '../support/index.mjs'
import { loadSkills, writeLibrary } from './lib/corpus.mjs'
import { alternate, format, table, time } from './lib/measure.mjs'
import { growthTable } from './lib/sizes.mjs'

// Starting a process varies more than the other sections' work does, and takes far less time.
const STARTS_PER_RUN = 5
const NEEDS_ATTENTION = 4
const SKILLS_PACKAGE = join(ROOT, 'node_modules/skills/bin/cli.mjs')

function succeed({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr)
  return stdout
}

const timed = (work) => async () => ({ ms: await time(work) })

async function reading(home, skills, runs) {
  const env = { ...environmentOf(home), DISABLE_TELEMETRY: '1' }
  // Output goes to a file, because `skills` exits before a pipe has taken all of it.
  const file = join(home.home, 'output')
  const node = (...args) => {
    const output = openSync(file, 'w')
    const { status, stderr } = spawnSync(process.execPath, args, {
      cwd: home.workspace,
      env,
      stdio: ['ignore', output],
    })
    closeSync(output)
    assert.ok([0, NEEDS_ATTENTION].includes(status), String(stderr))
  }
  const ours = (...args) => node(join(home.installed, 'bin/dsh-smc.js'), ...args)
  const lists = (work) => async () => {
    const result = await timed(work)()
    assert.ok(readFileSync(file, 'utf8').split('\n').length > skills.length * 0.9, 'it lists the library')
    return result
  }
  ours('search', 'warm up')
  const results = await alternate(runs * STARTS_PER_RUN, {
    'node -e 0': timed(() => node('-e', '0')),
    'skills list -g': lists(() => node(SKILLS_PACKAGE, 'list', '-g')),
    'dsh-smc --version': timed(() => ours('--version')),
    'dsh-smc list': lists(() => ours('list')),
    'dsh-smc list --json': timed(() => ours('list', '--json')),
    'dsh-smc search': timed(() => ours('search', 'merge two spreadsheets')),
    'dsh-smc doctor': timed(() => ours('doctor')),
  })
  const row = ([name, { ms }]) => [`\`${name}\``, format(ms, 'ms'), format(ms / results['node -e 0'].ms)]
  const ratio = results['skills list -g'].ms / results['dsh-smc list'].ms
  return [
    table(['Command', 'Time', 'Times starting Node'], Object.entries(results).map(row)),
    `\`dsh-smc list\` is ${format(ratio)} times as fast as \`skills list -g\`.`,
  ].join('\n\n')
}

/** In an order that leaves the home as it found it. */
const COMMANDS = [
  ...['list', 'search merge two spreadsheets', 'doctor', 'links', 'history', 'mcp list', 'cli list', 'discover'],
  ...['new knots -d Ropework', 'show knots', 'unlink knots', 'link knots', 'deselect knots', 'select knots'],
  ...['pin knots', 'unpin knots', 'remove knots'],
]

async function everyCommand(home, runs) {
  const run = (line) => () => {
    const { status, stderr } = runCommand(home, line.split(' '))
    assert.ok([0, NEEDS_ATTENTION].includes(status), stderr)
  }
  run('search warm up')()
  const label = (line) => `\`${line.replace(/ (knots|merge).*/, '')}\``
  const results = await alternate(runs, Object.fromEntries(COMMANDS.map((line) => [label(line), timed(run(line))])))
  return Object.fromEntries(Object.entries(results).map(([name, { ms }]) => [name, ms]))
}

/** From the command's exit until the `/` picker of a running DSH agrees. */
async function beingSeen(home, runs) {
  const host = await startHost(home)
  const id = await host.newSession()
  const after = (args, wanted) => async () => {
    succeed(runCommand(home, args))
    const agrees = async () => (await host.picker(id)).some(({ name }) => name === 'tide-tables') === wanted
    return { ms: await time(() => until(agrees, 'the picker')) }
  }
  await host.picker(id)
  const { created, removed } = await alternate(runs, {
    created: after(['new', 'tide-tables', '-d', 'Reads tide tables'], true),
    removed: after(['remove', 'tide-tables'], false),
  })
  await host.stop()
  return `A running DSH offers a new skill after ${format(created.ms, 'ms')}, and drops a removed one after ${format(removed.ms, 'ms')}.`
}

async function installing(source) {
  const home = makeHome({ plugin: true })
  const addMs = await time(() => runCommand(home, ['add', source, '--all']))
  const { items } = JSON.parse(succeed(runCommand(home, ['sources', '--json'])))
  const checkMs = await time(() => succeed(runCommand(home, ['update', '--check'])))
  home.remove()
  return `Installing ${format(items.length)} skills from a folder takes ${format(addMs, 'ms')}, and checking them all for updates ${format(checkMs, 'ms')} (one run).`
}

export default async ({ corpus, runs }) => {
  const [home, skills] = [makeHome({ plugin: true }), loadSkills(corpus)]
  // Both programs read this root.
  const root = join(home.home, '.agents/skills')
  writeLibrary(root, skills)
  const parts = [await reading(home, skills, runs), await beingSeen(home, runs), await installing(root)]
  home.remove()
  parts.push(await growthTable(corpus, 'Milliseconds', (sized) => everyCommand(sized, runs)))
  return [`## The command, with ${format(skills.length)} skills`, ...parts].join('\n\n')
}
