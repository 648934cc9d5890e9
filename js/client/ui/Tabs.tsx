import { type KeyboardEvent, type ReactNode, useId, useState } from 'react'

export interface Tab {
  id: string
  title: string
  content: ReactNode
}

/** Moves the focus among the children of the element that handles the event, and returns the one that got it. */
export function moveFocus(event: KeyboardEvent, back: string, forward: string): HTMLElement | undefined {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>('button:enabled')]
  const at = items.indexOf(event.target as HTMLElement)
  const next = { [back]: at - 1, [forward]: (at + 1) % items.length, Home: 0, End: -1 }[event.key]
  if (next === undefined) return
  event.preventDefault()
  items.at(next)?.focus()
  return items.at(next)
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  const prefix = useId()
  const [chosen, choose] = useState<string>()
  const current = tabs.find(({ id }) => id === chosen) ?? tabs[0]
  return (
    <>
      <div
        className="smc-tabs"
        role="tablist"
        aria-label={label}
        onKeyDown={(event) => moveFocus(event, 'ArrowLeft', 'ArrowRight')?.click()}
      >
        {tabs.map((tab) => (
          <button
            key={tab.id}
            id={prefix + tab.id}
            type="button"
            role="tab"
            aria-selected={tab === current}
            aria-controls={prefix}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => choose(tab.id)}
          >
            {tab.title}
          </button>
        ))}
      </div>
      <div key={current?.id} id={prefix} className="smc-stack" role="tabpanel" aria-labelledby={prefix + current?.id}>
        {current?.content}
      </div>
    </>
  )
}
