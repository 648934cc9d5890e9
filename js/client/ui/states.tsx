// Loading, empty and failed.
import { Component, type ReactNode, useEffect, useState } from 'react'
import type { Problem } from '../../wire.ts'
import { problemOf } from '../core/api.ts'
import { listen } from '../core/events.ts'
import type { Query } from '../core/query.ts'
import { formatNumber } from '../core/text.ts'
import { Button, type Tone } from './controls.tsx'
import { ProblemText } from './problems.tsx'
import { common } from './text.ts'

export function Loading() {
  return (
    <div className="smc-empty smc-hint smc-late" role="status">
      {common('loading')}
    </div>
  )
}

export function Empty({ title, hint, children }: { title: string; hint?: string; children?: ReactNode }) {
  return (
    <div className="smc-empty">
      <div>{title}</div>
      {hint && <div className="smc-hint">{hint}</div>}
      {children && <div className="smc-line">{children}</div>}
    </div>
  )
}

/** A tinted box, with an optional button on its right. */
export function Note({ tone = 'neutral', action, children }: { tone?: Tone; action?: ReactNode; children: ReactNode }) {
  return (
    <div className="smc-note smc-line" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <div className="smc-grow">{children}</div>
      {action}
    </div>
  )
}

/** Shows nothing without a problem. */
export function Failed({ problem, onRetry }: { problem?: Problem; onRetry?(): void }) {
  if (!problem) return null
  return (
    <Note tone="bad" action={onRetry && <Button onClick={onRetry}>{common('retry')}</Button>}>
      <ProblemText problem={problem} />
    </Note>
  )
}

export function Loaded<T>({ query, children }: { query: Query<T>; children(data: T): ReactNode }) {
  if (query.problem) return <Failed problem={query.problem} onRetry={query.reload} />
  return query.data === undefined ? <Loading /> : children(query.data)
}

/** Follows the server's progress events while it is shown. */
export function Progress() {
  const [step, setStep] = useState<{ done: number; total: number }>()
  useEffect(() => listen((event) => event.type === 'progress' && setStep(event)), [])
  return (
    <div className="smc-line smc-grow smc-hint">
      <progress aria-label={common('working')} value={step?.done} max={step?.total} />
      {step?.total ? `${formatNumber(step.done)} / ${formatNumber(step.total)}` : common('working')}
    </div>
  )
}

/** Without it, DSH would answer a bug of ours with a blank slot. */
export class Boundary extends Component<{ children: ReactNode }, { problem?: Problem }> {
  override state: { problem?: Problem } = {}

  static getDerivedStateFromError(error: unknown) {
    return { problem: problemOf(error) }
  }

  override render() {
    const { problem } = this.state
    if (!problem) return this.props.children
    return <Failed problem={problem} onRetry={() => this.setState({ problem: undefined })} />
  }
}
