// One instance of DSH's MCP client, mounted where no conversation sees it. What it would register with DSH
// is captured instead, and so is its log.

import { guard, report } from '../../guard.ts'
import type { Knowledge } from '../../wire.ts'
import type { ResourceProvider, Scopes, Tool } from '../dsh.ts'
import { CLIENT_LOG, EMPTY_RESULT } from '../internals.ts'
import type { Part } from '../part.ts'

const RESOURCE_QUESTION_MS = 3000

export interface Listener {
  toolsChanged(): void
  lost(reason: string): void
  restored(): void
  gaveUp(reason: string): void
}

/** Asked for resources that a server lacks, the MCP SDK says so at once on stdout, which ACP owns. */
function quietly<Value>(ask: () => Value): Value {
  const { debug } = console
  console.debug = () => {}
  try {
    return ask()
  } finally {
    console.debug = debug
  }
}

export class Client {
  readonly tools = new Map<string, Tool>()
  resources: ResourceProvider | undefined
  readonly #part: Part
  readonly #scopes: Scopes
  #instructions = (): string => ''
  #dispose: (() => Promise<void>) | undefined
  #disposed = false

  constructor(part: Part, scopes: Scopes) {
    this.#part = part
    this.#scopes = scopes
  }

  async connect(config: object, listener: Listener): Promise<void> {
    const { ctx } = this.#part
    const plugin = await ctx.loader.import('@deepseek-ai/dsh-mcp-client')
    if (this.#disposed) return
    // In a scope of its own, so that a test or a project can use the name of a running server.
    const scope = this.#scopes.createScope(ctx, this)
    this.#dispose = scope.dispose
    await scope.ctx.extend(this.#standIns(listener)).plugin(plugin, config).await()
  }

  async dispose(): Promise<void> {
    this.#disposed = true
    await this.#dispose?.()
  }

  async knowledge(): Promise<Knowledge> {
    const hasResources = await this.#hasResources()
    const tools = [...this.tools.values()].map(({ name, description, parameters, output }) => {
      const [{ text = '' } = {}] = output.render({}, { content: [] })
      const ownName = text.match(EMPTY_RESULT)?.[1] ?? name.split('__').slice(2).join('__')
      return { name, ownName, description, parameters, outputSchema: output.schema }
    })
    return { tools, instructions: this.#instructions(), hasResources }
  }

  async #hasResources(): Promise<boolean> {
    const signal = AbortSignal.timeout(RESOURCE_QUESTION_MS)
    const lists = ['resources/list', 'resources/templates/list'].map(async (method) => {
      const answer = await quietly(() => this.resources?.request({ method }, { signal }))?.catch(() => undefined)
      return Object.values(answer ?? {}).some((value) => Array.isArray(value) && value.length > 0)
    })
    return (await Promise.all(lists)).includes(true)
  }

  #standIns(listener: Listener): object {
    const part = this.#part
    const hear = part.guard((line: unknown) => {
      const text = String(line).replace(CLIENT_LOG.prefix, '')
      if (CLIENT_LOG.gaveUp.test(text)) listener.gaveUp(text)
      else if (CLIENT_LOG.lost.test(text)) listener.lost(text)
      else if (CLIENT_LOG.restored.test(text)) listener.restored()
    })
    /** As in DSH, a registration returns its undo. */
    const registration = <Args extends unknown[]>(keep: (...args: Args) => unknown, drop?: (...args: Args) => void) =>
      guard((...args: Args) => {
        part.attempt(() => keep(...args))
        return part.guard(() => drop?.(...args))
      }, report)
    const addTool = (tool: Tool) => {
      this.tools.set(tool.name, tool)
      listener.toolsChanged()
    }
    const dropTool = (tool: Tool) => {
      this.tools.delete(tool.name)
      listener.toolsChanged()
    }
    return {
      logger: { debug: hear, info: hear, warn: hear, error: hear },
      tools: { register: registration(addTool, dropTool) },
      mcpResources: { register: registration((_: string, provider: ResourceProvider) => (this.resources = provider)) },
      systemPrompt: {
        getSectionOrder: part.guard(() => 0),
        section: registration(({ text }: { text(): string }) => (this.#instructions = text)),
      },
    }
  }
}
