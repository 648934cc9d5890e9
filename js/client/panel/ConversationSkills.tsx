import { useRef, useState } from 'react'
import type { ListedSkill } from '../../wire.ts'
import { change, useQuery } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { SkillSummary } from '../skills/SkillSummary.tsx'
import { SaveSetDialog, useApplySet } from '../skills/sets.tsx'
import { t as skillText } from '../skills/text.ts'
import { useSkills } from '../skills/useSkills.ts'
import { Button, SearchBox, Switch, Tag } from '../ui/controls.tsx'
import { useOpen } from '../ui/Dialog.tsx'
import { rewind, VirtualList } from '../ui/lists.tsx'
import { Menu } from '../ui/Menu.tsx'
import { notifyFailure } from '../ui/notices.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { t } from './text.ts'

const VIEWS = ['linked', 'on', 'changed'] as const

export function ConversationSkills({ sessionId, cost }: { sessionId: string; cost?: number }) {
  const { cwd } = useViewer()
  const top = useRef<HTMLDivElement>(null)
  const [filter, setFilter] = useState<{ query: string; state: (typeof VIEWS)[number] }>({ query: '', state: 'linked' })
  const { query, list } = useSkills(filter)
  const counts = query.data?.counts
  function refilter(changed: Partial<typeof filter>) {
    setFilter({ ...filter, ...changed })
    rewind(top.current)
  }
  const reset = () => change('/contexts/reset', { sessionId, cwd }).catch(notifyFailure)
  return (
    <div ref={top}>
      <div className="smc-sticky smc-stack">
        <div className="smc-hint" role="status">
          {counts && t('summary', { on: counts.on, all: counts.linked })}
          {cost !== undefined && ` · ${t('cost', { count: cost })}`}&nbsp;
        </div>
        <div className="smc-line">
          <SearchBox
            label={skillText('search')}
            value={filter.query}
            onChange={(query) => refilter({ query })}
            data-autofocus
          />
          <SetsMenu />
        </div>
        <div className="smc-line">
          {VIEWS.map((state) => (
            <button
              key={state}
              type="button"
              className="smc-chip"
              aria-pressed={filter.state === state}
              onClick={() => refilter({ state })}
            >
              {t(state)}
              {state === 'changed' && counts?.changed ? ` ${counts.changed}` : ''}
            </button>
          ))}
          <span className="smc-grow" />
          {counts?.changed ? (
            <Button onClick={reset}>{t('reset')}</Button>
          ) : (
            <span className="smc-hint">{t('follows')}</span>
          )}
        </div>
      </div>
      <Loaded query={query}>
        {({ total, counts }) => (
          <>
            <VirtualList label={common('skills')} {...list}>
              {(skill) => (
                <>
                  <div className="smc-summary" title={skill.description}>
                    <SkillSummary skill={skill}>
                      <Difference skill={skill} />
                    </SkillSummary>
                  </div>
                  <Switch
                    label={t('toggle', { slug: skill.slug })}
                    checked={skill.selected}
                    onChange={(selected) => change('/contexts/toggle', { sessionId, cwd, slug: skill.slug, selected })}
                  />
                </>
              )}
            </VirtualList>
            {counts.linked === 0 && <Empty title={t('none')} hint={t('noneHint')} />}
            {counts.linked > 0 && total === 0 && <Empty title={skillText('noMatch')} hint={skillText('noMatchHint')} />}
          </>
        )}
      </Loaded>
    </div>
  )
}

function Difference({ skill: { selected, changed, byModel } }: { skill: ListedSkill }) {
  if (!changed) return null
  return <Tag tone="info">{t(`${selected ? 'added' : 'removed'}By${byModel ? 'Model' : 'You'}`)}</Tag>
}

function SetsMenu() {
  const sets = useQuery('/sets', useViewer()).data?.sets ?? []
  const apply = useApplySet()
  const open = useOpen()
  return (
    <Menu
      label={skillText('sets')}
      items={[
        ...sets.map(({ name }) => ({ title: t('use', { name }), onSelect: () => apply(name) })),
        { title: skillText('saveSet'), onSelect: () => open((close) => <SaveSetDialog onClose={close} />) },
      ]}
    />
  )
}
