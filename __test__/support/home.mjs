// Throwaway user homes, and the commands that a user would run in one.
import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { HOME_PATCH, homeVariables, pathWithDsh } from '../../scripts/lib/dsh.mjs'
import { ensureFolder } from '../../scripts/lib/project.mjs'
import { DSH_VERSION, IS_OLDEST_DSH, IS_TEST, packedPlugin, RUN_FOLDER, removeFolder, tempFolder } from './run.mjs'

const without = (...ids) => ids.map((id) => `- id: ${id}\n  disabled: true\n`).join('')

/** Bundling its 7 MB document previewer is over half of the oldest DSH's boot. */
const NO_PREVIEWER = IS_OLDEST_DSH ? without('ui-sidebar-documentpreview') : ''

/** Slow to start, and idle in the files that scripts/e2e.mjs calls lean: the page's bundler, other providers, telemetry. */
const UNUSED = ['modules', 'client-hmr', 'llm-pi-ai', 'session-telemetry-otel']
const UNUSED_IN_LATER = IS_OLDEST_DSH ? [] : ['otel', 'desktop-product-telemetry', 'product-analytics']
const NO_UNUSED = process.env.SMC_LEAN ? without(...UNUSED, ...UNUSED_IN_LATER) : ''

/** The script of the DSH that `npm run test:windows` has installed. */
const WINDOWS_DSH = process.env.SMC_WINDOWS_DSH

/** The whole environment of a process in `home`: only PATH comes from ours, but on Windows, which needs much more. */
export const environmentOf = ({ home }) => ({
  ...(WINDOWS_DSH ? process.env : { PATH: pathWithDsh(DSH_VERSION) }),
  ...homeVariables(home),
  // Each boot would compile the same modules again.
  ...(IS_TEST && { NODE_COMPILE_CACHE: join(RUN_FOLDER, 'compiled') }),
})

/** The words that start `dsh`. Windows starts no script by itself. */
export const DSH = WINDOWS_DSH ? [process.execPath, WINDOWS_DSH] : ['dsh']

/** Runs `dsh plugin --profile web …`, and throws with its output if it fails. */
export function dshPlugin(home, ...args) {
  // pnpm refuses to change a copied profile whose store has moved.
  const env = { ...environmentOf(home), pnpm_config_store_dir: join(RUN_FOLDER, 'pnpm-store') }
  const [program, ...words] = [...DSH, 'plugin', '--profile', 'web', ...args]
  return execFileSync(program, words, { env, encoding: 'utf8', stdio: 'pipe' })
}

/** Gives `home` the packed plugin, as a copy of the one real `dsh plugin add` of this run. */
export function installPlugin({ dshHome }) {
  const template = ensureFolder(join(RUN_FOLDER, `installed-${DSH_VERSION}`), (home) => {
    dshPlugin({ home }, 'add', packedPlugin())
  })
  cpSync(join(template, '.dsh/profiles'), join(dshHome, 'profiles'), { recursive: true, verbatimSymlinks: true })
}

/** An empty user home with a workspace in it. `plugin` is `true` for ours, or what `dsh plugin add` takes. */
export function makeHome({ plugin } = {}) {
  const root = tempFolder('home')
  const dshHome = join(root, '.dsh')
  const home = {
    home: root,
    dshHome,
    skills: join(dshHome, 'skills'),
    store: join(dshHome, 'S-M-C'),
    installed: join(dshHome, 'profiles/web/node_modules/dsh-smc'),
    workspace: join(root, 'workspace'),
    remove: () => removeFolder(root),
  }
  mkdirSync(join(home.workspace, '.git'), { recursive: true })
  mkdirSync(home.skills, { recursive: true })
  writeFileSync(join(dshHome, 'cordis.patch.yml'), HOME_PATCH + NO_PREVIEWER + NO_UNUSED)
  if (plugin === true) installPlugin(home)
  else if (plugin) dshPlugin(home, 'add', plugin)
  return home
}

/** Edits a file of the installed plugin's `lib`. The pattern must match. */
export function breakBundle(home, name, pattern, replacement) {
  const file = join(home.installed, 'lib', name)
  const text = readFileSync(file, 'utf8')
  if (text.search(pattern) < 0) throw new Error(`${name} has nothing like ${pattern}`)
  writeFileSync(file, text.replace(pattern, replacement))
}

/** Runs the installed `dsh-smc` command in the home's workspace. Returns `{ status, stdout, stderr }`. */
export function runCommand(home, args, { env, ...options } = {}) {
  return spawnSync(process.execPath, [join(home.installed, 'bin/dsh-smc.js'), ...args], {
    cwd: home.workspace,
    env: { ...environmentOf(home), ...env },
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
    ...options,
  })
}

/** Writes a file and the folders above it, and returns its path. */
export function writeFile(path, content, options) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content, options)
  return path
}

/** Writes `<root>/<folder>/SKILL.md` and returns its path. Every field but `body` is frontmatter. */
export function writeSkill(root, folder, { body = `Instructions of ${folder}.`, ...fields } = {}) {
  const frontmatter = Object.entries({ name: folder, description: `About ${folder}`, ...fields })
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join('')
  return writeFile(join(root, folder, 'SKILL.md'), `---\n${frontmatter}---\n${body}\n`)
}
