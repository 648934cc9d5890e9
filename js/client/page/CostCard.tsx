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

const PARTS = ['skills', 'mcp', 'clis', 'tools'] as const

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

/** Three bars on one scale. The numbers stand beside them, so the bars themselves say nothing to a screen reader. */
function Picture({ cost }: { cost: Cost }) {
  const scale = Math.max(cost.total, cost.stock, cost.budget, 1)
  const bar = (title: string, total: number, parts: [string, number][]) => (
    <>
      <dt>{title}</dt>
      <dd>
        <span className="smc-bar">
          {parts.map(
            ([part, tokens]) =>
              tokens > 0 && <i key={part} data-part={part} style={{ width: `${(100 * tokens) / scale}%` }} />,
          )}
        </span>
        <span>{formatNumber(total)}</span>
      </dd>
    </>
  )
  const parts = PARTS.map((part): [string, number] => [part, cost[part]])
  return (
    <>
      <dl className="smc-bars">
        {bar(t('now'), cost.total, parts)}
        {bar(t('budget'), cost.budget, [['budget', cost.budget]])}
        {bar(t('stock'), cost.stock, [['stock', cost.stock]])}
      </dl>
      <div className="smc-legend smc-hint">
        {PARTS.map((part) => (
          <span key={part} title={part === 'tools' ? t('toolsHint') : undefined}>
            <i data-part={part} />
            {part === 'tools' ? t(part) : common(part)} {formatNumber(cost[part])}
          </span>
        ))}
      </div>
      <div className="smc-hint">
        {t(cost.fit)}
        {cost.pins > 0 && t('pins', { count: cost.pins })}
      </div>
    </>
  )
}
