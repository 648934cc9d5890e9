// Takes over DSH's skill catalog in every conversation.
import { Conversation, type Host } from './conversation.ts'
import type { Agent, Amendments, Events } from './dsh.ts'
import { OUR_CATALOG } from './history.ts'
import { STOCK_CATALOG, STOCK_TOOL } from './internals.ts'
import { adviseOnMissed } from './mcp/missed.ts'
import { Pool } from './mcp/pool.ts'
import type { Part } from './part.ts'
import { registeredTools } from './registered.ts'

type Given = Pick<Host, 'core' | 'scopes' | 'setup' | 'checkScan'>

/** A listener that DSH never calls throws nothing. By the second step of a turn, each of these should have come. */
const EXPECTED = ['agent/created', 'agent/inbox/claimed', 'turn/start', 'step/end', 'system-prompt/assemble'] as const

export function shadowCatalog(outer: Part, given: Given): Promise<void> {
  return outer.withServices(['agents', 'skills', 'systemPrompt', 'tools'], (catalog) => {
    const servers = catalog.child('servers')
    const host: Host = {
      ...given,
      catalog,
      servers,
      resources: servers.child('resources'),
      announcement: catalog.child('announcement'),
      project: catalog.child('project'),
      forks: catalog.child('forks'),
      tools: registeredTools(catalog, given.scopes),
      pool: new Pool(servers, given.core, given.scopes),
    }
    new Shadow(host).listen()
  })
}

class Shadow {
  readonly #host: Host
  readonly #conversations = new Map<string, Conversation>()
  readonly #heard = new Set<string>()
  /** Those that began before we listened. */
  readonly #older = new WeakSet<Conversation>()
  /** Those whose prompt we are having assembled again. Once is enough, whatever `equip` would say. */
  readonly #reassembling = new WeakSet<Conversation>()
  readonly #events: Part
  readonly #assembly: Part

  constructor(host: Host) {
    this.#host = host
    this.#events = host.catalog.child('timing')
    this.#assembly = host.catalog.child('timing')
  }

  listen(): void {
    const { catalog, servers } = this.#host
    const conversations = this.#conversations
    catalog.keep(() => [...conversations.keys()].map((id) => this.#release(id)))
    servers.keep(() => [...conversations.values()].map(({ equipment }) => equipment.release()))
    catalog.failIfBlamed(OUR_CATALOG)
    catalog.on('agent/created', ({ agent }) => {
      this.#heard.add('agent/created')
      return this.#adopt(agent).opened
    })
    catalog.on('agent/disposed', ({ agent }) => this.#release(agent.id))
    this.#events.on('agent/inbox/claimed', ({ agent, message }) => {
      this.#heard.add('agent/inbox/claimed')
      this.#find(agent.id)?.equipFor(message)
    })
    servers.child('advice').amend('tools/post-execute', adviseOnMissed(this.#host.core))
    catalog.on('session/event', this.#onSessionEvent)
    catalog.on('skills/change', () => {
      for (const conversation of conversations.values()) conversation.forgetProvided()
    })
    this.#assembly.amend('system-prompt/assemble', this.#onAssembly)
    catalog.amend('agent/pre-step', this.#onStep)
    for (const agent of catalog.ctx.agents.list()) this.#older.add(this.#adopt(agent))
  }

  #adopt(agent: Agent): Conversation {
    const known = this.#conversations.get(agent.id)
    if (known) return known
    const conversation = new Conversation(this.#host, agent)
    this.#conversations.set(agent.id, conversation)
    return conversation
  }

  #find(id = ''): Conversation | undefined {
    const { catalog } = this.#host
    const adoptLate = () => {
      const agent = catalog.ctx.agents.get(id)
      return agent && this.#adopt(agent)
    }
    return this.#conversations.get(id) ?? catalog.attempt(adoptLate)
  }

  #release(id: string): void {
    const conversation = this.#conversations.get(id)
    this.#conversations.delete(id)
    conversation?.close()
  }

  /** From 0.2.2 DSH fixes a step's tools straight after these two events, with no moment at which we could wait. */
  #onSessionEvent: Events['session/event'] = ({ id }, { type }) => {
    if (type === 'turn/start' || type === 'step/end') {
      this.#heard.add(type)
      this.#find(id)?.equipNow()
    } else if (type === 'step/start' && !this.#heard.has('agent/pre-step') && this.#conversations.get(id)?.isShadowed) {
      this.#host.catalog.fail('it does not send agent/pre-step')
    }
  }

  /** Catches up with what `equipNow` could not wait for. Up to 0.2.1 that is still in time for this step. */
  #onAssembly: Amendments['system-prompt/assemble'] = async (assembly, _, context) => {
    this.#heard.add('system-prompt/assemble')
    const conversation = this.#find(context.scope?.id)
    if (!conversation) return undefined
    const isCurrent = this.#reassembling.has(conversation) || !(await conversation.equip())
    if (isCurrent) return conversation.equipment.withoutLateTools(assembly)
    this.#reassembling.add(conversation)
    const again = await this.#assembly.ctx.systemPrompt.assemble(context).catch(() => undefined)
    this.#reassembling.delete(conversation)
    return again
  }

  #onStep: Amendments['agent/pre-step'] = async (decision, step) => {
    this.#heard.add('agent/pre-step')
    const conversation = this.#conversations.get(step.agent.id)
    if (decision.kind === 'reject' || !conversation) return undefined
    const kept = decision.messages.filter(({ source }) => source.kind !== STOCK_CATALOG)
    if (kept.length < decision.messages.length && !conversation.hasStockTool) {
      return this.#host.catalog.fail(`it lists skills, but has no tool named ${STOCK_TOOL}`)
    }
    if (!conversation.isShadowed) return undefined
    if (step.step === 2 && !this.#older.has(conversation)) this.#checkEvents()
    const [typed, ours] = await Promise.all([conversation.withInvocations(kept), conversation.messagesFor(step)])
    return { ...decision, messages: [...typed, ...ours] }
  }

  #checkEvents(): void {
    const unheard = EXPECTED.filter((name) => !this.#heard.has(name))
    if (unheard.length > 0) this.#events.fail(`it does not send ${unheard.join(' or ')}`)
  }
}
