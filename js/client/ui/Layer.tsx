import { type CSSProperties, type DragEvent, type ReactNode, type SyntheticEvent, useLayoutEffect, useRef } from 'react'
import { createPortal } from 'react-dom'
import { language } from '../core/text.ts'

/** React bubbles events through a portal, up to DSH's composer or settings, which would act on them. */
const contain = (event: SyntheticEvent) => event.stopPropagation()

/** A file dropped on a layer is no attachment for DSH, and no page for the browser to open. */
function containDrag(event: DragEvent): void {
  contain(event)
  if (event.dataTransfer.types.includes('Files')) event.preventDefault()
}

interface Props {
  label: string
  className: string
  style?: CSSProperties
  onClose(): void
  /** A click outside closes it too. Not for anything that holds typed text. */
  light?: boolean
  children: ReactNode
}

/**
 * The browser's modal dialog, which holds the focus and gives it back. DSH's own does neither on 0.1.5, and there
 * its Escape closes Settings as well.
 */
export function Layer({ label, className, style, onClose, light, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const dialog = ref.current
    const keepFromDsh = (event: KeyboardEvent) => ['Escape', 'Tab'].includes(event.key) && event.stopPropagation()
    window.addEventListener('keydown', keepFromDsh, true)
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('[data-autofocus]')?.focus()
    return () => {
      window.removeEventListener('keydown', keepFromDsh, true)
      dialog?.close()
    }
  }, [])
  return createPortal(
    <dialog
      ref={ref}
      className={`smc ${className}`}
      style={style}
      lang={language.get()}
      aria-label={label}
      onClose={(event) => {
        contain(event)
        onClose()
      }}
      onClick={(event) => {
        contain(event)
        if (light && event.target === event.currentTarget) onClose()
      }}
      onKeyDown={contain}
      onMouseDown={contain}
      onPointerDown={contain}
      onSubmit={contain}
      onDragEnter={containDrag}
      onDragOver={containDrag}
      onDragLeave={contain}
      onDrop={containDrag}
    >
      {children}
    </dialog>,
    document.body,
  )
}

/** Places a layer of that size against `anchor`, on the side with more room. */
export function beside(anchor: Element, width: number, align: 'left' | 'right'): CSSProperties {
  const GAP = 6
  const MARGIN = 12
  const { top, bottom, left, right } = anchor.getBoundingClientRect()
  const start = Math.min(align === 'left' ? left : right - width, innerWidth - width - MARGIN)
  const side = top > innerHeight - bottom ? { bottom: innerHeight - top + GAP } : { top: bottom + GAP }
  const maxHeight = Math.max(top, innerHeight - bottom) - GAP - MARGIN
  return { inset: 'auto', margin: 0, ...side, left: Math.max(MARGIN, start), width, maxHeight }
}
