// All that the client uses of DSH.
import type { ComponentType } from 'react'

export { Button, type ButtonProps, Switch } from '@deepseek-ai/dsh-client-ui-primitives'

type Dispose = () => void

export interface Context {
  effect(start: () => Dispose): void
  locale: { getSnapshot(): { active: string }; subscribe(listener: () => void): Dispose }
  slots: {
    inject(slot: string, register: () => Dispose): void
    register<Props>(
      entry: { name: string; id: string; order: number; label: () => string },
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

/** What DSH hands to a component in any slot. */
export interface SlotProps {
  useSessions<T>(select: (sessions: Sessions) => T): T
  useWorkspaces<T>(select: (workspaces: { items: Workspace[] }) => T): T
}

/** The conversation with that id, or else the one that is open. */
export function useConversation({ useSessions }: SlotProps, id?: string) {
  const sessionId = useSessions(
    ({ current, byId }) => id ?? current ?? Object.values(byId).find(({ retainedBy }) => retainedBy?.mainView)?.id,
  )
  const cwd = useSessions(({ byId }) => (sessionId ? byId[sessionId]?.cwd : undefined))
  return { sessionId, cwd }
}
