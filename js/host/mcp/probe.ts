// A program of its own, for a test where there is no DSH to make the connection. It takes the config of DSH's
// client in a variable, connects once, and prints the server's tools or the error as JSON.
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { describe } from '../../guard.ts'

const { DSH_SMC_PROBE = '', ...inherited } = process.env
const { transport, command, args, env, url, headers } = JSON.parse(DSH_SMC_PROBE)
const client = new Client({ name: 'dsh-smc', version: '1' })

async function listTools(): Promise<object[]> {
  await client.connect(
    transport === 'stdio'
      ? new StdioClientTransport({ command, args, env: { ...inherited, ...env } })
      : new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  )
  if (!client.getServerCapabilities()?.tools) return []
  const tools = []
  let cursor: string | undefined
  do {
    const page = await client.listTools(cursor ? { cursor } : undefined)
    tools.push(...page.tools)
    cursor = page.nextCursor
  } while (cursor)
  return tools
}

listTools()
  .then((tools) => ({ tools }))
  .catch((error) => ({ error: describe(error) }))
  .then((answer) => console.log(JSON.stringify(answer)))
  .finally(() => client.close())
