import { useState } from 'react'
import { useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Select } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { notify, notifyFailure } from '../ui/notices.tsx'
import { ProblemText } from '../ui/problems.tsx'
import { Loaded, Note } from '../ui/states.tsx'

const t = texts({
  title: ['Export servers', '导出服务器'],
  format: ['Format', '格式'],
  json: ['mcpServers JSON', 'mcpServers JSON'],
  yaml: ['DSH YAML', 'DSH YAML'],
  copy: ['Copy', '复制'],
  copied: ['Copied.', '已复制。'],
  variables: [
    'Secrets are left out. Set these variables instead: {names}',
    '密钥不会导出。请改为设置这些环境变量：{names}',
  ],
})

export function ExportDialog({ onClose }: { onClose(): void }) {
  const { cwd } = useViewer()
  const [format, setFormat] = useState<'json' | 'yaml'>('json')
  const query = useQuery('/mcp/export', { format, cwd }, { live: false })
  async function copy() {
    await navigator.clipboard.writeText(query.data?.text ?? '')
    notify(t('copied'))
  }
  const footer = (
    <Button size="md" variant="primary" disabled={!query.data} onClick={() => copy().catch(notifyFailure)}>
      {t('copy')}
    </Button>
  )
  return (
    <Dialog title={t('title')} onClose={onClose} footer={footer} tall>
      <Select<typeof format>
        label={t('format')}
        value={format}
        options={[
          ['json', t('json')],
          ['yaml', t('yaml')],
        ]}
        onChange={setFormat}
      />
      <Loaded query={query}>
        {({ text, variables, notes }) => (
          <>
            {variables.length > 0 && <Note>{t('variables', { names: variables.join(', ') })}</Note>}
            {notes.map((problem) => (
              <Note key={problem.message} tone="warn">
                <ProblemText problem={problem} />
              </Note>
            ))}
            <pre>{text}</pre>
          </>
        )}
      </Loaded>
    </Dialog>
  )
}
