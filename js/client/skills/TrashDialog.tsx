import type { TrashRow } from '../../wire.ts'
import { call } from '../core/api.ts'
import { useQuery } from '../core/query.ts'
import { formatTime, texts } from '../core/text.ts'
import { Button, Row } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { useReview } from '../ui/PlanDialog.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { t as skillText } from './text.ts'

const t = texts({
  none: ['The trash is empty', '回收站是空的'],
  noneHint: ['What you delete waits here until you empty it.', '删除的内容会留在这里，直到你清空它。'],
  deletedAt: ['Deleted {time}', '删除于 {time}'],
  restore: ['Restore', '恢复'],
  restoreAll: ['Restore all', '全部恢复'],
  empty: ['Empty the trash', '清空回收站'],
  emptyIntro: ['This is the one thing that cannot be undone.', '这是唯一无法撤销的操作。'],
  erase: ['Erase for good', '永久删除'],
})

export function TrashDialog({ onClose }: { onClose(): void }) {
  const query = useQuery('/trash', {})
  const review = useReview()
  const items = query.data?.items ?? []
  // By id, so that nothing that is deleted after the preview is erased unseen.
  const all = items.map(({ id }) => id)
  const restore = (ids: string[]) =>
    review({ title: t('restore'), confirm: t('restore'), run: (dryRun) => call('/trash/restore', { ids, dryRun }) })
  const empty = () =>
    review({
      title: t('empty'),
      intro: t('emptyIntro'),
      confirm: t('erase'),
      run: (dryRun) => call('/trash/empty', { ids: all, dryRun }),
    })
  const footer = items.length > 0 && (
    <>
      <Button onClick={() => restore(all)}>{t('restoreAll')}…</Button>
      <Button data-tone="bad" onClick={empty}>
        {t('empty')}…
      </Button>
    </>
  )
  const row = ({ id, slug, path, deletedAt }: TrashRow) => (
    <Row title={slug || path} hint={t('deletedAt', { time: formatTime(deletedAt) })}>
      <Button onClick={() => restore([id])}>{t('restore')}</Button>
    </Row>
  )
  return (
    <Dialog title={skillText('trash')} onClose={onClose} footer={footer}>
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            <Empty title={t('none')} hint={t('noneHint')} />
          ) : (
            <BatchedList label={skillText('trash')} items={items}>
              {row}
            </BatchedList>
          )
        }
      </Loaded>
    </Dialog>
  )
}
