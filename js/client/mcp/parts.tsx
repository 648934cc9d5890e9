// What the tab, the dialogs and the panel all show of a server.
import type { ServerDefinition, ServerRow, ServerStatus, ToolRow } from '../../wire.ts'
import { Tag, type Tone } from '../ui/controls.tsx'
import { Failed } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { Summary } from '../ui/tools.tsx'
import { statuses, t } from './text.ts'

const TONES: Record<ServerStatus, Tone> = {
  idle: 'neutral',
  starting: 'info',
  running: 'good',
  reconnecting: 'warn',
  failed: 'bad',
}

export const isActive = ({ archived, trusted, shadowed }: ServerRow) => !archived && trusted && !shadowed

export const enabledTools = ({ tools }: ServerRow) => tools?.filter(({ enabled }) => enabled) ?? []

export const address = ({ transport, url, command, args = [] }: ServerDefinition) =>
  transport === 'stdio' ? [command, ...args].join(' ') : url

export function toolCost(tools: ToolRow[]): string {
  const tokens = tools.reduce((sum, tool) => sum + tool.tokens, 0)
  return `${t('toolCount', { count: tools.length })} · ${common('tokens', { count: tokens })}`
}

export function ServerTags({ server }: { server: ServerRow }) {
  return (
    <>
      {isActive(server) && <Tag tone={TONES[server.status]}>{statuses(server.status)}</Tag>}
      {server.archived && <Tag>{t('archived')}</Tag>}
      {!server.trusted && <Tag tone="warn">{t('untrusted')}</Tag>}
      {server.shadowed && <Tag title={t('shadowedHint')}>{t('shadowed')}</Tag>}
      {server.level === 'project' && <Tag tone="info">{t('project')}</Tag>}
      {Object.values(server.inputs ?? {}).includes('') && <Tag tone="warn">{t('needsInput')}</Tag>}
    </>
  )
}

export function ToolSummary({ tool }: { tool: ToolRow }) {
  return (
    <div className="smc-summary" title={tool.description} data-off={!tool.enabled || undefined}>
      <Summary title={tool.name} hint={tool.description}>
        <Tag>{common('tokens', { count: tool.tokens })}</Tag>
      </Summary>
    </div>
  )
}

export function ConnectionFailure({ error, stderr }: { error?: string | null; stderr?: string | null }) {
  return (
    <>
      {error && <Failed problem={{ code: 'connection-failed', message: error }} />}
      {stderr && <div className="smc-hint">{t('stderr')}</div>}
      {stderr && <pre>{stderr}</pre>}
    </>
  )
}
