import type { ServerRow } from '../../wire.ts'
import { change, useAction } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog, useOpen } from '../ui/Dialog.tsx'
import { Failed, Note } from '../ui/states.tsx'
import { t } from './text.ts'

/** Shows nothing without servers. */
export function TrustOffer({ servers }: { servers: ServerRow[] }) {
  const open = useOpen()
  // The dialog keeps the rows that it was opened with, so what is trusted is what was read.
  const review = () => open((close) => <TrustDialog servers={servers} onClose={close} />)
  if (servers.length === 0) return null
  return (
    <Note tone="warn" action={<Button onClick={review}>{t('review')}</Button>}>
      {t('untrustedHint', { count: servers.length })}
    </Note>
  )
}

function TrustDialog({ servers, onClose }: { servers: ServerRow[]; onClose(): void }) {
  const { cwd } = useViewer()
  const action = useAction()
  async function trust() {
    for (const { name, digest } of servers) await change('/mcp/trust', { name, cwd, digests: digest ? [digest] : [] })
    onClose()
  }
  const footer = (
    <Button size="md" variant="primary" type="submit" disabled={action.busy}>
      {t('trust')}
    </Button>
  )
  return (
    <Dialog title={t('trustTitle')} onClose={onClose} footer={footer} onSubmit={() => action.run(trust)}>
      <p>{t('trustHint')}</p>
      <Failed problem={action.problem} />
      {servers.map(({ name, command, args, env, cwd, url, headers }) => (
        <div key={name} className="smc-field">
          <h3>{name}</h3>
          <pre>{JSON.stringify({ command, args, env, cwd, url, headers }, null, 2)}</pre>
        </div>
      ))}
    </Dialog>
  )
}
