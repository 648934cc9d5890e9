// One agent: our tools in its scope, and our messages in its steps.
import { randomUUID } from 'node:crypto'
import type { Load, Operations, Query, ToolDefinition } from '../wire.ts'
import type { Core } from './core.ts'
import {
  type Agent,
  type Context,
  type Dispose,
  type Execution,
  type Message,
  type Modules,
  type SkillContent,
  type Step,
  type Tool,
  workspaceOf,
} from './dsh.ts'
import { History } from './history.ts'
import { Equipment } from './mcp/equipment.ts'
import type { Pool } from './mcp/pool.ts'
import { jsonOutput } from './output.ts'
import { contentOf, othersOnly } from './provider.ts'

/** After DSH's notes on its own tools. */
const ANNOUNCEMENT_ORDER = 3050

export interface Host {
  ctx: Context
  core: Core
  pool: Pool
  setup(): Operations['host.setup']['output']
  modules: Modules['@deepseek-ai/dsh-scope']
}

export class Conversation {
  readonly equipment: Equipment
  readonly #host: Host
  readonly #agent: Agent
  readonly #history = new History()
  readonly #opened: Promise<unknown>
  /** Sees the providers that the agent sees, but is cached apart from it. */
  readonly #othersScope = {}
  #registered: Dispose[] = []
  #providedFor: { cwd: string | undefined } | undefined

  constructor(host: Host, agent: Agent) {
    this.#host = host
    this.#agent = agent
    host.modules.bindScopeParent(this.#othersScope, agent)
    othersOnly.add(this.#othersScope)
    const { cwd, parentSession: parent, createdAt } = agent.session.header
    const opening = {
      sessionId: agent.id,
      cwd,
      parent,
      createdAt: new Date(createdAt).toISOString(),
      resumed: agent.session.surface.nodes.length > 0,
    }
    this.#opened = host.core.call('conversation.open', opening).catch(host.core.report)
    this.equipment = new Equipment(host, agent, this.#opened)
    this.reconcile()
  }

  get isShadowed(): boolean {
    return this.#registered.length > 0
  }

  /** A preset or a tool filter without DSH's `skill` tool gets nothing of ours either. */
  reconcile(): void {
    this.#unregister()
    this.forgetProvided()
    const { ctx, modules, setup } = this.#host
    this.equipment.reset(Boolean(ctx.tools.get('skill', modules.scopeParentOf(this.#agent))))
    if (!ctx.tools.get('skill', this.#agent)) return
    const scoped = this.#agent.ctx
    for (const definition of setup().tools) this.#registered.push(scoped.tools.register(this.#tool(definition)))
    const section = { name: 'dsh-smc', order: ANNOUNCEMENT_ORDER, text: () => setup().announcement }
    this.#registered.push(scoped.systemPrompt.section(section))
  }

  forgetProvided(): void {
    this.#providedFor = undefined
  }

  async messagesFor({ messages, signal }: Step): Promise<Message[]> {
    const { ctx, core } = this.#host
    await this.#opened
    const cwd = await workspaceOf(ctx, this.#agent, signal)
    const fromUser = messages.filter(({ source }) => source.kind === 'user').flatMap(({ content }) => content)
    try {
      const answer = await core.call('conversation.step', {
        sessionId: this.#agent.id,
        cwd,
        provided: await this.#provided(cwd, signal),
        userText: fromUser.flatMap(({ text }) => text ?? []).join('\n'),
        ...this.#history.news(this.#agent.session),
      })
      return answer.messages.map(({ text, source }) => ({
        id: randomUUID(),
        role: 'user',
        content: [{ type: 'text', text }],
        source,
      }))
    } catch (error) {
      this.#history.rewind()
      this.forgetProvided()
      throw error
    }
  }

  close(): void {
    this.equipment.reset(false)
    this.#unregister()
    const { core } = this.#host
    this.#opened.then(() => core.call('conversation.close', { sessionId: this.#agent.id })).catch(core.report)
  }

  #unregister(): void {
    for (const dispose of this.#registered.splice(0)) dispose()
  }

  /** The skills of DSH and of other plugins, when they may have changed. */
  async #provided(cwd: string | undefined, signal: AbortSignal) {
    if (this.#providedFor && this.#providedFor.cwd === cwd) return undefined
    this.#providedFor = { cwd }
    const { skills, complete } = await this.#host.ctx.skills.snapshot({ cwd, scope: this.#othersScope, signal })
    if (!complete) this.forgetProvided()
    return skills.map(({ name, description, whenToUse, source, invocation }) => ({
      name,
      description,
      whenToUse,
      source,
      ...invocation,
    }))
  }

  #tool(definition: ToolDefinition): Tool {
    const { ctx, core } = this.#host
    const call = async <Args>(args: Args, { signal }: Execution) => ({
      sessionId: this.#agent.id,
      cwd: await workspaceOf(ctx, this.#agent, signal),
      args,
    })
    const stock = ctx.tools.get(definition.name, this.#agent)
    if (definition.name !== 'skill' || !stock) {
      return {
        ...definition,
        output: jsonOutput,
        execute: async (args: Query, execution) =>
          core.call(definition.name as 'skill_query', await call(args, execution)),
      }
    }
    return {
      ...definition,
      output: stock.output,
      presentCall: stock.presentCall,
      execute: async (args: Load, execution): Promise<SkillContent> => {
        const request = await call(args, execution)
        const loaded = await core.call('skill', request)
        if (loaded.content !== null) return contentOf(loaded)
        const lookup = { cwd: request.cwd, scope: this.#othersScope, signal: execution.signal }
        const provided = await ctx.skills.get(loaded.name, lookup)
        if (!provided) throw new Error(`skill "${loaded.name}" is no longer available`)
        const { name, provider, resourceBase, content } = provided
        return { name, provider, content, ...(resourceBase && { resourceBase: { ...resourceBase } }) }
      },
    }
  }
}
