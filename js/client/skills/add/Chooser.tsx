import { useState } from 'react'
import type { Outcome, Problem } from '../../../wire.ts'
import { Button, Checkbox, Tag } from '../../ui/controls.tsx'
import { BatchedList, VirtualList } from '../../ui/lists.tsx'
import { useReview } from '../../ui/PlanDialog.tsx'
import { ProblemText } from '../../ui/problems.tsx'
import { Empty, Note } from '../../ui/states.tsx'
import { common } from '../../ui/text.ts'
import { t as skillText } from '../text.ts'
import { t } from './text.ts'

export interface Candidate {
  id: string
  name: string
  description: string
  known: boolean
  tag?: string
}

interface Props {
  candidates: Candidate[]
  problems: Problem[]
  add(ids: string[], dryRun: boolean): Promise<Outcome>
  onDone(): void
}

/** What a source holds, with everything new ticked. */
export function Chooser({ candidates, problems, add, onDone }: Props) {
  const review = useReview()
  const [skipped, setSkipped] = useState<ReadonlySet<string>>(new Set())
  const fresh = candidates.filter(({ known }) => !known).map(({ id }) => id)
  const chosen = fresh.filter((id) => !skipped.has(id))
  const choose = (id: string, on: boolean) =>
    setSkipped(new Set(on ? [...skipped].filter((other) => other !== id) : [...skipped, id]))
  const go = () =>
    review({ title: skillText('addSkills'), confirm: common('add'), run: (dryRun) => add(chosen, dryRun), onDone })
  return (
    <div>
      {candidates.length === 0 ? (
        <Empty title={t('nothingFound')} hint={t('nothingFoundHint')} />
      ) : (
        <div className="smc-sticky smc-row">
          <Checkbox
            label={skillText('selectAll')}
            checked={chosen.length > 0}
            mixed={chosen.length > 0 && chosen.length < fresh.length}
            onChange={(on) => setSkipped(new Set(on ? [] : fresh))}
          />
          <span className="smc-grow smc-hint">{t('chosen', { count: chosen.length, all: candidates.length })}</span>
          <Button variant="primary" disabled={chosen.length === 0} onClick={go}>
            {t('addChosen', { count: chosen.length })}
          </Button>
        </div>
      )}
      <VirtualList label={t('found')} rowHeight={56} items={candidates} keyOf={({ id }) => id}>
        {({ id, name, description, known, tag }) => (
          <>
            <Checkbox
              label={skillText('select', { slug: name })}
              checked={!known && !skipped.has(id)}
              disabled={known}
              onChange={(on) => choose(id, on)}
            />
            <div className="smc-summary">
              <span className="smc-line">
                <span className="smc-clip smc-row-title">{name}</span>
                {tag && <Tag>{tag}</Tag>}
                {known && <Tag tone="good">{t('known')}</Tag>}
              </span>
              <span className="smc-hint smc-clip">{description}</span>
            </div>
          </>
        )}
      </VirtualList>
      <BatchedList label={skillText('unusable')} items={problems}>
        {(problem) => (
          <Note tone="warn">
            <ProblemText problem={problem} />
          </Note>
        )}
      </BatchedList>
    </div>
  )
}
