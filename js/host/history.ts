// Reads the catalog messages in a conversation's history.
import type { MessageSource } from '../wire.ts'
import type { Context, Message, Session } from './dsh.ts'
import { STOCK_CATALOG } from './internals.ts'

export const OUR_CATALOG = 'smc-catalog'

const isCatalog = ({ source }: Message): boolean => source?.kind === OUR_CATALOG || source?.kind === STOCK_CATALOG

/** The conversation to which we last sent one of these messages. For a fork, that is the one it was made from. */
export async function lastRecipient(ctx: Context, sessionId: string): Promise<string | undefined> {
  const query = ctx.get('sessionQuery')
  if (!query) throw new Error('it has no service named sessionQuery')
  const log = await query.observeSession(sessionId, { projectionMode: 'none' })
  const ours = log.events.findLast(({ type, data }) => type === 'user/message' && data.source?.kind === OUR_CATALOG)
  log[Symbol.dispose]()
  return (ours?.data.source as MessageSource | undefined)?.conversation ?? undefined
}

export class History {
  #known: string[] | undefined

  /** The sources of the messages added since the last call or, when `whole`, of all that are in sight. */
  news(session: Session): { whole: boolean; sources: object[] } {
    const inSight = session.deriveMessages().filter(isCatalog)
    const kept = this.#known?.every((id, at) => id === inSight[at]?.id) ? this.#known : undefined
    this.#known = inSight.map(({ id }) => id)
    return { whole: !kept, sources: inSight.slice(kept?.length).map(({ source }) => source) }
  }
}
