import { useRef, useState } from 'react'
import type { SkillCounts, SkillFilter } from '../../wire.ts'
import { call } from '../core/api.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Checkbox, IconButton, SearchBox, Select } from '../ui/controls.tsx'
import { Dialog, useOpen } from '../ui/Dialog.tsx'
import { BatchedList, rewind, VirtualList } from '../ui/lists.tsx'
import { notifyFailure } from '../ui/notices.tsx'
import { ProblemText } from '../ui/problems.tsx'
import { Empty, Loaded, Note } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { AddDialog } from './add/AddDialog.tsx'
import { BulkMenu } from './BulkMenu.tsx'
import { DetailDialog } from './DetailDialog.tsx'
import { LibraryMenu } from './LibraryMenu.tsx'
import { CONTROLS, ExplainedControls, SkillControl } from './SkillControls.tsx'
import { SkillSummary } from './SkillSummary.tsx'
import { places, states, t } from './text.ts'
import { useSkills } from './useSkills.ts'

export function SkillsTab() {
  // A selection belongs to one workspace: in another, the same slug may be another skill.
  return <Skills key={useViewer().cwd} />
}

function Skills() {
  const viewer = useViewer()
  const open = useOpen()
  const top = useRef<HTMLDivElement>(null)
  const [filter, setFilter] = useState<SkillFilter>({})
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set())
  const { query, list } = useSkills(filter)
  const { total = 0, counts } = query.data ?? {}

  const clearSelection = () => setSelected(new Set())
  const selectAll = () =>
    call('/page/slugs', { ...filter, ...viewer }).then(({ slugs }) => setSelected(new Set(slugs)), notifyFailure)
  function select(slug: string, on: boolean) {
    setSelected(new Set(on ? [...selected, slug] : [...selected].filter((other) => other !== slug)))
  }
  function refilter(next: SkillFilter) {
    setFilter(next)
    rewind(top.current)
  }
  const add = () => open((close) => <AddDialog onClose={close} />)
  const explain = () =>
    open((close) => (
      <Dialog title={t('explain')} onClose={close}>
        <ExplainedControls />
      </Dialog>
    ))

  return (
    <div ref={top} className="smc-skills" data-filtered={Object.values(filter).some(Boolean)}>
      <div className="smc-sticky smc-stack">
        <div className="smc-line">
          <SearchBox
            label={t('search')}
            value={filter.query ?? ''}
            onChange={(query) => refilter({ ...filter, query })}
          />
          <Button variant="primary" icon="plus" onClick={add}>
            {common('add')}
          </Button>
          <LibraryMenu />
        </div>
        <Filters filter={filter} counts={counts} onChange={refilter} />
        <div className="smc-skills-head smc-hint">
          <Checkbox
            label={t('selectAll')}
            checked={selected.size > 0}
            mixed={selected.size > 0 && selected.size !== total}
            disabled={total === 0 && selected.size === 0}
            onChange={(on) => (on ? selectAll() : clearSelection())}
          />
          <div className="smc-line smc-grow">
            <span role="status">
              {selected.size > 0 ? t('selected', { count: selected.size }) : counts && describeCount(total, counts.all)}
            </span>
            {selected.size > 0 && <BulkMenu slugs={[...selected]} onGone={clearSelection} />}
          </div>
          <IconButton icon="help" label={t('explain')} onClick={explain} />
          {CONTROLS.map((control) => (
            <span key={control} data-column={control} title={t(`${control}Hint`)}>
              {t(control)}
            </span>
          ))}
        </div>
      </div>
      <Loaded query={query}>
        {({ counts, problems }) => (
          <>
            <VirtualList label={common('skills')} {...list}>
              {(skill) => (
                <>
                  <Checkbox
                    label={t('select', { slug: skill.slug })}
                    checked={selected.has(skill.slug)}
                    onChange={(on) => select(skill.slug, on)}
                  />
                  <button
                    type="button"
                    className="smc-summary"
                    data-off={!skill.linked || undefined}
                    onClick={() => open((close) => <DetailDialog slug={skill.slug} onClose={close} />)}
                  >
                    <SkillSummary skill={skill} />
                  </button>
                  {CONTROLS.map((control) => (
                    <span key={control} data-column={control}>
                      <SkillControl skill={skill} control={control} />
                    </span>
                  ))}
                </>
              )}
            </VirtualList>
            <BatchedList label={t('unusable')} items={problems}>
              {(problem) => (
                <Note tone="warn">
                  <ProblemText problem={problem} />
                </Note>
              )}
            </BatchedList>
            {total + problems.length === 0 &&
              (counts.all === 0 ? (
                <Empty title={t('none')} hint={t('noneHint')}>
                  <Button onClick={add}>{t('addSkills')}</Button>
                </Empty>
              ) : (
                <Empty title={t('noMatch')} hint={t('noMatchHint')}>
                  <Button onClick={() => refilter({})}>{t('clearFilters')}</Button>
                </Empty>
              ))}
          </>
        )}
      </Loaded>
    </div>
  )
}

const describeCount = (count: number, all: number) => t(count === all ? 'count' : 'countOf', { count, all })

function Filters(props: { filter: SkillFilter; counts?: SkillCounts; onChange(filter: SkillFilter): void }) {
  const { filter, counts, onChange } = props
  const problems = counts ? counts.troubled + counts.unusable : 0
  return (
    <div className="smc-line smc-wrap">
      <Select
        label={t('place')}
        value={filter.place ?? ''}
        options={[['', t('anyPlace')], ...places.entries()]}
        onChange={(place) => onChange({ ...filter, place: place || undefined })}
      />
      <Select
        label={t('state')}
        value={filter.state ?? ''}
        options={[['', t('anyState')], ...states.entries()]}
        onChange={(state) => onChange({ ...filter, state: state || undefined })}
      />
      {(problems > 0 || filter.troubled) && (
        <button
          type="button"
          className="smc-chip"
          data-tone="warn"
          aria-pressed={filter.troubled === true}
          onClick={() => onChange({ ...filter, troubled: !filter.troubled })}
        >
          {t('problems', { count: problems })}
        </button>
      )}
    </div>
  )
}
