// node moody-server.mjs [TOOL…]: a stdio MCP server that misbehaves on request. MOOD is `crash`, `hang` or `flood`.
// It logs its own id and its descendants' to the file PIDS. Each named tool answers with its name and LABEL.
// RESOURCE is the URI of its one resource.
import { spawn } from 'node:child_process'
import { appendFileSync, writeSync } from 'node:fs'
import { createInterface } from 'node:readline'

const { MOOD, PIDS, LABEL, RESOURCE, API_TOKEN } = process.env
const logPid = (pid) => PIDS && appendFileSync(PIDS, `${pid}\n`)
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
logPid(process.pid)
if (MOOD === 'crash') {
  console.error('cannot sign in with', API_TOKEN, ...process.argv.slice(2))
  process.exit(3)
}
if (MOOD === 'hang') await new Promise(() => setInterval(() => {}, 1000))
for (let sent = 0; MOOD === 'flood' && sent < 20e6; ) {
  try {
    sent += writeSync(2, 'noise\n'.repeat(10_000))
  } catch {}
}

let count = 0
const named = (name) => [name, () => `${name} of ${LABEL}`]
const tools = {
  count: () => `count ${++count}`,
  die: () => process.exit(1),
  fail() {
    throw new Error(`refused ${API_TOKEN}`)
  },
  breed() {
    for (const detached of [false, true]) logPid(spawn('sleep', ['600'], { detached, stdio: 'ignore' }).pid)
    return 'bred'
  },
  grow() {
    tools.grown = () => 'new tool'
    send({ method: 'notifications/tools/list_changed' })
    return 'grew'
  },
  ...Object.fromEntries(process.argv.slice(2).map(named)),
}
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true }, ...(RESOURCE && { resources: {} }) },
    serverInfo: { name: 'moody', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      description: `Does ${name} for ${LABEL}`,
      inputSchema: { type: 'object' },
    })),
  }),
  'resources/list': () => ({ resources: [{ uri: RESOURCE, name: 'one' }] }),
  'tools/call': ({ name }) => ({ content: [{ type: 'text', text: tools[name]() }] }),
}
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  try {
    if (id !== undefined) send({ id, result: methods[method](params) })
  } catch ({ message }) {
    send({ id, error: { code: method in methods ? -32000 : -32601, message } })
  }
}
