import { texts } from '../core/text.ts'

export const t = texts({
  search: ['Search skills', '搜索技能'],
  count: ['{count} {count|skill|skills}', '{count} 个技能'],
  countOf: ['{count} of {all}', '{count} / {all}'],
  none: ['No skills yet', '还没有技能'],
  noneHint: [
    'A skill teaches the model one task. Add some from git, a folder, an archive or another agent.',
    '一个技能教会模型完成一类任务。可以从 git、文件夹、压缩包或其他智能体添加。',
  ],
  addSkills: ['Add skills', '添加技能'],
  noMatch: ['No skill matches', '没有匹配的技能'],
  noMatchHint: ['Try other words, or fewer filters.', '试试其他关键词，或减少筛选条件。'],
  clearFilters: ['Show all skills', '显示全部技能'],

  place: ['Place', '位置'],
  anyPlace: ['Any place', '全部位置'],
  state: ['State', '状态'],
  anyState: ['Any state', '全部状态'],
  problems: ['{count} {count|problem|problems}', '{count} 个问题'],
  unusable: ['Files that cannot be used', '无法使用的文件'],

  linked: ['Available', '可用'],
  linkedHint: [
    'The main switch. When it is off, no conversation can use the skill, and only you can turn it back on.',
    '总开关。关闭后任何对话都不能使用该技能，且只有你能重新打开。',
  ],
  inDefault: ['On by default', '默认启用'],
  inDefaultHint: [
    'Conversations start with the skill. When it is off, you or the model can still turn it on in one conversation.',
    '对话一开始就拥有该技能。关闭后，你或模型仍可在单个对话中启用它。',
  ],
  pinned: ['Pin', '置顶'],
  pinnedHint: [
    'Always described to the model in full, even over the budget. It costs tokens on every request.',
    '始终向模型完整列出，即使超出预算。每次请求都会消耗 token。',
  ],
  control: ['{control}: {slug}', '{control}：{slug}'],
  explain: ['What do the switches do?', '这些开关有什么区别？'],
  repaired: ['Faulty header', '头部有误'],
  namesake: ['Same name', '重名'],
  userOnly: ['Only by /name', '仅手动调用'],

  select: ['Select {slug}', '选择 {slug}'],
  selectAll: ['Select all', '全选'],
  selected: ['{count} selected', '已选 {count} 个'],
  actions: ['Actions', '批量操作'],
  link: ['Make available', '设为可用'],
  unlink: ['Make unavailable', '设为不可用'],
  defaultOn: ['Turn on by default', '默认启用'],
  defaultOff: ['Turn off by default', '默认停用'],
  pin: ['Pin', '置顶'],
  unpin: ['Unpin', '取消置顶'],
  applied: ['{action}: {count} {count|skill|skills}.', '{action}：{count} 个技能。'],
  saveSet: ['Save as a set…', '保存为组合…'],
  adopt: ['Move to library', '移入技能库'],
  adoptIntro: [
    'The files move to the library and a link stays in their place, so the skills keep working. A workspace’s skills are copied.',
    '文件会移入技能库，原位置留下链接，技能照常可用。工作区的技能只会被复制。',
  ],
  adoptAll: ['Move all to library', '全部移入技能库'],
  giveBack: ['Move out of library', '移出技能库'],
  giveBackIntro: ['The files go back to where they came from.', '文件会回到原来的位置。'],
  unregister: ['Stop using', '不再使用'],
  unregisterIntro: [
    'The skill leaves the list. Your folder is not touched.',
    '技能会从列表中移除，你的文件夹不会改动。',
  ],
  deleteTitle: ['Delete skills', '删除技能'],
  deleteIntro: ['Deleted skills wait in the trash until you empty it.', '删除的技能会留在回收站，直到你清空它。'],

  sets: ['Sets', '组合'],
  updates: ['Updates', '更新'],
  history: ['History', '历史记录'],
  trash: ['Trash', '回收站'],
})

export const places = texts({
  workspace: ['Workspace', '工作区'],
  native: ['Skills folder', '技能文件夹'],
  stored: ['Library', '技能库'],
  registered: ['Your own folder', '自有文件夹'],
  provided: ['Plugin', '插件'],
})

export const states = texts({
  linked: ['Available', '可用'],
  unlinked: ['Unavailable', '不可用'],
  on: ['On by default', '默认启用'],
  off: ['Off by default', '默认停用'],
  pinned: ['Pinned', '已置顶'],
  unready: ['Not ready', '未就绪'],
  used: ['Used', '用过'],
  unused: ['Never used', '从未用过'],
})
