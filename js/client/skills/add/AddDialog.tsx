import { Dialog } from '../../ui/Dialog.tsx'
import { Tabs } from '../../ui/Tabs.tsx'
import { t as skillText } from '../text.ts'
import { FromAgents, FromFolder } from './inPlace.tsx'
import { t } from './text.ts'

export function AddDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title={skillText('addSkills')} onClose={onClose} tall>
      <Tabs
        label={skillText('addSkills')}
        tabs={[
          { id: 'folder', title: t('folder'), content: <FromFolder onDone={onClose} /> },
          { id: 'agents', title: t('agents'), content: <FromAgents onDone={onClose} /> },
        ]}
      />
    </Dialog>
  )
}
