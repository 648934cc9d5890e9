// The parts of the plugin that this DSH cannot run.
import { useQuery } from '../core/query.ts'
import { explainProblems, ProblemText } from './problems.tsx'
import { Note } from './states.tsx'

explainProblems({
  'catalog-stopped': [
    'With this DSH, Tool manager cannot choose what the model sees. DSH sends every skill and MCP tool itself.',
    '在当前的 DSH 上，工具管理无法决定模型看到什么。所有技能和 MCP 工具改由 DSH 自行发送。',
  ],
  'servers-stopped': [
    'With this DSH, MCP servers cannot start on demand. DSH runs them itself, so this page does not show their state.',
    '在当前的 DSH 上，MCP 服务器无法按需启动。它们改由 DSH 自行运行，因此本页不显示其状态。',
  ],
  'scan-stopped': [
    'This DSH scans the skill folders itself, so the / picker is slower and may offer a skill that is off.',
    '当前的 DSH 会自行扫描技能文件夹，因此 / 菜单较慢，并可能列出已关闭的技能。',
  ],
  'page-stopped': ['With this DSH, parts of this page do not work.', '在当前的 DSH 上，本页的部分功能无法使用。'],
  'fallback-stopped': [
    'With this DSH, MCP servers stop while Tool manager is off.',
    '在当前的 DSH 上，关闭工具管理后 MCP 服务器也会停止。',
  ],
  'timing-stopped': [
    'With this DSH, a conversation may get its MCP tools late, and has to load those that match a message.',
    '在当前的 DSH 上，会话可能会较晚得到 MCP 工具，与消息匹配的工具也需要自行加载。',
  ],
  'resources-stopped': [
    'With this DSH, the model cannot read the resources of MCP servers.',
    '在当前的 DSH 上，模型无法读取 MCP 服务器的资源。',
  ],
  'advice-stopped': [
    'With this DSH, a model that calls an MCP tool before loading it is not told how.',
    '在当前的 DSH 上，模型调用尚未加载的 MCP 工具时，不会得到加载方法的提示。',
  ],
  'announcement-stopped': [
    'With this DSH, the system prompt does not mention Tool manager.',
    '在当前的 DSH 上，系统提示词不会提到工具管理。',
  ],
  'project-stopped': [
    'With this DSH, a conversation that moves to another workspace keeps the first one’s skills.',
    '在当前的 DSH 上，会话切换工作区后仍使用原工作区的技能。',
  ],
  'forks-stopped': [
    'With this DSH, a fork starts from the default, and not from its conversation’s choices.',
    '在当前的 DSH 上，分支会话使用默认设置，不会沿用原会话的选择。',
  ],
  'workspaces-stopped': [
    'With this DSH, archiving does not stop a conversation’s MCP servers, and work from other agents is not listed.',
    '在当前的 DSH 上，归档会话不会停止其 MCP 服务器，其他智能体交来的会话也不会列出。',
  ],
})

const useStopped = () => useQuery('/settings', {}).data?.stopped ?? []

/** Whether the model gets more than we chose, so that our count of tokens is wrong. */
export const useIsCostUnknown = (): boolean =>
  useStopped().some(({ code }) => code === 'catalog-stopped' || code === 'servers-stopped')

/** The headline already tells the effect, which is the message's first sentence. */
const causeOf = (message: string): string => message.slice(message.indexOf('. ') + 2)

export function StoppedParts() {
  return useStopped().map((problem) => (
    <Note key={problem.code} tone="warn">
      <ProblemText problem={{ ...problem, message: causeOf(problem.message) }} />
    </Note>
  ))
}
