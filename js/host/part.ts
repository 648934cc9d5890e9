// A part of the plugin, which stops by itself when DSH lacks what it needs. All that it registered is then undone,
// so that DSH's own behaviour takes over there. src/app/parts.rs says what each one's stopping means.

import { describe, type Guarded, guard, isMisfit, report } from '../guard.ts'
import type { PartName } from '../wire.ts'
import type { Amendments, Context, Dispose, Events, ListenOptions, Service, Tool, Unguarded } from './dsh.ts'

/** The parts that have stopped, each with its cause. */
export class Stopped {
  readonly causes = new Map<PartName, string>()
  readonly #onChange: () => void

  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  add(name: PartName, cause: string): void {
    if (this.causes.has(name)) return
    this.causes.set(name, cause)
    this.#onChange()
  }

  delete(name: PartName): void {
    if (this.causes.delete(name)) this.#onChange()
  }
}

export class Part {
  readonly ctx: Context
  readonly #name: PartName
  readonly #stopped: Stopped
  readonly #undo: Dispose[] = []
  #stopping: Promise<void> | undefined
  #hasFailed = false

  constructor(ctx: Context, name: PartName, stopped: Stopped) {
    this.ctx = ctx
    this.#name = name
    this.#stopped = stopped
  }

  get isRunning(): boolean {
    return !this.#stopping
  }

  /** One that stops with this one, and may stop sooner. */
  child(name: PartName, ctx = this.ctx): Part {
    const child = new Part(ctx, name, this.#stopped)
    this.keep(() => child.stop())
    return child
  }

  keep(undo: Dispose): void {
    if (this.isRunning) this.#undo.unshift(undo)
    else guard(undo, report)()
  }

  /** Never rejects. */
  stop(): Promise<void> {
    this.#stopping ??= Promise.resolve().then(async () => {
      for (const undo of this.#undo.splice(0)) await guard(undo, report)()
    })
    return this.#stopping
  }

  fail(cause: unknown): undefined {
    if (!this.isRunning || isOwnerGone(cause)) return
    this.#hasFailed = true
    this.#stopped.add(this.#name, describe(cause))
    this.stop()
  }

  /** For work that also fails for ordinary reasons, such as a server that is down. Tells whether DSH was to blame. */
  failIfMisfit(error: unknown): boolean {
    if (isMisfit(error)) this.fail(error)
    return isMisfit(error)
  }

  /** Gives `undefined` if the part has stopped, or stops now because `work` fails. */
  attempt<Result>(work: () => Result): Result | undefined {
    return this.guard(work)()
  }

  /** The same as `attempt`, as a function to hand to DSH. */
  guard<Args extends unknown[], Result>(
    work: (...args: Args) => Result,
  ): Guarded<(...args: Args) => Result | undefined> {
    const whileRunning = (...args: Args) => (this.isRunning ? work(...args) : undefined)
    return guard(whileRunning, (error) => this.fail(error))
  }

  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: ListenOptions): void {
    this.attempt(() => this.keep(this.ctx.on(name, this.guard(listener as () => unknown), options)))
  }

  /**
   * Has the last word in one of DSH's waterfalls. `amend` gets what the other listeners made, and the event's `this`
   * and arguments. If it gives nothing or fails, their result stands; their own failure passes through.
   */
  amend<Name extends keyof Amendments>(name: Name, amend: Amendments[Name], options?: ListenOptions): void {
    const guarded = this.guard(amend as (result: unknown, ...event: unknown[]) => unknown)
    const fail = (cause: string) => this.fail(cause)
    function listener(this: unknown, ...event: unknown[]): unknown {
      const next = event.findLast((argument) => typeof argument === 'function')
      if (!next) return fail(`${name} is no longer a waterfall`)
      return andThen(next(), (result) => andThen(guarded(result, ...event, this), (amended) => amended ?? result))
    }
    this.attempt(() => this.keep(this.ctx.on(name, guard(listener, passOn), { ...options, prepend: true })))
  }

  /** For what the model calls. DSH makes a rejection the result of that call, so it is passed on. */
  guardCall<Args extends unknown[], Value>(
    call: (...args: Args) => Promise<Value>,
  ): Guarded<(...args: Args) => Promise<Value>> {
    return guard(call, (error) => {
      this.failIfMisfit(error)
      return Promise.reject(error)
    })
  }

  tool({ execute, output, projectContent, finalizeContent, ...definition }: Unguarded<Tool>): Tool {
    return {
      ...definition,
      execute: this.guardCall(execute),
      output: { ...output, render: guard(output.render, (error) => this.fail(error) ?? []) },
      ...(projectContent && { projectContent: this.guard(projectContent) }),
      ...(finalizeContent && { finalizeContent: this.guard(finalizeContent) }),
    }
  }

  /** DSH checks some of what we give it only during a turn. If one fails over `ourName`, no later one will. */
  failIfBlamed(ourName: string): void {
    this.on('agent/error', ({ error }) => void (describe(error).includes(ourName) && this.fail(error)))
  }

  /**
   * Runs `start` whenever DSH comes to have these services. If it still lacks one when it has finished loading, and
   * `isExpected`, the part counts as stopped. A plugin's own `inject` would wait for ever, and say nothing.
   */
  async withServices(services: Service[], start: (part: Part) => void, isExpected = () => true): Promise<void> {
    let missing: Service[] = []
    const begin = this.guard((ctx: Context) => {
      if (missing.splice(0).length > 0) this.#stopped.delete(this.#name)
      const part = this.child(this.#name, ctx)
      // One that has failed does not start again when DSH reloads a service.
      part.keep(() => void (part.#hasFailed && this.stop()))
      ctx.effect(this.guard(() => guard(() => part.stop(), report)))
      part.attempt(() => start(part))
    })
    const lookForMissing = async () => {
      await this.ctx.get('loader')?.await?.()
      missing = this.isRunning && isExpected() ? services.filter((name) => !this.ctx.get(name)) : []
      if (missing.length > 0) this.#stopped.add(this.#name, `it has no service named ${missing.join(' or ')}`)
    }
    await this.attempt(async () => {
      const fiber = this.ctx.inject(services, begin)
      this.keep(() => fiber.dispose())
      await fiber.await()
    })
    // Not awaited: DSH's loading includes our own.
    this.attempt(lookForMissing)
  }
}

/** How cordis refuses a registration for an agent or a plugin that is being disposed. */
const isOwnerGone = (error: unknown): boolean => Object(error).code === 'INACTIVE_EFFECT'

const andThen = (value: unknown, then: (value: unknown) => unknown): unknown =>
  value instanceof Promise ? value.then(then) : then(value)

function passOn(error: unknown): never {
  throw error
}
