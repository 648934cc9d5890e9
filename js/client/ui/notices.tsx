// The one line that says how the last action went.
import { useEffect, useId } from 'react'
import { problemOf } from '../core/api.ts'
import { Cell, useCell } from '../core/cell.ts'
import { type Notice, notice, type Undo } from '../core/notice.ts'
import { change } from '../core/query.ts'
import { Button, IconButton } from './controls.tsx'
import { ProblemText } from './problems.tsx'
import { common } from './text.ts'

/** A dialog covers the page, so the notice shows in the outlet that was mounted last. */
const outlets = new Cell<string[]>([])

export function notify(text: string, undo?: Undo | null): void {
  notice.set({ text, undo })
}

export function notifyFailure(error: unknown): void {
  notice.set({ problem: problemOf(error) })
}

function takeBack(undo: Undo): void {
  notice.set({ text: common('working') })
  const undone = typeof undo === 'string' ? change('/history/undo', { id: undo }) : undo()
  undone.then(() => notify(common('undone')), notifyFailure)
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
  const undo = 'undo' in shown && shown.undo
  return (
    <div className="smc-note smc-line" data-tone={'problem' in shown ? 'bad' : 'neutral'}>
      <div className="smc-grow">{'problem' in shown ? <ProblemText problem={shown.problem} /> : shown.text}</div>
      {undo && <Button onClick={() => takeBack(undo)}>{common('undo')}</Button>}
      <IconButton icon="close" label={common('dismiss')} onClick={() => notice.set(undefined)} />
    </div>
  )
}
