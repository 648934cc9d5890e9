// The life of one connection, reported to the addon as it goes.
/// <reference lib="es2024.promise" />
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, report } from '../../guard.ts'
import type { Knowledge, ServerStatus } from '../../wire.ts'
import type { Core } from '../core.ts'
import { CLIENT_LOG } from '../internals.ts'
import type { Part } from '../part.ts'
import type { Client } from './client.ts'

/** How long a call waits for a lost connection before it is tried anyway. */
const RECONNECT_WAIT_MS = 10_000

export class Connection {
  /** Grows with each use, so that a plan made before a use cannot stop the connection under it. */
  uses = 0
  readonly #client: Client
  readonly #core: Core
  readonly #key: string
  readonly #onEnd: (disposal: Promise<void>) => void
  readonly #started: Promise<void>
  #status: ServerStatus = 'starting'
  #reports: Promise<unknown> = Promise.resolve()
  #restored: PromiseWithResolvers<void> | undefined
  #isLearning = false

  /** `after` is the end of the connection that had this key before. */
  constructor(
    part: Part,
    core: Core,
    client: Client,
    key: string,
    after: Promise<unknown>,
    onEnd: (disposal: Promise<void>) => void,
  ) {
    this.#core = core
    this.#client = client
    this.#key = key
    this.#onEnd = onEnd
    this.#started = after.then(() => this.#start(part))
    // Whoever needs the connection hears of a failure from `ready`; the addon has heard already.
    this.#started.catch(() => {})
  }

  async ready(): Promise<Client> {
    this.uses += 1
    await this.#started
    if (this.#restored) await Promise.race([this.#restored.promise, sleep(RECONNECT_WAIT_MS, 0, { ref: false })])
    return this.#client
  }

  /** Resolves once the addon knows, which has the launcher end the server. Gives the reason, without secrets. */
  async end(error?: string): Promise<string> {
    if (this.#hasEnded()) return 'it was stopped'
    const reported = this.#report(error ? 'failed' : 'idle', error)
    this.#restored?.resolve()
    this.#onEnd(this.#client.dispose().catch(report))
    const health = await reported
    return [health?.error, health?.stderr].filter(Boolean).join('\n')
  }

  /** Everything reported so far has reached the addon. */
  get reported(): Promise<unknown> {
    return this.#reports
  }

  #hasEnded(): boolean {
    return this.#status === 'idle' || this.#status === 'failed'
  }

  async #start(part: Part): Promise<void> {
    const timer = new AbortController()
    try {
      const starting = this.#core.call('pool.start', { key: this.#key })
      this.#reports = starting.catch(() => {})
      const { config, timeLimitMs, overdue } = await starting
      const deadline = sleep(timeLimitMs, 0, { signal: timer.signal }).then(() => Promise.reject(new Error(overdue)))
      await Promise.race([deadline, this.#client.connect(config, this.#listener())])
      const knowledge = await this.#client.knowledge()
      if (this.#hasEnded()) throw new Error('it was stopped')
      await this.#report('running', undefined, knowledge)
    } catch (error) {
      part.failIfMisfit(error)
      const cause = describe(error).replace(CLIENT_LOG.prefix, '')
      throw new Error(`the MCP server did not start: ${await this.end(cause)}`)
    } finally {
      timer.abort()
    }
  }

  #listener() {
    const isUp = () => this.#status === 'running' || this.#status === 'reconnecting'
    return {
      toolsChanged: () => this.#learn(),
      lost: (reason: string) => {
        if (!isUp()) return
        this.#restored ??= Promise.withResolvers()
        this.#report('reconnecting', reason)
      },
      restored: async () => {
        if (!isUp()) return
        await this.#report('running')
        this.#restored?.resolve()
        this.#restored = undefined
        this.#learn()
      },
      gaveUp: (reason: string) => isUp() && this.end(reason),
    }
  }

  /** A new list arrives one tool at a time, and is read once it is whole. */
  #learn(): void {
    if (this.#isLearning) return
    this.#isLearning = true
    setImmediate(async () => {
      this.#isLearning = false
      const knowledge = this.#status === 'running' && (await this.#client.knowledge().catch(report))
      if (knowledge && this.#status === 'running') this.#report('running', undefined, knowledge)
    })
  }

  #report(status: ServerStatus, error?: string, knowledge?: Knowledge) {
    this.#status = status
    const send = () => this.#core.call('pool.report', { key: this.#key, status, error, knowledge })
    const sent = this.#reports.then(send).catch(report)
    this.#reports = sent
    return sent
  }
}
