// Skills that stay where they are: in a folder of the user's, or of another agent's.
import { useState } from 'react'
import type { FoundSkill, FoundSkills } from '../../../wire.ts'
import { call } from '../../core/api.ts'
import { useQuery } from '../../core/query.ts'
import { Empty, Loaded } from '../../ui/states.tsx'
import { type Candidate, Chooser } from './Chooser.tsx'
import { SourceField } from './SourceField.tsx'
import { t } from './text.ts'

const AGENTS: Record<string, string> = {
  'claude-code': 'Claude Code',
  codex: 'Codex',
  cursor: 'Cursor',
  'gemini-cli': 'Gemini CLI',
}

function candidate({ sourcePath, name, description, knownAs }: FoundSkill, tag?: string): Candidate {
  return { id: sourcePath, name, description, known: Boolean(knownAs), tag }
}

const register = (paths: string[], dryRun: boolean) =>
  call('/skills/register', { items: paths.map((sourcePath) => ({ sourcePath })), dryRun })

export function FromFolder({ onDone }: { onDone(): void }) {
  const [found, setFound] = useState<FoundSkills>()
  async function find(dir: string) {
    setFound(undefined)
    setFound(await call('/skills/scan', { dir }))
  }
  return (
    <>
      <SourceField label={t('folderLabel')} example="~/my-skills" hint={t('folderHint')} onFind={find} />
      {found && (
        <Chooser
          candidates={found.items.map((item) => candidate(item))}
          problems={found.problems}
          add={register}
          onDone={onDone}
        />
      )}
    </>
  )
}

export function FromAgents({ onDone }: { onDone(): void }) {
  return (
    <Loaded query={useQuery('/skills/discover', {}, { live: false })}>
      {({ sources }) =>
        sources.length === 0 ? (
          <Empty title={t('noAgents')} hint={t('noAgentsHint')} />
        ) : (
          <>
            <p className="smc-hint">{t('agentsHint')}</p>
            <Chooser
              candidates={sources.flatMap(({ agent, items }) =>
                items.map((item) => candidate(item, AGENTS[agent] ?? agent)),
              )}
              problems={sources.flatMap(({ problems }) => problems)}
              add={register}
              onDone={onDone}
            />
          </>
        )
      }
    </Loaded>
  )
}
