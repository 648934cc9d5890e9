// The installed `dsh-smc serve`, driven by the official MCP client.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { environmentOf } from './home.mjs'

export function isRunning(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

export const scriptedEnvironment = (home, model) => ({
  ...environmentOf(home),
  DEEPSEEK_API_KEY: 'scripted',
  DEEPSEEK_BASE_URL: model.url,
})

/** `roots` are the folders that the client says it has open. `entry` replaces the command, as a client's config does. */
export async function startBridge(home, model, { env, roots, entry } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: roots ? { roots: {} } : {} })
  if (roots) {
    const list = () => ({ roots: roots.map((folder) => ({ uri: pathToFileURL(folder).href })) })
    client.setRequestHandler(ListRootsRequestSchema, list)
  }
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [join(home.installed, 'bin/dsh-smc.js'), 'serve'],
    env: { ...scriptedEnvironment(home, model), ...env },
    cwd: home.home,
    ...entry,
  })
  await client.connect(transport)

  async function attempt(name, args = {}, options = undefined) {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: args }, undefined, options)
    assert.deepEqual(JSON.parse(content[0].text), structuredContent)
    return { isError, answer: structuredContent }
  }
  const expecting =
    (wantsError) =>
    async (...call) => {
      const { isError, answer } = await attempt(...call)
      assert.equal(isError, wantsError, `${call[0]}: ${JSON.stringify(answer)}`)
      return answer
    }
  return { client, pid: transport.pid, call: expecting(false), fail: expecting(true), stop: () => client.close() }
}
