// DeepSeek's Windows build of DSH, from its PyPI package.
import { join } from 'node:path'
import { DSH_VERSIONS, download } from '../lib/dsh.mjs'
import { ensureFolder } from '../lib/project.mjs'
import { DRIVE } from './wine.mjs'

/** Installs the newest on first use. Returns the script that Node starts it with. */
export function windowsDsh() {
  const [version] = DSH_VERSIONS
  const forWindows = ['--only-binary', ':all:', '--platform', 'win_amd64']
  const host = ensureFolder(join(DRIVE, `dsh-${version}`), (folder) => download(version, folder, forWindows))
  return join(host, 'node_modules/@deepseek-ai/dsh/lib/bin.js')
}
