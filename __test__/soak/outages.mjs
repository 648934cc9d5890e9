// A real DSH on a store that is read-only, full or gone, and without watches. Linux only.
import { execFile, spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { RUN_FOLDER } from '../support/run.mjs'

/** In these, mounts and quotas can be changed without privileges, and for nobody else. */
const OWN_NAMESPACES = ['--user', '--map-root-user', '--mount']

export const canIsolate = () => spawnSync('unshare', [...OWN_NAMESPACES, 'true']).status === 0

/** Unless `quick`, DSH is also started anew during each outage. Gives what it said of each. */
export async function outages({ quick }) {
  const script = fileURLToPath(new URL('outages-isolated.mjs', import.meta.url))
  const args = [...OWN_NAMESPACES, process.execPath, script, ...(quick ? ['--quick'] : [])]
  const { stdout } = await promisify(execFile)('unshare', args, { env: { ...process.env, SMC_RUN_FOLDER: RUN_FOLDER } })
  return JSON.parse(stdout)
}
