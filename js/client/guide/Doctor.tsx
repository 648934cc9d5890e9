import type { Finding, Fix, Outcome } from '../../wire.ts'
import { call, type Path } from '../core/api.ts'
import { change, useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Tag } from '../ui/controls.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { notifyFailure } from '../ui/notices.tsx'
import { useReview } from '../ui/PlanDialog.tsx'
import { explainProblems, ProblemText } from '../ui/problems.tsx'
import { Loaded, Note } from '../ui/states.tsx'

const t = texts({
  title: ['Check-up', '体检'],
  well: ['No problems found.', '没有发现问题。'],
  andOthers: ['{slug} and {count} more', '{slug} 及另外 {count} 个'],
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
  'update-plugin': [
    'Update dsh-smc, or go back to the DSH that you had, and restart DSH.',
    '请更新 dsh-smc，或换回之前的 DSH，然后重启 DSH。',
  ],
  remove: ['Delete this copy', '删除此副本'],
  provide: ['Open the skill in Skills to see how to supply it.', '在“技能”中打开该技能，查看如何补齐。'],
  'edit-server': ['Look at it in the MCP tab.', '请在 MCP 页查看。'],
  'review-server': ['Review it in the MCP tab.', '请在 MCP 页审核。'],
  'activate-server': ['Activate the server', '启用服务器'],
  'hide-cli': ['Stop telling the model', '不再告知模型'],
  unregister: ['Stop using', '不再使用'],
})

const LACKS_COMMAND = ['A command that it needs cannot be found.', '找不到它需要的命令。'] as const
const LACKS_VARIABLE = ['A variable that it needs does not reach the agent.', '智能体拿不到它需要的环境变量。'] as const

explainProblems({
  'plugin-off': ['Tool manager is off.', '工具管理已关闭。'],
  'bin-missing': LACKS_COMMAND,
  'bin-off-path': LACKS_COMMAND,
  'mcp-command-missing': LACKS_COMMAND,
  'mcp-failed': ['An MCP server did not start.', '有一个 MCP 服务器未能启动。'],
  'env-unset': LACKS_VARIABLE,
  'env-secret-unset': LACKS_VARIABLE,
  'env-withheld': LACKS_VARIABLE,
  'mcp-undefined': ['An MCP server that it needs has not been added.', '它需要的 MCP 服务器尚未添加。'],
  'mcp-archived': ['An MCP server that it needs is archived.', '它需要的 MCP 服务器已归档。'],
  'mcp-untrusted': ['An MCP server waits for your trust.', '有 MCP 服务器尚未受信任。'],
  'mcp-shadowed': ['Two MCP servers have the same name.', '有两个 MCP 服务器同名。'],
  'cli-missing': ['A CLI is not installed.', '有 CLI 尚未安装。'],
  'cli-broken': ['A CLI does not run.', '有 CLI 无法运行。'],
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

function FindingLine({ severity, slug, others, problem, fix }: Finding) {
  const advice = fixes.find(fix.code) ?? fix.text
  return (
    <div className="smc-step">
      <div className="smc-line">
        <Tag tone={TONES[severity]}>{t(severity)}</Tag>
        <span className="smc-grow smc-row-title">
          {others.length > 0 ? t('andOthers', { slug: slug ?? '', count: others.length }) : slug}
        </span>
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
