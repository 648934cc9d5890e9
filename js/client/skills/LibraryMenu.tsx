import type { ComponentType } from 'react'
import { call } from '../core/api.ts'
import { useOpen } from '../ui/Dialog.tsx'
import { Menu } from '../ui/Menu.tsx'
import { useReview } from '../ui/PlanDialog.tsx'
import { common } from '../ui/text.ts'
import { HistoryDialog } from './HistoryDialog.tsx'
import { SetsDialog } from './sets.tsx'
import { TrashDialog } from './TrashDialog.tsx'
import { t } from './text.ts'
import { UpdatesDialog } from './UpdatesDialog.tsx'

export function LibraryMenu() {
  const open = useOpen()
  const review = useReview()
  const opens = (title: string, View: ComponentType<{ onClose(): void }>) => ({
    title,
    onSelect: () => open((close) => <View onClose={close} />),
  })
  const adoptAll = () =>
    review({
      title: t('adoptAll'),
      intro: t('adoptIntro'),
      confirm: t('adopt'),
      run: (dryRun) => call('/skills/remigrate', { dryRun }),
    })
  return (
    <Menu
      label={common('more')}
      items={[
        opens(t('sets'), SetsDialog),
        opens(t('updates'), UpdatesDialog),
        opens(t('history'), HistoryDialog),
        opens(t('trash'), TrashDialog),
        { title: `${t('adoptAll')}…`, onSelect: adoptAll },
      ]}
    />
  )
}
