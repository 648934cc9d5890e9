import { useState } from 'react'
import type { Suggestions } from '../../wire.ts'
import { useQuery } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { Tag, TextInput } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { Empty, Loaded, Note } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { t } from './text.ts'

export function TryDialog({ onClose }: { onClose(): void }) {
  const [message, setMessage] = useState('')
  const suggestions = useQuery('/suggest', { message, ...useViewer() })
  const isOff = useQuery('/settings', {}).data?.settings.suggest === false
  return (
    <Dialog title={t('try')} onClose={onClose} tall>
      <p className="smc-hint">{t('tryHint')}</p>
      <TextInput
        label={t('request')}
        placeholder={t('requestExample')}
        value={message}
        onChange={setMessage}
        data-autofocus
      />
      {isOff && <Note tone="warn">{t('suggestOff')}</Note>}
      {message.trim() && <Loaded query={suggestions}>{(data) => <Results {...data} />}</Loaded>}
    </Dialog>
  )
}

function Results({ items, tokens }: Suggestions) {
  if (items.length === 0) return <Empty title={t('noSuggestion')} hint={t('noSuggestionHint')} />
  return (
    <>
      <BatchedList label={t('suggestions')} items={items}>
        {({ kind, id, description, words, adds }) => (
          <div className="smc-step">
            <div className="smc-line">
              <span className="smc-grow smc-clip">{id}</span>
              {kind !== 'skill' && <Tag>{common(kind === 'mcp' ? 'mcp' : 'clis')}</Tag>}
              <Tag tone={adds ? 'info' : 'neutral'}>{t(adds ?? 'listed')}</Tag>
            </div>
            <div className="smc-hint smc-clip">{description}</div>
            <div className="smc-line smc-wrap smc-hint">
              {t('matched')}
              {words.map((word) => (
                <Tag key={word}>{word}</Tag>
              ))}
            </div>
          </div>
        )}
      </BatchedList>
      <p className="smc-hint" role="status">
        {t('adds', { count: tokens })}
      </p>
    </>
  )
}
