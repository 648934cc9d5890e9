// The two places from which the panel opens.
import { type MouseEvent, useState } from 'react'
import { useCell } from '../core/cell.ts'
import { language } from '../core/text.ts'
import { type SlotProps, useConversation } from '../dsh.ts'
import { Icon } from '../ui/Icon.tsx'
import { Panel } from './Panel.tsx'
import { t } from './text.ts'

function usePanel(props: SlotProps, sessionId?: string) {
  const viewer = useConversation(props, sessionId)
  const [anchor, setAnchor] = useState<Element>()
  useCell(language)
  const trigger = {
    'aria-haspopup': 'dialog',
    'aria-expanded': anchor !== undefined,
    title: t('title'),
    onClick: (event: MouseEvent) => setAnchor(event.currentTarget),
  } as const
  return { trigger, panel: anchor && <Panel anchor={anchor} viewer={viewer} onClose={() => setAnchor(undefined)} /> }
}

export function ComposerButton(props: SlotProps & { sessionId: string }) {
  const { trigger, panel } = usePanel(props, props.sessionId)
  return (
    <>
      <button type="button" className="smc-composer-button" {...trigger}>
        <Icon name="toolbox" />
        {t('button')}
      </button>
      {panel}
    </>
  )
}

export function SidebarButton(props: SlotProps & { wide: boolean }) {
  const { trigger, panel } = usePanel(props)
  return (
    <>
      <button
        type="button"
        className="smc-sidebar-button"
        data-wide={props.wide}
        aria-label={t('sidebar')}
        {...trigger}
      >
        <Icon name="toolbox" />
        {props.wide && <span className="smc-clip">{t('sidebar')}</span>}
      </button>
      {panel}
    </>
  )
}
