// One agent: which of our tools it has, and our messages in its steps.
import { randomUUID } from 'node:crypto'
import { guard, report } from '../guard.ts'
import type { Operations } from '../wire.ts'
import type { Core } from './core.ts'
import type { Agent, Message, Scopes, SkillSummary, Step, Tool, ToolLookup } from './dsh.ts'
import { excludedSkills } from './excluded.ts'
import { History, lastRecipient, sourcesInSight } from './history.ts'
import { STOCK_TOOL } from './internals.ts'
import { withInvocations } from './invocations.ts'
import { Equipment } from './mcp/equipment.ts'
import type { Pool } from './mcp/pool.ts'
import type { Part } from './part.ts'
import { othersOnly } from './provider.ts'
import { SkillTools } from './skill-tools.ts'

export interface Host extends Record<'catalog' | 'servers' | 'resources' | 'announcement' | 'project' | 'forks', Part> {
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
  readonly #tools: SkillTools
  readonly #history = new History()
  /** A scope under the agent's. It has the same skills, cached apart, and only the tools that its filter admits. */
  readonly #below = {}
  #isOpen = false
  /** DSH's tool that ours stands in for. */
  #stock: Tool | undefined
  #providedFor: { cwd: string | undefined } | undefined

  constructor(host: Host, agent: Agent) {
    this.#host = host
    this.#agent = agent
    host.scopes.bindScopeParent(this.#below, agent)
    othersOnly.add(this.#below)
    this.#tools = new SkillTools(host, agent, () => ({ cwd: this.#cwd(), scope: this.#below }))
    this.equipment = new Equipment(host, agent, (name) => this.#admits(name))
    this.opened = host.catalog.attempt(() => this.#open())
  }

  get isShadowed(): boolean {
    return this.#tools.areRegistered
  }

  get hasStockTool(): boolean {
    return this.#tools.ofPreset(STOCK_TOOL) !== undefined
  }

  /** Brings the agent's tools up to date without waiting for anything. */
  equipNow(): void {
    this.#followPreset()
    if (this.#isOpen) this.#host.servers.attempt(() => this.equipment.syncNow(this.#cwd()))
  }

  /** Gives the agent the MCP tools that a message matches, in time for the step that answers it. */
  equipFor(message: Message): void {
    const request = this.#requestIn(message).join('\n')
    if (!request) return
    this.equipment.expect(request)
    this.equipNow()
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

  /** A skill whose file cannot be read is no reason to give up our catalog. */
  async withInvocations(messages: Message[]): Promise<Message[]> {
    const { core, catalog } = this.#host
    const invoked =
      this.#stock && withInvocations(core, this.#stock, { sessionId: this.#agent.id, cwd: this.#cwd() }, messages)
    return (await invoked?.catch((error) => void (catalog.failIfMisfit(error) || report(error)))) ?? messages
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
    this.#tools.unregister()
    const { core } = this.#host
    this.opened?.then(() => core.call('conversation.close', { sessionId: this.#agent.id })).catch(report)
  }

  async #open(): Promise<void> {
    const { id, session } = this.#agent
    const { core, forks } = this.#host
    const resumed = session.deriveMessages().length > 0
    const forkedFrom = () => (resumed ? forks.attempt(() => lastRecipient(forks.ctx, id)) : undefined)
    await core.call('conversation.open', {
      sessionId: id,
      cwd: this.#cwd(),
      parent: session.header.parentSession ?? (await forkedFrom()),
      createdAt: new Date(session.header.createdAt).toISOString(),
      resumed,
      sources: sourcesInSight(session),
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
    const ofPreset = this.#tools.ofPreset(STOCK_TOOL)
    const stock = this.#admits(STOCK_TOOL) ? ofPreset : undefined
    this.equipment.isWanted = ofPreset !== undefined
    if (stock !== this.#stock) this.forgetProvided()
    this.#stock = stock
    const wasShadowed = this.isShadowed
    if (!stock) this.#tools.unregister()
    else if (!wasShadowed) this.#tools.register(stock)
    return this.isShadowed !== wasShadowed
  }

  /** What the user asks or, from 0.2.3, the task that a sub-agent's parent gives it after a line of introduction. */
  #requestIn({ source, content }: Message): string[] {
    const isTask =
      source.kind === 'agent-message' && source.senderSessionId === this.#agent.session.header.parentSession
    const blocks = source.kind === 'user' ? content : isTask ? content.slice(1) : []
    return blocks.flatMap(({ text }) => text ?? [])
  }

  /** The skills of DSH and of other plugins, and those that DSH excludes, when they may have changed. */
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
    const skills = found.skills.map(({ name, description, whenToUse, source, invocation }) => ({
      name,
      description,
      whenToUse,
      source,
      ...invocation,
    }))
    return { skills, excluded: excludedSkills(this.#host.catalog.ctx, this.#host.scopes, this.#agent) }
  }
}
