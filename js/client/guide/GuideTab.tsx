import { call } from '../core/api.ts'
import { Button, Row } from '../ui/controls.tsx'
import { useReview } from '../ui/PlanDialog.tsx'
import { Clients } from './Clients.tsx'
import { Command } from './Command.tsx'
import { Doctor } from './Doctor.tsx'
import { t } from './text.ts'

export function GuideTab() {
  const review = useReview()
  const eject = () =>
    review({
      title: t('eject'),
      intro: t('ejectHint'),
      confirm: t('confirmEject'),
      run: (dryRun) => call('/eject', { dryRun }),
    })
  return (
    <>
      <h3>{t('how')}</h3>
      <p>{t('intro')}</p>
      <Diagram />
      <p className="smc-hint">{t('conversation')}</p>
      <p className="smc-hint">{t('safe')}</p>
      <Doctor />
      <Command />
      <Clients />
      <h3>{t('leave')}</h3>
      <Row title={t('eject')} hint={t('ejectHint')}>
        <Button onClick={eject}>{t('preview')}</Button>
      </Row>
    </>
  )
}

function Diagram() {
  const box = (name: 'installed' | 'listed' | 'suggested' | 'searched' | 'model', role: string) => (
    <div data-role={role}>
      <b>{t(name)}</b> <span className="smc-hint">{t(`${name}Hint`)}</span>
    </div>
  )
  return (
    <figure className="smc-diagram" aria-label={t('how')}>
      {box('installed', 'start')}
      {box('listed', 'way')}
      {box('suggested', 'way')}
      {box('searched', 'way')}
      {box('model', 'end')}
    </figure>
  )
}
