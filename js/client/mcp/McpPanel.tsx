import { useState } from 'react'
import type { ServerRow, ToolRow } from '../../wire.ts'
import { change, useQuery } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { SearchBox, Switch } from '../ui/controls.tsx'
import { VirtualList } from '../ui/lists.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { matches, ROW_HEIGHT, Summary } from '../ui/tools.tsx'
import { enabledTools, isActive, ServerTags, ToolSummary } from './parts.tsx'
import { TrustOffer } from './TrustOffer.tsx'
import { t } from './text.ts'

type Line = { server: ServerRow; tool?: ToolRow }

/** The MCP part of the conversation panel. */
export function McpPanel({ sessionId }: { sessionId: string }) {
  const { cwd } = useViewer()
  const query = useQuery('/mcp', { cwd, sessionId })
  const [search, setSearch] = useState('')
  const [unfolded, unfold] = useState<string>()
  const all = query.data?.servers ?? []
  const active = all.filter(isActive)
  const isSearching = search.trim() !== ''
  const lines = active.flatMap((server): Line[] => {
    const found = enabledTools(server).filter((tool) => matches(search, server.name, tool.name, tool.description))
    const tools = isSearching || unfolded === server.name ? found : []
    return found.length > 0 || matches(search, server.name)
      ? [{ server }, ...tools.map((tool) => ({ server, tool }))]
      : []
  })
  const select = (name: string) => (selected: boolean) =>
    change('/contexts/mcp', { sessionId, cwd, names: [name], selected })

  function toolLine(tool: ToolRow) {
    return (
      <>
        <span />
        <ToolSummary tool={tool} />
        <Switch label={t('useOne', { name: tool.name })} checked={tool.selected} onChange={select(tool.id)} />
      </>
    )
  }
  function serverLine(server: ServerRow) {
    const { name } = server
    const tools = enabledTools(server)
    const loaded = tools.filter(({ selected }) => selected).length
    const counted = server.tools ? t('loadedOf', { loaded, count: tools.length }) : t('notLearnt')
    return (
      <>
        <button
          type="button"
          className="smc-summary"
          aria-expanded={isSearching || unfolded === name}
          onClick={() => unfold(unfolded === name ? undefined : name)}
        >
          <Summary title={name} hint={server.error ?? counted}>
            <ServerTags server={server} />
          </Summary>
        </button>
        <Switch label={t('useOne', { name })} checked={loaded > 0} onChange={select(name)} />
      </>
    )
  }
  return (
    <Loaded query={query}>
      {() => (
        <div>
          <div className="smc-sticky smc-stack">
            <TrustOffer servers={all.filter(({ trusted }) => !trusted)} />
            {active.length > 0 && <div className="smc-hint">{t('panelHint')}</div>}
            {active.length > 0 && <SearchBox label={t('search')} value={search} onChange={setSearch} />}
          </div>
          <VirtualList
            label={t('servers')}
            rowHeight={ROW_HEIGHT}
            items={lines}
            keyOf={({ server, tool }) => `${server.name} ${tool?.name ?? ''}`}
          >
            {({ server, tool }) => (tool ? toolLine(tool) : serverLine(server))}
          </VirtualList>
          {active.length === 0 && <Empty title={t('none')} hint={t('panelNone')} />}
          {active.length > 0 && lines.length === 0 && <Empty title={t('noMatch')} />}
        </div>
      )}
    </Loaded>
  )
}
