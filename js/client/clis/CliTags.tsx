import type { CliRow, CliStatus } from '../../wire.ts'
import { Tag, type Tone } from '../ui/controls.tsx'
import { statuses, t } from './text.ts'

const TONES: Record<CliStatus, Tone> = {
  found: 'neutral',
  ok: 'good',
  slow: 'warn',
  silent: 'bad',
  broken: 'bad',
  'off-path': 'warn',
  missing: 'bad',
}

export function CliTags({ cli }: { cli: CliRow }) {
  return (
    <>
      {cli.status !== 'found' && <Tag tone={TONES[cli.status]}>{statuses(cli.status)}</Tag>}
      {cli.trusted === false && <Tag tone="warn">{t('untrusted')}</Tag>}
      {cli.needUpdate && <Tag tone="warn">{t('needUpdate')}</Tag>}
      {cli.apiKey?.present === false && <Tag tone="warn">{t('noKey')}</Tag>}
      {cli.requiredBy.length > 0 && <Tag>{t('neededBy', { count: cli.requiredBy.length })}</Tag>}
    </>
  )
}
