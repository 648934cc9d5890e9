import { useState } from 'react'
import type { Input, Output } from '../core/api.ts'
import { change, useAction, useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Checkbox, Row, Switch, Tag, type Tone } from '../ui/controls.tsx'
import { Dialog, useOpen } from '../ui/Dialog.tsx'
import { Field } from '../ui/Field.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { notifyOutcome } from '../ui/PlanDialog.tsx'
import { headline, ProblemText } from '../ui/problems.tsx'
import { Empty, Failed, Loaded, Note } from '../ui/states.tsx'
import { address } from './parts.tsx'
import { t as shared } from './text.ts'

type Source = Pick<Input<'/mcp/import'>, 'text' | 'path'>
type Candidate = Output<'/mcp/import'>['candidates'][number]

const t = texts({
  title: ['Import servers', '导入服务器'],
  found: ['From other apps', '来自其他应用'],
  nothingFound: [
    'No other app on this computer has MCP servers set up.',
    '这台电脑上的其他应用都没有配置 MCP 服务器。',
  ],
  sourceCount: ['{count} {count|server|servers}', '{count} 个服务器'],
  all: ['Preview all', '全部预览'],
  preview: ['Preview', '预览'],
  previewOne: ['Preview {name}', '预览 {name}'],
  text: ['Paste a configuration', '粘贴配置'],
  textHint: ['JSON or TOML, as another app or a README has it.', 'JSON 或 TOML，照搬其他应用或 README 中的写法即可。'],
  previewTitle: ['Choose what to import', '选择要导入的内容'],
  noCandidates: ['There are no servers in it.', '其中没有服务器。'],
  choose: ['Import {name}', '导入 {name}'],
  replace: ['Replace servers of the same name', '替换同名服务器'],
  keptFields: ['Kept: {fields}', '保留：{fields}'],
  converted: ['Converted', '已转换'],
  dropped: ['Left out', '未导入'],
})

const states = texts<Candidate['state']>({
  new: ['New', '新增'],
  same: ['Already here', '已存在'],
  renamed: ['Gets a new name', '将改名'],
  replaces: ['Replaces yours', '将替换现有的'],
  unusable: ['Cannot be used', '无法使用'],
})

const TONES: Record<Candidate['state'], Tone> = {
  new: 'good',
  same: 'neutral',
  renamed: 'info',
  replaces: 'warn',
  unusable: 'bad',
}

export function ImportDialog({ pasting, onClose }: { pasting?: boolean; onClose(): void }) {
  const open = useOpen()
  const [text, setText] = useState('')
  // It opens above this dialog, so what was pasted is still here after a mistake.
  const preview = (source: Source) => open((close) => <Preview source={source} onClose={close} onDone={onClose} />)
  const footer = (
    <Button size="md" variant="primary" type="submit" disabled={!text.trim()}>
      {t('preview')}
    </Button>
  )
  return (
    <Dialog title={t('title')} onClose={onClose} footer={footer} onSubmit={() => preview({ text })}>
      {!pasting && <Sources onPick={preview} />}
      <Field
        label={t('text')}
        hint={t('textHint')}
        rows={pasting ? 12 : 5}
        placeholder={'{ "mcpServers": { … } }'}
        value={text}
        onChange={setText}
      />
    </Dialog>
  )
}

function Sources({ onPick }: { onPick(source: Source): void }) {
  const query = useQuery('/mcp/sources', { cwd: useViewer().cwd })
  const sources = query.data?.sources.filter(({ count, problem }) => count > 0 || problem) ?? []
  return (
    <div>
      <div className="smc-line">
        <span className="smc-grow">{t('found')}</span>
        {sources.length > 1 && <Button onClick={() => onPick({})}>{t('all')}</Button>}
      </div>
      <Loaded query={query}>{() => sources.length === 0 && <p className="smc-hint">{t('nothingFound')}</p>}</Loaded>
      <BatchedList label={t('found')} items={sources}>
        {({ label, path, count, problem }) => (
          <Row title={label} hint={`${problem ? headline(problem) : t('sourceCount', { count })} · ${path}`}>
            <Button aria-label={t('previewOne', { name: label })} onClick={() => onPick({ path })}>
              {t('preview')}
            </Button>
          </Row>
        )}
      </BatchedList>
    </div>
  )
}

const changesSomething = ({ state }: Candidate) => state !== 'same' && state !== 'unusable'

function Preview({ source, onClose, onDone }: { source: Source; onClose(): void; onDone(): void }) {
  const { cwd } = useViewer()
  const action = useAction()
  const [replace, setReplace] = useState(false)
  const [skipped, setSkipped] = useState<Candidate['id'][]>([])
  const request = { ...source, cwd, replace }
  const query = useQuery('/mcp/import', { ...request, dryRun: true }, { live: false })
  const all = query.data?.candidates ?? []
  const only = all.filter((one) => changesSomething(one) && !skipped.includes(one.id)).map(({ id }) => id)
  async function apply() {
    const outcome = await change('/mcp/import', { ...request, only })
    onClose()
    onDone()
    notifyOutcome(t('title'), outcome)
  }
  const footer = (
    <Button size="md" variant="primary" type="submit" disabled={action.busy || only.length === 0}>
      {shared('import')}
    </Button>
  )
  return (
    <Dialog title={t('previewTitle')} onClose={onClose} footer={footer} onSubmit={() => action.run(apply)}>
      <Failed problem={action.problem} />
      {(replace || all.some(({ state }) => state === 'renamed')) && (
        <Row title={t('replace')}>
          <Switch label={t('replace')} checked={replace} onChange={setReplace} />
        </Row>
      )}
      <Loaded query={query}>
        {({ problems }) => (
          <>
            {problems.map((problem) => (
              <Failed key={problem.path + problem.message} problem={problem} />
            ))}
            {all.length + problems.length === 0 && <Empty title={t('noCandidates')} />}
            <BatchedList label={shared('servers')} items={all}>
              {(one) => (
                <div className="smc-step">
                  <div className="smc-line">
                    <Checkbox
                      label={t('choose', { name: one.name })}
                      checked={only.includes(one.id)}
                      disabled={!changesSomething(one)}
                      onChange={(on) => setSkipped(on ? skipped.filter((id) => id !== one.id) : [...skipped, one.id])}
                    />
                    <span className="smc-grow smc-row-title">{one.server?.name ?? one.name}</span>
                    <Tag tone={TONES[one.state]}>{states(one.state)}</Tag>
                  </div>
                  <Fates candidate={one} />
                </div>
              )}
            </BatchedList>
          </>
        )}
      </Loaded>
    </Dialog>
  )
}

/** What becomes of every field. */
function Fates({ candidate: { server, fields, problem } }: { candidate: Candidate }) {
  const kept = fields.filter(({ fate }) => fate === 'kept').map(({ field }) => field)
  return (
    <>
      {server && <code>{address(server)}</code>}
      {server && kept.length > 0 && <div className="smc-hint">{t('keptFields', { fields: kept.join(', ') })}</div>}
      {fields.map(
        ({ field, fate, note }) =>
          fate !== 'kept' && (
            <div key={field} className="smc-hint">
              <Tag tone={fate === 'dropped' ? 'warn' : 'info'}>{t(fate)}</Tag> <code>{field}</code>{' '}
              <span lang="en">{note}</span>
            </div>
          ),
      )}
      {problem && (
        <Note tone="warn">
          <ProblemText problem={problem} />
        </Note>
      )}
    </>
  )
}
