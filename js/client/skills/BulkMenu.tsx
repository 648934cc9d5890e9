import { useOpen } from '../ui/Dialog.tsx'
import { Menu } from '../ui/Menu.tsx'
import { notify } from '../ui/notices.tsx'
import { notifyOutcome } from '../ui/PlanDialog.tsx'
import { common } from '../ui/text.ts'
import { useSkillActions } from './actions.ts'
import { SaveSetDialog } from './sets.tsx'
import { t } from './text.ts'

/** `onGone` is called when the skills may have left the list. */
export function BulkMenu({ slugs, onGone }: { slugs: string[]; onGone(): void }) {
  const actions = useSkillActions()
  const open = useOpen()
  const link = (title: string, on: boolean) => ({
    title,
    onSelect: async () => notifyOutcome(title, await actions.link({ slugs }, on)),
  })
  const mark = (title: string, state: 'default' | 'pinned', on: boolean) => ({
    title,
    onSelect: async () =>
      notify(t('applied', { action: title, count: slugs.length }), await actions.setMany(state, slugs, on)),
  })
  return (
    <Menu
      label={t('actions')}
      items={[
        link(t('link'), true),
        link(t('unlink'), false),
        mark(t('defaultOn'), 'default', true),
        mark(t('defaultOff'), 'default', false),
        mark(t('pin'), 'pinned', true),
        mark(t('unpin'), 'pinned', false),
        { title: t('saveSet'), onSelect: () => open((close) => <SaveSetDialog slugs={slugs} onClose={close} />) },
        { title: `${t('adopt')}…`, onSelect: () => actions.move('adopt', slugs, onGone) },
        { title: `${t('giveBack')}…`, onSelect: () => actions.move('giveBack', slugs, onGone) },
        { title: `${common('delete')}…`, danger: true, onSelect: () => actions.delete(slugs, onGone) },
      ]}
    />
  )
}
