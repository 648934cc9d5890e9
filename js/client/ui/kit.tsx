// The two controls that we take from DSH's own kit, and plain ones for a DSH that no longer has them.
import type { ButtonHTMLAttributes, ReactNode } from 'react'
import { guard, report } from '../../guard.ts'

export interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  variant?: 'primary' | 'outline' | 'ghost'
  size?: 'sm' | 'md'
  icon?: ReactNode
}

interface SwitchProps {
  checked: boolean
  onChange(checked: boolean): void
  label: string
  title?: string
  disabled?: boolean
}

function PlainButton({ variant: _variant, size: _size, icon, children, ...props }: ButtonProps) {
  return (
    <button type="button" {...props}>
      {icon}
      {children}
    </button>
  )
}

function PlainSwitch({ label, checked, onChange, ...props }: SwitchProps) {
  const shown = { ...props, checked, 'aria-label': label }
  return <input type="checkbox" role="switch" aria-checked={checked} {...shown} onChange={() => onChange(!checked)} />
}

type Kit = { Button?: typeof PlainButton; Switch?: typeof PlainSwitch }

export const { Button = PlainButton, Switch = PlainSwitch } =
  guard((): Kit => require('@deepseek-ai/dsh-client-ui-primitives'), report)() ?? {}
