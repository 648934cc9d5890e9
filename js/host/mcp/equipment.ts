// The MCP tools of one agent. Each is a stand-in that reaches the real tool, and so the server, only when called.
import type { Kit, KitTool, Operations, SelectTools, ToolDefinition } from '../../wire.ts'
import type { Host } from '../conversation.ts'
import type { Agent, Assembly, Dispose, Execution, Tool, Unguarded } from '../dsh.ts'
import { jsonOutput } from '../output.ts'
import type { Client } from './client.ts'
import { isByCode, withoutLate } from './late.ts'

type Equipped = Operations['conversation.tools']['output']

const EMPTY: Kit = { select: null, tools: [], resources: [] }

interface Call {
  real?: Tool
  notice?: string | null
}

export class Equipment {
  isWanted = false
  /** Its preset calls tools from code, as the last system prompt showed. */
  isByCode = false
  readonly #host: Host
  readonly #agent: Agent
  readonly #admits: (name: string) => boolean
  /** By what is registered and its version: from 0.2.2, registering a tool again fails the calls that wait for it. */
  readonly #registered = new Map<string, Dispose | undefined>()
  /** The messages that the core has yet to match with tools. */
  readonly #requests: string[] = []
  #version: Equipped['version'] | undefined
  #kit = EMPTY

  constructor(host: Host, agent: Agent, admits: (name: string) => boolean) {
    this.#host = host
    this.#agent = agent
    this.#admits = admits
  }

  expect(request: string): void {
    this.#requests.push(request)
  }

  /** Tells whether the agent's tools changed. */
  async sync(cwd: string | undefined): Promise<boolean> {
    if (!this.isWanted) return this.release()
    return this.#receive(await this.#host.core.call('conversation.tools', this.#request(cwd, false)))
  }

  syncNow(cwd: string | undefined): boolean {
    if (!this.isWanted) return this.release()
    return this.#receive(this.#host.core.callNow('conversation.tools', this.#request(cwd, true)))
  }

  release(): boolean {
    this.isWanted = false
    this.#version = undefined
    this.#requests.length = 0
    return this.#adopt(EMPTY)
  }

  withoutLateTools(assembly: Assembly): Assembly {
    this.isByCode = isByCode(assembly)
    return this.isByCode ? withoutLate(assembly, this.#kit) : assembly
  }

  #request(cwd: string | undefined, isUrgent: boolean) {
    return { sessionId: this.#agent.id, cwd, version: this.#version, requests: this.#requests.splice(0), isUrgent }
  }

  #receive({ version, kit }: Equipped): boolean {
    if (!kit || !this.isWanted || !this.#host.servers.isRunning) return false
    this.#version = version
    return this.#adopt(kit)
  }

  #adopt(kit: Kit): boolean {
    this.#kit = kit
    const { select, tools, resources } = kit
    const wanted = new Map<string, () => Dispose | undefined>()
    if (select) wanted.set(select.name, () => this.#register(this.#select(select)))
    for (const tool of tools) wanted.set(`${tool.id} ${tool.digest}`, () => this.#register(this.#standIn(tool)))
    for (const { server } of resources) wanted.set(`resources of ${server}`, () => this.#registerResources(server))

    const stale = [...this.#registered].filter(([key]) => !wanted.has(key))
    const fresh = [...wanted].filter(([key]) => !this.#registered.has(key))
    for (const [key, dispose] of stale) {
      this.#registered.delete(key)
      dispose?.()
    }
    for (const [key, register] of fresh) this.#registered.set(key, register())
    return stale.length + fresh.length > 0
  }

  #register(tool: Unguarded<Tool>): Dispose | undefined {
    const { servers, tools } = this.#host
    try {
      return this.#ifAdmitted(tool.name, this.#agent.ctx.tools.register(servers.tool(tool)))
    } catch (error) {
      // An ACP client may give a conversation a server of the same name.
      if (!tools.get(tool.name, this.#agent)) throw error
    }
  }

  #registerResources(server: string): Dispose | undefined {
    const { resources } = this.#host
    const request = resources.guardCall((message: { method: string }, execution: Execution) =>
      this.#use({ server, signal: execution.signal }, (client) => client.resources?.request(message, execution)),
    )
    const dispose = resources.attempt(() => this.#agent.ctx.get('mcpResources')?.register(server, { request }))
    return dispose && this.#ifAdmitted('read_mcp_resource', dispose)
  }

  #ifAdmitted(name: string, dispose: Dispose): Dispose | undefined {
    if (this.#admits(name)) return dispose
    dispose()
  }

  #select(definition: ToolDefinition): Unguarded<Tool> {
    const { core, pool } = this.#host
    const execute = async (args: SelectTools, { signal }: Execution) => {
      const call = { sessionId: this.#agent.id, args }
      const { keys } = await core.call('mcp.prepare', call)
      await unlessAborted(() => Promise.all(keys.map((key) => pool.client(key))), signal)
      return core.call('mcp_select', call)
    }
    return { ...definition, output: jsonOutput, execute }
  }

  #standIn({ id, server, known }: KitTool): Unguarded<Tool> {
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
    const running = run(await unlessAborted(() => pool.client(key), signal))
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
async function unlessAborted<Value>(start: () => Promise<Value>, signal: AbortSignal): Promise<Value> {
  const { promise, resolve, reject } = Promise.withResolvers<Value>()
  const abort = () => reject(signal.reason)
  signal.addEventListener('abort', abort)
  start().then(resolve, reject)
  return promise.finally(() => signal.removeEventListener('abort', abort))
}
