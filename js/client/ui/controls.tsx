import { type InputHTMLAttributes, type ReactNode, useState } from 'react'
import { Icon, type IconName } from './Icon.tsx'
import { type ButtonProps, Button as DshButton, Switch as DshSwitch } from './kit.tsx'
import { notifyFailure } from './notices.tsx'

/** DSH's button; small and outlined unless told otherwise. */
export function Button({ icon, ...props }: Omit<ButtonProps, 'icon'> & { icon?: IconName }) {
  return <DshButton variant="outline" size="sm" className="smc-button" icon={icon && <Icon name={icon} />} {...props} />
}

export function IconButton({ icon, label, ...props }: Omit<ButtonProps, 'icon'> & { icon: IconName; label: string }) {
  return (
    <button type="button" className="smc-icon-button" aria-label={label} title={label} {...props}>
      <Icon name={icon} />
    </button>
  )
}

interface ToggleProps {
  checked: boolean
  /** If it returns a promise, the new state shows until that settles, and a rejection becomes a notice. */
  onChange(checked: boolean): unknown
  label: string
  title?: string
  disabled?: boolean
}

function useOptimistic({ checked, onChange }: ToggleProps) {
  const [wanted, setWanted] = useState<boolean>()
  async function toggle() {
    if (wanted !== undefined) return
    setWanted(!checked)
    await Promise.resolve(onChange(!checked)).catch(notifyFailure)
    setWanted(undefined)
  }
  return [wanted ?? checked, toggle] as const
}

export function Switch(props: ToggleProps) {
  const [checked, toggle] = useOptimistic(props)
  return <DshSwitch {...props} checked={checked} onChange={toggle} />
}

export function Pin(props: ToggleProps) {
  const [checked, toggle] = useOptimistic(props)
  const { label, title, disabled } = props
  return <IconButton icon="pin" {...{ label, title, disabled }} aria-pressed={checked} onClick={toggle} />
}

export function Checkbox({ label, mixed = false, ...props }: ToggleProps & { mixed?: boolean }) {
  return (
    <input
      {...props}
      type="checkbox"
      aria-label={label}
      ref={(box) => {
        if (box) box.indeterminate = mixed
      }}
      onChange={({ target }) => props.onChange(target.checked)}
    />
  )
}

type TextProps = Omit<InputHTMLAttributes<HTMLInputElement>, 'onChange'> & {
  label: string
  value: string
  onChange(value: string): void
}

export function TextInput({ label, onChange, ...props }: TextProps) {
  return (
    <input
      className="smc-input"
      aria-label={label}
      autoComplete="off"
      spellCheck={false}
      onChange={({ target }) => onChange(target.value)}
      {...props}
    />
  )
}

export function SearchBox(props: TextProps) {
  return (
    <span className="smc-search">
      <Icon name="search" />
      <TextInput type="search" placeholder={props.label} {...props} />
    </span>
  )
}

export function Select<Value extends string>(props: {
  label: string
  value: Value
  options: (readonly [value: Value, text: string])[]
  onChange(value: Value): void
}) {
  return (
    <span className="smc-select">
      <select aria-label={props.label} value={props.value} onChange={(e) => props.onChange(e.target.value as Value)}>
        {props.options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
      <Icon name="down" />
    </span>
  )
}

export type Tone = 'neutral' | 'info' | 'good' | 'warn' | 'bad'

export function Tag({ tone = 'neutral', title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className="smc-tag" data-tone={tone} title={title}>
      {children}
    </span>
  )
}

/** A line as in DSH's own settings: a title over a hint, and controls on the right. */
export function Row({ title, hint, children }: { title: ReactNode; hint?: ReactNode; children?: ReactNode }) {
  return (
    <div className="smc-row">
      <div className="smc-grow">
        <div className="smc-row-title">{title}</div>
        {hint && <div className="smc-hint">{hint}</div>}
      </div>
      {children}
    </div>
  )
}
