// Whatever moves files: the plan first, then progress, then a notice with Undo.
import { type ReactNode, useEffect, useState } from 'react'
import type { Outcome, PlanItem, PlanSummary, Refusal } from '../../wire.ts'
import { refresh, useAction } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { Button, Tag } from './controls.tsx'
import { Dialog, useOpen } from './Dialog.tsx'
import { FilePath } from './FilePath.tsx'
import { BatchedList } from './lists.tsx'
import { notify } from './notices.tsx'
import { ProblemText } from './problems.tsx'
import { Empty, Failed, Progress } from './states.tsx'
import { common } from './text.ts'

const t = texts({
  steps: ['What will happen', '将要执行的操作'],
  refused: ['Left as it is', '保持不变'],
  nothing: ['There is nothing to change.', '没有需要更改的内容。'],
  from: ['From', '从'],
  to: ['To', '到'],
  count: ['{count} {count|change|changes}', '{count} 项更改'],
  done: ['{title}: {count} {count|change|changes} made.', '{title}：已完成 {count} 项更改。'],
  partly: [' {count} left as before.', '{count} 项保持不变。'],
})

const verbs = texts<PlanItem['action']>({
  keep: ['No change', '不变'],
  install: ['Install', '安装'],
  update: ['Update', '更新'],
  create: ['Create', '创建'],
  link: ['Make available', '设为可用'],
  unlink: ['Make unavailable', '设为不可用'],
  'switch-on': ['Make available', '设为可用'],
  'switch-off': ['Make unavailable', '设为不可用'],
  adopt: ['Move to library', '移入库中'],
  copy: ['Copy', '复制'],
  'give-back': ['Move back', '移回原处'],
  'set-aside': ['Set aside', '另行存放'],
  register: ['Use in place', '原位使用'],
  unregister: ['Stop using', '不再使用'],
  trash: ['Move to trash', '移到回收站'],
  restore: ['Restore', '恢复'],
  erase: ['Erase for good', '永久删除'],
  repoint: ['Repair link', '修复链接'],
  forget: ['Forget record', '移除记录'],
  save: ['Save', '保存'],
  select: ['Turn on', '启用'],
  deselect: ['Turn off', '停用'],
  undo: ['Undo', '撤销'],
})

export interface Review {
  title: string
  /** What it means for the user, in a sentence. */
  intro?: ReactNode
  /** The text of the button that goes ahead. */
  confirm: string
  run(dryRun: boolean): Promise<Outcome>
  onDone?(): void
}

/** `review({title, confirm, run: (dryRun) => call('/skills/delete', {slugs, dryRun})})` */
export function useReview(): (review: Review) => void {
  const open = useOpen()
  return (review) => open((close) => <PlanDialog {...review} onClose={close} />)
}

const countChanges = (plan: PlanSummary) => plan.items.filter(({ action }) => action !== 'keep').length

export function notifyOutcome(title: string, { plan, change }: Outcome): void {
  const rest = plan.refused.length > 0 ? t('partly', { count: plan.refused.length }) : ''
  notify(t('done', { title, count: countChanges(plan) }) + rest, change)
}

function PlanDialog({ title, intro, confirm, run, onDone, onClose }: Review & { onClose(): void }) {
  const [plan, setPlan] = useState<PlanSummary>()
  const action = useAction()
  const preview = () => action.run(async () => setPlan((await run(true)).plan))
  // Once only: the plan must hold still while the user reads it.
  useEffect(() => void preview(), [])

  async function apply() {
    const outcome = await run(false)
    onDone?.()
    await refresh()
    onClose()
    notifyOutcome(title, outcome)
  }

  const footer = (
    <>
      {action.busy ? (
        <Progress />
      ) : (
        <span className="smc-grow smc-hint">{plan && t('count', { count: countChanges(plan) })}</span>
      )}
      <Button size="md" onClick={onClose}>
        {common(action.busy && plan ? 'close' : 'cancel')}
      </Button>
      <Button size="md" variant="primary" type="submit" disabled={action.busy || !plan || countChanges(plan) === 0}>
        {confirm}
      </Button>
    </>
  )
  return (
    <Dialog title={title} onClose={onClose} footer={footer} onSubmit={() => action.run(apply)}>
      {intro && <p>{intro}</p>}
      <Failed problem={action.problem} onRetry={preview} />
      {plan && <PlanView plan={plan} />}
    </Dialog>
  )
}

export function PlanView({ plan }: { plan: PlanSummary }) {
  if (plan.items.length + plan.refused.length === 0) return <Empty title={t('nothing')} />
  // In a long plan, a warning must not hide below the first batch.
  const items = plan.items.toSorted((a, b) => Number(!a.warnings?.length) - Number(!b.warnings?.length))
  return (
    <>
      <Refusals refused={plan.refused} />
      <BatchedList label={t('steps')} items={items}>
        {(item) => <Step item={item} />}
      </BatchedList>
    </>
  )
}

export function Refusals({ refused }: { refused: Refusal[] }) {
  return (
    <BatchedList label={t('refused')} items={refused}>
      {({ slug, problem }) => (
        <div className="smc-step">
          <div className="smc-line">
            <span className="smc-grow">{slug}</span>
            <Tag tone="warn">{t('refused')}</Tag>
          </div>
          <ProblemText problem={problem} />
        </div>
      )}
    </BatchedList>
  )
}

function Step({ item: { slug, action, from, to, warnings = [] } }: { item: PlanItem }) {
  return (
    <div className="smc-step">
      <div className="smc-line">
        <span className="smc-grow">{slug}</span>
        <Tag tone={action === 'erase' ? 'bad' : action === 'keep' ? 'neutral' : 'info'}>{verbs(action)}</Tag>
      </div>
      {from && (
        <div className="smc-hint">
          {t('from')} <FilePath path={from} />
        </div>
      )}
      {to && (
        <div className="smc-hint">
          {t('to')} <FilePath path={to} />
        </div>
      )}
      {warnings.map((problem) => (
        <div key={problem.message} className="smc-note" data-tone="warn">
          <ProblemText problem={problem} />
        </div>
      ))}
    </div>
  )
}
