// Typed calls into the addon, and its events.
/// <reference lib="es2024.string" />
import type { Event, Operations } from '../wire.ts'
import { type Answer, environment, loadAddon, type NativeCore } from './addon.ts'

export type Report = (problem: unknown) => void

export class Core {
  readonly #native: NativeCore = new (loadAddon().Core)(environment())
  readonly #listeners = new Set<(event: Event) => void>()
  readonly report: Report

  constructor(report: Report) {
    this.report = report
    this.#native.watch((json) => this.emit(JSON.parse(json)))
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
    const { ok, ...answer } = JSON.parse(body.toString())
    if (!ok) throw new Error(answer.error)
    return answer
  }

  listen(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  /** Never throws: a throw on the addon's callback would end DSH. */
  emit(event: Event): void {
    for (const listener of this.#listeners) {
      try {
        listener(event)
      } catch (error) {
        this.report(error)
      }
    }
  }

  close(): void {
    this.#listeners.clear()
    this.#native.close()
  }
}

/** Half an emoji, as a cut-off paste leaves it, is not JSON to Rust. */
const wellFormed = (_key: string, value: unknown): unknown => (typeof value === 'string' ? value.toWellFormed() : value)
