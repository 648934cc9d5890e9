// The parts of DSH and cordis that the shim uses. DSH provides them at run time, so only their shapes are here.

export type Dispose = () => void | Promise<void>

export interface Fiber {
  ctx: Context
  runtime?: { name?: string } | null
  config?: Record<string, unknown>
  restart(): Promise<void>
  dispose(): Promise<void>
  await(): Promise<unknown>
}

export interface Plugin {
  name?: string
  inject?: string[]
  apply(ctx: Context, config?: unknown): unknown
}

export interface Context {
  agents: { list(): Agent[]; get(id: string): Agent | undefined }
  connection: { fetch: { register(route: Route): Dispose } }
  loader: {
    import<Name extends keyof Modules>(name: Name): Promise<Modules[Name]>
    entries(): Iterable<LoaderEntry>
  }
  registry: { values(): Iterable<{ name?: string; fibers: Iterable<Fiber> }> }
  skills: Skills
  systemPrompt: {
    assemble(context: Assembly): Promise<unknown>
    section(section: { name: string; order: number; text: string | (() => string) }): Dispose
  }
  tools: {
    register(tool: Tool): Dispose
    get(name: string, scope?: object): Tool | undefined
    /** Internal, and the only way to ask a sub-agent's tool filter about a tool of its own scope. */
    layers?: { chainLayers(scope: object): { admits(name: string): boolean }[] }
  }
  workspaceRegistry: {
    list(): { path: string }[]
    archivedSessionIds: string[]
    create(path: string): Promise<{ attachSession(id: string): Promise<void> }>
  }
  workingDirectory: { ensure(agent: Agent, signal?: AbortSignal): Promise<string> }
  mcpResources: { register(server: string, provider: ResourceProvider): Dispose }
  extend(overrides: object): Context
  get<Name extends keyof Context>(name: Name): Context[Name] | undefined
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: ListenOptions): Dispose
  effect(start: () => Dispose): Dispose
  inject(names: string[], apply: (ctx: Context) => void): Fiber
  plugin(plugin: Plugin, config?: unknown): Fiber
}

interface LoaderEntry {
  fiber?: Fiber
  options: { id?: string; name?: string }
  disabled?: boolean
  subtree?: { refresh(): Promise<void>; write(): void }
  update(options: object, create: boolean, force: boolean): Promise<void>
}

interface ListenOptions {
  global?: boolean
  prepend?: boolean
}

export interface Events {
  'agent/created'(event: { agent: Agent }): unknown
  'agent/disposed'(event: { agent: Agent }): unknown
  'agent/pre-step'(step: Step, next: () => Promise<Decision>): Promise<Decision>
  'agent-preset/selected'(sessionId: string): unknown
  'agent/status'(): unknown
  'session/event'(session: Session, event: { type: string }): unknown
  'system-prompt/assemble'(assembly: unknown, context: Assembly, next: () => Promise<unknown>): Promise<unknown>
  'skills/change'(): unknown
  'internal/config'(this: Fiber, config: unknown, next: () => Fiber['config']): Fiber['config']
  'internal/plugin'(fiber: Fiber): unknown
}

export interface Modules {
  '@deepseek-ai/dsh-mcp-client': Plugin
  '@deepseek-ai/dsh-scope': {
    bindScopeParent(key: object, parent: object): unknown
    scopeParentOf(key: object): object | undefined
    createScope(ctx: Context, key: object): { ctx: Context; dispose(): Promise<void> }
  }
}

export interface Assembly {
  scope?: Partial<Agent>
  signal?: AbortSignal
}

export interface ResourceProvider {
  request(request: { method: string }, execution: Execution): Promise<Record<string, unknown>>
}

export interface Route {
  path: string
  methods: string[]
  requestBody: 'buffered'
  fetch(request: Request): Promise<Response> | Response
}

export interface Agent {
  id: string
  ctx: Context
  status: 'idle' | 'running'
  session: Session
}

export interface Session {
  id: string
  header: { cwd?: string; parentSession?: string; createdAt: number }
  /** The events that the model can see. `replaceGeneration` grows when any is replaced, as by a compaction. */
  surface: { nodes: readonly number[]; replaceGeneration: number }
  eventAt(seq: number): { type: string; data: Partial<Message> } | undefined
}

export interface Block {
  type: string
  text?: string
}

export interface Message {
  id: string
  role: 'user'
  content: Block[]
  source: { kind: string }
}

export interface Step {
  agent: Agent
  messages: Message[]
  step: number
  signal: AbortSignal
}

export type Decision = { kind: 'reject' } | { kind: 'enter'; messages: Message[] }

export interface Execution {
  agent?: Agent
  signal: AbortSignal
}

export interface Tool {
  name: string
  description: string
  parameters: unknown
  output: { schema: unknown; render(args: unknown, value: unknown): Block[] }
  execute(args: unknown, execution: Execution): Promise<unknown>
  /** Where an MCP result gets its images: the first from 0.2.1, the second before. */
  projectContent?(execution: Execution, result: { content: Block[] }): Block[] | undefined
  finalizeContent?(execution: Execution, result: { content: Block[] }): Block[] | undefined
  presentCall?: unknown
}

export interface SkillSummary {
  name: string
  description: string
  whenToUse?: string
  invocation: { modelInvocable: boolean; userInvocable: boolean }
  source: string
  provider: string
  path?: string
}

export interface SkillContent {
  name: string
  provider: string
  resourceBase?: { kind: string; path?: string; description?: string }
  content: string
}

export interface Lookup {
  cwd?: string
  scope?: object
  signal?: AbortSignal
}

export interface SkillProvider {
  name: string
  list(lookup: Lookup): Promise<(SkillSummary & { rank: number })[]>
  get(candidate: SkillSummary, lookup: Lookup): Promise<(SkillSummary & SkillContent) | undefined>
}

export interface Skills {
  registerProvider(create: (control: { signal: AbortSignal; invalidate(): void }) => SkillProvider): Dispose
  snapshot(lookup: Lookup): Promise<{ skills: SkillSummary[]; complete: boolean }>
  get(name: string, lookup: Lookup): Promise<SkillContent | undefined>
}

/** From 0.2.1 the workspace can change mid-conversation. */
export async function workspaceOf(ctx: Context, agent: Agent, signal?: AbortSignal): Promise<string | undefined> {
  return (await ctx.get('workingDirectory')?.ensure(agent, signal)) ?? agent.session.header.cwd
}
