// A definition as the texts of a form, and back.
import type { ServerDefinition } from '../../wire.ts'
import { Failure } from '../core/api.ts'

export type Form = ReturnType<typeof formOf>

const pairsText = (pairs: Record<string, string> = {}, separator: string) =>
  Object.entries(pairs)
    .map((pair) => pair.join(separator))
    .join('\n')

export function formOf(server?: ServerDefinition) {
  return {
    name: server?.name ?? '',
    description: server?.description ?? '',
    transport: server?.transport ?? 'stdio',
    command: server?.command ?? '',
    args: server?.args?.join('\n') ?? '',
    env: pairsText(server?.env, '='),
    cwd: server?.cwd ?? '',
    url: server?.url ?? '',
    headers: pairsText(server?.headers, ': '),
    inputs: server?.inputs ?? {},
  }
}

const lines = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)

function pairs(text: string, separator: string): Record<string, string> {
  const split = (line: string, index: number) => {
    const at = line.indexOf(separator)
    // The line itself may be a secret.
    if (at < 1) throw new Failure({ code: 'bad-line', message: `entry ${index + 1} is not NAME${separator}value` })
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()]
  }
  return Object.fromEntries(lines(text).map(split))
}

/** A list that was not edited is sent as it came, because lines cannot hold every value. */
export function definitionOf(form: Form, saved?: ServerDefinition): ServerDefinition {
  const { name, description, transport, command, cwd, url, inputs } = form
  const before = formOf(saved)
  const common = { name, description, transport, inputs }
  if (transport !== 'stdio') {
    return { ...common, url, headers: form.headers === before.headers ? saved?.headers : pairs(form.headers, ':') }
  }
  const args = form.args === before.args ? saved?.args : lines(form.args)
  return { ...common, command, cwd, args, env: form.env === before.env ? saved?.env : pairs(form.env, '=') }
}
