import { useState } from 'react'
import type { ServerRow } from '../../wire.ts'
import { call } from '../core/api.ts'
import { change, useQuery } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Pin, Switch } from '../ui/controls.tsx'
import { useOpen } from '../ui/Dialog.tsx'
import { BatchedList, VirtualList } from '../ui/lists.tsx'
import { Menu, type MenuItem } from '../ui/Menu.tsx'
import { notify } from '../ui/notices.tsx'
import { useReview } from '../ui/PlanDialog.tsx'
import { ProblemText } from '../ui/problems.tsx'
import { Empty, Loaded, Note } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { matches, ROW_HEIGHT, Summary, Toolbar } from '../ui/tools.tsx'
import { EditDialog } from './EditDialog.tsx'
import { ExportDialog } from './ExportDialog.tsx'
import { ImportDialog } from './ImportDialog.tsx'
import { address, enabledTools, isActive, ServerTags, toolCost } from './parts.tsx'
import { ServerDialog } from './ServerDialog.tsx'
import { TrustOffer } from './TrustOffer.tsx'
import { t } from './text.ts'

const keyOf = ({ level, name }: ServerRow) => `${name} ${level}`

export function McpTab() {
  const { cwd } = useViewer()
  const open = useOpen()
  const query = useQuery('/mcp', { cwd })
  const [search, setSearch] = useState('')
  const all = query.data?.servers ?? []
  const active = all.filter(isActive)
  // By name, so that a row stays where it is when it is archived.
  const shown = all
    .filter(({ name, description, tools }) => matches(search, name, description, ...(tools ?? []).map((o) => o.name)))
    .sort((a, b) => keyOf(a).localeCompare(keyOf(b)))

  const add = () => open((close) => <EditDialog onClose={close} />)
  const bringIn = () => open((close) => <ImportDialog onClose={close} />)
  const head = all.length > 0 && (
    <>
      <span className="smc-grow">
        {t('summary', { count: all.length, active: active.length, tools: active.flatMap(enabledTools).length })}
      </span>
      <span title={t('pinHint')}>{t('pin')}</span>
      <span title={t('activeHint')}>{t('active')}</span>
    </>
  )
  return (
    <div className="smc-stack">
      <TrustOffer servers={all.filter(({ trusted }) => !trusted)} />
      <TakeOverOffer />
      <div>
        <Toolbar searchLabel={t('search')} search={search} onSearch={setSearch} onAdd={add} head={head}>
          <Button onClick={bringIn}>{t('import')}</Button>
          <ListMenu servers={all} />
        </Toolbar>
        <Loaded query={query}>
          {({ problems }) => (
            <>
              <VirtualList label={t('servers')} rowHeight={ROW_HEIGHT} items={shown} keyOf={keyOf}>
                {(server) => <ServerLine server={server} />}
              </VirtualList>
              <BatchedList label={t('servers')} items={problems}>
                {(problem) => (
                  <Note tone="warn">
                    <ProblemText problem={problem} />
                  </Note>
                )}
              </BatchedList>
              {all.length + problems.length === 0 && <Empty title={t('none')} hint={t('noneHint')} />}
              {all.length > 0 && shown.length === 0 && <Empty title={t('noMatch')} />}
            </>
          )}
        </Loaded>
      </div>
    </div>
  )
}

function ListMenu({ servers }: { servers: ServerRow[] }) {
  const open = useOpen()
  const review = useReview()
  const title = t('restoreAll')
  const restoreAll = () =>
    review({ title, confirm: t('activate'), run: (dryRun) => call('/mcp/restore-all', { dryRun }) })
  const items = [
    { title: t('export'), disabled: servers.length === 0, onSelect: () => open((c) => <ExportDialog onClose={c} />) },
    { title, disabled: !servers.some(({ archived }) => archived), onSelect: restoreAll },
  ]
  return <Menu dots label={common('more')} items={items} />
}

function TakeOverOffer() {
  const review = useReview()
  const count = useQuery('/mcp/takeover', { dryRun: true }).data?.plan.items.length
  const start = () =>
    review({
      title: t('takeOverTitle'),
      intro: t('takeOverIntro'),
      confirm: t('takeOver'),
      run: (dryRun) => call('/mcp/takeover', { dryRun }),
    })
  if (!count) return null
  return (
    <Note tone="info" action={<Button onClick={start}>{t('takeOver')}</Button>}>
      {t('takeOverHint', { count })}
    </Note>
  )
}

function ServerLine({ server }: { server: ServerRow }) {
  const { name, level } = server
  const { cwd } = useViewer()
  const open = useOpen()
  const which = { name, level, cwd }
  const remove = async () => notify(t('deleted', { name }), (await change('/mcp/delete', which)).change)
  const distrust = () => change('/mcp/trust', { name, cwd, trusted: false })
  const items: (MenuItem | false)[] = [
    { title: t('edit'), onSelect: () => open((close) => <EditDialog server={server} onClose={close} />) },
    isActive(server) && { title: t('reconnect'), onSelect: () => change('/mcp/reconnect', { name, cwd }) },
    level === 'project' && server.trusted && { title: t('distrust'), onSelect: distrust },
    { title: common('delete'), danger: true, onSelect: remove },
  ]
  const about = server.error ?? server.description ?? address(server)
  return (
    <>
      <button
        type="button"
        className="smc-summary"
        data-off={!isActive(server) || undefined}
        onClick={() => open((close) => <ServerDialog name={name} level={level} onClose={close} />)}
      >
        <Summary title={name} hint={server.tools ? `${toolCost(enabledTools(server))} · ${about}` : about}>
          <ServerTags server={server} />
        </Summary>
      </button>
      <Pin
        label={t('pinOne', { name })}
        title={t('pinHint')}
        checked={server.pinned === true}
        onChange={(pinned) => change('/mcp/pin', { ...which, pinned })}
      />
      <Switch
        label={t('activeOne', { name })}
        checked={!server.archived}
        onChange={(enabled) => change('/mcp/enabled', { ...which, enabled })}
      />
      <Menu dots label={t('moreFor', { name })} items={items.filter((item) => item !== false)} />
    </>
  )
}
