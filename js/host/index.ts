// The cordis plugin. It registers, forwards and disposes; the addon decides.
import type { Operations } from '../wire.ts'
import { Core } from './core.ts'
import { listDelegated } from './delegated.ts'
import type { Context, Dispose } from './dsh.ts'
import { standAside } from './fallback.ts'
import { Pool } from './mcp/pool.ts'
import { replaceScan } from './provider.ts'
import { serveOperations, serveStatus } from './routes.ts'
import { shadowCatalog } from './shadow.ts'

export const name = 'dsh-smc'
export const inject = ['agents', 'loader', 'skills', 'systemPrompt', 'tools']

const PREDECESSOR = 'dsh-s-m-c-center'
const STANDING_DOWN = `${PREDECESSOR} is mounted too, so dsh-smc does nothing. Remove one of the two and restart DSH.`

export interface Status {
  state: 'active' | 'disabled' | 'standing-down' | 'failed'
  reason?: string
}

/** Not DSH's logger, which `dsh web` does not print; not stdout, which ACP owns. */
function report(problem: unknown): void {
  console.error(`dsh-smc: ${problem instanceof Error ? problem.message : problem}`)
}

/** Never throws: on 0.1.5 that would abort DSH's start. */
export async function apply(ctx: Context): Promise<void> {
  const plugin = new Plugin(ctx)
  serveStatus(ctx, () => plugin.status)
  ctx.effect(() => () => plugin.close())
  ctx.on('internal/plugin', () => plugin.notePlugins(), { global: true })
  await plugin.sync()
}

class Plugin {
  status: Status = { state: 'disabled' }
  readonly #ctx: Context
  /** Kept, because a context that is being disposed gives no service. */
  readonly #loader: Context['loader']
  #queue = Promise.resolve()
  #closed = false
  #checkingPlugins = false
  #setup!: Operations['host.setup']['output']
  #open: { core: Core; stop: Dispose } | undefined
  #deactivate: Dispose | undefined

  constructor(ctx: Context) {
    this.#ctx = ctx
    this.#loader = ctx.loader
  }

  /** Brings DSH in line with the settings. Runs one at a time. */
  sync(): Promise<void> {
    this.#queue = this.#queue
      .then(() => this.#sync())
      .catch(async (error) => {
        report(error)
        this.status = { state: 'failed', reason: error.message }
        await this.#stop().catch(report)
      })
      .then(() => standAside(this.#loader, !this.#closed && ['disabled', 'failed'].includes(this.status.state)))
      .catch(report)
    return this.#queue
  }

  /** Plugins come and go in bursts, so they are looked at once after each. */
  notePlugins(): void {
    if (this.#checkingPlugins) return
    this.#checkingPlugins = true
    setImmediate(() => {
      this.#checkingPlugins = false
      if (!this.#closed && this.#hasPredecessor() !== (this.status.state === 'standing-down')) this.sync()
    })
  }

  close(): Promise<void> {
    this.#closed = true
    return this.sync()
  }

  #hasPredecessor(): boolean {
    return [...this.#loader.entries()].some((entry) => entry.options.name === PREDECESSOR && !entry.disabled)
  }

  async #sync(): Promise<void> {
    if (this.#closed) return this.#stop()
    if (this.#hasPredecessor()) {
      report(STANDING_DOWN)
      this.status = { state: 'standing-down', reason: STANDING_DOWN }
      return this.#stop()
    }
    this.#open ??= await this.#start()
    const { core } = this.#open
    this.#setup = await core.call('host.setup', {})
    if (this.#setup.enabled) this.#deactivate ??= await this.#activate(core)
    else await this.#giveBack()
    this.status = { state: this.#setup.enabled ? 'active' : 'disabled' }
  }

  async #start(): Promise<{ core: Core; stop: Dispose }> {
    const core = new Core(report)
    core.listen((event) => {
      if (event.type === 'problem') report(event.text)
      if (event.type === 'changed' && ['settings', 'fallback'].includes(event.what)) this.sync()
    })
    const { routes } = await core.call('host.setup', {}).catch((error) => {
      core.close()
      throw error
    })
    const stopRoutes = serveOperations(this.#ctx, core, routes, () => this.sync())
    const workspaces = this.#ctx.inject(['workspaceRegistry'], (scope) => {
      const { workspaceRegistry } = scope
      scope.effect(() => listDelegated(workspaceRegistry, core))
      const paths = async () => [process.cwd(), ...workspaceRegistry.list().map(({ path }) => path)]
      paths()
        .then((paths) => core.call('host.workspaces', { paths }))
        .catch(report)
    })
    const stop = async () => {
      core.close()
      await Promise.all([stopRoutes(), workspaces.dispose()])
    }
    return { core, stop }
  }

  async #activate(core: Core): Promise<Dispose> {
    const ctx = this.#ctx
    const modules = await ctx.loader.import('@deepseek-ai/dsh-scope')
    const restoreScan = await replaceScan(ctx, core)
    const pool = new Pool(ctx, core)
    const restoreCatalog = shadowCatalog({ ctx, core, pool, modules, setup: () => this.#setup })
    return async () => {
      await restoreCatalog()
      await Promise.all([restoreScan(), pool.close()])
    }
  }

  async #giveBack(): Promise<void> {
    const deactivate = this.#deactivate
    this.#deactivate = undefined
    await deactivate?.()
  }

  async #stop(): Promise<void> {
    const open = this.#open
    this.#open = undefined
    await this.#giveBack()
    await open?.stop()
  }
}
