// Our skill tools in one agent's scope, where they stand in for DSH's own.
import { describe, guard } from '../guard.ts'
import type { Load, Query, ToolDefinition } from '../wire.ts'
import type { Host } from './conversation.ts'
import type { Agent, Dispose, Execution, SkillContent, Tool } from './dsh.ts'
import { STOCK_TOOL } from './internals.ts'
import { jsonOutput } from './output.ts'
import { contentOf } from './provider.ts'

/** After DSH's notes on its own tools. */
const ANNOUNCEMENT_ORDER = 3050

/** Where the agent's skills are looked up at this moment. */
type Place = () => { cwd: string | undefined; scope: object }

export class SkillTools {
  readonly #host: Host
  readonly #agent: Agent
  readonly #place: Place
  readonly #registered: (Dispose | undefined)[] = []

  constructor(host: Host, agent: Agent, place: Place) {
    this.#host = host
    this.#agent = agent
    this.#place = place
  }

  get areRegistered(): boolean {
    return this.#registered.length > 0
  }

  /** Whatever a sub-agent's filter says. */
  ofPreset(name: string): Tool | undefined {
    const { tools, scopes } = this.#host
    return tools.get(name, scopes.scopeParentOf(this.#agent))
  }

  register(stock: Tool): void {
    const { catalog, announcement, tools, setup } = this.#host
    const scoped = this.#agent.ctx
    for (const definition of setup().tools) {
      const { name } = definition
      const tool = name === STOCK_TOOL ? this.#loader(stock) : this.#forwarder(definition)
      try {
        this.#registered.push(scoped.tools.register(catalog.tool({ ...definition, ...tool })))
      } catch (error) {
        if (tools.get(name, this.#agent) === this.ofPreset(name)) throw error
        // Another plugin has given this agent a tool of the same name, so the agent is left to it.
        this.unregister()
        return
      }
    }
    const text = guard(
      () => setup().announcement,
      () => '',
    )
    const section = { name: 'dsh-smc', order: ANNOUNCEMENT_ORDER, text }
    this.#registered.push(announcement.attempt(() => scoped.systemPrompt.section(section)))
  }

  unregister(): void {
    for (const dispose of this.#registered.splice(0)) dispose?.()
  }

  #forwarder({ name }: ToolDefinition) {
    const execute = (args: Query) =>
      this.#host.core.call(name as 'skill_query', { sessionId: this.#agent.id, cwd: this.#place().cwd, args })
    const render = (_args: unknown, answer: unknown) => [
      { type: 'text', text: this.#host.core.callNow('skill_query.text', answer as Record<string, unknown>).text },
    ]
    return { output: name === 'skill_query' ? { ...jsonOutput, render } : jsonOutput, execute }
  }

  #loader({ output, presentCall }: Tool) {
    const { catalog, core } = this.#host
    const execute = async (args: Load, { signal }: Execution): Promise<SkillContent> => {
      const { cwd, scope } = this.#place()
      const loaded = await core.call('skill', { sessionId: this.#agent.id, cwd, args })
      if (loaded.content !== null) return contentOf(loaded)
      const provided = await catalog.ctx.skills
        .get(loaded.name, { cwd, scope, signal })
        // As plain text, so that a bug in the skill's provider is not taken for a change in DSH.
        .catch((error) => Promise.reject(new Error(describe(error))))
      if (!provided) throw new Error(`skill "${loaded.name}" is no longer available`)
      const { name, provider, resourceBase, content } = provided
      return { name, provider, content, ...(resourceBase && { resourceBase: { ...resourceBase } }) }
    }
    return { output, presentCall, execute }
  }
}
