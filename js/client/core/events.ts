// One connection for server-sent events. Browsers allow few per host, so it is open only while something of ours
// is shown in a visible tab.
import type { Event } from '../../wire.ts'
import { PREFIX } from './api.ts'

const RECONNECT_MS = 3000

const listeners = new Set<(event: Event) => void>()
let source: EventSource | undefined

function tell(event: Event): void {
  for (const listener of listeners) listener(event)
}

function reconcile(): void {
  if (listeners.size === 0 || document.hidden) {
    source?.close()
    source = undefined
  } else if (!source || source.readyState === EventSource.CLOSED) {
    source = new EventSource(`${PREFIX}/events`)
    let seen: string | undefined
    source.onmessage = ({ data, lastEventId }) => {
      seen = lastEventId
      tell(JSON.parse(data))
    }
    // Whatever happened while we were not connected was missed.
    source.addEventListener('start', ({ lastEventId }) => {
      if (lastEventId !== seen) tell({ type: 'changed', what: 'anything' })
      seen = lastEventId
    })
    // The browser gives up after an HTTP error, which is what a restarting DSH answers.
    source.onerror = () => setTimeout(reconcile, RECONNECT_MS)
  }
}

export function listen(listener: (event: Event) => void): () => void {
  listeners.add(listener)
  document.addEventListener('visibilitychange', reconcile)
  reconcile()
  return () => {
    listeners.delete(listener)
    if (listeners.size === 0) document.removeEventListener('visibilitychange', reconcile)
    // A view that replaces this one takes the connection over.
    queueMicrotask(reconcile)
  }
}
