// DeepSeek's Windows build of DSH, from its PyPI package.
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { DSH_VERSIONS } from '../lib/dsh.mjs'
import { ensureFolder, ROOT } from '../lib/project.mjs'
import { DRIVE, install } from './wine.mjs'

/** Installs the newest on first use. Returns the script that Node starts it with. */
export function windowsDsh() {
  const [version] = DSH_VERSIONS
  const host = ensureFolder(join(DRIVE, `dsh-${version}`), (folder) => {
    console.error(`Installing DSH ${version} for Windows`)
    const pip = ['-m', 'pip', 'download', '--quiet', '--disable-pip-version-check', '--no-deps']
    const forWindows = ['--only-binary', ':all:', '--platform', 'win_amd64']
    install('python3', [...pip, ...forWindows, '--dest', folder, `deepseek-harness-runtime-bin==${version}`])
    const wheel = join(folder, readdirSync(folder)[0])
    install('python3', [join(ROOT, 'scripts/lib/unpack-dsh.py'), wheel, folder])
    rmSync(wheel)
  })
  return join(host, 'node_modules/@deepseek-ai/dsh/lib/bin.js')
}
