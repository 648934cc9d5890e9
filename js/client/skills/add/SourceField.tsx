import { useState } from 'react'
import { useAction } from '../../core/query.ts'
import { Button, TextInput } from '../../ui/controls.tsx'
import { Failed, Progress } from '../../ui/states.tsx'
import { t } from './text.ts'

interface Props {
  label: string
  example: string
  hint: string
  onFind(source: string): Promise<void>
}

export function SourceField({ label, example, hint, onFind }: Props) {
  const [source, setSource] = useState('')
  const action = useAction()
  return (
    <>
      <p className="smc-hint">{hint}</p>
      <div className="smc-line">
        <TextInput label={label} placeholder={example} value={source} onChange={setSource} data-autofocus />
        <Button type="submit" disabled={action.busy || !source.trim()} onClick={() => action.run(() => onFind(source))}>
          {t('find')}
        </Button>
      </div>
      {action.busy && <Progress />}
      <Failed problem={action.problem} />
    </>
  )
}
