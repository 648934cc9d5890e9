// The cordis plugin. It registers, forwards and disposes; the addon decides.

import { describe, guard, report } from '../guard.ts'
import type { Operations, PartName } from '../wire.ts'
import { Core } from './core.ts'
import { followWorkspaces } from './delegated.ts'
import type { Context } from './dsh.ts'
import { isMounted, standAside } from './fallback.ts'
import { Part, Stopped } from './part.ts'
import { replaceScan } from './provider.ts'
import { serveOperations, serveStatus } from './routes.ts'
import { shadowCatalog } from './shadow.ts'

export const name = 'dsh-smc'

const PREDECESSOR = 'dsh-s-m-c-center'
const STANDING_DOWN = `${PREDECESSOR} is mounted too, so dsh-smc does nothing. Remove one of the two and restart DSH.`

const ALWAYS_RUN: PartName[] = ['page', 'fallback', 'workspaces']

export interface Status {
  state: 'active' | 'disabled' | 'standing-down' | 'failed'
  reason?: string
}

export const apply = guard((ctx: Context) => new Plugin(ctx).mount(), report)

class Plugin {
  #status: Status = { state: 'disabled' }
  readonly #ctx: Context
  /** Kept, because a context that is being disposed gives no service. */
  readonly #loader: Context['loader']
  readonly #stopped = new Stopped(() => this.#enqueue(() => {}))
  readonly #fallback: Part
  #queue = Promise.resolve()
  #closed = false
  #checkingPlugins = false
  #setup!: Operations['host.setup']['output']
  /** `parts` run whether or not the plugin is enabled. */
  #open: { core: Core; parts: Part[] } | undefined
  #active: Part[] = []

  constructor(ctx: Context) {
    this.#ctx = ctx
    this.#loader = ctx.get('loader') as Context['loader']
    this.#fallback = new Part(ctx, 'fallback', this.#stopped)
  }

  mount(): Promise<void> {
    serveStatus(new Part(this.#ctx, 'page', this.#stopped), () => this.#status)
    const notePlugins = guard(() => this.#notePlugins(), report)
    guard(() => this.#ctx.on('internal/plugin', notePlugins, { global: true }), report)()
    const close = guard(() => this.#close(), report)
    return this.#enqueue(() => {
      this.#ctx.effect(guard(() => close, report))
      return this.#sync()
    })
  }

  /** Changes run one at a time, and each is followed by its consequences. */
  #enqueue(change: () => unknown): Promise<void> {
    this.#queue = this.#queue
      .then(change)
      .catch((error) => {
        report(error)
        this.#status = { state: 'failed', reason: describe(error) }
        return this.#stop()
      })
      .then(() => this.#tellStopped())
      .catch(report)
      .then(() => standAside(this.#fallback, this.#loader, this.#leavesServersToDsh()))
    return this.#queue
  }

  /** What fails while DSH shuts down says nothing about DSH. */
  async #tellStopped(): Promise<void> {
    if (!this.#closed) await this.#open?.core.call('host.stopped', { parts: [...this.#stopped.causes] })
  }

  #leavesServersToDsh(): boolean {
    const { causes } = this.#stopped
    if (this.#closed || this.#status.state === 'standing-down') return false
    return this.#status.state !== 'active' || causes.has('catalog') || causes.has('servers')
  }

  #resync = (): Promise<void> => this.#enqueue(() => this.#sync())

  #close(): Promise<void> {
    this.#closed = true
    return this.#resync()
  }

  /** Plugins come and go in bursts, so they are looked at once after each. */
  #notePlugins(): void {
    if (this.#checkingPlugins) return
    this.#checkingPlugins = true
    setImmediate(() => {
      this.#checkingPlugins = false
      if (!this.#closed && this.#hasPredecessor() !== (this.#status.state === 'standing-down')) this.#resync()
    })
  }

  #hasPredecessor(): boolean {
    return this.#fallback.attempt(() => isMounted(this.#loader, PREDECESSOR)) ?? false
  }

  /** Brings DSH in line with the settings. */
  async #sync(): Promise<void> {
    if (this.#closed) return this.#stop()
    if (this.#hasPredecessor()) {
      report(STANDING_DOWN)
      this.#status = { state: 'standing-down', reason: STANDING_DOWN }
      return this.#stop()
    }
    const core = this.#open?.core ?? (await this.#start())
    this.#setup = await core.call('host.setup', {})
    if (!this.#setup.enabled) await this.#giveBack()
    else if (this.#active.length === 0) await this.#activate(core)
    this.#status = { state: this.#setup.enabled ? 'active' : 'disabled' }
  }

  async #start(): Promise<Core> {
    const core = new Core()
    const page = new Part(this.#ctx, 'page', this.#stopped)
    const workspaces = new Part(this.#ctx, 'workspaces', this.#stopped)
    this.#open = { core, parts: [page, workspaces] }
    core.listen((event) => {
      if (event.type === 'problem') report(event.text)
      if (event.type === 'changed' && ['settings', 'fallback'].includes(event.what)) this.#resync()
    })
    const { routes } = await core.call('host.setup', {})
    await Promise.all([serveOperations(page, core, routes, this.#resync), followWorkspaces(workspaces, core)])
    return core
  }

  /** Gives every part that runs only while we are enabled another try. */
  async #activate(core: Core): Promise<void> {
    for (const name of this.#stopped.causes.keys()) if (!ALWAYS_RUN.includes(name)) this.#stopped.delete(name)
    const catalog = new Part(this.#ctx, 'catalog', this.#stopped)
    const scan = new Part(this.#ctx, 'scan', this.#stopped)
    this.#active = [catalog, scan]
    const checkScan = await replaceScan(scan, core)
    await catalog.attempt(async () => {
      const scopes = await this.#loader.import('@deepseek-ai/dsh-scope')
      await shadowCatalog(catalog, { core, scopes, checkScan, setup: () => this.#setup })
    })
  }

  async #giveBack(): Promise<void> {
    for (const part of this.#active.splice(0)) await part.stop()
  }

  async #stop(): Promise<void> {
    const open = this.#open
    this.#open = undefined
    await this.#giveBack()
    open?.core.close()
    await Promise.all(open?.parts.map((part) => part.stop()) ?? [])
  }
}
