// Skills that are copied into the library: from a repository, or from an uploaded file.
import { type DragEvent, useRef, useState } from 'react'
import type { SourcePreview } from '../../../wire.ts'
import { call, Failure, type Input } from '../../core/api.ts'
import { useAction } from '../../core/query.ts'
import { Button } from '../../ui/controls.tsx'
import { Failed, Progress } from '../../ui/states.tsx'
import { Chooser } from './Chooser.tsx'
import { SourceField } from './SourceField.tsx'
import { t } from './text.ts'

/** DSH takes requests of 300 MiB, and base64 adds a third. */
const UPLOAD_MIB = 200

type Source = Input<'/sources/preview'>

function useSource(onDone: () => void) {
  const [found, setFound] = useState<SourcePreview & { source: Source }>()
  async function look(source: Source) {
    setFound(undefined)
    setFound({ ...(await call('/sources/preview', source)), source })
  }
  const chooser = found && (
    <Chooser
      candidates={found.items.map(({ folder, name, description, knownAs }) => ({
        id: folder || name,
        name,
        description,
        known: Boolean(knownAs),
      }))}
      problems={found.problems}
      add={(skills, dryRun) =>
        call('/skills/install', { ...found.source, commit: found.origin.commit, skills, dryRun })
      }
      onDone={onDone}
    />
  )
  return { look, chooser }
}

export function FromGit({ onDone }: { onDone(): void }) {
  const { look, chooser } = useSource(onDone)
  return (
    <>
      <SourceField
        label={t('gitLabel')}
        example="owner/repo"
        hint={t('gitHint')}
        onFind={(source) => look({ source })}
      />
      {chooser}
    </>
  )
}

function asBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    if (file.size > UPLOAD_MIB << 20) {
      throw new Failure({ code: 'too-large', path: file.name, message: `an upload may have ${UPLOAD_MIB} MiB` })
    }
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '')
    reader.onerror = () => reject(new Failure({ code: 'unreadable-drop', path: file.name, message: `${reader.error}` }))
    reader.readAsDataURL(file)
  })
}

export function FromFile({ onDone }: { onDone(): void }) {
  const { look, chooser } = useSource(onDone)
  const picker = useRef<HTMLInputElement>(null)
  const [name, setName] = useState<string>()
  const action = useAction()
  function take(files: FileList | null) {
    const file = files?.[0]
    if (!file) return
    setName(file.name)
    action.run(async () => look({ upload: { name: file.name, base64: await asBase64(file) } }))
  }
  function drop(event: DragEvent) {
    event.preventDefault()
    take(event.dataTransfer.files)
  }
  return (
    <>
      <fieldset className="smc-empty smc-drop" aria-label={t('file')} onDrop={drop}>
        {name ?? t('drop')}
        <span className="smc-hint">{t('fileHint')}</span>
        <Button disabled={action.busy} onClick={() => picker.current?.click()}>
          {t('chooseFile')}
        </Button>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) => {
            take(target.files)
            target.value = ''
          }}
        />
      </fieldset>
      {action.busy && <Progress />}
      <Failed problem={action.problem} />
      {!action.busy && !action.problem && chooser}
    </>
  )
}
