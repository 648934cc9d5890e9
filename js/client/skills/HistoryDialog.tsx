import type { Change } from '../../wire.ts'
import { call } from '../core/api.ts'
import { useQuery } from '../core/query.ts'
import { formatTime, texts } from '../core/text.ts'
import { Button, Row, Tag } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { useReview } from '../ui/PlanDialog.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { t as skillText } from './text.ts'

const t = texts({
  none: ['Nothing has changed yet', '还没有任何更改'],
  noneHint: ['Changes to your files are listed here, and can be undone.', '对文件的更改会列在这里，并且可以撤销。'],
  undone: ['Undone', '已撤销'],
  redo: ['Redo', '重做'],
  others: [' and {count} more', ' 等，另有 {count} 项'],
})

const actions = texts({
  link: ['Made available', '设为可用'],
  unlink: ['Made unavailable', '设为不可用'],
  adopt: ['Moved to the library', '移入技能库'],
  'give-back': ['Moved out of the library', '移出技能库'],
  register: ['Added from a folder', '从文件夹添加'],
  unregister: ['Stopped using', '不再使用'],
  install: ['Installed', '安装'],
  create: ['Created', '创建'],
  update: ['Updated', '更新'],
  delete: ['Deleted', '删除'],
  restore: ['Restored', '恢复'],
  repair: ['Repaired links', '修复链接'],
  'delete-link': ['Deleted a link', '删除链接'],
  'save-set': ['Saved a set', '保存组合'],
  'delete-set': ['Deleted a set', '删除组合'],
  'apply-set': ['Applied a set', '应用组合'],
  'mcp-save': ['Saved a server', '保存服务器'],
  'mcp-delete': ['Deleted a server', '删除服务器'],
  'mcp-activate': ['Activated a server', '启用服务器'],
  'mcp-archive': ['Archived a server', '归档服务器'],
  'mcp-pin': ['Pinned a server', '置顶服务器'],
  'mcp-unpin': ['Unpinned a server', '取消置顶服务器'],
  'mcp-tool': ['Switched a server’s tool', '开关服务器的工具'],
  'mcp-trust': ['Trusted a server', '信任服务器'],
  'mcp-distrust': ['Stopped trusting a server', '取消信任服务器'],
  'mcp-import': ['Imported servers', '导入服务器'],
  'mcp-takeover': ['Took over servers', '接管服务器'],
  eject: ['Handed everything back to DSH', '全部交还给 DSH'],
  undo: ['Undid a change', '撤销更改'],
})

export function HistoryDialog({ onClose }: { onClose(): void }) {
  const query = useQuery('/history', {})
  return (
    <Dialog title={skillText('history')} onClose={onClose}>
      <Loaded query={query}>
        {({ changes }) =>
          changes.length === 0 ? (
            <Empty title={t('none')} hint={t('noneHint')} />
          ) : (
            <BatchedList label={skillText('history')} items={changes}>
              {(change) => <Entry {...change} />}
            </BatchedList>
          )
        }
      </Loaded>
    </Dialog>
  )
}

function Entry({ id, action, at, subjects, count, undoes, undone }: Change) {
  const review = useReview()
  const named = subjects.slice(0, 3)
  const others = count > named.length ? t('others', { count: count - named.length }) : ''
  const title = undoes ? t('redo') : common('undo')
  const undo = () => review({ title, confirm: title, run: (dryRun) => call('/history/undo', { id, dryRun }) })
  return (
    <Row title={actions.find(action) ?? action} hint={`${formatTime(at)} · ${named.join(', ')}${others}`}>
      {undone ? <Tag>{t('undone')}</Tag> : <Button onClick={undo}>{title}</Button>}
    </Row>
  )
}
