// A scripted model on loopback, which records all that it is sent.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { chatCompletions, imagesIn, messages, textOf } from './wire.mjs'

/** One agent's part in a turn: each request is answered with its next call, and the last with plain text. */
class Script {
  sessionId
  requests = []
  /** The scripts of the sub-agents that this one started. */
  children = []
  finished = false
  #calls
  #made = []
  #results = new Map()

  constructor(sessionId, calls) {
    this.sessionId = sessionId
    this.#calls = [...calls]
  }

  /** The text that each call returned. */
  get results() {
    return this.#made.map(({ id }) => this.#results.get(id))
  }

  /** Records a request, and returns the call that answers it, if one is left. */
  async answer(request, results) {
    this.requests.push(request)
    for (const [id, text] of results) this.#results.set(id, text)
    const next = this.#calls.shift()
    this.finished = !next
    if (!next) return undefined
    const call = { id: randomUUID(), args: {}, ...(typeof next === 'function' ? await next(request) : next) }
    this.#made.push(call)
    if (call.calls) this.children.push(new Script(undefined, call.calls))
    return call
  }

  /** This script and those of all the agents under it. */
  family() {
    return [this, ...this.children.flatMap((child) => child.family())]
  }
}

export async function startModel() {
  const turns = new Map()

  /** A sub-agent's id is first seen in its first request. */
  function scriptOf(sessionId) {
    if (turns.has(sessionId)) return turns.get(sessionId)
    const scripts = [...turns.values()].flatMap((turn) => turn.family())
    const script = scripts.find((s) => s.sessionId === sessionId) ?? scripts.find((s) => !s.sessionId)
    if (script) script.sessionId = sessionId
    return script
  }

  const server = createServer(async (req, res) => {
    // Refused file uploads make DSH send images inline.
    if (!/\/(messages|completions)$/.test(req.url)) return res.writeHead(404).end()
    // A host that a test kills may break off in the middle of a request.
    const body = await json(req).catch(() => undefined)
    if (!body) return res.destroy()
    const at = performance.now()
    const wire = req.url.endsWith('/messages') ? messages : chatCompletions
    const isSideRequest = req.headers['x-deepseek-harness-compact'] || !body.tools?.length
    const script = isSideRequest ? undefined : scriptOf(req.headers['x-deepseek-harness-session-id'])
    const results = wire.results(body)
    const request = {
      at,
      body,
      toolNames: body.tools?.map((tool) => tool.name ?? tool.function.name),
      text: [body.system, ...body.messages.map(({ content }) => content)].map(textOf).join('\n'),
      results: results.map(([, text]) => text),
      images: imagesIn(body.messages),
    }
    const call = await script?.answer(request, results)
    res.writeHead(200, { 'content-type': 'text/event-stream' }).end(wire.reply(call))
  })
  server.on('connection', (socket) => socket.unref())
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Scripts a conversation's next turn, and returns its record, which fills as requests arrive. */
    play: (sessionId, calls) => turns.set(sessionId, new Script(sessionId, calls)).get(sessionId),
    stop: () => server.close().closeAllConnections(),
  }
}

/** A scripted call that starts a sub-agent, which makes `calls`. `name` may also be `subagent_fork`. */
export function subagent(prompt, calls = [], name = 'subagent') {
  return { name, args: { description: 'Scripted task', prompt }, calls }
}
