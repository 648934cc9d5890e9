// The MCP tools of one agent. Each is a stand-in that reaches the real tool, and so the server, only when called.
import type { Kit, KitTool, SelectTools, ToolDefinition } from '../../wire.ts'
import type { Host } from '../conversation.ts'
import { type Agent, type Dispose, type Execution, type ResourceProvider, type Tool, workspaceOf } from '../dsh.ts'
import { jsonOutput } from '../output.ts'
import type { Client } from './client.ts'

interface Call {
  real?: Tool
  notice?: string | null
}

export class Equipment {
  readonly #host: Host
  readonly #agent: Agent
  readonly #opened: Promise<unknown>
  /** By what is registered and its version, so that a change touches nothing else. */
  readonly #registered = new Map<string, Dispose>()
  #isWanted = false
  #version: string | undefined
  #unlisted: (() => Dispose)[] = []
  #forStep: Dispose[] = []

  constructor(host: Host, agent: Agent, opened: Promise<unknown>) {
    this.#host = host
    this.#agent = agent
    this.#opened = opened
  }

  reset(isWanted: boolean): void {
    this.endStep()
    this.#hold(new Map())
    this.#isWanted = isWanted
    this.#version = undefined
    this.#unlisted = []
  }

  /** Tells whether the agent's tools changed. */
  async sync(signal?: AbortSignal): Promise<boolean> {
    if (!this.#isWanted) return false
    const { ctx, core } = this.#host
    await this.#opened
    const { version, kit } = await core.call('conversation.tools', {
      sessionId: this.#agent.id,
      cwd: await workspaceOf(ctx, this.#agent, signal),
      byCode: Boolean(ctx.tools.get('run_code', this.#agent)),
      version: this.#version,
    })
    if (!kit || !this.#isWanted) return false
    this.#version = version
    return this.#adopt(kit)
  }

  /** Unlisted tools exist only between the assembly of the prompt and the end of the step. */
  beginStep(): void {
    this.endStep()
    this.#forStep = this.#unlisted.map((register) => register())
  }

  endStep(): void {
    for (const dispose of this.#forStep.splice(0)) dispose()
  }

  #adopt({ select, tools, resources }: Kit): boolean {
    const scoped = this.#agent.ctx
    const layers = this.#host.ctx.tools.layers?.chainLayers(this.#agent) ?? []
    const wanted = new Map<string, () => Dispose>()
    this.#unlisted = []
    const want = (name: string, version: string, unlisted: boolean, register: () => Dispose) => {
      if (!layers.every((layer) => layer.admits(name))) return
      if (unlisted) this.#unlisted.push(register)
      else wanted.set(`${name} ${version}`, register)
    }
    if (select) want(select.name, '', false, () => scoped.tools.register(this.#select(select)))
    for (const tool of tools)
      want(tool.id, tool.digest, tool.unlisted, () => scoped.tools.register(this.#standIn(tool)))
    const registry = scoped.get('mcpResources')
    for (const { server, unlisted } of resources) {
      const request: ResourceProvider['request'] = (message, execution) =>
        this.#use({ server, signal: execution.signal }, (client) => client.resources?.request(message, execution))
      if (registry) want('read_mcp_resource', server, unlisted, () => registry.register(server, { request }))
    }
    return this.#hold(wanted)
  }

  #hold(wanted: Map<string, () => Dispose>): boolean {
    const stale = [...this.#registered].filter(([key]) => !wanted.has(key))
    const fresh = [...wanted].filter(([key]) => !this.#registered.has(key))
    for (const [key, dispose] of stale) {
      this.#registered.delete(key)
      dispose()
    }
    for (const [key, register] of fresh) this.#registered.set(key, register())
    return stale.length + fresh.length > 0
  }

  #select(definition: ToolDefinition): Tool {
    const { core, pool } = this.#host
    const execute = async (args: SelectTools, { signal }: Execution) => {
      const call = { sessionId: this.#agent.id, args }
      const { keys } = await core.call('mcp.prepare', call)
      await unlessAborted(Promise.all(keys.map((key) => pool.client(key))), signal)
      return core.call('mcp_select', call)
    }
    return { ...definition, output: jsonOutput, execute }
  }

  #standIn({ id, server, known }: KitTool): Tool {
    const calls = new WeakMap<Execution, Call>()
    let render: Tool['output']['render'] | undefined
    return {
      name: id,
      description: known.description,
      parameters: known.parameters,
      output: { schema: known.outputSchema, render: (args, value) => render?.(args, value) ?? [] },
      execute: (args, execution) => {
        const call: Call = {}
        calls.set(execution, call)
        const run = (client: Client) => {
          // Looked up on each call, because a reconnect replaces it.
          call.real = client.tools.get(known.name)
          render = call.real?.output.render ?? render
          return call.real?.execute(args, execution)
        }
        return this.#use({ server, tool: id, signal: execution.signal }, run, (notice) => (call.notice = notice))
      },
      projectContent: (execution, result) => calls.get(execution)?.real?.projectContent?.(execution, result),
      finalizeContent: (execution, result) => {
        const { real, notice } = calls.get(execution) ?? {}
        const content = real?.finalizeContent?.(execution, result)
        return notice ? [{ type: 'text', text: `${notice}\n` }, ...(content ?? result.content)] : content
      },
    }
  }

  async #use<Value>(
    { server, tool, signal }: { server: string; tool?: string; signal: AbortSignal },
    run: (client: Client) => Promise<Value> | undefined,
    onNotice?: (notice: string | null) => void,
  ): Promise<Value> {
    const { core, pool } = this.#host
    const use = { sessionId: this.#agent.id, server, tool }
    const { key } = await core.call('mcp.use', use)
    const running = run(await unlessAborted(pool.client(key), signal))
    if (!running) throw new Error(`${server} no longer offers ${tool ?? 'resources'}`)
    const [outcome] = await Promise.allSettled([running])
    const failure = outcome.status === 'rejected' ? String(outcome.reason?.message ?? outcome.reason) : undefined
    const { notice, error } = await core.call('mcp.used', { ...use, error: failure })
    onNotice?.(notice)
    if (outcome.status === 'fulfilled') return outcome.value
    throw error === failure ? outcome.reason : new Error(error ?? `${server} was removed during the call`)
  }
}

/** A start can be slow, and the user must be able to stop the turn meanwhile. */
async function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  const { promise: aborted, reject } = Promise.withResolvers<never>()
  const abort = () => reject(signal.reason)
  signal.addEventListener('abort', abort)
  try {
    return await Promise.race([work, aborted])
  } finally {
    signal.removeEventListener('abort', abort)
  }
}
