// Every text stands beside its translation, so that neither language can fall behind.
import { Cell } from './cell.ts'

export const language = new Cell<'en' | 'zh'>('en')

export type Pair = readonly [english: string, chinese: string]
type Values = Record<string, string | number>

/** Fills in `{name}`, and picks a form by number in `{name|one|many}`. */
export function translate([english, chinese]: Pair, values: Values = {}): string {
  const template = language.get() === 'zh' ? chinese : english
  return template.replace(/\{(\w+)(?:\|([^|}]*)\|([^}]*))?\}/g, (whole, name, one, many) => {
    const value = values[name]
    if (value === undefined) return whole
    if (one !== undefined) return value === 1 ? one : many
    return typeof value === 'number' ? formatNumber(value) : value
  })
}

export function texts<Key extends string>(pairs: Record<Key, Pair>) {
  const t = (key: Key, values?: Values) => translate(pairs[key], values)
  /** For a word that comes from the server, which may know more of them than we do. */
  t.find = (key: string, values?: Values) => (Object.hasOwn(pairs, key) ? t(key as Key, values) : undefined)
  t.entries = () => (Object.keys(pairs) as Key[]).map((key) => [key, t(key)] as const)
  return t
}

export const formatNumber = (value: number) => value.toLocaleString(language.get())

export const formatTime = (iso: string) =>
  new Date(iso).toLocaleString(language.get(), { dateStyle: 'medium', timeStyle: 'short' })
