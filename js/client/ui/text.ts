import { texts } from '../core/text.ts'

/** Words that any view may need. */
export const common = texts({
  title: ['Tool manager', '工具管理'],
  skills: ['Skills', '技能'],
  mcp: ['MCP', 'MCP'],
  clis: ['CLI', 'CLI'],
  add: ['Add', '添加'],
  save: ['Save', '保存'],
  delete: ['Delete', '删除'],
  cancel: ['Cancel', '取消'],
  close: ['Close', '关闭'],
  dismiss: ['Dismiss', '关闭提示'],
  more: ['More', '更多'],
  undo: ['Undo', '撤销'],
  undone: ['Undone.', '已撤销。'],
  retry: ['Try again', '重试'],
  loading: ['Loading…', '加载中…'],
  working: ['Working…', '处理中…'],
  showMore: ['Show more ({count} left)', '显示更多（还有 {count} 项）'],
  tokens: ['{count} {count|token|tokens}', '{count} token'],
  image: ['Image not loaded: {name}', '未加载的图片：{name}'],
})
