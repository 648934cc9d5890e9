import { useState } from 'react'
import type { ServerRow } from '../../wire.ts'
import { change, useAction, useQuery } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, SearchBox, Switch } from '../ui/controls.tsx'
import { Dialog, useOpen } from '../ui/Dialog.tsx'
import { VirtualList } from '../ui/lists.tsx'
import { Empty, Failed, Loaded } from '../ui/states.tsx'
import { matches, ROW_HEIGHT } from '../ui/tools.tsx'
import { EditDialog } from './EditDialog.tsx'
import { address, ConnectionFailure, enabledTools, isActive, ServerTags, ToolSummary, toolCost } from './parts.tsx'
import { TrustOffer } from './TrustOffer.tsx'
import { t } from './text.ts'

export function ServerDialog({ name, level, onClose }: Pick<ServerRow, 'name' | 'level'> & { onClose(): void }) {
  const { cwd } = useViewer()
  const open = useOpen()
  const action = useAction()
  const query = useQuery('/mcp', { cwd })
  const server = query.data?.servers.find((other) => other.name === name && other.level === level)
  const reconnect = () => action.busy || action.run(() => change('/mcp/reconnect', { name, cwd }))
  function edit() {
    onClose()
    open((close) => <EditDialog server={server} onClose={close} />)
  }
  const footer = (
    <>
      <Button size="md" disabled={!server || !isActive(server)} onClick={reconnect}>
        {t('reconnect')}
      </Button>
      <Button size="md" disabled={!server} onClick={edit}>
        {t('edit')}
      </Button>
    </>
  )
  return (
    <Dialog title={name} onClose={onClose} footer={footer} tall>
      <Failed problem={action.problem} />
      <Loaded query={query}>{() => (server ? <Details server={server} /> : <Empty title={t('gone')} />)}</Loaded>
    </Dialog>
  )
}

function Details({ server }: { server: ServerRow }) {
  return (
    <>
      <div className="smc-line smc-wrap" role="status">
        <ServerTags server={server} />
        {isActive(server) && server.status === 'idle' && <span className="smc-hint">{t('onDemand')}</span>}
      </div>
      {server.description && <p>{server.description}</p>}
      <pre>{address(server)}</pre>
      <TrustOffer servers={server.trusted ? [] : [server]} />
      <ConnectionFailure error={server.error} stderr={server.stderr} />
      {server.tools?.length ? (
        <Tools server={server} />
      ) : (
        <p className="smc-hint">{t(server.tools ? 'noTools' : 'notLearnt')}</p>
      )}
    </>
  )
}

function Tools({ server }: { server: ServerRow }) {
  const { name, level } = server
  const { cwd } = useViewer()
  const [search, setSearch] = useState('')
  const shown = server.tools?.filter((tool) => matches(search, tool.name, tool.description)) ?? []
  return (
    <div>
      <div className="smc-sticky smc-line">
        <SearchBox label={t('searchTools')} value={search} onChange={setSearch} />
        <span className="smc-hint">{toolCost(enabledTools(server))}</span>
      </div>
      <VirtualList label={t('tools')} rowHeight={ROW_HEIGHT} items={shown} keyOf={(tool) => tool.name}>
        {(tool) => (
          <>
            <ToolSummary tool={tool} />
            <Switch
              label={t('allowTool', { name: tool.name })}
              checked={tool.enabled}
              onChange={(enabled) => change('/mcp/tool', { name, level, cwd, tool: tool.name, enabled })}
            />
          </>
        )}
      </VirtualList>
      {shown.length === 0 && <Empty title={t('noMatch')} />}
    </div>
  )
}
