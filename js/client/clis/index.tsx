import { useState } from 'react'
import type { CliRow } from '../../wire.ts'
import { change, useAction, useQuery } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Switch } from '../ui/controls.tsx'
import { useOpen } from '../ui/Dialog.tsx'
import { VirtualList } from '../ui/lists.tsx'
import { Menu, type MenuItem } from '../ui/Menu.tsx'
import { notify } from '../ui/notices.tsx'
import { Empty, Failed, Loaded, Progress } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { matches, ROW_HEIGHT, Summary, Toolbar } from '../ui/tools.tsx'
import { CliDialog } from './CliDialog.tsx'
import { CliTags } from './CliTags.tsx'
import { EditDialog, RemoveDialog } from './EditDialog.tsx'
import { t } from './text.ts'

export { default as clisStyle } from './style.css'

/** What the user or a skill asked for comes first. A switch does not change the order, so no row jumps away. */
const isWellKnown = ({ source }: CliRow) => Number(source === 'system')

export function ClisTab() {
  const { cwd } = useViewer()
  const open = useOpen()
  const query = useQuery('/cli', { cwd })
  const probing = useAction()
  const [search, setSearch] = useState('')
  const all = query.data?.items ?? []
  const shown = all
    .filter(({ name, purpose }) => matches(search, name, purpose))
    .sort((a, b) => isWellKnown(a) - isWellKnown(b))

  const add = () => open((close) => <EditDialog onClose={close} />)
  async function probeAll() {
    notify(t('probed', { count: (await change('/cli/probe-all', { cwd, refresh: true })).items.length }))
  }
  const announced = all.filter((cli) => cli.enabled && cli.exists).length
  const head = (
    <>
      {probing.busy ? (
        <Progress />
      ) : (
        <span className="smc-grow">{query.data && t('count', { count: all.length, announced })}</span>
      )}
      <span title={t('announceHint')}>{t('announce')}</span>
    </>
  )
  return (
    <div>
      <Toolbar searchLabel={t('search')} search={search} onSearch={setSearch} onAdd={add} head={head}>
        <Button
          title={t('probeHint')}
          disabled={all.length === 0}
          onClick={() => probing.busy || probing.run(probeAll)}
        >
          {t('probeAll')}
        </Button>
      </Toolbar>
      <Failed problem={probing.problem} />
      <Loaded query={query}>
        {() => (
          <>
            <VirtualList label={common('clis')} rowHeight={ROW_HEIGHT} items={shown} keyOf={({ name }) => name}>
              {(cli) => <CliLine cli={cli} />}
            </VirtualList>
            {all.length === 0 && <Empty title={t('none')} hint={t('noneHint')} />}
            {all.length > 0 && shown.length === 0 && <Empty title={t('noMatch')} />}
          </>
        )}
      </Loaded>
    </div>
  )
}

function CliLine({ cli }: { cli: CliRow }) {
  const { name } = cli
  const { cwd } = useViewer()
  const open = useOpen()
  const items: (MenuItem | false)[] = [
    { title: t('probe'), onSelect: () => change('/cli/probe', { name, cwd, refresh: true }) },
    { title: t('edit'), onSelect: () => open((close) => <EditDialog cli={cli} onClose={close} />) },
    cli.trusted === true && { title: t('distrust'), onSelect: () => change('/cli/trust', { name, cwd }) },
    cli.registered && {
      title: t('remove'),
      danger: true,
      onSelect: () => open((close) => <RemoveDialog name={name} onClose={close} />),
    },
  ]
  return (
    <>
      <button
        type="button"
        className="smc-summary"
        data-off={!cli.exists || undefined}
        onClick={() => open((close) => <CliDialog name={name} onClose={close} />)}
      >
        <Summary title={name} hint={cli.error ?? (cli.purpose || cli.path)}>
          {cli.version && <span className="smc-hint">{cli.version}</span>}
          <CliTags cli={cli} />
        </Summary>
      </button>
      <Switch
        label={t('announceOne', { name })}
        checked={cli.enabled}
        onChange={(enabled) => change('/cli/enabled', { name, enabled, cwd })}
      />
      <Menu dots label={t('moreFor', { name })} items={items.filter((item) => item !== false)} />
    </>
  )
}
