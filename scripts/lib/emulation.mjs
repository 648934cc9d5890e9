// Makes a copy of DSH 0.2.1-rc.2 behave as later releases are known to, wherever that affects us.
// It is no real DSH: it shows these changes and no others. docs/hosts.md says where each was read.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** Code that is true unless the caller is one of DSH's own packages. */
const IS_PLUGIN = `!new Error().stack.split('\\n')[2].includes('@deepseek-ai')`

const MCP_MANAGER = `export const inject = ['loader']
export async function apply(ctx, { servers = {} } = {}) {
  const client = await ctx.loader.import('@deepseek-ai/dsh-mcp-client')
  for (const [serverName, { enabled, ...server }] of Object.entries(servers)) {
    if (enabled !== false) await ctx.plugin(client, { serverName, ...server })
  }
}
`

/** A package's name stands for its main file. Each pattern must match. */
const CHANGES = [
  // 0.2.2: the config hook gets its fiber as the first argument, and no `this`.
  ['cordis', /waterfall\(this, ("internal\/config"), config,/, 'waterfall($1, this,'],
  ['cordis-plugin-loader', /waterfall\(fiber, ("internal\/config"), raw,/, 'waterfall($1, fiber,'],
  ['dsh-config-editor', /waterfall\(fiber, ("internal\/config"), next,/, 'waterfall($1, fiber,'],
  ...['cordis-plugin-loader', 'dsh-llm-pi-ai'].map((name) => [
    name,
    /("internal\/config", function)\((\w+), next\) \{/,
    '$1 hook($2, next) { if (!this) return hook.call($2, undefined, next);',
  ]),

  // 0.2.2: a step's tools are fixed before its prompt is assembled, and only those very ones can be called.
  [
    'dsh-agent-loop',
    /(?=const assembly = await this\.loopCtx\.systemPrompt\.assemble)/,
    '(globalThis.stepTools ??= new WeakMap()).set(this, new Map(this.loopCtx.tools.view(this).visible)); ',
  ],
  [
    'dsh-tools',
    /\[\.\.\.(view|this\.view\(scope\))\.visible\.values\(\)\]/g,
    '$&.filter((tool) => !globalThis.stepTools?.has(scope) || globalThis.stepTools.get(scope).get(tool.name) === tool)',
  ],
  [
    'dsh-tools',
    /if \(this\.collapses\(name, scope, nested\)\) return void 0;(?=\s+return tool;)/,
    '$& if (globalThis.stepTools?.has(scope) && globalThis.stepTools.get(scope).get(name) !== tool) return;',
  ],

  // Where tools are called from code, `get` does not know `run_code` (0.2.2), nor the others (after 0.2.3).
  // Only a root is told of those.
  [
    'dsh-tools',
    /\n\tget\(name, scope\) \{/,
    `
\tsetRoot(root) { return root.include({ get: (name, scope) => name === RUN_CODE_NAME ? undefined : this.view(scope).visible.get(name) }); }
\tget(name, scope) { if (this.modeFor(scope) === "ptc" && ${IS_PLUGIN}) return;`,
  ],

  // 0.2.2: a fork does not name the conversation that it was made from.
  ['dsh-api-session-controller', /parentSession: source\.header\.id,/, ''],

  // 0.2.2: a tree of entries is saved through `commit`.
  ...['cordis-plugin-loader', 'cordis-plugin-include', 'dsh-app-boot', 'dsh-agent-preset-registry'].map((name) => [
    name,
    /(?<=tree\.|\n\t)write\(\)/g,
    'commit()',
  ]),

  // 0.2.3: a sub-agent's task is a message from its parent.
  [
    'dsh-subagent',
    /(submitMaterialized\(activation, )(.*: request\.prompt), \{\s+source: \{ kind: "user" \}/,
    '$1createAgentMessage(parent, $2).content, { source: agentMessageSource(parent)',
  ],

  // After 0.2.3: DSH builds its catalog even where its `skill` tool is shadowed.
  ['dsh-tool-skill', /ctx\.tools\.get\(skillTool\.name, agent\) === skillTool \?/, 'true ?'],
]

/** 0.2.2: the base has an MCP manager, and has teams, which are off unless a patch turns them on. */
function baseRows(teamRows) {
  const patches = "process.argv.filter((arg) => arg.endsWith('.yml'))"
  const text = "process.getBuiltinModule('fs').readFileSync(file)"
  const areOn = `${patches}.some((file) => /defaultEnabled: true/.test(${text}))`
  const teams = teamRows
    .replaceAll('disabled: true', `disabled: !!js "${areOn}"`)
    .replaceAll(/^ {6}name: .*$/gm, `$&\n      disabled: !!js "!${areOn}"`)
  return `\n- insert: [{ id: mcp-manager, name: ./mcp-manager.mjs }]\n${teams}`
}

/** Changes the DSH in `folder`, whose files may be hard links to the real one's. */
export function emulate(folder) {
  const files = readdirSync(folder, { recursive: true }).map((file) => join(folder, file))
  /** A package may be there more than once. */
  const copiesOf = (file) => files.filter((path) => path.endsWith(`/@deepseek-ai/${file}`))
  const read = (path) => readFileSync(path, 'utf8')
  function write(path, text) {
    rmSync(path, { force: true })
    writeFileSync(path, text)
  }

  for (const [name, pattern, replacement] of CHANGES) {
    const paths = copiesOf(`${name}/lib/index.js`).filter((path) => read(path).search(pattern) >= 0)
    if (paths.length === 0) throw new Error(`${name} has nothing like ${pattern}`)
    for (const path of paths) write(path, read(path).replace(pattern, replacement))
  }

  // `eventAt` is deprecated, so here it is gone.
  for (const path of files.filter((path) => /\/@deepseek-ai\/[^/]+\/lib\/.*\.js$/.test(path))) {
    if (read(path).includes('eventAt')) write(path, read(path).replaceAll(/\beventAt\b/g, 'ownEventAt'))
  }

  const [teamBundle] = copiesOf('dsh-experimental-agent-team-profile/cordis.patch.yml')
  for (const base of copiesOf('dsh-base/cordis.patch.yml')) {
    write(base, read(base) + baseRows(read(teamBundle)))
    write(join(base, '../mcp-manager.mjs'), MCP_MANAGER)
  }
  write(teamBundle, '[]\n')
}
