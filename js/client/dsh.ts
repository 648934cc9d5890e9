// All that the client uses of DSH, but for two controls (ui/kit.tsx).
import type { ComponentType } from 'react'
import type { Guarded } from '../guard.ts'

type Dispose = () => void

export interface Context {
  effect(start: Guarded<() => Dispose | undefined>): void
  inject(services: ('locale' | 'slots')[], apply: Guarded<(ctx: Context) => void>): void
  locale: { getSnapshot(): { active: string }; subscribe(listener: Guarded<() => void>): Dispose }
  slots: {
    inject(slot: string, register: Guarded<() => Dispose | undefined>): void
    register<Props>(
      entry: { name: string; id: string; order: number; label: Guarded<() => string | undefined> },
      component: ComponentType<Props>,
    ): Dispose
  }
}

interface Sessions {
  /** 0.1.5 names the open conversation here; later versions say what retains each. */
  current?: string
  byId: Record<string, { id: string; cwd?: string; retainedBy?: { mainView?: number } }>
}

export interface Workspace {
  path: string
  title: string
}

/** What DSH hands to a component in any slot. Without the two, we know of no conversation and no workspace. */
export interface SlotProps {
  useSessions?<T>(select: (sessions: Sessions) => T): T
  useWorkspaces?<T>(select: (workspaces: { items: Workspace[] }) => T): T
}

/** The conversation with that id, or else the one that is open. */
export function useConversation({ useSessions }: SlotProps, id?: string) {
  const open = useSessions?.(
    ({ current, byId }) => current ?? Object.values(byId).find(({ retainedBy }) => retainedBy?.mainView)?.id,
  )
  const sessionId = id ?? open
  const cwd = useSessions?.(({ byId }) => (sessionId ? byId[sessionId]?.cwd : undefined))
  return { sessionId, cwd }
}
