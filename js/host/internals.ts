// Everything that the shim relies on and DSH does not promise, each with the reason why no public way will do.
// Any release may change these, so each is used only within the part that its heading names.
import type { Context, Fiber } from './dsh.ts'

// The part `scan`. DSH's skill scanner sits inside each preset, where no patch of ours could both turn it off and
// bring it back. So we change its config as it starts, and restart it.

export const SCANNER = { plugin: 'skill-filesystem', provider: 'filesystem' }

export interface ScannerConfig {
  includeDefaultRoots?: boolean
  bundledSkillDir?: string
  dshHome?: string
  agentsHome?: string
}

export interface InternalFiber extends Fiber {
  runtime?: { name?: string } | null
  restart(): Promise<void>
  /** For the part `catalog`, below. The resolved one is `config` up to 0.2.1, and `effectiveConfig` from 0.2.2. */
  config?: { excludedSkills?: unknown }
  effectiveConfig?: InternalFiber['config']
}

export const fibersOf = (ctx: Context, plugin: string): InternalFiber[] =>
  [...ctx.registry.values()].flatMap(({ name, fibers }) => (name === plugin ? [...fibers] : []))

export interface InternalAmendments {
  /** The fiber is the event's `this` up to 0.2.1, and its first argument from 0.2.2. */
  'internal/config'(
    config: ScannerConfig | undefined,
    ...event: (InternalFiber | undefined)[]
  ): ScannerConfig | undefined
}

export interface InternalContext {
  registry: { values(): Iterable<{ name?: string; fibers: Iterable<InternalFiber> }> }
  /** For the part `servers`, below. */
  extend(standIns: object): Context
}

// The part `fallback`. Nothing public tells which plugins are mounted, or has DSH look at one entry's `disabled` again.

export interface InternalEvents {
  'internal/plugin'(): void
}

export interface InternalLoader {
  entries(): Iterable<{
    fiber?: Fiber
    options: { id?: string; name?: string }
    disabled?: boolean
    /** It saves its file through `write` up to 0.2.1, and through `commit` from 0.2.2. */
    subtree?: { refresh(): Promise<void>; write?(): void; commit?(): void }
    update(options: object, create: boolean, force: boolean): Promise<void>
  }>
}

// The part `servers`. DSH's MCP client hands its tools to nobody but DSH, so it is mounted over stand-ins for the
// services that it registers with. Its log is the only word that it gives of a lost connection.

export const CLIENT_LOG = {
  prefix: /^mcp-client\(.*?\): (initial connection[^:]*: )?/,
  lost: /^connection lost/,
  restored: /^reconnected/,
  gaveUp: /^giving up|reconnect is disabled|reconnect stopped/,
}

/** A long or unusual name is hashed, and the tool's own then appears only in its text for an empty result. */
export const EMPTY_RESULT = /^\((.*) returned no /s

// The part `timing`. From 0.2.2 a program can call only the tools that its system prompt declares, and a longer prompt
// is sent again whole. So we take selected tools out of its text. Where that no longer matches, they merely stay in.

export const CODE_SECTION = 'tools:sdk'

/** One tool in either of that section's two interfaces, with its comment. The group is its name. */
export const DECLARATION = /^(?: {2}\/\*\*[^\n]*\n)? {2}"?([\w-]+)"?: (?:[^\n]*;\n|(?:[^\n]*\n)+? {2}\S[^\n]*;\n)/gm

export const RESOURCE_SECTION = { name: 'mcp-resource-servers', servers: /\[".*"\]/ }
export const RESOURCE_TOOLS = ['list_mcp_resources', 'list_mcp_resource_templates', 'read_mcp_resource']

// The part `catalog`. DSH has no switch for its own catalog. Up to 0.2.3 it sends none to an agent that has another
// tool of this name; later it always builds one, and we drop the message, which has this kind. Only the plugin's
// config tells which skills it excludes.

export const STOCK_PLUGIN = 'tool-skill'
export const STOCK_TOOL = 'skill'
export const STOCK_CATALOG = 'skill-catalog'
