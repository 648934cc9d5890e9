import type { ReactNode } from 'react'
import type { ListedSkill } from '../../wire.ts'
import { Tag } from '../ui/controls.tsx'
import { headline } from '../ui/problems.tsx'
import { ReadinessTag } from './readiness.tsx'
import { places, t } from './text.ts'

/** A row's two lines. `children` are further tags. */
export function SkillSummary({ skill, children }: { skill: ListedSkill; children?: ReactNode }) {
  const [note] = skill.notes
  return (
    <>
      <span className="smc-line">
        <span className="smc-clip smc-row-title">{skill.slug}</span>
        {children}
        {(skill.place === 'workspace' || skill.place === 'provided') && <Tag>{places(skill.place)}</Tag>}
        {!skill.modelInvocable && <Tag>{t('userOnly')}</Tag>}
        <ReadinessTag missing={skill.missing} />
        {note && (
          <Tag tone="warn" title={headline(note)}>
            {t(skill.shadowedBy ? 'namesake' : 'repaired')}
          </Tag>
        )}
      </span>
      <span className="smc-hint smc-clip">{skill.description}</span>
    </>
  )
}
