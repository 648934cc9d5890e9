// One agent: our tools in its scope, and our messages in its steps.
import { randomUUID } from 'node:crypto'
import { guard, report } from '../guard.ts'
import type { Load, Operations, Query, ToolDefinition } from '../wire.ts'
import type { Core } from './core.ts'
import type { Agent, Dispose, Message, Scopes, SkillContent, SkillSummary, Step, Tool, ToolLookup } from './dsh.ts'
import { History, lastRecipient } from './history.ts'
import { STOCK_TOOL } from './internals.ts'
import { Equipment } from './mcp/equipment.ts'
import type { Pool } from './mcp/pool.ts'
import { jsonOutput } from './output.ts'
import type { Part } from './part.ts'
import { contentOf, othersOnly } from './provider.ts'

/** After DSH's notes on its own tools. */
const ANNOUNCEMENT_ORDER = 3050

export interface Host extends Record<'catalog' | 'servers' | 'resources' | 'announcement' | 'project', Part> {
  core: Core
  pool: Pool
  scopes: Scopes
  tools: ToolLookup
  setup(): Operations['host.setup']['output']
  checkScan(provided: SkillSummary[]): void
}

export class Conversation {
  readonly equipment: Equipment
  /** Never rejects. */
  readonly opened: Promise<void> | undefined
  readonly #host: Host
  readonly #agent: Agent
  readonly #history = new History()
  /** A scope under the agent's. It has the same skills, cached apart, and only the tools that its filter admits. */
  readonly #below = {}
  #isOpen = false
  /** DSH's tool that ours stands in for. */
  #shadowed: Tool | undefined
  #registered: (Dispose | undefined)[] = []
  #providedFor: { cwd: string | undefined } | undefined

