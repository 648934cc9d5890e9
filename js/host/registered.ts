// Finds the tools that are registered for an agent, whether the model calls them directly or from code.

import { guard, report } from '../guard.ts'
import type { Scopes, ToolLookup } from './dsh.ts'
import type { Part } from './part.ts'

/** Where tools have roots, `tools.get` knows only what the model calls directly, and only a root is told of the rest. */
export function registeredTools(part: Part, scopes: Scopes): ToolLookup {
  let lookup: ToolLookup = part.ctx.tools
  if (!part.ctx.tools.setRoot) return lookup
  const include = (registered: ToolLookup) => {
    lookup = registered
    return guard(() => {}, report)
  }
  // No agent is in this scope, so this root offers nothing to anyone.
  const scope = scopes.createScope(part.ctx, {})
  part.keep(scope.dispose)
  const getAll = guard(
    () => [],
    () => [],
  )
  scope.ctx.tools.setRoot?.({ include: part.guard(include), get: part.guard(() => undefined), getAll })
  return lookup
}
