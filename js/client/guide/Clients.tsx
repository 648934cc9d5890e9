import type { ClientRow } from '../../wire.ts'
import { useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { Tag } from '../ui/controls.tsx'
import { Failed, Loaded } from '../ui/states.tsx'

const t = texts({
  title: ['Other agents', '其他智能体'],
  intro: [
    'Other agents on this computer can connect to DSH through MCP. In a terminal, this command shows what it would change; add --yes to go ahead.',
    '这台电脑上的其他智能体可以通过 MCP 连接 DSH。在终端运行下面的命令可预览改动，加上 --yes 才会执行。',
  ],
  'set-up': ['{label}: connected', '{label}：已连接'],
  'not-set-up': ['{label}: not connected', '{label}：未连接'],
  broken: ['{label}: unreadable', '{label}：无法读取'],
})

const TONES = { 'set-up': 'good', 'not-set-up': 'neutral', broken: 'warn' } as const

const tag = ({ id, label, state }: ClientRow) =>
  state !== 'absent' && (
    <Tag key={id} tone={TONES[state]}>
      {t(state, { label })}
    </Tag>
  )

export function Clients() {
  return (
    <>
      <h3>{t('title')}</h3>
      <p className="smc-hint">{t('intro')}</p>
      <pre>dsh-smc setup</pre>
      <Loaded query={useQuery('/clients', {})}>
        {({ clients }) => (
          <>
            <div className="smc-line smc-wrap">{clients.map(tag)}</div>
            {clients.map(({ id, problem }) => (
              <Failed key={id} problem={problem ?? undefined} />
            ))}
          </>
        )}
      </Loaded>
    </>
  )
}
