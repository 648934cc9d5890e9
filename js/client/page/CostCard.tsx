import { Fragment } from 'react'
import type { Cost } from '../../wire.ts'
import { useQuery } from '../core/query.ts'
import { formatNumber } from '../core/text.ts'
import { useViewer } from '../core/viewer.ts'
import { Button, Tag } from '../ui/controls.tsx'
import { useOpen } from '../ui/Dialog.tsx'
import { Loaded } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { SettingsDialog } from './SettingsDialog.tsx'
import { TryDialog } from './TryDialog.tsx'
import { t } from './text.ts'

const LISTS = ['skills', 'mcp', 'clis'] as const

export function CostCard() {
  const cost = useQuery('/cost', useViewer())
  const open = useOpen()
  const percent = cost.data ? Math.floor(100 * (1 - cost.data.total / cost.data.stock)) : 0
  return (
    <section className="smc-cost" aria-label={t('cost')}>
      <div className="smc-line smc-wrap">
        <div className="smc-line smc-grow">
          <strong>{cost.data ? formatNumber(cost.data.total) : '–'}</strong>
          <span className="smc-hint">{t('perRequest')}</span>
          {percent > 0 && <Tag tone="good">{t('saving', { percent })}</Tag>}
        </div>
        <Button onClick={() => open((close) => <TryDialog onClose={close} />)}>{t('try')}</Button>
        <Button icon="sliders" onClick={() => open((close) => <SettingsDialog onClose={close} />)}>
          {t('settings')}
        </Button>
      </div>
      <Loaded query={cost}>{(data) => <Picture cost={data} />}</Loaded>
    </section>
  )
}

function Segment({ part, tokens, scale }: { part: string; tokens: number; scale: number }) {
  return tokens > 0 && <i data-part={part} style={{ width: `${(100 * tokens) / scale}%` }} />
}

/** Two scales, because beside a large library's stock cost the parts would be too thin to see. */
function Picture({ cost }: { cost: Cost }) {
  const listed = cost.total - cost.tools
  const nearScale = cost.tools + Math.max(listed, cost.budget)
  const farScale = Math.max(cost.total, cost.stock)
  return (
    <div className="smc-picture smc-hint">
      <div>
        <div className="smc-line">
          <span className="smc-grow">{t('budget')}</span>
          {t('used', { listed, budget: cost.budget })}
        </div>
        <div className="smc-bar">
          {LISTS.map((part) => (
            <Segment key={part} part={part} tokens={cost[part]} scale={nearScale} />
          ))}
          <Segment part="free" tokens={cost.budget - listed} scale={nearScale} />
          <Segment part="tools" tokens={cost.tools} scale={nearScale} />
        </div>
        <div className="smc-legend">
          {[...LISTS, 'tools' as const].map((part) => (
            <span key={part} title={part === 'tools' ? t('toolsHint') : undefined}>
              <i data-part={part} />
              {part === 'tools' ? t(part) : common(part)} {formatNumber(cost[part])}
            </span>
          ))}
        </div>
      </div>
      <div>
        {(['total', 'stock'] as const).map((part) => (
          <Fragment key={part}>
            <div className="smc-line">
              <span className="smc-grow">{t(part)}</span>
              {formatNumber(cost[part])}
            </div>
            <div className="smc-bar">
              <Segment part={part} tokens={cost[part]} scale={farScale} />
            </div>
          </Fragment>
        ))}
      </div>
      <p>
        {t(cost.fit)}
        {cost.pins > 0 && t('pins', { count: cost.pins })}
      </p>
    </div>
  )
}
