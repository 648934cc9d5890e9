// What the processes of one test run share: a temporary folder, and the plugin packed into it.
import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'
import { DSH_VERSIONS, EMULATED } from '../../scripts/lib/dsh.mjs'
import { ensureFolder, pack } from '../../scripts/lib/project.mjs'

export const DSH_VERSION = process.env.DSH_VERSION || DSH_VERSIONS[0]
export const IS_OLDEST_DSH = DSH_VERSION === DSH_VERSIONS.at(-1)
export const IS_EMULATED_DSH = DSH_VERSION === EMULATED
/** Tests may make DSH boot sooner. Benchmarks and soak runs measure it, and must leave it as it is. */
export const IS_TEST = Boolean(process.env.SMC_FILE_FOLDER)
export const RUN_FOLDER = process.env.SMC_RUN_FOLDER ?? makeRunFolder()

export function removeFolder(folder) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 })
}

function makeRunFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-smc-')))
  process.on('exit', () => removeFolder(folder))
  // A signal's default action would skip the exit listeners.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(128 + constants.signals[signal]))
  return folder
}

/** A new empty folder, which goes when this test file or the run ends. */
export const tempFolder = (prefix = 'folder') =>
  mkdtempSync(join(process.env.SMC_FILE_FOLDER ?? RUN_FOLDER, `${prefix}-`))

/** The path of the tarball of what was last built. */
export function packedPlugin() {
  const folder = ensureFolder(join(RUN_FOLDER, 'packed'), pack)
  return join(folder, readdirSync(folder)[0])
}
