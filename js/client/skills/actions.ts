// What can be done to skills, one or many.
import { call } from '../core/api.ts'
import { change } from '../core/query.ts'
import { DEFAULT_ID, useViewer } from '../core/viewer.ts'
import { useReview } from '../ui/PlanDialog.tsx'
import { common } from '../ui/text.ts'
import { t } from './text.ts'

const MOVES = {
  adopt: '/skills/migrate',
  giveBack: '/skills/unmigrate',
  unregister: '/skills/unregister',
} as const

export function useSkillActions() {
  const { cwd } = useViewer()
  const review = useReview()
  const setters = {
    default: (slugs: string[], selected: boolean) =>
      change('/contexts/toggle', { sessionId: DEFAULT_ID, slugs, selected, cwd }),
    pinned: (slugs: string[], pinned: boolean) => change('/skills/pin', { slugs, pinned, cwd }),
  }
  return {
    set: setters,
    /** Gives the way back, if anything changed: the history holds only changes to files. */
    async setMany(state: keyof typeof setters, slugs: string[], on: boolean) {
      const wereOn = new Set((await call('/page/slugs', { state, cwd })).slugs)
      const changing = slugs.filter((slug) => wereOn.has(slug) !== on)
      if (changing.length === 0) return
      await setters[state](changing, on)
      return () => setters[state](changing, !on)
    },
    link: (which: { slug: string } | { slugs: string[] }, linked: boolean) =>
      change(linked ? '/skills/link' : '/skills/unlink', { ...which, cwd }),
    move: (move: keyof typeof MOVES, slugs: string[], onDone?: () => void) =>
      review({
        title: t(move),
        intro: t(`${move}Intro`),
        confirm: t(move),
        run: (dryRun) => call(MOVES[move], { slugs, cwd, dryRun }),
        onDone,
      }),
    delete: (slugs: string[], onDone?: () => void) =>
      review({
        title: t('deleteTitle'),
        intro: t('deleteIntro'),
        confirm: common('delete'),
        run: (dryRun) => call('/skills/delete', { slugs, cwd, dryRun }),
        onDone,
      }),
  }
}
