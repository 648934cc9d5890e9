// The skills that DSH's own `skill` tool is configured to leave out, on hosts after 0.2.3. Ours leaves them out too.
import { guard, report } from '../guard.ts'
import type { Agent, Context, Scopes } from './dsh.ts'
import { fibersOf, type InternalFiber, STOCK_PLUGIN } from './internals.ts'

export function excludedSkills(ctx: Context, scopes: Scopes, agent: Agent): string[] {
  const namesOf = (fiber: InternalFiber) => {
    const names = (fiber.effectiveConfig ?? fiber.config)?.excludedSkills
    const servesAgent = () => [undefined, ...scopes.scopeChainOf(agent)].includes(scopes.scopeOf(fiber.ctx))
    return Array.isArray(names) && names.length > 0 && servesAgent() ? names.map(String) : []
  }
  return guard(() => fibersOf(ctx, STOCK_PLUGIN).flatMap(namesOf), report)() ?? []
}
