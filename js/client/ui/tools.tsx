// What the lists of MCP servers and of CLIs share.
import type { ReactNode } from 'react'
import { Button, SearchBox } from './controls.tsx'
import { common } from './text.ts'

/** Of a row that holds a `Summary`. */
export const ROW_HEIGHT = 56

/** Whether every word that was typed is in one of the texts. */
export function matches(search: string, ...texts: (string | null | undefined)[]): boolean {
  const text = texts.join(' ').toLowerCase()
  const words = search.toLowerCase().split(/\s+/)
  return words.every((word) => text.includes(word))
}

interface ToolbarProps {
  searchLabel: string
  search: string
  onSearch(search: string): void
  onAdd(): void
  /** Buttons after Add. */
  children: ReactNode
  /** The line over the rows. Its last label stands over their switches. */
  head?: ReactNode
}

export function Toolbar({ searchLabel, search, onSearch, onAdd, children, head }: ToolbarProps) {
  return (
    <div className="smc-sticky smc-stack">
      <div className="smc-line">
        <SearchBox label={searchLabel} value={search} onChange={onSearch} />
        <Button variant="primary" icon="plus" onClick={onAdd}>
          {common('add')}
        </Button>
        {children}
      </div>
      {head && <div className="smc-tools-head smc-hint">{head}</div>}
    </div>
  )
}

/** The two lines of a row. */
export function Summary({ title, hint, children }: { title: string; hint?: string | null; children?: ReactNode }) {
  return (
    <>
      <span className="smc-line smc-clip">
        <span className="smc-row-title smc-clip">{title}</span>
        {children}
      </span>
      <span className="smc-hint smc-clip">{hint}</span>
    </>
  )
}
