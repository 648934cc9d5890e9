// Drives a real `dsh web` in a throwaway home, with a scripted model.

import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { dshWords, installHost } from '../../scripts/lib/dsh.mjs'
import { DSH, environmentOf } from './home.mjs'
import { startModel } from './model.mjs'
import { startProcess } from './process.mjs'
import { DSH_VERSION, IS_TEST } from './run.mjs'
import { until } from './until.mjs'

export const API = '/api/dsh-s-m-c-center'

/** A test's DSH ends before V8's optimising compilers repay their work. NODE_OPTIONS does not take this flag. */
const COMMAND = IS_TEST ? dshWords(installHost(DSH_VERSION), ['--max-opt=1']) : DSH
const DSH_WEB = [...COMMAND, 'web', '--no-open', '--host', '127.0.0.1', '--port', '0']

/** Boots `dsh web` on a free loopback port and signs in. Call `stop()` when done. */
export async function startHost(home, env = {}, command = DSH_WEB) {
  const host = new Host(home, env, command)
  await host.start()
  return host
}

class Host {
  home
  url
  /** What a browser opens: it trades the launch token for the cookie. */
  launchUrl
  cookie
  pid
  bootMs
  #env
  #command
  #model
  #process

  constructor(home, env, command) {
    this.home = home
    this.#env = env
    this.#command = command
  }

  async start() {
    this.#model = await startModel()
    const scripted = { DEEPSEEK_API_KEY: 'scripted', DEEPSEEK_BASE_URL: this.#model.url }
    const options = { cwd: this.home.workspace, env: { ...environmentOf(this.home), ...scripted, ...this.#env } }
    const startedAt = performance.now()
    this.#process = startProcess(this.#command[0], this.#command.slice(1), options)
    this.pid = this.#process.pid
    this.launchUrl = await this.#until(() => this.log().match(/dsh web: (http:\S+)\s/)?.[1], 'dsh to listen')
    this.bootMs = performance.now() - startedAt
    this.url = new URL(this.launchUrl).origin
    const { headers } = await fetch(this.launchUrl, { redirect: 'manual' })
    const cookies = headers.getSetCookie().map((line) => line.split(';')[0])
    this.cookie = cookies.join('; ')
  }

  async stop(signal) {
    await this.#process.stop(signal)
    this.#model.stop()
  }

  /** Stops, runs `meanwhile`, and boots again. A turn in an earlier conversation then resumes it. */
  async restart(meanwhile) {
    await this.stop()
    await meanwhile?.()
    await this.start()
  }

  log() {
    return this.#process.log()
  }

  rssMiB() {
    const status = readFileSync(`/proc/${this.pid}/status`, 'utf8')
    return Number(status.match(/VmRSS:\s+(\d+)/)[1]) / 1024
  }

  /** A signed-in request: GET, or POST when there is a JSON body. */
  request(path, body, init) {
    const post = body && { method: 'POST', body: JSON.stringify(body) }
    const headers = { cookie: this.cookie, 'content-type': 'application/json' }
    return fetch(this.url + path, { ...post, headers, ...init })
  }

  /** Calls one of our routes. Returns its JSON, with the HTTP `status`, which deep comparisons do not see. */
  async api(route, body) {
    const response = await this.request(API + route, body)
    const text = await response.text()
    if (!text.startsWith('{')) throw new Error(`${route} answered ${response.status} ${text}\n${this.log()}`)
    return Object.defineProperty(JSON.parse(text), 'status', { value: response.status, enumerable: false })
  }

  /** Calls one of DSH's own methods, as its page does. */
  async rpc(method, args) {
    const call = { type: 'client-request', rpcId: randomUUID(), method, payload: { args } }
    const { result } = await (await this.request(`/api/${method}`, call)).json()
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }

  /** `options` may hold `cwd` and `agentPreset`. */
  async newSession(options) {
    return (await this.rpc('session/create', { request: { cwd: this.home.workspace, ...options } })).sessionId
  }

  async fork(sessionId) {
    return (await this.rpc('session/fork', { request: { sessionId } })).sessionId
  }

  /** `standard`, `ptc`, `minimal` or `cordis`. DSH allows it only before the first turn. */
  selectPreset(sessionId, agentPreset) {
    return this.rpc('agentPresets/select', { agentId: sessionId, agentPreset })
  }

  async compact(sessionId) {
    const command = { agentId: sessionId, line: '/compact', submittedAttachments: [] }
    const { result } = await this.rpc('commands/execute', command)
    if (!result.text.startsWith('Compacted')) throw new Error(`/compact: ${result.text}`)
  }

  /** The skills that the `/` picker offers. */
  async picker(sessionId) {
    return (await this.rpc('skills/list', { request: { sessionId } })).skills
  }

  /**
   * Sends one user message. The model answers with `calls`, one a step: each is `{ name, args }`, `subagent(…)`,
   * or a function of the request that returns one. Gives what the model received, each call's result text,
   * the same for each sub-agent under `children`, and the wait for the first request.
   */
  async turn(sessionId, text, calls = []) {
    const sentAt = performance.now()
    const script = await this.prompt(sessionId, text, calls)
    await this.#until(() => script.family().every(hasHeardFromChildren), 'sub-agents to report back')
    await this.#until(async () => {
      const { items } = await this.rpc('session/list', { _request: {} })
      return !items.find((session) => session.sessionId === sessionId).running
    }, 'the turn to end')
    const { requests, results, children } = script
    return { requests, results, children, firstRequestMs: requests[0].at - sentAt }
  }

  /** A `turn` that does not wait for DSH to end it, which it can only be asked by listing every conversation. */
  async prompt(sessionId, text, calls = []) {
    const script = this.#model.play(sessionId, calls)
    await this.send(sessionId, text)
    await this.#until(() => script.family().every(({ finished }) => finished), 'the model to finish')
    return script
  }

  /** Only sends the message, for a turn that may never reach the model. */
  send(sessionId, text) {
    const request = { requestId: randomUUID(), sessionId, mode: 'queue', content: [{ type: 'text', text }] }
    return this.rpc('session/prompt', { request })
  }

  /** Like `until`, but it gives up when DSH exits, and its error holds DSH's log. */
  async #until(check, what) {
    try {
      return await until(() => {
        if (!this.#process.isRunning()) throw new Error(`dsh exited while we waited for ${what}`)
        return check()
      }, what)
    } catch (cause) {
      throw new Error(`${cause.message}\n${this.log()}`, { cause })
    }
  }
}

/** Sub-agents run in the background, and DSH wakes the parent with a notice that names each one that ends. */
function hasHeardFromChildren({ requests, children }) {
  return children.every(({ sessionId }) => requests.at(-1).text.includes(`Background subagent ${sessionId}`))
}
