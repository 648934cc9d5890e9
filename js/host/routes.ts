// Our routes, all behind DSH's sign-in.

import { randomUUID } from 'node:crypto'
import { describe, guard } from '../guard.ts'
import type { Route as RouteName } from '../wire.ts'
import type { Core } from './core.ts'
import type { Context } from './dsh.ts'
import type { Part } from './part.ts'

const PREFIX = '/api/dsh-s-m-c-center'

/** The profiles for other programs, such as ACP, have none. */
export const hasPage = (ctx: Context): boolean => Boolean(ctx.get('webServer'))

const serve = (page: Part, start: (web: Part) => void): Promise<void> =>
  page.withServices(['connection'], start, () => hasPage(page.ctx))

function register(web: Part, path: string, method: string, answer: (request: Request) => Promise<Response> | Response) {
  const fetch = guard(answer, (error) => {
    web.failIfMisfit(error)
    return Response.json({ ok: false, error: describe(error) }, { status: 500 })
  })
  web.keep(
    web.ctx.connection.fetch.register({ path: PREFIX + path, methods: [method], requestBody: 'buffered', fetch }),
  )
}

const headers = (type: string) => ({ 'content-type': type, 'cache-control': 'no-store' })

/** `Response` would copy a buffer, and the list of a large library would hold Node's thread meanwhile. */
function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start(stream) {
      stream.enqueue(bytes)
      stream.close()
    },
  })
}

/** Answers without the addon, so that the page can say why there is none. */
export function serveStatus(page: Part, status: () => object): Promise<void> {
  return serve(page, (web) => register(web, '/status', 'GET', () => Response.json({ ok: true, ...status() })))
}

/** An answer waits for `settled`, so that what it reports is already in effect. */
export function serveOperations(
  page: Part,
  core: Core,
  routes: RouteName[],
  settled: () => Promise<void>,
): Promise<void> {
  return serve(page, (web) => {
    for (const { path, method } of routes) {
      register(web, path, method, async (request) => {
        const query = () => JSON.stringify(Object.fromEntries(new URL(request.url).searchParams))
        const { status, body } = await core.forward(path, method === 'GET' ? query() : await request.text())
        if (path === '/settings/save') await settled()
        return new Response(streamOf(body), { status, headers: headers('application/json') })
      })
    }
    serveEvents(web, core)
  })
}

function serveEvents(web: Part, core: Core): void {
  const open = new Set<() => void>()
  // The id of the latest event, by which a page that reconnects tells whether it has missed any.
  let latest = randomUUID()
  web.keep(core.listen(() => (latest = randomUUID())))
  web.keep(() => {
    for (const end of open) end()
  })
  register(web, '/events', 'GET', (request) => {
    const { readable, writable } = new TextEncoderStream()
    const writer = writable.getWriter()
    const send = (text: string) => writer.write(text).catch(end)
    const stopListening = core.listen((event) => send(`data: ${JSON.stringify(event)}\nid: ${latest}\n\n`))
    function end(): void {
      if (!open.delete(end)) return
      stopListening()
      writer.close().catch(() => {})
    }
    open.add(end)
    request.signal.addEventListener('abort', end)
    // The desktop app gives up its own update if a request stays open for ten seconds. The page reconnects.
    if (process.versions.electron) setTimeout(end, 7000).unref()
    send(`retry: 1000\nid: ${latest}\nevent: start\ndata: {}\n\n`)
    return new Response(readable, { headers: headers('text/event-stream') })
  })
}
