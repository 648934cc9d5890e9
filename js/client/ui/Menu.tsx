import { type MouseEvent, useState } from 'react'
import { Button, IconButton } from './controls.tsx'
import { Icon } from './Icon.tsx'
import { beside, Layer } from './Layer.tsx'
import { notifyFailure } from './notices.tsx'
import { moveFocus } from './Tabs.tsx'

const WIDTH = 240

export interface MenuItem {
  title: string
  /** A rejection becomes a notice. */
  onSelect(): unknown
  danger?: boolean
  disabled?: boolean
}

/** A button with `label` on it or, with `dots`, an icon that has it as its name. */
export function Menu({ label, dots, items }: { label: string; dots?: boolean; items: MenuItem[] }) {
  const [anchor, setAnchor] = useState<Element>()
  const close = () => setAnchor(undefined)
  const trigger = {
    'aria-haspopup': 'menu',
    'aria-expanded': anchor !== undefined,
    onClick: (event: MouseEvent) => setAnchor(event.currentTarget),
  } as const
  return (
    <>
      {dots ? (
        <IconButton icon="more" label={label} {...trigger} />
      ) : (
        <Button {...trigger}>
          {label}
          <Icon name="down" />
        </Button>
      )}
      {anchor && (
        <Layer label={label} className="smc-menu" style={beside(anchor, WIDTH, 'right')} onClose={close} light>
          <div role="menu" aria-label={label} onKeyDown={(event) => moveFocus(event, 'ArrowUp', 'ArrowDown')}>
            {items.map(({ title, onSelect, danger, disabled }) => (
              <button
                key={title}
                type="button"
                role="menuitem"
                data-tone={danger ? 'bad' : undefined}
                disabled={disabled}
                onClick={() => {
                  close()
                  Promise.resolve(onSelect()).catch(notifyFailure)
                }}
              >
                {title}
              </button>
            ))}
          </div>
        </Layer>
      )}
    </>
  )
}
