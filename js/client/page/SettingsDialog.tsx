import { useState } from 'react'
import type { SettingsChange } from '../../wire.ts'
import { change, useQuery } from '../core/query.ts'
import { Row, Switch, TextInput } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { notifyFailure } from '../ui/notices.tsx'
import { Loaded, Note } from '../ui/states.tsx'
import { t } from './text.ts'

const SWITCHES = ['suggest', 'announceToAgent', 'enabled'] as const

const save = (settings: SettingsChange) => change('/settings/save', { settings })

export function SettingsDialog({ onClose }: { onClose(): void }) {
  const query = useQuery('/settings', {})
  return (
    <Dialog title={t('settings')} onClose={onClose}>
      <Loaded query={query}>
        {({ settings }) => (
          <div>
            <Budget saved={settings.catalogBudget} />
            {SWITCHES.map((name) => (
              <Row key={name} title={t(name)} hint={t(`${name}Hint`)}>
                <Switch label={t(name)} checked={settings[name]} onChange={(on) => save({ [name]: on })} />
              </Row>
            ))}
          </div>
        )}
      </Loaded>
    </Dialog>
  )
}

function Budget({ saved }: { saved: number }) {
  const [typed, setTyped] = useState<string>()
  // People type "8,000", and a Chinese keyboard gives full-width digits.
  const digits = typed
    ?.normalize('NFKC')
    .replace(/[\s,](?=\d{3})/g, '')
    .trim()
  const isWrong = digits !== undefined && !/^\d{1,9}$/.test(digits)
  function commit() {
    if (digits === undefined || isWrong) return
    save({ catalogBudget: Number(digits) }).then(() => setTyped(undefined), notifyFailure)
  }
  return (
    <>
      <Row title={t('catalogBudget')} hint={t('catalogBudgetHint')}>
        <TextInput
          label={t('catalogBudget')}
          inputMode="numeric"
          style={{ flex: '0 0 88px', textAlign: 'right' }}
          value={typed ?? String(saved)}
          aria-invalid={isWrong}
          onChange={setTyped}
          onBlur={commit}
          onKeyDown={({ key }) => key === 'Enter' && commit()}
        />
      </Row>
      {isWrong && typed && <Note tone="bad">{t('badBudget')}</Note>}
    </>
  )
}
