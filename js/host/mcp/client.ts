// One instance of DSH's MCP client, mounted where no conversation sees it. What it would register with DSH
// is captured instead, and so is its log, which is the only word that it gives of a lost connection.
import type { Knowledge } from '../../wire.ts'
import type { Context, ResourceProvider, Tool } from '../dsh.ts'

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
  #instructions = (): string => ''
  #dispose: (() => Promise<void>) | undefined
  #disposed = false

  async connect(ctx: Context, config: object, listener: Listener): Promise<void> {
    const { createScope } = await ctx.loader.import('@deepseek-ai/dsh-scope')
    const plugin = await ctx.loader.import('@deepseek-ai/dsh-mcp-client')
    if (this.#disposed) return
    // In a scope of its own, so that a test or a project can use the name of a running server.
    const scope = createScope(ctx, this)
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
      // A long or unusual name is hashed, and the tool's own then appears only in its text for an empty result.
      const [{ text = '' } = {}] = output.render({}, { content: [] })
      const ownName = text.match(/^\((.*) returned no /s)?.[1] ?? name.split('__').slice(2).join('__')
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
    const hear = (line: unknown): void => {
      const text = String(line).replace(/^mcp-client\(.*?\): /, '')
      if (/^giving up|reconnect is disabled|reconnect stopped/.test(text)) listener.gaveUp(text)
      else if (text.startsWith('connection lost')) listener.lost(text)
      else if (text.startsWith('reconnected')) listener.restored()
    }
    const register = (tool: Tool) => {
      this.tools.set(tool.name, tool)
      listener.toolsChanged()
      return () => {
        this.tools.delete(tool.name)
        listener.toolsChanged()
      }
    }
    return {
      logger: { debug: hear, info: hear, warn: hear, error: hear },
      tools: { register },
      mcpResources: { register: (_server: string, provider: ResourceProvider) => (this.resources = provider) },
      systemPrompt: {
        getSectionOrder: () => 0,
        section: ({ text }: { text(): string }) => (this.#instructions = text),
      },
    }
  }
}
