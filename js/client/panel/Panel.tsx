import { useQuery } from '../core/query.ts'
import { useViewer, type Viewer } from '../core/viewer.ts'
import { McpPanel } from '../mcp/index.tsx'
import { IconButton } from '../ui/controls.tsx'
import { beside, Layer } from '../ui/Layer.tsx'
import { NoticeOutlet } from '../ui/notices.tsx'
import { Surface } from '../ui/Surface.tsx'
import { Empty, Note } from '../ui/states.tsx'
import { useIsCostUnknown } from '../ui/stopped.tsx'
import { Tabs } from '../ui/Tabs.tsx'
import { common } from '../ui/text.ts'
import { ConversationSkills } from './ConversationSkills.tsx'
import { t } from './text.ts'

const WIDTH = 440

export function Panel({ anchor, viewer, onClose }: { anchor: Element; viewer: Viewer; onClose(): void }) {
  const { sessionId } = viewer
  return (
    <Layer label={t('title')} className="smc-panel" style={beside(anchor, WIDTH, 'left')} onClose={onClose} light>
      <div className="smc-frame">
        <div className="smc-frame-head">
          <h2 className="smc-grow">{t('title')}</h2>
          <IconButton icon="close" label={common('close')} onClick={onClose} />
        </div>
        <div className="smc-frame-body smc-scroll smc-stack">
          <Surface viewer={viewer}>
            {sessionId ? (
              <Content sessionId={sessionId} />
            ) : (
              <Empty title={t('noConversation')} hint={t('noConversationHint')} />
            )}
          </Surface>
        </div>
        <NoticeOutlet />
      </div>
    </Layer>
  )
}

function Content({ sessionId }: { sessionId: string }) {
  const cost = useQuery('/cost', useViewer()).data
  const isCostUnknown = useIsCostUnknown()
  const isOff = useQuery('/settings', {}).data?.settings.enabled === false
  return (
    <>
      {isOff && <Note tone="warn">{t('disabled')}</Note>}
      <Tabs
        label={t('title')}
        tabs={[
          {
            id: 'skills',
            title: common('skills'),
            content: <ConversationSkills sessionId={sessionId} cost={isCostUnknown ? undefined : cost?.total} />,
          },
          { id: 'mcp', title: common('mcp'), content: <McpPanel sessionId={sessionId} /> },
        ]}
      />
    </>
  )
}
