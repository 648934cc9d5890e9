// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the texts show how a reference is written
import { useEffect, useRef, useState } from 'react'
import type { Level, ServerRow } from '../../wire.ts'
import { call, type Output } from '../core/api.ts'
import { change, useAction } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Select } from '../ui/controls.tsx'
import { Dialog, useOpen } from '../ui/Dialog.tsx'
import { Field } from '../ui/Field.tsx'
import { notify } from '../ui/notices.tsx'
import { Failed, Note, Progress } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { definitionOf, type Form, formOf } from './form.ts'
import { ImportDialog } from './ImportDialog.tsx'
import { ConnectionFailure, toolCost } from './parts.tsx'
import { t as shared } from './text.ts'

const t = texts({
  addTitle: ['Add an MCP server', '添加 MCP 服务器'],
  editTitle: ['Edit {name}', '编辑 {name}'],
  paste: ['Paste JSON instead', '改为粘贴 JSON'],
  name: ['Name', '名称'],
  description: ['What it is for (optional)', '用途（可选）'],
  transport: ['Connection', '连接方式'],
  stdio: ['Local command (stdio)', '本地命令（stdio）'],
  http: ['Address (streamable HTTP)', '网络地址（Streamable HTTP）'],
  level: ['Where it applies', '适用范围'],
  user: ['Every workspace', '所有工作区'],
  project: ['This workspace only', '仅此工作区'],
  command: ['Command', '命令'],
  args: ['Arguments, one on each line', '参数，每行一个'],
  env: ['Environment variables', '环境变量'],
  cwd: ['Working folder (optional)', '工作目录（可选）'],
  url: ['Address', '地址'],
  headers: ['Headers', '请求头'],
  secretsHint: [
    'One on each line. Dots keep the saved value, and ${env:NAME} reads a variable at launch.',
    '每行一个。圆点表示沿用已保存的值；${env:NAME} 会在启动时读取环境变量。',
  ],
  input: ['Value of {name}', '{name} 的值'],
  test: ['Test', '测试'],
  works: ['It connects: {tools}', '连接成功：{tools}'],
})

type TextKey = Exclude<keyof Form, 'inputs' | 'transport'>

/** Without `server`, it adds one. */
export function EditDialog({ server, onClose }: { server?: ServerRow; onClose(): void }) {
  const { cwd } = useViewer()
  const open = useOpen()
  const action = useAction()
  const [form, setForm] = useState(() => formOf(server))
  const [level, setLevel] = useState<Level>(server?.level ?? 'user')
  const [tested, setTested] = useState<{ form: Form; test: Output<'/mcp/test'>['test'] }>()
  const test = tested?.form === form && !action.busy && !action.problem ? tested.test : undefined
  const outcome = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (test || action.problem) outcome.current?.scrollIntoView({ block: 'nearest' })
  }, [test, action.problem])

  const request = () => ({ server: definitionOf(form, server), previousName: server?.name, level, cwd })
  const runTest = async () => setTested({ form, test: (await call('/mcp/test', request())).test })
  async function save() {
    const saved = await change('/mcp/save', { ...request(), create: !server })
    onClose()
    notify(shared('saved', { name: saved.server.name }), saved.change)
  }
  function paste() {
    onClose()
    open((close) => <ImportDialog pasting onClose={close} />)
  }
  const field = (key: TextKey) => ({
    label: t(key),
    value: form[key],
    onChange: (value: string) => setForm({ ...form, [key]: value }),
  })

  const footer = (
    <>
      {action.busy && <Progress />}
      <Button size="md" onClick={() => action.busy || action.run(runTest)}>
        {t('test')}
      </Button>
      <Button size="md" variant="primary" type="submit" disabled={action.busy || !form.name.trim()}>
        {common('save')}
      </Button>
    </>
  )
  const title = server ? t('editTitle', { name: server.name }) : t('addTitle')
  return (
    <Dialog title={title} onClose={onClose} footer={footer} onSubmit={() => action.run(save)}>
      <div className="smc-line smc-wrap">
        <Select
          label={t('transport')}
          value={form.transport}
          options={[
            ['stdio', t('stdio')],
            ['streamable-http', t('http')],
          ]}
          onChange={(transport) => setForm({ ...form, transport })}
        />
        {cwd && !server && (
          <Select<Level>
            label={t('level')}
            value={level}
            options={[
              ['user', t('user')],
              ['project', t('project')],
            ]}
            onChange={setLevel}
          />
        )}
        <span className="smc-grow" />
        {!server && <Button onClick={paste}>{t('paste')}</Button>}
      </div>
      <Field {...field('name')} data-autofocus />
      {form.transport === 'stdio' ? (
        <>
          <Field {...field('command')} placeholder="npx" />
          <Field {...field('args')} rows={2} />
          <Field {...field('env')} rows={2} placeholder="API_KEY=…" hint={t('secretsHint')} />
          <Field {...field('cwd')} />
        </>
      ) : (
        <>
          <Field {...field('url')} placeholder="https://example.com/mcp" />
          <Field {...field('headers')} rows={2} placeholder="Authorization: Bearer …" hint={t('secretsHint')} />
        </>
      )}
      {Object.entries(form.inputs).map(([name, value]) => (
        <Field
          key={name}
          type="password"
          label={t('input', { name })}
          value={value}
          onChange={(typed) => setForm({ ...form, inputs: { ...form.inputs, [name]: typed } })}
        />
      ))}
      <Field {...field('description')} />
      <div ref={outcome} className="smc-stack" role="status">
        <Failed problem={action.problem} />
        {test &&
          (test.ok ? (
            <Note tone="good">{t('works', { tools: toolCost(test.tools) })}</Note>
          ) : (
            <ConnectionFailure {...test} />
          ))}
      </div>
    </Dialog>
  )
}
