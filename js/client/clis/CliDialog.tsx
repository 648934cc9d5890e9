import { Fragment } from 'react'
import type { CliRow } from '../../wire.ts'
import { call } from '../core/api.ts'
import { change, useAction, useQuery } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Tag } from '../ui/controls.tsx'
import { Dialog, useOpen } from '../ui/Dialog.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { Failed, Loaded, Note, Progress } from '../ui/states.tsx'
import { CliTags } from './CliTags.tsx'
import { advice, t } from './text.ts'

const SKILLS_NAMED = 20

/** Shows what is known. Nothing runs until the user asks. */
export function CliDialog({ name, onClose }: { name: string; onClose(): void }) {
  const { cwd } = useViewer()
  const query = useQuery('/cli/detail', { name, cwd })
  const action = useAction()
  const probe = () => action.busy || action.run(() => change('/cli/probe', { name, cwd, refresh: true }))
  const footer = (
    <>
      {action.busy && <Progress />}
      <Button size="md" variant="primary" onClick={probe}>
        {t('probe')}
      </Button>
    </>
  )
  return (
    <Dialog title={name} onClose={onClose} footer={footer}>
      <Failed problem={action.problem} />
      <Loaded query={query}>
        {({ cli, subcommands, help }) => (
          <>
            {cli.purpose && <p>{cli.purpose}</p>}
            <State cli={cli} />
            {subcommands.length > 0 && (
              <>
                <h3>{t('subcommands')}</h3>
                <div className="smc-line smc-wrap">
                  {subcommands.map((word) => (
                    <Tag key={word}>{word}</Tag>
                  ))}
                </div>
              </>
            )}
            {help && (
              <>
                <h3>{t('help')}</h3>
                {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
                <pre className="smc-columns" tabIndex={0}>
                  {help}
                </pre>
              </>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  )
}

function State({ cli }: { cli: CliRow }) {
  const open = useOpen()
  const review = () => open((close) => <TrustDialog name={cli.name} onClose={close} />)
  const { apiKey, requiredBy } = cli
  const facts = [
    [t('command'), cli.command !== cli.path && cli.command],
    [t('path'), cli.path],
    [t('version'), cli.version],
    [t('apiKey'), apiKey?.present ? t('keyPresent') : (apiKey?.error ?? apiKey?.status)],
    [t('broughtBy'), cli.skill],
    [t('requiredBy'), requiredBy.slice(0, SKILLS_NAMED).join(', ') + (requiredBy.length > SKILLS_NAMED ? ', …' : '')],
  ] as const
  const hint = advice.find(cli.status)
  return (
    <>
      <div className="smc-line smc-wrap">
        <CliTags cli={cli} />
      </div>
      {cli.trusted === false && (
        <Note tone="warn" action={<Button onClick={review}>{t('review')}</Button>}>
          {t('untrustedHint')}
        </Note>
      )}
      {cli.fault ? <Failed problem={{ code: cli.fault, message: cli.error ?? '' }} /> : hint && <Note>{hint}</Note>}
      <dl className="smc-facts">
        {facts
          .filter(([, value]) => value)
          .map(([label, value]) => (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
      </dl>
    </>
  )
}

function TrustDialog({ name, onClose }: { name: string; onClose(): void }) {
  const { cwd } = useViewer()
  // What the user reads must hold still.
  const query = useQuery('/cli/scripts', { name, cwd }, { live: false })
  const action = useAction()
  async function trust() {
    await call('/cli/trust', { name, cwd, digest: query.data?.digest })
    await change('/cli/probe', { name, cwd })
    onClose()
  }
  const footer = (
    <Button size="md" variant="primary" type="submit" disabled={action.busy || !query.data}>
      {t('trust')}
    </Button>
  )
  return (
    <Dialog title={t('trustTitle', { name })} onClose={onClose} footer={footer} onSubmit={() => action.run(trust)}>
      <p>{t('trustHint')}</p>
      <Failed problem={action.problem} onRetry={() => action.run(query.reload)} />
      <Loaded query={query}>
        {({ script, folder, files }) => (
          <>
            <pre>{script}</pre>
            <h3>{t('files')}</h3>
            <div className="smc-hint">{folder}</div>
            <BatchedList label={t('files')} items={files}>
              {(file) => <code>{file}</code>}
            </BatchedList>
          </>
        )}
      </Loaded>
    </Dialog>
  )
}
