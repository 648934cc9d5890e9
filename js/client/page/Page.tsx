import { useMemo, useState } from 'react'
import { ClisTab } from '../clis/index.tsx'
import { useCell } from '../core/cell.ts'
import { change, useQuery } from '../core/query.ts'
import { language } from '../core/text.ts'
import { type SlotProps, useConversation } from '../dsh.ts'
import { GuideTab } from '../guide/GuideTab.tsx'
import { McpTab } from '../mcp/index.tsx'
import { SkillsTab } from '../skills/SkillsTab.tsx'
import { Button, Select } from '../ui/controls.tsx'
import { NoticeOutlet, notifyFailure } from '../ui/notices.tsx'
import { Surface } from '../ui/Surface.tsx'
import { Failed, Note } from '../ui/states.tsx'
import { useIsCostUnknown } from '../ui/stopped.tsx'
import { Tabs } from '../ui/Tabs.tsx'
import { common } from '../ui/text.ts'
import { CostCard } from './CostCard.tsx'
import { t } from './text.ts'

export function Page(props: SlotProps) {
  const workspaces = props.useWorkspaces?.(({ items }) => items) ?? []
  const open = useConversation(props)
  const [picked, pick] = useState<string>()
  const cwd = picked ?? workspaces.find(({ path }) => path === open.cwd)?.path ?? ''
  const viewer = useMemo(() => ({ cwd: cwd || undefined }), [cwd])
  return (
    <div className="smc smc-page" lang={useCell(language)}>
      <div className="smc-scroll smc-stack">
        <div className="smc-line">
          <h2 className="smc-grow">{common('title')}</h2>
          <span className="smc-hint" aria-hidden="true">
            {t('workspace')}
          </span>
          <Select
            label={t('workspace')}
            value={cwd}
            options={[['', t('noWorkspace')], ...workspaces.map(({ path, title }) => [path, title] as const)]}
            onChange={pick}
          />
        </div>
        <Surface viewer={viewer}>
          <Content />
        </Surface>
      </div>
      <NoticeOutlet />
    </div>
  )
}

function Content() {
  const { data } = useQuery('/settings', {})
  const isOff = data?.settings.enabled === false
  const isCostUnknown = useIsCostUnknown()
  const turnOn = () => change('/settings/save', { settings: { enabled: true } }).catch(notifyFailure)
  return (
    <>
      {data?.problems.slice(0, 3).map((problem) => (
        <Failed key={problem.path + problem.message} problem={problem} />
      ))}
      {isOff ? (
        <Note tone="warn" action={<Button onClick={turnOn}>{t('turnOn')}</Button>}>
          {t('disabled')}
        </Note>
      ) : (
        !isCostUnknown && <CostCard />
      )}
      <Tabs
        label={common('title')}
        tabs={[
          { id: 'skills', title: common('skills'), content: <SkillsTab /> },
          { id: 'mcp', title: common('mcp'), content: <McpTab /> },
          { id: 'clis', title: common('clis'), content: <ClisTab /> },
          { id: 'guide', title: t('guide'), content: <GuideTab /> },
        ]}
      />
    </>
  )
}
