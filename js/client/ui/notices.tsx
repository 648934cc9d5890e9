// The one line that says how the last action went.
import { useEffect, useId } from 'react'
import type { Problem } from '../../wire.ts'
import { problemOf } from '../core/api.ts'
import { Cell, useCell } from '../core/cell.ts'
import { change } from '../core/query.ts'
import { Button, IconButton } from './controls.tsx'
import { ProblemText } from './problems.tsx'
import { common } from './text.ts'

type Notice = { text: string; undoId?: string | null } | { problem: Problem }

const notice = new Cell<Notice | undefined>(undefined)
/** A dialog covers the page, so the notice shows in the outlet that was mounted last. */
const outlets = new Cell<string[]>([])

/** With the id of a change in the history, the notice offers to undo it. */
export function notify(text: string, undoId?: string | null): void {
  notice.set({ text, undoId })
}

export function notifyFailure(error: unknown): void {
  notice.set({ problem: problemOf(error) })
}

export function undo(id: string): Promise<void> {
  notice.set({ text: common('working') })
  return change('/history/undo', { id }).then(() => notify(common('undone')), notifyFailure)
}

export function NoticeOutlet() {
  const id = useId()
  useEffect(() => {
    notice.set(undefined)
    outlets.set([...outlets.get(), id])
    return () => outlets.set(outlets.get().filter((other) => other !== id))
  }, [id])
  const current = useCell(notice)
  const isTop = useCell(outlets).at(-1) === id
  return (
    <div className="smc-notices" role="status">
      {isTop && current && <NoticeBar notice={current} />}
    </div>
  )
}

function NoticeBar({ notice: shown }: { notice: Notice }) {
  const undoId = 'undoId' in shown && shown.undoId
  return (
    <div className="smc-note smc-line" data-tone={'problem' in shown ? 'bad' : 'neutral'}>
      <div className="smc-grow">{'problem' in shown ? <ProblemText problem={shown.problem} /> : shown.text}</div>
      {undoId && <Button onClick={() => undo(undoId)}>{common('undo')}</Button>}
      <IconButton icon="close" label={common('dismiss')} onClick={() => notice.set(undefined)} />
    </div>
  )
}
