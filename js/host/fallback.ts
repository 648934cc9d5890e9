// Lets DSH run the user's MCP servers as stock entries while we are mounted but do not run them.
import type { Context } from './dsh.ts'

// The entry in the profile, and the flag that its `disabled` reads: see src/mcp/fallback.rs.
const ENTRY = 'dsh-smc-fallback'
const ASIDE = Symbol.for('dsh-smc.aside')

/** Call it again when the fallback changes: DSH does not watch that file. */
export async function standAside(loader: Context['loader'], aside: boolean): Promise<void> {
  const entry = [...loader.entries()].find(({ options }) => options.id === ENTRY)
  // So it is when we are added to a running DSH.
  const runsThoughDisabled = entry?.fiber && entry.disabled
  if (Reflect.has(globalThis, ASIDE) !== aside || runsThoughDisabled) {
    if (aside) Reflect.set(globalThis, ASIDE, true)
    else Reflect.deleteProperty(globalThis, ASIDE)
    // The loader looks at `disabled` only when an entry is updated.
    await entry?.update({}, false, true)
  } else if (aside && entry?.subtree && !entry.disabled) {
    // When a server goes, DSH would write the file back, with its secrets readable by everyone.
    entry.subtree.write = () => {}
    await entry.subtree.refresh()
  }
}
