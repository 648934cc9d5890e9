// The two formats that DSH speaks to DeepSeek: chat completions (0.1.5) and messages (0.2).
// Each reads a request's tool results as `[call id, text]` pairs, and streams a tool call or else REPLY.

export const REPLY = 'scripted reply'

const blocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))

export function textOf(content) {
  return blocks(content)
    .map((block) => block.text ?? '')
    .join('')
}

/** The bytes of each inline image in these messages or blocks, in either format. */
export function imagesIn(items) {
  return items.flatMap(({ content, source, image_url }) => {
    const base64 = source?.data ?? image_url?.url.split(',')[1]
    return base64 ? [Buffer.from(base64, 'base64')] : imagesIn(blocks(content))
  })
}

export const chatCompletions = {
  results: ({ messages }) =>
    messages.filter(({ role }) => role === 'tool').map((message) => [message.tool_call_id, textOf(message.content)]),

  reply(call) {
    const invoke = call && { name: call.name, arguments: JSON.stringify(call.args) }
    const delta = call
      ? { tool_calls: [{ index: 0, id: call.id, type: 'function', function: invoke }] }
      : { content: REPLY }
    const chunks = [{ delta }, { delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }]
    const events = chunks.map((chunk) => JSON.stringify({ choices: [{ index: 0, ...chunk }] }))
    return [...events, '[DONE]'].map((data) => `data: ${data}\n\n`).join('')
  },
}

export const messages = {
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => blocks(content))
      .filter(({ type }) => type === 'tool_result')
      .map((block) => [block.tool_use_id, textOf(block.content)]),

  reply(call) {
    const block = call ? { type: 'tool_use', id: call.id, name: call.name, input: {} } : { type: 'text', text: '' }
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call.args) }
      : { type: 'text_delta', text: REPLY }
    const usage = { input_tokens: 1, output_tokens: 1 }
    return [
      {
        type: 'message_start',
        message: { id: crypto.randomUUID(), type: 'message', role: 'assistant', content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
      .join('')
  },
}
