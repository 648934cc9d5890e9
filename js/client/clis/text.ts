import type { CliFaultCode, CliStatus } from '../../wire.ts'
import { texts } from '../core/text.ts'
import { explainProblems } from '../ui/problems.tsx'

export const t = texts({
  search: ['Search CLIs', '搜索 CLI'],
  probe: ['Probe', '检测'],
  probeAll: ['Probe all', '全部检测'],
  probeHint: ['Asks each tool for its version and help', '向每个工具询问版本和帮助'],
  probed: ['Probed {count} {count|CLI|CLIs}.', '已检测 {count} 个 CLI。'],
  count: ['{count} {count|CLI|CLIs} · {announced} told to the model', '{count} 个 CLI · 已告知模型 {announced} 个'],
  announce: ['Tell the model', '告知模型'],
  announceOne: ['Tell the model about {name}', '将 {name} 告知模型'],
  announceHint: [
    'It is listed for the model, which can also find it by its help.',
    '它会列给模型，模型也能通过其帮助内容找到它。',
  ],
  none: ['No CLIs yet', '还没有 CLI'],
  noneHint: [
    'Add a command-line tool, and the model will know when to use it.',
    '添加命令行工具，模型就会知道何时使用它。',
  ],
  noMatch: ['No CLI matches', '没有匹配的 CLI'],
  moreFor: ['More for {name}', '{name} 的更多操作'],
  edit: ['Edit', '编辑'],
  remove: ['Remove the entry', '移除条目'],
  removeTitle: ['Remove {name}?', '移除 {name}？'],
  removeHint: [
    'Its entry and your description go. The program stays installed.',
    '将移除条目和你写的用途，程序本身不受影响。',
  ],
  removed: ['Removed {name}.', '已移除 {name}。'],
  addTitle: ['Add a CLI', '添加 CLI'],
  editTitle: ['Edit {name}', '编辑 {name}'],
  saved: ['Saved {name}.', '已保存 {name}。'],
  name: ['Name', '名称'],
  command: ['Command', '命令'],
  commandHint: ['A name on the PATH, or a full path. No arguments.', 'PATH 中的命令名或完整路径，不带参数。'],
  purpose: ['What it is for', '用途'],
  purposeHint: ['One line, which the model reads.', '一句话，供模型阅读。'],
  path: ['Path', '路径'],
  version: ['Version', '版本'],
  broughtBy: ['Comes with', '来自技能'],
  requiredBy: ['Needed by', '被依赖于'],
  neededBy: ['Needed by {count} {count|skill|skills}', '{count} 个技能需要'],
  apiKey: ['API key', 'API 密钥'],
  keyPresent: ['Present', '已配置'],
  noKey: ['No API key', '缺少 API 密钥'],
  needUpdate: ['Update needed', '需要更新'],
  subcommands: ['Subcommands', '子命令'],
  help: ['Help', '帮助'],
  untrusted: ['Not trusted', '未信任'],
  untrustedHint: [
    'Its status script came with this workspace, and does not run until you trust it.',
    '它的状态脚本来自此工作区，在你信任之前不会运行。',
  ],
  review: ['Review', '查看'],
  trust: ['Trust and probe', '信任并检测'],
  distrust: ['Stop trusting', '取消信任'],
  trustTitle: ['Trust the scripts of {name}?', '信任 {name} 的脚本？'],
  trustHint: [
    'This script runs as you, and can use any file of its skill. The trust ends when one of them changes.',
    '此脚本将以你的身份运行，并可使用该技能中的任何文件。任一文件变化后，信任即失效。',
  ],
  files: ['Files', '文件'],
})

export const statuses = texts<CliStatus>({
  found: ['Installed', '已安装'],
  ok: ['Works', '正常'],
  slow: ['Slow', '响应慢'],
  silent: ['No answer', '无响应'],
  broken: ['Broken', '无法运行'],
  'off-path': ['Not on PATH', '不在 PATH 中'],
  missing: ['Missing', '未安装'],
})

export const advice = texts({
  found: ['Probe it to see its version and help.', '检测后可查看版本和帮助。'],
  slow: ['It works, but took more than five seconds to answer.', '可以运行，但响应超过了五秒。'],
  'off-path': [
    'It is installed, but not on the PATH that DSH was started with. Only its full path works for the agent.',
    '已安装，但不在 DSH 启动时的 PATH 中。智能体只能通过完整路径使用它。',
  ],
  missing: ['It was not found. Install it, or edit its command.', '未找到。请安装它，或修改命令。'],
})

const faults: Record<CliFaultCode, [string, string]> = {
  'cannot-start': ['It cannot be started.', '无法启动。'],
  'no-answer': ['It did not answer in time.', '未能及时响应。'],
  'too-much-output': ['It printed far too much.', '输出内容过多。'],
  'binary-output': ['It printed binary data.', '输出了二进制数据。'],
  failed: ['It ended with an error.', '运行出错。'],
}

explainProblems({
  ...faults,
  'unknown-cli': ['That CLI is not known.', '没有这个 CLI。'],
  'unregistered-cli': ['That CLI has no entry to remove.', '该 CLI 没有可移除的条目。'],
  'cli-exists': ['Another CLI has that name.', '已有同名的 CLI。'],
  'bad-cli-name': ['A name may hold letters, digits and _ . + - only.', '名称只能包含字母、数字和 _ . + -。'],
  'bad-cli-command': ['Give a command’s name or full path, without arguments.', '请填写命令名或完整路径，不带参数。'],
  'nothing-to-trust': ['No skill of this workspace brings that CLI.', '此工作区没有技能附带该 CLI。'],
  'outside-skill': ['A link leads out of the skill, so it cannot be trusted.', '有链接指向技能之外，因此无法信任。'],
  'changed-since-shown': ['It has changed since it was shown. Look at it again.', '内容在显示后又有变化，请重新查看。'],
})
