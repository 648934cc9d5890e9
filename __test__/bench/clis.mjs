// Probing side by side against probing in turn, listing, and what requirements add to a turn.
import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { environmentOf } from '../support/home.mjs'
import { makeHome, startHost, writeFile } from '../support/index.mjs'
import { loadSkills, writeLibrary } from './lib/corpus.mjs'
import { alternate, format, median, table, time } from './lib/measure.mjs'

const COUNT = 20
const TOOLS = `git cargo npm python3 curl tar node rustup pip make gcc jq perl gpg wget sqlite3 bash gzip sed grep
  xz less dpkg apt-get`.split(/\s+/)
const ENV = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') }
// As a CLI does that looks for an update before it answers.
const WAITING = '#!/bin/sh\nsleep 0.2\necho tool 1.0.0\n'
const REQUIRES = 'requires: { bins: [git, absent-tool], mcp: [absent-server], env: [ABSENT_VARIABLE] }\n'
const TURNS = 15

async function probing(host, runs, label, commands) {
  const names = commands.map((_, index) => `tool-${index}`)
  for (const [index, command] of commands.entries()) {
    await host.api('/cli/save', { entry: { name: names[index], command, enabled: false } })
  }
  const options = { env: { ...environmentOf(host.home), ...ENV }, cwd: host.home.home, stdio: 'ignore' }
  const timed = (work) => async () => ({ ms: await time(work) })
  const probeAll = async (refresh) => {
    const { items } = await host.api('/cli/probe-all', { names, refresh })
    assert.equal(items.filter(({ version }) => version).length, names.length)
  }
  const { byHand, inTurn, together, cached } = await alternate(runs, {
    byHand: timed(async () => {
      for (const command of commands) {
        for (const flag of ['--version', '--help']) await once(spawn(command, [flag], options), 'close')
      }
    }),
    inTurn: timed(async () => {
      for (const name of names) await host.api('/cli/probe', { name, refresh: true })
    }),
    together: timed(() => probeAll(true)),
    cached: timed(() => probeAll(false)),
  })
  const beside = ({ ms }) => `${format(ms, 'ms')} (${format(together.ms / ms)})`
  return [
    `${names.length} ${label}`,
    format(together.ms, 'ms'),
    beside(inTurn),
    beside(byHand),
    format(cached.ms, 'ms'),
  ]
}

async function repeated(count, measure) {
  const samples = []
  for (let run = 0; run < count; run++) samples.push(await measure())
  return median(samples)
}

/** The same library, with requirements in every skill or in none. */
async function library(skills, requiring) {
  const home = makeHome({ plugin: true })
  const rewrite = (text) =>
    text.replace(/^(\s*)requires:/gm, '$1needed:').replace(/^---\n/, requiring ? `$&${REQUIRES}` : '$&')
  writeLibrary(
    home.skills,
    skills.map(({ slug, text }) => ({ slug, text: rewrite(text) })),
  )
  const host = await startHost(home, ENV)
  try {
    const sessionId = await host.newSession()
    const turn = async () => (await host.turn(sessionId, 'Merge these PDF files and fill in the form')).firstRequestMs
    await turn()
    const turnMs = await repeated(TURNS, turn)
    const list = () => time(() => host.api('/cli'))
    return { turnMs, firstListMs: await list(), listMs: await repeated(TURNS, list) }
  } finally {
    await host.stop()
    home.remove()
  }
}

export default async ({ corpus, runs }) => {
  const real = TOOLS.filter((name) => spawnSync(name, ['--version']).status === 0).slice(0, COUNT)
  const home = makeHome({ plugin: true })
  const host = await startHost(home, ENV)
  const waiting = real.map((name) => writeFile(join(home.home, 'waiting', `${name}-like`), WAITING, { mode: 0o755 }))
  const probes = [await probing(host, runs, 'real CLIs', real), await probing(host, runs, 'that wait 0.2 s', waiting)]
  await host.stop()

  const skills = loadSkills(corpus)
  const libraries = await alternate(runs, {
    'none has requirements': () => library(skills, false),
    'all have requirements': () => library(skills, true),
  })
  const rows = Object.entries(libraries).map(([name, figures]) => [
    name,
    ...Object.values(figures).map((ms) => format(ms, 'ms')),
  ])
  return [
    '## CLIs',
    'In brackets, the time side by side as a share of that column’s.',
    table(['Probing', 'Side by side', 'One CLI at a time', 'One command at a time', 'Cached'], probes),
    table([`${format(skills.length)} skills`, 'Wait for a request', 'First GET /cli', 'GET /cli'], rows),
  ].join('\n\n')
}
