// Typed calls into the addon, and its events.
/// <reference lib="es2024.string" />

import { guard, report } from '../guard.ts'
import type { Event, Operations } from '../wire.ts'
import { type Answer, environment, loadAddon, type NativeCore } from './addon.ts'

export class Core {
  readonly #native: NativeCore = new (loadAddon().Core)(environment())
  readonly #listeners = new Set<(event: Event) => void>()

  constructor() {
    // A throw on the addon's callback would end DSH.
    this.#native.watch(guard((json: string) => this.#emit(JSON.parse(json)), report))
  }

  /** JSON in and out, unparsed: a large answer passes to the page without holding Node's thread. */
  forward(operation: string, input: string): Promise<Answer> {
    return this.#native.call(operation, input)
  }

  async call<Name extends keyof Operations>(
    operation: Name,
    input: Operations[Name]['input'],
  ): Promise<Operations[Name]['output']> {
    const { body } = await this.forward(operation, JSON.stringify(input, wellFormed))
    return unwrap(body.toString())
  }

  /** Holds Node's thread, so it is only for quick work at a moment when DSH does not wait. */
  callNow<Name extends keyof Operations>(
    operation: Name,
    input: Operations[Name]['input'],
  ): Operations[Name]['output'] {
    return unwrap(this.#native.callNow(operation, JSON.stringify(input, wellFormed)))
  }

  listen(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  close(): void {
    this.#listeners.clear()
    this.#native.close()
  }

  #emit(event: Event): void {
    for (const listener of this.#listeners) guard(listener, report)(event)
  }
}

function unwrap<Output>(json: string): Output {
  const { ok, ...answer } = JSON.parse(json)
  if (!ok) throw new Error(answer.error)
  return answer
}

/** Half an emoji, as a cut-off paste leaves it, is not JSON to Rust. */
const wellFormed = (_key: string, value: unknown): unknown => (typeof value === 'string' ? value.toWellFormed() : value)
