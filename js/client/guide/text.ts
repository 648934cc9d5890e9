import { texts } from '../core/text.ts'

export const t = texts({
  how: ['How it works', '工作原理'],
  intro: [
    'Install as much as you like. The model sees the right one, and pays for little else.',
    '想装多少就装多少。模型能看到合适的那一个，几乎不为其余的付出 token。',
  ],
  installed: ['Installed', '已安装'],
  installedHint: ['Any number of skills, MCP servers and CLIs', '任意数量的技能、MCP 服务器和 CLI'],
  listed: ['Listed', '列出'],
  listedHint: ['what fits the budget, and pins', '预算内的内容和置顶'],
  suggested: ['Suggested', '推荐'],
  suggestedHint: ['what matches your message', '与你的消息匹配的内容'],
  searched: ['Searched', '查找'],
  searchedHint: ['the rest, when the model asks', '其余内容，由模型按需查找'],
  model: ['The model', '模型'],
  modelHint: ['loads only what the task needs', '只加载任务需要的内容'],
  conversation: [
    'To change one conversation only, use Tools, under the message box.',
    '只想调整单个对话时，请使用输入框下方的“工具”。',
  ],
  safe: [
    'Nothing of yours is lost: you see a plan before files move, changes can be undone, and deleted skills wait in the trash.',
    '你的内容不会丢失：移动文件前会先展示计划，更改可以撤销，删除的技能会留在回收站。',
  ],
  leave: ['Leaving', '停止使用'],
  eject: ['Hand everything back to DSH', '全部交还给 DSH'],
  ejectHint: [
    'Skills become plain folders again, so that they work without this plugin.',
    '技能会恢复为普通文件夹，没有本插件也能使用。',
  ],
  preview: ['Preview…', '预览…'],
  confirmEject: ['Hand back', '交还'],
})
