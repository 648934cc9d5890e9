import type { Sight, SkillDetail } from '../../wire.ts'
import { useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'
import { useViewer } from '../core/viewer.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog, useOpen } from '../ui/Dialog.tsx'
import { FilePath } from '../ui/FilePath.tsx'
import { Markdown } from '../ui/Markdown.tsx'
import { ProblemText } from '../ui/problems.tsx'
import { Empty, Loaded, Note } from '../ui/states.tsx'
import { Tabs } from '../ui/Tabs.tsx'
import { common } from '../ui/text.ts'
import { useSkillActions } from './actions.ts'
import { ReadinessNote } from './readiness.tsx'
import { ExplainedControls } from './SkillControls.tsx'
import { places, t as skillText } from './text.ts'
import { UpdatesDialog } from './UpdatesDialog.tsx'

const t = texts({
  instructions: ['Instructions', '技能内容'],
  plain: ['Plain text', '纯文本'],
  switches: ['Switches', '开关'],
  origin: ['Source', '来源'],
  cost: ['Cost', '开销'],
  costs: [
    '{listing} tokens on every request while listed, {body} when loaded',
    '列出时每次请求 {listing} token；加载需 {body}',
  ],
  use: ['Use', '使用'],
  loads: ['Loaded {count} {count|time|times}', '已加载 {count} 次'],
  never: ['Never loaded', '从未加载'],
  check: ['Check for updates', '检查更新'],
  noText: ['There is no text to show', '没有可显示的内容'],
})

const sights = texts<Sight>({
  listed: ['The model sees it: its description is in every request.', '模型能看到它：每次请求都带有它的描述。'],
  shortened: [
    'The model sees it, with its description shortened to fit the budget.',
    '模型能看到它，但描述已按预算缩短。',
  ],
  named: [
    'The model sees its name, and gets its description with a matching request. Pin it to always send that.',
    '模型能看到它的名称，请求匹配时还会得到它的描述。置顶后会始终附带描述。',
  ],
  searchable: [
    'The model finds it when needed: it is suggested for matching requests and can be searched for. Pin it to list it always.',
    '模型会在需要时找到它：请求匹配时会推荐，也可以被搜索到。置顶后会始终列出。',
  ],
  off: [
    'The model is not told of it, because it is off by default. It can search for it and turn it on.',
    '它默认停用，所以不会告知模型。模型可以搜索到并自行启用。',
  ],
  unlinked: ['The model cannot use it, because it is not available.', '它已设为不可用，模型无法使用。'],
  'user-only': [
    'The model never sees it: its file sets disable-model-invocation.',
    '模型看不到它：技能文件设置了 disable-model-invocation。',
  ],
  duplicate: ['The model sees an identical copy instead.', '模型看到的是另一份相同的副本。'],
})

const SEEN: Sight[] = ['listed', 'shortened', 'named', 'searchable']

export function DetailDialog({ slug, onClose }: { slug: string; onClose(): void }) {
  const query = useQuery('/page/skill', { slug, ...useViewer() })
  const actions = useSkillActions()
  const open = useOpen()
  const { place, origin } = query.data ?? {}
  const move = place === 'stored' ? 'giveBack' : place === 'registered' ? 'unregister' : 'adopt'
  const footer = place && place !== 'provided' && (
    <>
      {origin && origin.kind !== 'upload' && (
        <Button onClick={() => open((close) => <UpdatesDialog slugs={[slug]} onClose={close} />)}>{t('check')}</Button>
      )}
      <Button onClick={() => actions.move(move, [slug], onClose)}>{skillText(move)}…</Button>
      {(place === 'native' || place === 'stored') && (
        <Button data-tone="bad" onClick={() => actions.delete([slug], onClose)}>
          {common('delete')}…
        </Button>
      )}
    </>
  )
  return (
    <Dialog title={slug} onClose={onClose} footer={footer} tall>
      <Loaded query={query}>{(detail) => <Detail {...detail} />}</Loaded>
    </Dialog>
  )
}

function Detail({ skill, place, origin, sight, listingTokens, bodyTokens }: SkillDetail) {
  const rendered = skill.content.trim() ? <Markdown text={skill.content} /> : <Empty title={t('noText')} />
  return (
    <>
      <p>{skill.description}</p>
      <Note tone={SEEN.includes(sight) ? 'info' : 'neutral'}>{sights(sight)}</Note>
      <ReadinessNote missing={skill.missing} />
      {skill.notes.map((note) => (
        <Note key={note.message} tone="warn">
          <ProblemText problem={note} />
        </Note>
      ))}
      <dl className="smc-facts">
        <dt>{skillText('place')}</dt>
        <dd>
          {places(place)} <FilePath path={skill.path} />
        </dd>
        {origin && (
          <>
            <dt>{t('origin')}</dt>
            <dd>
              <code>{[origin.location, origin.ref, origin.commit?.slice(0, 7)].filter(Boolean).join(' · ')}</code>
            </dd>
          </>
        )}
        <dt>{t('cost')}</dt>
        <dd>{t('costs', { listing: listingTokens, body: bodyTokens })}</dd>
        <dt>{t('use')}</dt>
        <dd>{skill.loads > 0 ? t('loads', { count: skill.loads }) : t('never')}</dd>
      </dl>
      <Tabs
        label={skill.slug}
        tabs={[
          { id: 'instructions', title: t('instructions'), content: rendered },
          { id: 'plain', title: t('plain'), content: <pre>{skill.content}</pre> },
          { id: 'switches', title: t('switches'), content: <ExplainedControls skill={skill} /> },
        ]}
      />
    </>
  )
}
