import type { SkillRow } from '../../wire.ts'
import { Pin, Row, Switch } from '../ui/controls.tsx'
import { useSkillActions } from './actions.ts'
import { t } from './text.ts'

export const CONTROLS = ['linked', 'inDefault', 'pinned'] as const

export function SkillControl({ skill, control }: { skill: SkillRow; control: (typeof CONTROLS)[number] }) {
  const actions = useSkillActions()
  const { slug, linked } = skill
  const shared = { label: t('control', { control: t(control), slug }), title: t(`${control}Hint`) }
  switch (control) {
    case 'linked':
      return <Switch {...shared} checked={linked} onChange={(on) => actions.link({ slug }, on)} />
    case 'inDefault':
      return (
        <Switch
          {...shared}
          checked={linked && skill.inDefault}
          disabled={!linked}
          onChange={(on) => actions.set.default([slug], on)}
        />
      )
    case 'pinned':
      return <Pin {...shared} checked={skill.pinned} onChange={(on) => actions.set.pinned([slug], on)} />
  }
}

/** The three controls with what each means; without a skill, only the meanings. */
export function ExplainedControls({ skill }: { skill?: SkillRow }) {
  return (
    <div>
      {CONTROLS.map((control) => (
        <Row key={control} title={t(control)} hint={t(`${control}Hint`)}>
          {skill && <SkillControl skill={skill} control={control} />}
        </Row>
      ))}
    </div>
  )
}
