// The addon with no DSH around it, for what would take hours through one.
import { join } from 'node:path'
import { loadAddon } from '../../../lib/addon.js'
import { writeFile } from '../../support/index.mjs'

/** Gives a function that calls an operation as the shim does. */
export function openCore(home) {
  const core = new (loadAddon().Core)(JSON.stringify({ home: home.home, cwd: home.workspace, vars: {} }))
  return async (operation, input) => {
    const { status, body } = await core.call(operation, JSON.stringify(input))
    if (status !== 200) throw new Error(`${operation}: ${body}`)
    return JSON.parse(body)
  }
}

/** Tells the addon what the shim would have learnt from each server. Gives the corpus's label for each tool's id. */
export async function teachTools(call, home, tools) {
  const safe = (name) => name.replace(/[^\w-]/g, '-')
  const original = new Map(tools.map(({ server }) => [safe(server).slice(0, 32), server]))
  const servers = [...original.keys()].map((name) => ({ name, command: 'replayed' }))
  writeFile(join(home.store, 'mcp.json'), JSON.stringify({ servers }))
  const labelOf = new Map()
  const unlearnt = async () => (await call('pool.plan', { open: [], busy: [], archived: [] })).start
  for (let keys = await unlearnt(); keys.length > 0; keys = await unlearnt()) {
    for (const key of keys) {
      const server = key.slice(0, key.lastIndexOf('-'))
      const rows = tools.filter((tool) => tool.server === original.get(server))
      const known = rows.map(({ name, description, inputSchema }) => ({
        name: `mcp__${server}__${safe(name)}`,
        ownName: name,
        description: description ?? '',
        parameters: inputSchema,
        outputSchema: {},
      }))
      for (const { name, ownName } of known) labelOf.set(name, `${original.get(server)}/${ownName}`)
      const knowledge = { tools: known, instructions: rows[0].serverDescription, hasResources: false }
      await call('pool.report', { key, status: 'running', knowledge })
    }
  }
  return labelOf
}