  constructor(host: Host, agent: Agent) {
    this.#host = host
    this.#agent = agent
    host.scopes.bindScopeParent(this.#below, agent)
    othersOnly.add(this.#below)
    this.equipment = new Equipment(host, agent, (name) => this.#admits(name))
    this.opened = host.catalog.attempt(() => this.#open())
  }

  get isShadowed(): boolean {
    return this.#shadowed !== undefined
  }

  /** Brings the agent's tools up to date without waiting for anything. */
  equipNow(): void {
    this.#followPreset()
    if (this.#isOpen) this.#host.servers.attempt(() => this.equipment.syncNow(this.#cwd()))
  }

  /** Tells whether the agent's tools changed. */
  async equip(): Promise<boolean> {
    const { catalog, servers } = this.#host
    const hasNewPreset = catalog.attempt(() => this.#followPreset())
    await this.opened
    return Boolean((await servers.attempt(() => this.equipment.sync(this.#cwd()))) || hasNewPreset)
  }

  forgetProvided(): void {
    this.#providedFor = undefined
  }

  async messagesFor({ messages, signal }: Step): Promise<Message[]> {
    await this.opened
    const cwd = this.#cwd()
    const answer = await this.#host.core.call('conversation.step', {
      sessionId: this.#agent.id,
      cwd,
      provided: await this.#provided(cwd, signal),
      userText: messages.flatMap((message) => this.#requestIn(message)).join('\n'),
      byCode: this.equipment.isByCode,
      ...this.#history.news(this.#agent.session),
    })
    return answer.messages.map(({ text, source }) => ({
      id: randomUUID(),
      role: 'user',
      content: [{ type: 'text', text }],
      source,
    }))
  }

  close(): void {
    this.equipment.release()
    this.#unregister()
    const { core } = this.#host
    this.opened?.then(() => core.call('conversation.close', { sessionId: this.#agent.id })).catch(report)
  }

  async #open(): Promise<void> {
    const { id, session } = this.#agent
    const messages = session.deriveMessages()
    await this.#host.core.call('conversation.open', {
      sessionId: id,
      cwd: this.#cwd(),
      parent: session.header.parentSession ?? lastRecipient(messages),
      createdAt: new Date(session.header.createdAt).toISOString(),
      resumed: messages.length > 0,
    })
    this.#isOpen = true
  }

  /** From 0.2.1 it can change mid-conversation. */
  #cwd(): string | undefined {
    const { project } = this.#host
    const { session } = this.#agent
    const current = () => project.ctx.get('workingDirectory')?.get(session)
    return guard(current, (error) => void project.failIfMisfit(error))() ?? session.header.cwd
  }

  /** A sub-agent's filter does not reach the tools of its own scope, so it is asked from below. */
  #admits(name: string): boolean {
    return this.#host.tools.get(name, this.#below) !== undefined
  }

  /** A preset or a tool filter without DSH's `skill` tool gets nothing of ours either. Tells whether that changed. */
  #followPreset(): boolean {
    const { catalog, announcement, tools, scopes, setup } = this.#host
    const ofPreset = tools.get(STOCK_TOOL, scopes.scopeParentOf(this.#agent))
    const stock = this.#admits(STOCK_TOOL) ? ofPreset : undefined
    this.equipment.isWanted = ofPreset !== undefined
    if (stock === this.#shadowed) return false
    this.#unregister()
    this.forgetProvided()
    if (!stock) return true
    this.#shadowed = stock
    const scoped = this.#agent.ctx
    for (const definition of setup().tools) {
      const tool = definition.name === STOCK_TOOL ? this.#loader(stock) : this.#forwarder(definition)
      this.#registered.push(scoped.tools.register(catalog.tool({ ...definition, ...tool })))
    }
    const text = guard(
      () => setup().announcement,
      () => '',
    )
    const section = { name: 'dsh-smc', order: ANNOUNCEMENT_ORDER, text }
    this.#registered.push(announcement.attempt(() => scoped.systemPrompt.section(section)))
    return true
  }

  #unregister(): void {
    this.#shadowed = undefined
    for (const dispose of this.#registered.splice(0)) dispose?.()
  }

  /** What the user asks or, from 0.2.3, the task that a sub-agent's parent gives it after a line of introduction. */
  #requestIn({ source, content }: Message): string[] {
    const isTask =
      source.kind === 'agent-message' && source.senderSessionId === this.#agent.session.header.parentSession
    const blocks = source.kind === 'user' ? content : isTask ? content.slice(1) : []
    return blocks.flatMap(({ text }) => text ?? [])
  }

  /** The skills of DSH and of other plugins, when they may have changed. */
  async #provided(cwd: string | undefined, signal: AbortSignal) {
    if (this.#providedFor && this.#providedFor.cwd === cwd) return undefined
    this.#providedFor = { cwd }
    // Another plugin's bad skill is no reason to give up our catalog.
    const found = await this.#host.catalog.ctx.skills
      .snapshot({ cwd, scope: this.#below, signal })
      .catch((error) => (signal.aborted ? undefined : report(error)))
    if (!found?.complete) this.forgetProvided()
    if (!found) return undefined
    this.#host.checkScan(found.skills)
    return found.skills.map(({ name, description, whenToUse, source, invocation }) => ({
      name,
      description,
      whenToUse,
      source,
      ...invocation,
    }))
  }

  #call<Args>(args: Args) {
    return { sessionId: this.#agent.id, cwd: this.#cwd(), args }
  }

  #forwarder({ name }: ToolDefinition) {
    return {
      output: jsonOutput,
      execute: (args: Query) => this.#host.core.call(name as 'skill_query', this.#call(args)),
    }
  }

  #loader({ output, presentCall }: Tool) {
    const { catalog, core } = this.#host
    const execute = async (args: Load, { signal }: { signal: AbortSignal }): Promise<SkillContent> => {
      const request = this.#call(args)
      const loaded = await core.call('skill', request)
      if (loaded.content !== null) return contentOf(loaded)
      const provided = await catalog.ctx.skills.get(loaded.name, { cwd: request.cwd, scope: this.#below, signal })
      if (!provided) throw new Error(`skill "${loaded.name}" is no longer available`)
      const { name, provider, resourceBase, content } = provided
      return { name, provider, content, ...(resourceBase && { resourceBase: { ...resourceBase } }) }
    }
    return { output, presentCall, execute }
  }
}
