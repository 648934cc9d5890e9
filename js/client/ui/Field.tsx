// Form fields with a label that can be seen.
import { type ComponentProps, useId } from 'react'
import { TextInput } from './controls.tsx'

type Props = ComponentProps<typeof TextInput> & { hint?: string; rows?: number }

/** With `rows`, it takes several lines. */
export function Field({ hint, rows, ...props }: Props) {
  const id = useId()
  const described = { id, 'aria-describedby': hint && `${id}-hint` }
  return (
    <div className="smc-field">
      <label htmlFor={id}>{props.label}</label>
      {rows ? (
        <textarea
          {...described}
          className="smc-input"
          rows={rows}
          style={{ minHeight: `${rows + 0.7}lh` }}
          spellCheck={false}
          placeholder={props.placeholder}
          value={props.value}
          onChange={({ target }) => props.onChange(target.value)}
        />
      ) : (
        <TextInput {...described} {...props} />
      )}
      {hint && (
        <div id={`${id}-hint`} className="smc-hint">
          {hint}
        </div>
      )}
    </div>
  )
}
