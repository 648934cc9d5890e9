// Takes over DSH's skill catalog in every conversation. No failure of ours may fail a conversation or a turn.
import { Conversation, type Host } from './conversation.ts'
import type { Agent, Assembly, Decision, Dispose, Step } from './dsh.ts'
import { STOCK_CATALOG } from './history.ts'

export function shadowCatalog(host: Host): Dispose {
  const { ctx, core } = host
  const conversations = new Map<string, Conversation>()
  const guarded =
    <Argument>(work: (argument: Argument) => unknown) =>
    (argument: Argument): void => {
      try {
        work(argument)
      } catch (error) {
        core.report(error)
      }
    }
  const adopt = guarded((agent: Agent) => {
    if (!conversations.has(agent.id)) conversations.set(agent.id, new Conversation(host, agent))
  })
  const release = guarded((id: string) => {
    conversations.get(id)?.close()
    conversations.delete(id)
  })
  const reconcile = guarded((id: string) => conversations.get(id)?.reconcile())

  async function preStep(step: Step, next: () => Promise<Decision>): Promise<Decision> {
    const decision = await next()
    const conversation = conversations.get(step.agent.id)
    if (decision.kind === 'reject' || !conversation?.isShadowed) return decision
    guarded(() => conversation.equipment.beginStep())(undefined)
    // In a conversation that it began, DSH answers our shadow with a catalog that says there are no skills.
    const kept = decision.messages.filter(({ source }) => source.kind !== STOCK_CATALOG)
    const ours = await conversation.messagesFor(step).catch((error) => {
      if (!step.signal.aborted) core.report(error)
      return []
    })
    return { ...decision, messages: [...kept, ...ours] }
  }

  /** Tools are collected before any hook that can wait, so after a change the prompt is assembled again. */
  async function assemble(_: unknown, context: Assembly, next: () => Promise<unknown>): Promise<unknown> {
    const equipment = conversations.get(context.scope?.id ?? '')?.equipment
    const changed = await equipment?.sync(context.signal).catch(core.report)
    return changed ? ctx.systemPrompt.assemble(context) : next()
  }

  const listeners = [
    ctx.on('system-prompt/assemble', assemble, { prepend: true }),
    ctx.on('session/event', ({ id }, { type }) => type === 'step/end' && conversations.get(id)?.equipment.endStep()),
    ctx.on('agent/created', ({ agent }) => adopt(agent)),
    ctx.on('agent/disposed', ({ agent }) => release(agent.id)),
    ctx.on('agent-preset/selected', reconcile),
    ctx.on('skills/change', () => {
      for (const conversation of conversations.values()) conversation.forgetProvided()
    }),
    // Outermost, so that it runs after a compaction and after DSH's own catalog.
    ctx.on('agent/pre-step', preStep, { prepend: true }),
  ]
  ctx.agents.list().forEach(adopt)
  return () => {
    for (const stop of listeners) stop()
    for (const id of conversations.keys()) release(id)
  }
}
