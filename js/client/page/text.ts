import { texts } from '../core/text.ts'

export const t = texts({
  guide: ['Guide', '指南'],
  workspace: ['Workspace', '工作区'],
  noWorkspace: ['No workspace', '不限工作区'],
  disabled: [
    'Tool manager is off. DSH runs your active servers itself, whatever the MCP tab says, and sends the model every skill and tool.',
    '工具管理已关闭。无论 MCP 页显示什么状态，DSH 都会自行运行已启用的服务器，并把全部技能和工具发给模型。',
  ],
  turnOn: ['Turn on', '开启'],

  cost: ['What the model pays', '模型的开销'],
  perRequest: ['tokens on every request', 'token / 每次请求'],
  saving: ['{percent}% saved', '节省 {percent}%'],
  total: ['Now', '现在'],
  used: ['{listed} of {budget} used', '已用 {listed} / {budget}'],
  stock: ['DSH alone', '仅用 DSH'],
  budget: ['Budget', '预算'],
  tools: ['Look-up tools', '查找工具'],
  toolsHint: [
    'The tools with which the model finds the rest. They are outside the budget.',
    '模型用来查找其余内容的工具，不计入预算。',
  ],
  full: ['Every skill fits the budget, so all are listed.', '所有技能都在预算内，均完整列出。'],
  shortened: ['Descriptions are shortened to fit the budget.', '描述已缩短，以控制在预算内。'],
  named: [
    'Everything is named. Descriptions that do not fit come with a matching message.',
    '所有名称都已列出。放不下的描述会在消息匹配时附上。',
  ],
  overview: [
    'Too many to name: the model gets as many as fit, a map of the rest, and the matches for each message.',
    '数量太多，名称无法全部列出：模型得到放得下的名称、其余内容的概览，以及每条消息的匹配项。',
  ],
  pins: [' Pins take {count} tokens.', '置顶占用 {count} token。'],

  settings: ['Settings', '设置'],
  enabled: ['Manage what the model sees', '管理模型看到的内容'],
  enabledHint: [
    'When off, DSH sends every skill and tool. A conversation keeps that catalog until it is compacted.',
    '关闭后，DSH 会发送全部技能和工具；对话在压缩之前会一直带着这份目录。',
  ],
  catalogBudget: ['Token budget', 'Token 预算'],
  catalogBudgetHint: [
    'The most that lists of skills, MCP tools and CLIs may add to a request. Only pins exceed it.',
    '技能、MCP 工具和 CLI 列表在每次请求中的上限，只有置顶内容可以超出。',
  ],
  badBudget: ['Enter a whole number of tokens, such as 4000.', '请输入整数，例如 4000。'],
  suggest: ['Suggest matching skills', '推荐匹配的技能'],
  suggestHint: [
    'Each of your messages brings its best matches, and MCP tools that are ready to call.',
    '为你的每条消息附上最匹配的技能，以及可以直接调用的 MCP 工具。',
  ],
  announceToAgent: ['Tell the model about Tool manager', '向模型介绍工具管理'],
  announceToAgentHint: ['A short note in the system prompt.', '在系统提示词中加入一段简短说明。'],

  try: ['Try a request', '试一试'],
  request: ['Request', '请求'],
  requestExample: ['For example: find the commit that broke the build', '例如：帮我整理今天的会议纪要'],
  tryHint: [
    'Type what you might ask, and see what the model would be pointed to. Nothing is sent to a model.',
    '输入你可能提出的请求，看看会向模型推荐什么。不会向模型发送任何内容。',
  ],
  suggestOff: [
    'Suggestions are off in Settings. This is what they would be.',
    '推荐已在设置中关闭，以下是开启后的结果。',
  ],
  suggestions: ['Suggestions', '推荐'],
  noSuggestion: ['Nothing would be suggested', '不会推荐任何内容'],
  noSuggestionHint: [
    'Small talk gets none, and only skills that are on by default count. The model can still search.',
    '闲聊不会触发推荐，且只推荐默认启用的技能。模型仍可自行查找。',
  ],
  matched: ['Matched', '匹配词'],
  listed: ['Already listed', '已在列表中'],
  description: ['Suggested', '会推荐'],
  name: ['Suggested by name', '只推荐名称'],
  tool: ['Ready to call', '可直接调用'],
  adds: ['This adds {count} {count|token|tokens} to the message.', '这会给消息增加 {count} token。'],
})
