// What a skill needs and this computer lacks.
import type { Missing } from '../../wire.ts'
import { texts } from '../core/text.ts'
import { Tag } from '../ui/controls.tsx'
import { Note } from '../ui/states.tsx'

const t = texts({
  needs: ['Needs {name}', '缺少 {name}'],
  notReady: ['Not ready', '未就绪'],
})

const advice = texts({
  'bin-missing': ['The command {name} is not installed. Install it.', '没有安装命令 {name}，请先安装。'],
  'bin-off-path': [
    'The command {name} is not on the agent’s PATH. Add its folder, then restart DSH.',
    '命令 {name} 不在智能体的 PATH 中。请加入它所在的文件夹并重启 DSH。',
  ],
  'mcp-undefined': [
    'It needs the MCP server {name}. Add it in the MCP tab.',
    '需要 MCP 服务器 {name}，请在 MCP 页添加。',
  ],
  'mcp-archived': [
    'The MCP server {name} is archived. Activate it in the MCP tab.',
    'MCP 服务器 {name} 已归档，请在 MCP 页启用。',
  ],
  'mcp-untrusted': [
    'The MCP server {name} is not trusted yet. Review it in the MCP tab.',
    'MCP 服务器 {name} 尚未受信任，请在 MCP 页审核。',
  ],
  'env-unset': ['The variable {name} is not set. Start DSH with it.', '没有设置环境变量 {name}，请设置后再启动 DSH。'],
  'env-secret-unset': [
    'The variable {name} is not set. Export it in a file, and start DSH with BASH_ENV naming that file.',
    '没有设置环境变量 {name}。请在文件中 export 它，并在启动 DSH 时让 BASH_ENV 指向该文件。',
  ],
  'env-withheld': [
    'DSH keeps the variable {name} from the agent. Export it in a file, and start DSH with BASH_ENV naming that file.',
    'DSH 不会把环境变量 {name} 传给智能体。请在文件中 export 它，并在启动 DSH 时让 BASH_ENV 指向该文件。',
  ],
})

const LONGEST_NAME = 12

export function ReadinessTag({ missing }: { missing: Missing[] }) {
  if (missing.length === 0) return null
  const name = missing.map(({ name }) => name).join(', ')
  return (
    <Tag tone="warn" title={t('needs', { name })}>
      {t(name.length > LONGEST_NAME ? 'notReady' : 'needs', { name })}
    </Tag>
  )
}

export function ReadinessNote({ missing }: { missing: Missing[] }) {
  if (missing.length === 0) return null
  return (
    <Note tone="warn">
      {missing.map(({ code, name, cause, fix }) => (
        <div key={code + name} title={cause}>
          {advice.find(code, { name }) ?? `${cause}; ${fix}`}
        </div>
      ))}
    </Note>
  )
}
