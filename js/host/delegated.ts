// Lists the bridge's conversations under their folders. DSH's workspace file has one writer, which is this process.
import type { Core } from './core.ts'
import type { Context, Dispose } from './dsh.ts'

const EVERY_MS = 30_000

export function listDelegated(workspaces: Context['workspaceRegistry'], core: Core): Dispose {
  async function catchUp() {
    const { folders } = await core.call('host.delegated', { listed: [] })
    for (const [id, folder] of Object.entries(folders)) {
      // A folder or a session that is gone has nothing to list.
      await workspaces
        .create(folder)
        .then((workspace) => workspace.attachSession(id))
        .catch(() => {})
      await core.call('host.delegated', { listed: [id] })
    }
  }
  // What is wrong with the bridge's files is for the bridge to report.
  const tick = () => catchUp().catch(() => {})
  const timer = setInterval(tick, EVERY_MS).unref()
  tick()
  return () => clearInterval(timer)
}
