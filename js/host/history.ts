// Reads the catalog messages in a conversation's history.
import type { MessageSource } from '../wire.ts'
import type { Context, Message, Session } from './dsh.ts'
import { STOCK_CATALOG } from './internals.ts'

export const OUR_CATALOG = 'smc-catalog'

const isCatalog = ({ source }: Message): boolean => source?.kind === OUR_CATALOG || source?.kind === STOCK_CATALOG

const inSight = (session: Session): Message[] => session.deriveMessages().filter(isCatalog)

export const sourcesInSight = (session: Session): object[] => inSight(session).map(({ source }) => source)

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
    const messages = inSight(session)
    const kept = this.#known?.every((id, at) => id === messages[at]?.id) ? this.#known : undefined
    this.#known = messages.map(({ id }) => id)
    return { whole: !kept, sources: messages.slice(kept?.length).map(({ source }) => source) }
  }
}
