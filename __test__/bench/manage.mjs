// Changing a whole library through the routes of a running DSH, beside the bare file operations.
import assert from 'node:assert/strict'
import { mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { makeHome, startHost } from '../support/index.mjs'
import { loadSkills, writeLibrary } from './lib/corpus.mjs'
import { alternate, format, median, table, time } from './lib/measure.mjs'

const TOGGLES = 20
// As between two clicks: the search index catches up meanwhile.
const PAUSE_MS = 400

/** A rename and a link for each skill, with no plan, journal or record. */
function moveBare(skills) {
  const home = makeHome()
  writeLibrary(home.skills, skills)
  mkdirSync(home.store)
  return time(() => {
    for (const name of readdirSync(home.skills)) {
      renameSync(join(home.skills, name), join(home.store, name))
      symlinkSync(join(home.store, name), join(home.skills, name))
    }
  }).finally(home.remove)
}

async function measure(skills) {
  const bare = await moveBare(skills)
  const home = makeHome({ plugin: true })
  writeLibrary(home.skills, skills)
  const host = await startHost(home)
  async function timed(path, body) {
    await sleep(PAUSE_MS)
    return time(async () => {
      const answer = await host.api(path, body)
      // A skill that uses files outside its folder stays where it is.
      const refused = answer.plan?.refused.filter(({ problem }) => problem.code !== 'reaches-outside')
      assert.ok(answer.ok && !refused?.length, answer.error)
      assert.ok(!body || body.dryRun || answer.change, `${path} changed something`)
    })
  }
  try {
    const { items } = await host.api('/skills')
    const preview = await timed('/skills/remigrate', { dryRun: true })
    const adopt = await timed('/skills/remigrate', {})
    const undo = await timed('/history/undo', {})
    await timed('/skills/remigrate', {})
    const [toggles, requests] = [[], []]
    for (const { slug } of items.filter(({ shadowedBy }) => !shadowedBy).slice(0, TOGGLES / 2)) {
      requests.push(await timed('/settings'))
      toggles.push(await timed('/skills/unlink', { slug }), await timed('/skills/link', { slug }))
    }
    const eject = await timed('/eject', {})
    return { bare, preview, adopt, undo, eject, toggle: median(toggles), request: median(requests) }
  } finally {
    await host.stop()
    home.remove()
  }
}

export default async function manage({ corpus, runs }) {
  const skills = loadSkills(corpus)
  const sizes = [20, skills.length]
  const results = await alternate(runs, Object.fromEntries(sizes.map((n) => [n, () => measure(skills.slice(0, n))])))
  const row = (title, cell) => [title, ...sizes.map((size) => cell(results[size]))]
  const ms = (figure) => (result) => format(result[figure], 'ms')
  return `## Changing the library\n\n${table(
    ['', ...sizes.map((size) => format(size, 'skills'))],
    [
      row('Adopt all', ms('adopt')),
      row('… over bare renames and links', ({ adopt, bare }) => format(adopt / bare, '×')),
      row('Preview it', ms('preview')),
      row('Undo it', ms('undo')),
      row('Eject', ms('eject')),
      row('Link or unlink one', ms('toggle')),
      row('… of which any request to DSH takes', ms('request')),
    ],
  )}`
}
