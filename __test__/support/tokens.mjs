import { countTokens as count } from 'gpt-tokenizer/encoding/o200k_base'

/** Tokens in `text`, by o200k. Markers such as `<|endoftext|>` count as plain text. */
export const countTokens = (text) => count(text, { disallowedSpecial: new Set() })

/** All that a recorded request makes the model read: its text, its tool results and its tool schemas. */
export function requestTokens({ body, text, results }) {
  // Chat completions carry results as messages, which `text` already holds.
  const resultBlocks = body.system ? results : []
  return countTokens([text, ...resultBlocks, JSON.stringify(body.tools)].join('\n'))
}
