// Our routes, typed by the Rust that serves them.
import { METHODS, type Operations, type Problem } from '../../wire.ts'

/** Relative, as DSH's own are, so that it works behind a proxy's path. */
export const PREFIX = 'api/dsh-s-m-c-center'

export interface Status {
  state: 'active' | 'disabled' | 'standing-down' | 'failed'
  reason?: string
}

type Routes = Pick<Operations, keyof typeof METHODS> & { '/status': { input: object; output: Status } }
export type Path = keyof Routes
export type Input<P extends Path> = Routes[P]['input']
export type Output<P extends Path> = Routes[P]['output']

const methods: Record<Path, string> = { ...METHODS, '/status': 'GET' }

export class Failure extends Error {
  readonly problem: Problem

  constructor(problem: Problem) {
    super(problem.message)
    this.problem = problem
  }
}

export function problemOf(error: unknown): Problem {
  return error instanceof Failure ? error.problem : { code: 'panic', message: String(error) }
}

function send(path: Path, input: object): Promise<Response> {
  if (methods[path] === 'POST') {
    const headers = { 'content-type': 'application/json' }
    return fetch(PREFIX + path, { method: 'POST', headers, body: JSON.stringify(input) })
  }
  const given = Object.entries(input).filter(([, value]) => value !== undefined)
  return fetch(`${PREFIX}${path}?${new URLSearchParams(given)}`)
}

/** Rejects with a `Failure`. */
export async function call<P extends Path>(path: P, input: Input<P>): Promise<Output<P>> {
  const response = await send(path, input).catch((error) => {
    throw new Failure({ code: 'offline', message: error.message })
  })
  const answer = await response.json().catch(() => undefined)
  if (answer?.ok) return answer
  const code = { 401: 'signed-out', 404: 'no-route', 413: 'too-large' }[response.status] ?? 'offline'
  throw new Failure(answer?.problem ?? { code, message: `HTTP ${response.status}` })
}
