import { createContext, Fragment, type ReactNode, useCallback, useContext, useRef, useState } from 'react'
import { IconButton } from './controls.tsx'
import { Layer } from './Layer.tsx'
import { NoticeOutlet } from './notices.tsx'
import { common } from './text.ts'

interface Props {
  title: string
  onClose(): void
  /** The buttons at the bottom. */
  footer?: ReactNode
  /** Called by Enter in a field, and by a button with `type="submit"`. */
  onSubmit?(): void
  /** A fixed height, for content that changes while it is open. */
  tall?: boolean
  children: ReactNode
}

/** Give the control that should start with the focus `data-autofocus`. */
export function Dialog({ title, onClose, footer, onSubmit, tall, children }: Props) {
  return (
    <Layer label={title} className={tall ? 'smc-dialog smc-tall' : 'smc-dialog'} onClose={onClose}>
      <form
        className="smc-frame"
        onSubmit={(event) => {
          event.preventDefault()
          onSubmit?.()
        }}
      >
        <div className="smc-frame-head">
          <h2 className="smc-grow">{title}</h2>
          <IconButton icon="close" label={common('close')} onClick={onClose} />
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <div className="smc-frame-body smc-scroll smc-stack" tabIndex={0}>
          {children}
        </div>
        <NoticeOutlet />
        {footer && <div className="smc-frame-foot">{footer}</div>}
      </form>
    </Layer>
  )
}

type Render = (close: () => void) => ReactNode

const OpenContext = createContext<(render: Render) => void>(() => {})

/** `open((close) => <Dialog onClose={close} …/>)`. The dialog outlives the row or menu that opened it. */
export const useOpen = () => useContext(OpenContext)

export function DialogStack({ children }: { children: ReactNode }) {
  const [dialogs, setDialogs] = useState<{ key: number; render: Render }[]>([])
  const count = useRef(0)
  const open = useCallback((render: Render) => {
    const key = count.current++
    setDialogs((all) => [...all, { key, render }])
  }, [])
  return (
    <OpenContext.Provider value={open}>
      {children}
      {dialogs.map(({ key, render }) => (
        <Fragment key={key}>{render(() => setDialogs((all) => all.filter((other) => other.key !== key)))}</Fragment>
      ))}
    </OpenContext.Provider>
  )
}
