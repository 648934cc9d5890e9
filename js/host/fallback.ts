// Lets DSH run the user's MCP servers as stock entries while we are mounted but do not run them.
import { guard, report } from '../guard.ts'
import type { InternalLoader } from './internals.ts'
import type { Part } from './part.ts'

// The entry in the profile, and the flag that its `disabled` reads: see src/mcp/fallback.rs.
const ENTRY = 'dsh-smc-fallback'
const ASIDE = Symbol.for('dsh-smc.aside')

export const isMounted = (loader: InternalLoader, plugin: string): boolean =>
  [...loader.entries()].some((entry) => entry.options.name === plugin && !entry.disabled)

/** Call it again when the fallback changes: DSH does not watch that file. Never rejects. */
export async function standAside(part: Part, loader: InternalLoader, aside: boolean): Promise<void> {
  const hasChanged = Reflect.has(globalThis, ASIDE) !== aside
  if (aside) Reflect.set(globalThis, ASIDE, true)
  else Reflect.deleteProperty(globalThis, ASIDE)
  await guard(tellDsh, (error) => part.failIfMisfit(error) || report(error))(loader, aside, hasChanged)
}

async function tellDsh(loader: InternalLoader, aside: boolean, hasChanged: boolean): Promise<void> {
  const entry = [...loader.entries()].find(({ options }) => options.id === ENTRY)
  // So it is when we are added to a running DSH.
  const runsThoughDisabled = entry?.fiber && entry.disabled
  if (hasChanged || runsThoughDisabled) {
    // The loader looks at `disabled` only when an entry is updated.
    await entry?.update({}, false, true)
  } else if (aside && entry?.subtree && !entry.disabled) {
    // When a server goes, DSH would write the file back, with its secrets readable by everyone.
    entry.subtree.write = entry.subtree.commit = () => {}
    await entry.subtree.refresh()
  }
}
