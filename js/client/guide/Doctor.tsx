import type { Finding, Fix, Outcome } from '../../wire.ts'
import { call, type Path } from '../core/api.ts'
import { change, useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Tag } from '../ui/controls.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { notifyFailure } from '../ui/notices.tsx'
import { useReview } from '../ui/PlanDialog.tsx'
import { ProblemText } from '../ui/problems.tsx'
import { Loaded, Note } from '../ui/states.tsx'

const t = texts({
  title: ['Check-up', '体检'],
  well: ['No problems found.', '没有发现问题。'],
  error: ['Broken', '故障'],
  warning: ['Warning', '警告'],
  note: ['Note', '提示'],
})

const fixes = texts({
  'edit-file': ['Correct the file named above.', '请修正上面的文件。'],
  'mend-record': [
    'Correct that line. The last good copy is in .last-good, in the same folder.',
    '请修正该行。最近一份完好的副本在同一文件夹的 .last-good 中。',
  ],
  'check-access': ['Check its permissions, and the free space on its disk.', '请检查权限和磁盘剩余空间。'],
  'rename-skill': ['Give one of the two another name in its file.', '请在文件中为其中一个改名。'],
  repair: ['Repair links', '修复链接'],
  'delete-link': ['Delete the link', '删除链接'],
  enable: ['Turn on', '开启'],
  remove: ['Delete this copy', '删除此副本'],
  unregister: ['Stop using', '不再使用'],
})

const TONES = { error: 'bad', warning: 'warn', note: 'neutral' } as const

/** Fixes that take `dryRun`. Any other only flips a switch. */
const PLANNED = ['repair', 'delete-link', 'remove', 'unregister', 'restore', 'register']

export function Doctor() {
  return (
    <>
      <h3>{t('title')}</h3>
      <Loaded query={useQuery('/doctor', useViewer())}>
        {({ findings }) =>
          findings.length === 0 ? (
            <Note tone="good">{t('well')}</Note>
          ) : (
            <BatchedList label={t('title')} items={findings} batch={5}>
              {(finding) => <FindingLine {...finding} />}
            </BatchedList>
          )
        }
      </Loaded>
    </>
  )
}

function FindingLine({ severity, slug, problem, fix }: Finding) {
  const advice = fixes.find(fix.code) ?? fix.text
  return (
    <div className="smc-step">
      <div className="smc-line">
        <Tag tone={TONES[severity]}>{t(severity)}</Tag>
        <span className="smc-grow smc-row-title">{slug}</span>
        {fix.operation && <FixButton title={advice} fix={fix} />}
      </div>
      <ProblemText problem={problem} />
      {!fix.operation && <div>{advice}</div>}
    </div>
  )
}

function FixButton({ title, fix }: { title: string; fix: Fix }) {
  const review = useReview()
  const [path, input] = [fix.operation as Path, fix.input ?? {}]
  const run = (dryRun: boolean) => call(path, { ...input, dryRun }) as Promise<Outcome>
  if (!PLANNED.includes(fix.code))
    return <Button onClick={() => change(path, input).catch(notifyFailure)}>{title}</Button>
  return <Button onClick={() => review({ title, confirm: title, run })}>{title}…</Button>
}
