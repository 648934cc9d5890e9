import { useState } from 'react'
import type { FileChange, FileUpdate, Side, SkillUpdate } from '../../wire.ts'
import { call } from '../core/api.ts'
import { refresh, useAction, useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { Button, Row, Select, Tag } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { notifyOutcome, Refusals } from '../ui/PlanDialog.tsx'
import { Empty, Failed, Progress } from '../ui/states.tsx'
import { t as skillText } from './text.ts'

const t = texts({
  current: ['Everything is up to date', '全部都是最新版本'],
  currentHint: ['Checked {count} installed {count|skill|skills}.', '已检查 {count} 个安装的技能。'],
  noSources: ['Nothing to check', '没有可检查的技能'],
  noSourcesHint: ['Skills that you add from git can be updated here.', '从 git 添加的技能可以在这里更新。'],
  update: ['Update {count} {count|skill|skills}', '更新 {count} 个技能'],
  only: ['Update', '更新'],
  conflicts: ['Where you and the source changed the same lines', '你和来源修改了同一处时'],
  conflictsHint: ['A file of yours that is replaced goes to the trash.', '被替换的文件会移到回收站。'],
  later: ['Decide later', '稍后决定'],
  mine: ['Keep mine', '保留我的'],
  theirs: ['Take theirs', '采用来源的'],
})

const changes = texts<FileChange>({
  added: ['Added', '新增'],
  changed: ['Changed', '修改'],
  removed: ['Removed', '删除'],
  merged: ['Merged with your edits', '已与你的修改合并'],
  conflict: ['Conflict', '冲突'],
  kept: ['Yours kept', '保留你的版本'],
})

/** The check for updates is their plan: it shows every file that would change. */
export function UpdatesDialog({ slugs, onClose }: { slugs?: string[]; onClose(): void }) {
  const check = useQuery('/skills/update', { slugs, dryRun: true }, { live: false })
  const [keep, setKeep] = useState<Side | ''>('')
  const action = useAction()
  const { items = [], plan } = check.data ?? {}
  const pending = items.filter(({ files }) => files.length > 0)

  const update = (chosen: SkillUpdate[]) =>
    action.run(async () => {
      const outcome = await call('/skills/update', {
        slugs: chosen.map(({ slug }) => slug),
        commits: Object.fromEntries(
          chosen.flatMap(({ slug, latest }) => (latest.commit ? [[slug, latest.commit]] : [])),
        ),
        keep: keep || undefined,
      })
      await refresh()
      if (chosen.length === pending.length) onClose()
      else await check.reload()
      notifyOutcome(skillText('updates'), outcome)
    })

  const footer = pending.length > 0 && (
    <>
      {action.busy && <Progress />}
      <Button size="md" variant="primary" disabled={action.busy} onClick={() => update(pending)}>
        {t('update', { count: pending.length })}
      </Button>
    </>
  )
  return (
    <Dialog title={skillText('updates')} onClose={onClose} footer={footer}>
      {!plan && !check.problem && <Progress />}
      <Failed problem={action.problem ?? check.problem} onRetry={() => action.run(check.reload)} />
      {plan && <Refusals refused={plan.refused} />}
      {plan?.refused.length === 0 &&
        pending.length === 0 &&
        (items.length === 0 ? (
          <Empty title={t('noSources')} hint={t('noSourcesHint')} />
        ) : (
          <Empty title={t('current')} hint={t('currentHint', { count: items.length })} />
        ))}
      {pending.some(({ files }) => files.some(({ change }) => change === 'conflict')) && (
        <Row title={t('conflicts')} hint={t('conflictsHint')}>
          <Select<typeof keep>
            label={t('conflicts')}
            value={keep}
            options={[
              ['', t('later')],
              ['mine', t('mine')],
              ['theirs', t('theirs')],
            ]}
            onChange={setKeep}
          />
        </Row>
      )}
      <BatchedList label={skillText('updates')} items={pending}>
        {(skill) => (
          <div className="smc-step">
            <div className="smc-line">
              <div className="smc-grow">
                <div className="smc-row-title">{skill.slug}</div>
                <div className="smc-hint">{skill.latest.location}</div>
              </div>
              {pending.length > 1 && (
                <Button disabled={action.busy} onClick={() => update([skill])}>
                  {t('only')}
                </Button>
              )}
            </div>
            <BatchedList label={skill.slug} items={skill.files}>
              {(file) => <FileLine {...file} />}
            </BatchedList>
          </div>
        )}
      </BatchedList>
    </Dialog>
  )
}

const DIFF_LINES = 2000

function FileLine({ path, change, diff }: FileUpdate) {
  const [isOpen, setOpen] = useState(false)
  const name = (
    <>
      <code>{path}</code> <Tag tone={change === 'conflict' ? 'warn' : 'neutral'}>{changes(change)}</Tag>
    </>
  )
  if (!diff) return name
  const lines = isOpen ? diff.split('\n') : []
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{name}</summary>
      <pre className="smc-diff">
        {lines.slice(0, DIFF_LINES).map((line, index) => (
          <div key={index} data-tone={{ '+': 'good', '-': 'bad' }[line.charAt(0)]}>
            {line}
          </div>
        ))}
        {lines.slice(DIFF_LINES).join('\n')}
      </pre>
    </details>
  )
}
