// What a library of skills costs a conversation, in stock DSH and with the plugin.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { makeHome, startHost, until, writeSkill } from '../support/index.mjs'
import { requestTokens } from '../support/tokens.mjs'
import { loadSkills, writeLibrary } from './lib/corpus.mjs'
import { alternate, format, table, time } from './lib/measure.mjs'

const NEW_SKILL = 'tide-tables'
const DESCRIPTION = 'Reads tide tables and finds the next high water for a harbour. Use when planning a passage by sea.'
// Small talk draws no suggestions, so the figures are what every request carries.
const PROMPT = 'hello'
// Lets work that goes on behind the first turn show in the memory figure.
const SETTLE_MS = 2000
// DSH cuts a description at 500 characters, its ellipsis included.
const FULL_LENGTH = 497

/** An open page asks for the `/` picker's list, and the user's prompt does not wait for the answer. */
async function firstTurn(host, sessionId) {
  const [pickerMs, turn] = await Promise.all([time(() => host.picker(sessionId)), host.turn(sessionId, PROMPT)])
  await sleep(SETTLE_MS)
  return { request: turn.requests[0], figures: { pickerMs, waitMs: turn.firstRequestMs, rssMiB: host.rssMiB() } }
}

/** Stock DSH names a skill that it accepts in its catalog, in its picker, or in both. */
async function usableInStock(host, sessionId, request) {
  const listed = [...request.text.matchAll(/^- `([a-z0-9-]+)`: /gm)].map(([, name]) => name)
  const offered = (await host.picker(sessionId)).map(({ name }) => name)
  return new Set([...listed, ...offered]).size
}

async function usableInOurs(host, skills) {
  const { items, problems } = await host.api('/skills')
  const explained = problems.filter(({ path, message }) => path && message)
  assert.equal(items.length + explained.length, skills.length, 'each skill is usable or has a reason')
  return items.length
}

/** Compares letters alone, because a catalog folds white space and escapes markup. */
async function listedInFull(host, sessionId, request) {
  const letters = (text) => text.replace(/&\w+;|\P{L}/gu, '')
  const sent = letters(request.text)
  return (await host.picker(sessionId)).filter(({ description }) =>
    sent.includes(letters(description.replace(/\s+/g, ' ').slice(0, FULL_LENGTH))),
  ).length
}

/** The tokens that adding a skill, then switching it off, put on the next request, beyond an ordinary turn's. */
async function changeCosts(host, sessionId, plugin, firstTokens) {
  let total = firstTokens
  async function growth() {
    const before = total
    total = requestTokens((await host.turn(sessionId, PROMPT)).requests[0])
    return total - before
  }

  const ordinary = await growth()
  writeSkill(host.home.skills, NEW_SKILL, { description: DESCRIPTION })
  await until(async () => (await host.picker(sessionId)).some(({ name }) => name === NEW_SKILL), 'the new skill')
  const addTokens = (await growth()) - ordinary
  if (!plugin) return { addTokens }
  const toggled = await host.api('/contexts/toggle', { sessionId, slug: NEW_SKILL, selected: false })
  assert.ok(toggled.ok, toggled.error)
  return { addTokens, toggleTokens: (await growth()) - ordinary }
}

/** Each sample has a new home, so that none gains from what an earlier one cached. */
async function sample(skills, plugin) {
  const home = makeHome({ plugin })
  writeLibrary(home.skills, skills)
  const host = await startHost(home)
  try {
    const sessionId = await host.newSession()
    const { request, figures } = await firstTurn(host, sessionId)
    const tokens = requestTokens(request)
    const usable = await (plugin ? usableInOurs(host, skills) : usableInStock(host, sessionId, request))
    const listed = await listedInFull(host, sessionId, request)
    const changes = await changeCosts(host, sessionId, plugin, tokens)
    return { ...figures, ...changes, tokens, usable, listed, bootMs: host.bootMs }
  } finally {
    await host.stop()
    home.remove()
  }
}

function report(size, empty, stock, ours) {
  const row = (label, unit, figure) => [label, format(figure(stock), unit), format(figure(ours), unit)]
  const withRatio = (label, unit, figure) => [...row(label, unit, figure), format(figure(stock) / figure(ours))]
  return table(
    [`With ${format(size)} skills`, 'Stock', 'Ours', 'Stock / ours'],
    [
      withRatio('Tokens added to every request', '', ({ tokens }) => tokens - empty.tokens),
      withRatio('Wait from the first prompt to the first model request', 'ms', ({ waitMs }) => waitMs),
      withRatio("Wait for the `/` picker's list", 'ms', ({ pickerMs }) => pickerMs),
      withRatio('Boot', 'ms', ({ bootMs }) => bootMs),
      withRatio('Tokens to add one skill mid-conversation', '', ({ addTokens }) => addTokens),
      ['Tokens to switch one skill off mid-conversation', 'no switch', format(ours.toggleTokens), ''],
      [...row('Memory above an empty host', 'MiB', ({ rssMiB }) => rssMiB - empty.rssMiB), ''],
      ['Skills listed in full', format(stock.listed - empty.listed), format(ours.listed - empty.listed), ''],
      ['Skills dropped', format(size - (stock.usable - empty.usable)), format(size - ours.usable), ''],
    ],
  )
}

export default async function catalog({ corpus, runs }) {
  const library = loadSkills(corpus)
  const sizes = [20, 1000].filter((size) => size < library.length).concat(library.length)
  const contestants = { empty: () => sample([], false) }
  for (const size of sizes) {
    contestants[`stock ${size}`] = () => sample(library.slice(0, size), false)
    contestants[`ours ${size}`] = () => sample(library.slice(0, size), true)
  }
  const { empty, ...figures } = await alternate(runs, contestants)
  const floor = [format(empty.tokens, 'tokens'), format(empty.waitMs, 'ms of waiting'), format(empty.rssMiB, 'MiB')]
  return [
    '## Skills in a conversation',
    `Stock DSH with no skills: ${floor.join(', ')}.`,
    ...sizes.map((size) => report(size, empty, figures[`stock ${size}`], figures[`ours ${size}`])),
  ].join('\n\n')
}
