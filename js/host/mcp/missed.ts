// Tells the model how to load an MCP tool that it has called without having it.
import type { Core } from '../core.ts'
import type { Amendments, Call, Result } from '../dsh.ts'

/** What a program gets for calling a tool that it does not have. The group is its name. */
const NO_SUCH_FUNCTION = /\btools(?:\.|\[")(mcp__[\w-]+)(?:"\])? is not a function/

function missedName({ name }: Call, { error }: Result): string | undefined {
  return error?.info?.code === 'UNKNOWN_TOOL' ? name : error?.message.match(NO_SUCH_FUNCTION)?.[1]
}

export function adviseOnMissed(core: Core): Amendments['tools/post-execute'] {
  return async (decision, call, result) => {
    const name = decision.kind === 'accept' && missedName(call, result)
    if (!name || !call.agent) return undefined
    const { text } = await core.call('mcp.missed', { sessionId: call.agent.id, name })
    const content = [...(decision.content ?? result.content), { type: 'text', text: `\n${text}` }]
    return text ? { ...decision, content } : undefined
  }
}
