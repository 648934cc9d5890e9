import { Dialog } from '../../ui/Dialog.tsx'
import { Tabs } from '../../ui/Tabs.tsx'
import { t as skillText } from '../text.ts'
import { FromFile, FromGit } from './copied.tsx'
import { FromAgents, FromFolder } from './inPlace.tsx'
import { t } from './text.ts'

export function AddDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title={skillText('addSkills')} onClose={onClose} tall>
      <Tabs
        label={skillText('addSkills')}
        tabs={[
          { id: 'git', title: 'Git', content: <FromGit onDone={onClose} /> },
          { id: 'folder', title: t('folder'), content: <FromFolder onDone={onClose} /> },
          { id: 'file', title: t('file'), content: <FromFile onDone={onClose} /> },
          { id: 'agents', title: t('agents'), content: <FromAgents onDone={onClose} /> },
        ]}
      />
    </Dialog>
  )
}
