// Holds the MCP connections that the addon's plan asks for.
import type { Core } from '../core.ts'
import type { Scopes } from '../dsh.ts'
import type { Part } from '../part.ts'
import { Client } from './client.ts'
import { Connection } from './connection.ts'

/** Idleness, archiving and the command's requests send no event. */
const REVIEW_MS = 2000

export class Pool {
  readonly #part: Part
  readonly #archive: Part
  readonly #core: Core
  readonly #scopes: Scopes
  readonly #open = new Map<string, Connection>()
  readonly #lastReport = new Map<string, Promise<unknown>>()
  readonly #disposals = new Set<Promise<void>>()
  #reviews = Promise.resolve()
  #isReviewDue = false

  /** Ends every connection when `part` stops. */
  constructor(part: Part, core: Core, scopes: Scopes) {
    this.#part = part
    this.#archive = part.child('workspaces')
    this.#core = core
    this.#scopes = scopes
    const reviewIfOpen = () => void (this.#open.size > 0 && this.#review())
    const timer = setInterval(() => this.#review(), REVIEW_MS).unref()
    part.keep(() => this.#close())
    part.keep(() => clearInterval(timer))
    part.on('agent/status', reviewIfOpen)
    part.keep(
      core.listen((event) => {
        if (event.type !== 'changed') return
        if (event.what === 'connections') this.#review()
        if (event.what === 'contexts') reviewIfOpen()
      }),
    )
    this.#review()
  }

  /** Starts the server if need be. */
  client(key: string): Promise<Client> {
    return this.#part.isRunning ? this.#connection(key).ready() : Promise.reject(new Error('dsh-smc was switched off'))
  }

  async #close(): Promise<void> {
    await this.#reviews
    await Promise.all([...this.#open.values()].map((connection) => connection.end()))
    await Promise.all([this.#core.call('pool.close', {}), ...this.#disposals])
  }

  #connection(key: string): Connection {
    const known = this.#open.get(key)
    if (known) return known
    const after = this.#lastReport.get(key) ?? Promise.resolve()
    const connection: Connection = new Connection(
      this.#part,
      this.#core,
      new Client(this.#part, this.#scopes),
      key,
      after,
      (disposal) => {
        this.#open.delete(key)
        this.#lastReport.set(key, connection.reported)
        connection.reported.then(() => this.#lastReport.delete(key))
        this.#disposals.add(disposal)
        disposal.then(() => this.#disposals.delete(disposal))
      },
    )
    this.#open.set(key, connection)
    return connection
  }

  #review(): void {
    if (this.#isReviewDue) return
    this.#isReviewDue = true
    this.#reviews = this.#reviews.then(this.#part.guard(() => this.#followPlan()))
  }

  async #followPlan(): Promise<void> {
    this.#isReviewDue = false
    await Promise.all(this.#lastReport.values())
    if (!this.#part.isRunning) return
    const { ctx } = this.#part
    const archived = () => [...(ctx.get('workspaceRegistry') ?? { archivedSessionIds: [] }).archivedSessionIds]
    const seen = new Map([...this.#open].map(([key, connection]) => [key, { connection, uses: connection.uses }]))
    const running = ctx.agents.list().filter(({ status }) => status === 'running')
    const { stop, start } = await this.#core.call('pool.plan', {
      open: [...seen.keys()],
      busy: running.map(({ id }) => id),
      archived: (seen.size > 0 && this.#archive.attempt(archived)) || [],
    })
    for (const key of stop) {
      const { connection, uses } = seen.get(key) ?? {}
      if (connection?.uses === uses || start.includes(key)) await connection?.end()
    }
    if (this.#part.isRunning) for (const key of start) this.#connection(key)
  }
}
