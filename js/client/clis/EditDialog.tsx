import { useState } from 'react'
import type { CliRow } from '../../wire.ts'
import { change, useAction } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Row, Switch } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Field } from '../ui/Field.tsx'
import { notify } from '../ui/notices.tsx'
import { Failed, Progress } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { t } from './text.ts'

/** Without `cli`, it adds one. */
export function EditDialog({ cli, onClose }: { cli?: CliRow; onClose(): void }) {
  const { cwd } = useViewer()
  const action = useAction()
  const [entry, setEntry] = useState({
    name: cli?.name ?? '',
    command: cli?.command ?? '',
    purpose: cli?.ownPurpose ?? '',
    enabled: cli?.enabled ?? true,
  })
  const field = (key: 'name' | 'command' | 'purpose') => ({
    label: t(key),
    value: entry[key],
    onChange: (value: string) => setEntry({ ...entry, [key]: value }),
  })
  async function save() {
    const previousName = cli?.registered ? cli.name : undefined
    const { name } = await change('/cli/save', { entry, previousName, create: !previousName, cwd })
    onClose()
    notify(t('saved', { name }))
  }
  const footer = (
    <>
      {action.busy && <Progress />}
      <Button size="md" variant="primary" type="submit" disabled={action.busy || !entry.name.trim()}>
        {common('save')}
      </Button>
    </>
  )
  const title = cli ? t('editTitle', { name: cli.name }) : t('addTitle')
  return (
    <Dialog title={title} onClose={onClose} footer={footer} onSubmit={() => action.run(save)}>
      <Field {...field('name')} data-autofocus />
      <Field {...field('command')} placeholder={entry.name} hint={t('commandHint')} />
      <Field {...field('purpose')} placeholder={cli?.purpose} hint={t('purposeHint')} maxLength={200} />
      <Row title={t('announce')} hint={t('announceHint')}>
        <Switch label={t('announce')} checked={entry.enabled} onChange={(enabled) => setEntry({ ...entry, enabled })} />
      </Row>
      <Failed problem={action.problem} />
    </Dialog>
  )
}

export function RemoveDialog({ name, onClose }: { name: string; onClose(): void }) {
  const action = useAction()
  async function remove() {
    await change('/cli/delete', { name })
    onClose()
    notify(t('removed', { name }))
  }
  const footer = (
    <Button size="md" variant="primary" type="submit" disabled={action.busy}>
      {t('remove')}
    </Button>
  )
  return (
    <Dialog title={t('removeTitle', { name })} onClose={onClose} footer={footer} onSubmit={() => action.run(remove)}>
      <p>{t('removeHint')}</p>
      <Failed problem={action.problem} />
    </Dialog>
  )
}
