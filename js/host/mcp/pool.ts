// Holds the MCP connections that the addon's plan asks for.
import type { Core } from '../core.ts'
import type { Context, Dispose } from '../dsh.ts'
import type { Client } from './client.ts'
import { Connection } from './connection.ts'

/** Idleness, archiving and the command's requests send no event. */
const REVIEW_MS = 2000

export class Pool {
  readonly #ctx: Context
  readonly #core: Core
  readonly #open = new Map<string, Connection>()
  readonly #lastReport = new Map<string, Promise<unknown>>()
  readonly #disposals = new Set<Promise<void>>()
  readonly #undo: Dispose[]
  #reviews = Promise.resolve()
  #isReviewDue = false
  #closed = false

  constructor(ctx: Context, core: Core) {
    this.#ctx = ctx
    this.#core = core
    const reviewIfOpen = () => this.#open.size > 0 && this.#review()
    const timer = setInterval(() => this.#review(), REVIEW_MS).unref()
    this.#undo = [
      () => clearInterval(timer),
      ctx.on('agent/status', reviewIfOpen),
      core.listen((event) => {
        if (event.type !== 'changed') return
        if (event.what === 'connections') this.#review()
        if (event.what === 'contexts') reviewIfOpen()
      }),
    ]
    this.#review()
  }

  /** Starts the server if need be. */
  client(key: string): Promise<Client> {
    return this.#closed ? Promise.reject(new Error('dsh-smc was switched off')) : this.#connection(key).ready()
  }

  async close(): Promise<void> {
    this.#closed = true
    for (const undo of this.#undo) undo()
    await this.#reviews
    await Promise.all([...this.#open.values()].map((connection) => connection.end()))
    await Promise.all([this.#core.call('pool.close', {}), ...this.#disposals])
  }

  #connection(key: string): Connection {
    const known = this.#open.get(key)
    if (known) return known
    const after = this.#lastReport.get(key) ?? Promise.resolve()
    const connection: Connection = new Connection(this.#ctx, this.#core, key, after, (disposal) => {
      this.#open.delete(key)
      this.#lastReport.set(key, connection.reported)
      connection.reported.then(() => this.#lastReport.delete(key))
      this.#disposals.add(disposal)
      disposal.then(() => this.#disposals.delete(disposal))
    })
    this.#open.set(key, connection)
    return connection
  }

  #review(): void {
    if (this.#isReviewDue) return
    this.#isReviewDue = true
    this.#reviews = this.#reviews.then(() => this.#followPlan()).catch(this.#core.report)
  }

  async #followPlan(): Promise<void> {
    this.#isReviewDue = false
    await Promise.all(this.#lastReport.values())
    if (this.#closed) return
    const seen = new Map([...this.#open].map(([key, connection]) => [key, { connection, uses: connection.uses }]))
    const running = this.#ctx.agents.list().filter(({ status }) => status === 'running')
    const { stop, start } = await this.#core.call('pool.plan', {
      open: [...seen.keys()],
      busy: running.map(({ id }) => id),
      archived: seen.size > 0 ? [...(this.#ctx.get('workspaceRegistry')?.archivedSessionIds ?? [])] : [],
    })
    for (const key of stop) {
      const { connection, uses } = seen.get(key) ?? {}
      if (connection?.uses === uses || start.includes(key)) await connection?.end()
    }
    if (!this.#closed) for (const key of start) this.#connection(key)
  }
}
