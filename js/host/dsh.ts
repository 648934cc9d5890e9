// The public interfaces of DSH and cordis that the shim uses. DSH provides them at run time, so only their shapes are
// here. Whatever else we rely on is in internals.ts.
/// <reference lib="esnext.disposable" />
import type { Guarded } from '../guard.ts'
import type { InternalAmendments, InternalContext, InternalEvents, InternalLoader } from './internals.ts'

export type Dispose = () => unknown

/** As we write it, before its functions are guarded. */
export type Unguarded<Value> =
  Value extends Guarded<infer Work>
    ? Work
    : Value extends object
      ? { [Key in keyof Value]: Unguarded<Value[Key]> }
      : Value

export interface Fiber {
  ctx: Context
  dispose(): Promise<void>
  await(): Promise<unknown>
}

interface Services {
  agents: { list(): Agent[]; get(id: string): Agent | undefined }
  connection: { fetch: { register(route: Route): Dispose } }
  loader: InternalLoader & {
    import<Name extends keyof Modules>(name: Name): Promise<Modules[Name]>
    await?(): Promise<void>
  }
  mcpResources: { register(server: string, provider: ResourceProvider): Dispose }
  sessionQuery: {
    observeSession(id: string, options: { projectionMode: 'none' }): Promise<{ events: LogEvent[] } & Disposable>
  }
  skills: Skills
  systemPrompt: {
    assemble(context: AssemblyContext): Promise<Assembly>
    section(section: { name: string; order: number; text: Guarded<() => string> }): Dispose
  }
  tools: ToolLookup & {
    register(tool: Tool): Dispose
    /** Only on hosts after 0.2.3. */
    setRoot?(root: ToolRoot): Dispose
  }
  /** Only its presence counts: it tells a DSH that has a page. */
  webServer: object
  /** From 0.2.1. */
  workingDirectory: { get(session: Session): string }
  workspaceRegistry: {
    list(): { path: string }[]
    archivedSessionIds: string[]
    create(path: string): Promise<{ attachSession(id: string): Promise<void> }>
  }
}

export type Service = keyof Services

export interface Context extends Services, InternalContext {
  get<Name extends Service>(name: Name): Services[Name] | undefined
  on(name: keyof Events | keyof Amendments, listener: Guarded<() => unknown>, options?: ListenOptions): Dispose
  effect(start: Guarded<() => Guarded<Dispose> | undefined>): Dispose
  inject(names: Service[], apply: Guarded<(ctx: Context) => void>): Fiber
  plugin(plugin: object, config: object): Fiber
}

export interface ListenOptions {
  global?: boolean
  prepend?: boolean
}

export interface Events extends InternalEvents {
  /** DSH waits for it, but not on 0.1.5. */
  'agent/created'(event: { agent: Agent }): Promise<void> | undefined
  'agent/disposed'(event: { agent: Agent }): void
  'agent/error'(event: { error: unknown }): void
  /** Comes before the step's tools are fixed. */
  'agent/inbox/claimed'(event: { agent: Agent; message: Message }): void
  'agent/status'(): void
  'session/event'(session: Session, event: { type: 'turn/start' | 'step/start' | 'step/end' }): void
  'skills/change'(): void
}

/** The waterfalls, as `Part.amend` hears them. */
export interface Amendments extends InternalAmendments {
  'agent/pre-step'(decision: Decision, step: Step): Promise<Decision | undefined>
  'system-prompt/assemble'(assembly: Assembly, _: unknown, context: AssemblyContext): Promise<Assembly | undefined>
  'tools/post-execute'(decision: Verdict, call: Call, result: Result): Promise<Verdict | undefined>
}

export interface Modules {
  '@deepseek-ai/dsh-mcp-client': object
  '@deepseek-ai/dsh-scope': Scopes
}

export interface Scopes {
  bindScopeParent(key: object, parent: object): unknown
  scopeOf(ctx: Context): object | undefined
  scopeChainOf(key: object): object[]
  scopeParentOf(key: object): object | undefined
  createScope(ctx: Context, key: object): { ctx: Context; dispose(): Promise<void> }
}

export interface Assembly {
  sections: { name: string; text: string }[]
}

export interface AssemblyContext {
  scope?: Partial<Agent>
}

export interface ResourceProvider {
  request: Guarded<(request: { method: string }, execution: Execution) => Promise<Record<string, unknown>>>
}

export interface Route {
  path: string
  methods: string[]
  requestBody: 'buffered'
  fetch: Guarded<(request: Request) => Promise<Response> | Response>
}

export interface Agent {
  id: string
  ctx: Context
  status: 'idle' | 'running'
  session: Session
}

export interface Session {
  id: string
  /** From 0.2.2 only a sub-agent has a `parentSession`, and no longer a fork. */
  header: { cwd?: string; parentSession?: string; createdAt: number }
  /** What the model can see. */
  deriveMessages(): Message[]
}

export interface Block {
  type: string
  text?: string
}

export interface Message {
  id: string
  role: 'user'
  content: Block[]
  source: { kind: string; senderSessionId?: string; name?: string }
}

/** Of a session's log, which keeps what a compaction takes out of sight. */
export interface LogEvent {
  type: string
  data: Partial<Message>
}

export interface Step {
  agent: Agent
  messages: Message[]
  /** Within its turn, from 1. */
  step: number
  signal: AbortSignal
}

export type Decision = { kind: 'reject' } | { kind: 'enter'; messages: Message[] }

export interface Execution {
  signal: AbortSignal
}

export interface Call {
  name: string
  agent?: Agent
}

export interface Result {
  content: Block[]
  error?: { message: string; info?: { code: string } }
}

/** On a tool's result. Its `content` takes the place of the result's. */
export interface Verdict {
  kind: 'accept' | 'block'
  content?: Block[]
}

type Projection = Guarded<(execution: Execution, result: { content: Block[] }) => Block[] | undefined>

export interface Tool {
  name: string
  description: string
  parameters: unknown
  output: { schema: unknown; render: Guarded<(args: unknown, value: unknown) => Block[]> }
  execute: Guarded<(args: never, execution: Execution) => Promise<unknown>>
  /** Where an MCP result gets its images: the first from 0.2.1, the second before. */
  projectContent?: Projection
  finalizeContent?: Projection
  presentCall?: unknown
}

export interface ToolLookup {
  get(name: string, scope?: object): Tool | undefined
}

export interface ToolRoot {
  include: Guarded<(registered: ToolLookup) => Guarded<Dispose> | undefined>
  get: Guarded<() => undefined>
  getAll: Guarded<() => Tool[]>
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
  list: Guarded<(lookup: Lookup) => Promise<(SkillSummary & { rank: number })[]> | []>
  get: Guarded<
    (candidate: SkillSummary, lookup: Lookup) => Promise<(SkillSummary & SkillContent) | undefined> | undefined
  >
}

export interface ProviderControl {
  signal: AbortSignal
  invalidate(): void
}

export interface Skills {
  registerProvider(create: Guarded<(control: ProviderControl) => SkillProvider>): Dispose
  snapshot(lookup: Lookup): Promise<{ skills: SkillSummary[]; complete: boolean }>
  get(name: string, lookup: Lookup): Promise<SkillContent | undefined>
}
