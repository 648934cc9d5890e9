// Two ways to keep a long list's DOM small.
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { Button } from './controls.tsx'
import { common } from './text.ts'

/** Rows beyond each edge, so that scrolling and Tab always find the next one. */
const OVERSCAN = 4

interface VirtualProps<Item> {
  label: string
  rowHeight: number
  items: Item[]
  keyOf(item: Item): string
  /** When `items` are a window on a longer list: where they start, and its length. */
  offset?: number
  total?: number
  /** Newer items are on their way. */
  busy?: boolean
  /** Told the first row that is wanted, whenever that changes. */
  onScroll?(first: number): void
  children(item: Item): ReactNode
}

/** Rows of one height, of which only those in view exist. It scrolls with the page or dialog around it. */
export function VirtualList<Item>(props: VirtualProps<Item>) {
  const { label, rowHeight, items, keyOf, offset = 0, total = items.length, busy, onScroll, children } = props
  const ref = useRef<HTMLUListElement>(null)
  const [first, setFirst] = useState(0)
  const [end, setEnd] = useState(0)

  function measure() {
    const top = ref.current?.getBoundingClientRect().top ?? 0
    setEnd(Math.max(0, Math.ceil((innerHeight - top) / rowHeight)) + OVERSCAN)
    const next = Math.max(0, Math.floor(-top / rowHeight) - OVERSCAN)
    if (next === first) return
    setFirst(next)
    onScroll?.(next)
  }
  useLayoutEffect(() => {
    const scroller = ref.current?.closest('.smc-scroll')
    measure()
    scroller?.addEventListener('scroll', measure, { passive: true })
    addEventListener('resize', measure)
    return () => {
      scroller?.removeEventListener('scroll', measure)
      removeEventListener('resize', measure)
    }
  })

  const start = Math.max(first, offset)
  return (
    <ul ref={ref} className="smc-virtual" aria-label={label} aria-busy={busy} style={{ height: total * rowHeight }}>
      {items.slice(start - offset, Math.max(0, end - offset)).map((item, index) => (
        <li
          key={keyOf(item)}
          className="smc-row"
          aria-setsize={total}
          aria-posinset={start + index + 1}
          style={{ top: (start + index) * rowHeight, height: rowHeight }}
        >
          {children(item)}
        </li>
      ))}
    </ul>
  )
}

/** Scrolls back to the start of a list that has new content, if that start is above the view. */
export function rewind(start: Element | null): void {
  const scroller = start?.closest('.smc-scroll')
  if (!start || !scroller) return
  scroller.scrollTop += Math.min(0, start.getBoundingClientRect().top - scroller.getBoundingClientRect().top)
}

/** Rows of any height, a batch at a time. */
export function BatchedList<Item>(props: {
  label: string
  items: Item[]
  batch?: number
  children(item: Item): ReactNode
}) {
  const [shown, setShown] = useState(props.batch ?? 50)
  const left = props.items.length - shown
  if (props.items.length === 0) return null
  return (
    <>
      <ul className="smc-list" aria-label={props.label}>
        {props.items.slice(0, shown).map((item, index) => (
          <li key={index}>{props.children(item)}</li>
        ))}
      </ul>
      {left > 0 && <Button onClick={() => setShown(2 * shown + 50)}>{common('showMore', { count: left })}</Button>}
    </>
  )
}
