declare module '*.css' {
  const text: string
  export default text
}

/** The parts of DSH's own kit that every supported version has. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, ReactElement, ReactNode } from 'react'

  export interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
    variant?: 'primary' | 'outline' | 'ghost'
    size?: 'sm' | 'md'
    icon?: ReactNode
  }
  export function Button(props: ButtonProps): ReactElement

  export function Switch(props: {
    checked: boolean
    onChange(checked: boolean): void
    label: string
    title?: string
    disabled?: boolean
  }): ReactElement
}
