// Named sets of skills.
import { useState } from 'react'
import type { SetRow } from '../../wire.ts'
import { call } from '../core/api.ts'
import { change, useAction, useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { DEFAULT_ID, useViewer } from '../core/viewer.ts'
import { Button, Row, TextInput } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { BatchedList } from '../ui/lists.tsx'
import { Menu } from '../ui/Menu.tsx'
import { notify, notifyFailure } from '../ui/notices.tsx'
import { Empty, Failed, Loaded, Note } from '../ui/states.tsx'
import { common } from '../ui/text.ts'
import { t as skillText } from './text.ts'

const t = texts({
  intro: [
    'A set is a named group of skills. Make it the default here, or apply it to one conversation with Tools, under the message box.',
    '组合是一组命名的技能。可以在这里设为默认，也可以通过输入框下方的“工具”应用到单个对话。',
  ],
  none: ['No sets yet', '还没有组合'],
  noneHint: [
    'Tick some skills in the list, then choose Actions → Save as a set.',
    '在列表中勾选技能，然后选择“批量操作 → 保存为组合”。',
  ],
  missing: [' · {count} no longer installed', ' · {count} 个已不存在'],
  every: ['Every skill', '全部技能'],
  everyHint: ['Including those that arrive later.', '包括以后加入的技能。'],
  makeDefault: ['Use as default', '设为默认'],
  addToDefault: ['Add to the default', '加入默认'],
  moreFor: ['More for {name}', '{name} 的更多操作'],
  applied: ['Applied “{name}”.', '已应用“{name}”。'],
  deleted: ['Deleted the set “{name}”.', '已删除组合“{name}”。'],
  saved: ['Saved the set “{name}”.', '已保存组合“{name}”。'],
  saveTitle: ['Save as a set', '保存为组合'],
  name: ['Name of the set', '组合名称'],
  replaces: ['This replaces the set of that name.', '这会替换同名的组合。'],
})

/** Applies a set to the conversation in view, or else to the default. */
export function useApplySet() {
  const { cwd, sessionId = DEFAULT_ID } = useViewer()
  return async (name: string, add = false) => {
    const outcome = await change('/sets/apply', { name, add, sessionId, cwd })
    notify(t('applied', { name }), outcome.change)
  }
}

export function SetsDialog({ onClose }: { onClose(): void }) {
  const query = useQuery('/sets', useViewer())
  return (
    <Dialog title={skillText('sets')} onClose={onClose}>
      <p className="smc-hint">{t('intro')}</p>
      <EverySkill />
      <Loaded query={query}>
        {({ sets }) =>
          sets.length === 0 ? (
            <Empty title={t('none')} hint={t('noneHint')} />
          ) : (
            <BatchedList label={skillText('sets')} items={sets}>
              {(set) => <SetLine {...set} />}
            </BatchedList>
          )
        }
      </Loaded>
    </Dialog>
  )
}

/** The way back from a default that is a set. */
function EverySkill() {
  const target = { sessionId: DEFAULT_ID, cwd: useViewer().cwd }
  const isNarrowed = useQuery('/contexts/get', target).data?.selection.configured
  async function reset() {
    const { slugs } = await call('/page/slugs', { state: 'off', cwd: target.cwd })
    await change('/contexts/reset', target)
    const undo = () => change('/contexts/toggle', { ...target, slugs, selected: false })
    notify(t('applied', { name: t('every') }), slugs.length > 0 ? undo : undefined)
  }
  if (!isNarrowed) return null
  return (
    <Row title={t('every')} hint={t('everyHint')}>
      <Button onClick={() => reset().catch(notifyFailure)}>{t('makeDefault')}</Button>
    </Row>
  )
}

function SetLine({ name, slugs, missing }: SetRow) {
  const apply = useApplySet()
  const remove = async () => notify(t('deleted', { name }), (await change('/sets/delete', { name })).change)
  const count = skillText('count', { count: slugs.length })
  const gone = missing.length > 0 ? t('missing', { count: missing.length }) : ''
  return (
    <Row title={name} hint={<div className="smc-clip">{`${count}${gone} · ${slugs.slice(0, 20).join(', ')}`}</div>}>
      <Button onClick={() => apply(name).catch(notifyFailure)}>{t('makeDefault')}</Button>
      <Menu
        dots
        label={t('moreFor', { name })}
        items={[
          { title: t('addToDefault'), onSelect: () => apply(name, true) },
          { title: common('delete'), danger: true, onSelect: remove },
        ]}
      />
    </Row>
  )
}

/** Without `slugs`, it saves what is on in the conversation. */
export function SaveSetDialog({ slugs, onClose }: { slugs?: string[]; onClose(): void }) {
  const viewer = useViewer()
  const [name, setName] = useState('')
  const action = useAction()
  const isTaken = useQuery('/sets', viewer, { live: false }).data?.sets.some((set) => set.name === name.trim())
  async function save() {
    const outcome = await change('/sets/save', { name, slugs, ...viewer })
    onClose()
    notify(t('saved', { name }), outcome.change)
  }
  const footer = (
    <Button size="md" variant="primary" type="submit" disabled={action.busy || !name.trim()}>
      {common('save')}
    </Button>
  )
  return (
    <Dialog title={t('saveTitle')} onClose={onClose} footer={footer} onSubmit={() => action.run(save)}>
      <TextInput label={t('name')} placeholder={t('name')} value={name} onChange={setName} data-autofocus />
      {isTaken && <Note tone="warn">{t('replaces')}</Note>}
      <Failed problem={action.problem} />
    </Dialog>
  )
}
