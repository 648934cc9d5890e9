// Tells the addon of DSH's workspaces, and lists the bridge's conversations under theirs. DSH's workspace file has one
// writer, which is this process.

import { report } from '../guard.ts'
import type { Core } from './core.ts'
import type { Part } from './part.ts'
import { hasPage } from './routes.ts'

const EVERY_MS = 30_000

export function followWorkspaces(workspaces: Part, core: Core): Promise<void> {
  const start = (part: Part) => {
    const paths = [process.cwd(), ...part.ctx.workspaceRegistry.list().map(({ path }) => path)]
    core.call('host.workspaces', { paths }).catch(report)
    // What is wrong with the bridge's files is for the bridge to report.
    const tick = () => listDelegated(part, core).catch((error) => part.failIfMisfit(error))
    const timer = setInterval(tick, EVERY_MS).unref()
    part.keep(() => clearInterval(timer))
    tick()
  }
  return workspaces.withServices(['workspaceRegistry'], start, () => hasPage(workspaces.ctx))
}

async function listDelegated(part: Part, core: Core): Promise<void> {
  const { folders } = await core.call('host.delegated', { listed: [] })
  for (const [id, folder] of Object.entries(folders)) {
    // A folder or a session that is gone has nothing to list.
    await part.ctx.workspaceRegistry
      .create(folder)
      .then((workspace) => workspace.attachSession(id))
      .catch((error) => part.failIfMisfit(error))
    if (part.isRunning) await core.call('host.delegated', { listed: [id] })
  }
}
