// Several processes write one store at once, and are killed. Linux only: /proc says when one is writing.
import assert from 'node:assert/strict'
import { readFileSync, readlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { makeHome, until } from '../support/index.mjs'
import { eachOf } from './proc.mjs'
import { randomFrom } from './random.mjs'
import { assertNoFileIsTorn, pendingChanges, Share } from './share.mjs'
import { addonWriter, commandWriter, dshWriter } from './writers.mjs'

const PROGRESS_EVERY = 25
const REST_MS = 200
const UNDO_CHANCE = 0.2
/** The share of kills that wait for the victim to take the store's lock. The others fall anywhere in a write. */
const AIMED_CHANCE = 0.8

function holdsLock(pid) {
  const isHeld = (handle) =>
    readlinkSync(handle).endsWith('/.lock') &&
    readFileSync(handle.replace('/fd/', '/fdinfo/'), 'utf8').includes('FLOCK')
  return eachOf(`/proc/${pid}/fd`, isHeld).includes(true)
}

class Victim {
  tally = { kills: 0, holdingTheLock: 0, unanswered: 0, unansweredButApplied: 0, acknowledged: 0 }
  kinds = new Set()
  #home
  #state
  #undo
  #lastMs = 0

  constructor(home, { name, writer, kills, writesPerKill }, number, seed) {
    Object.assign(this, { name, kills, writesPerKill, writer: writer(home) })
    this.#home = home
    this.share = new Share(home, name, number)
    this.random = randomFrom(seed, name)
  }

  get isDone() {
    return this.tally.kills >= this.kills
  }

  /** One write, which a kill may cut short. It is acknowledged and there, or else wholly there or not at all. */
  async step() {
    const { random, tally, writer, share } = this
    await writer.start()
    this.#state ??= share.read()
    assert.deepEqual(share.read(), this.#state, `${this.name} lost a write while others wrote`)
    const before = this.#state
    const write = this.#undo && random.next() < UNDO_CHANCE ? this.#undo : random.pick(share.writes(before))
    const after = { ...before, ...write.changes }
    const isDoomed = !this.isDone && random.next() < 1 / this.writesPerKill

    const startedAt = performance.now()
    const answered = writer.write(write)
    if (isDoomed) await this.#kill(answered)
    const answer = await answered
    if (!isDoomed) this.#lastMs = performance.now() - startedAt
    assert.ok(answer ? answer.ok : isDoomed, `${this.name}: ${write.kind}: ${answer?.error ?? 'no answer'}`)

    this.#state = share.read()
    const isApplied = isDeepStrictEqual(this.#state, after)
    assert.deepEqual(this.#state, answer || isApplied ? after : before, `${this.name}: ${write.kind}`)
    tally[answer ? 'acknowledged' : 'unanswered']++
    if (!answer && isApplied) tally.unansweredButApplied++
    if (answer) this.kinds.add(write.kind)
    const id = answer?.change
    this.#undo = id && { kind: 'undo', route: '/history/undo', input: { id }, args: ['undo', id], changes: before }
  }

  async #kill(answered) {
    const { random, tally, writer } = this
    const isWriting = () => holdsLock(writer.pid())
    let isOver = false
    answered.then(() => {
      isOver = true
    })
    if (random.next() < AIMED_CHANCE) {
      while (!isOver && !isWriting()) await sleep(2)
      await sleep(random.next() ** 2 * 15)
    } else {
      await sleep(random.next() * this.#lastMs)
    }
    // A command that has ended cannot be killed.
    if (isOver) return
    tally.holdingTheLock += isWriting()
    tally.kills++
    await writer.kill()
    const cutShort = pendingChanges(this.#home)
    await until(
      () => !pendingChanges(this.#home).some((id) => cutShort.includes(id)),
      'a survivor to revert the change',
    )
  }
}

/** `dshKills` of the `kills` fall on two real DSH processes, the rest on the command and on the bare addon. */
export async function kills({ seed, kills, dshKills }, onSample = () => {}) {
  const home = makeHome({ plugin: true })
  const others = kills - dshKills
  const cast = [
    { name: 'dsh-a', writer: dshWriter, kills: Math.ceil(dshKills / 2), writesPerKill: 10 },
    { name: 'command', writer: commandWriter, kills: Math.ceil(others / 2), writesPerKill: 1.3 },
    { name: 'dsh-b', writer: dshWriter, kills: Math.floor(dshKills / 2), writesPerKill: 10 },
    { name: 'addon', writer: addonWriter, kills: Math.floor(others / 2), writesPerKill: 3 },
  ]
  const victims = cast.map((part, number) => new Victim(home, part, number, seed))
  // Never killed, so that there is always a process left to revert a change that was cut short.
  const bystander = addonWriter(home)
  let hasFailed = false
  async function keepWriting(victim) {
    while (!hasFailed && !victims.every(({ isDone }) => isDone)) {
      const before = victim.tally.kills
      await victim.step()
      if (victim.tally.kills > before && victim.tally.kills % PROGRESS_EVERY === 0)
        onSample({ [victim.name]: victim.tally })
      // One that has had its kills goes on writing, but leaves the processor to the others.
      if (victim.isDone) await sleep(REST_MS)
    }
  }
  try {
    await bystander.start()
    for (const { share } of victims) assert.ok((await bystander.write(share.preparation)).ok)
    await Promise.all(victims.map(({ writer }) => writer.start()))
    await Promise.all(victims.map(keepWriting))
    assertNoFileIsTorn(home)
    const { problems } = await bystander.write({ route: '/skills', input: {} })
    assert.deepEqual(problems, [])
  } finally {
    hasFailed = true
    await Promise.all([bystander, ...victims.map(({ writer }) => writer)].map((writer) => writer.kill()))
  }
  return Object.fromEntries(victims.map(({ name, tally, kinds }) => [name, { ...tally, kinds: kinds.size }]))
}
