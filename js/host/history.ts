// Reads which catalog messages the model can still see, looking at each event once.
import type { Session } from './dsh.ts'

export const STOCK_CATALOG = 'skill-catalog'
const CATALOG_KINDS = new Set([STOCK_CATALOG, 'smc-catalog'])

export class History {
  #generation = -1
  #read = 0

  /** The sources of the messages added since the last call or, when `whole`, of all that are in sight. */
  news(session: Session): { whole: boolean; sources: object[] } {
    const { nodes, replaceGeneration } = session.surface
    const whole = replaceGeneration !== this.#generation
    const sources = nodes.slice(whole ? 0 : this.#read).flatMap((seq) => {
      const event = session.eventAt(seq)
      const source = event?.type === 'user/message' ? event.data.source : undefined
      return source && CATALOG_KINDS.has(source.kind) ? [source] : []
    })
    this.#generation = replaceGeneration
    this.#read = nodes.length
    return { whole, sources }
  }

  /** For when the news did not arrive. */
  rewind(): void {
    this.#generation = -1
  }
}
