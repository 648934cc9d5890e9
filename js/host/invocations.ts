// Loads the skills that a user calls by `/name` in ways that DSH does not know, and fills in their arguments.
import { randomUUID } from 'node:crypto'
import type { Core } from './core.ts'
import type { Message, Tool } from './dsh.ts'
import { contentOf } from './provider.ts'

/** The kind of DSH's own message for `/name`, which its page shows as a loaded skill. */
const INVOCATION = 'skill-invocation'

const invokedName = ({ source }: Message): string[] => (source.kind === INVOCATION && source.name ? [source.name] : [])

/** `messages` are a step's, with what DSH has loaded. `stock` is DSH's tool, which knows how to frame a skill. */
export async function withInvocations(
  core: Core,
  stock: Tool,
  place: { sessionId: string; cwd: string | undefined },
  messages: Message[],
): Promise<Message[]> {
  const typed = messages.flatMap(({ source, content }) => (source.kind === 'user' ? content : []))
  const texts = typed.flatMap(({ text }) => (text?.includes('/') ? text : []))
  if (texts.length === 0) return messages
  const { skills } = await core.call('conversation.invocations', {
    ...place,
    texts,
    loaded: messages.flatMap(invokedName),
  })
  const isReplaced = (message: Message) => skills.some(({ name }) => invokedName(message).includes(name))
  const ours = skills.map((skill): Message => {
    const source = { kind: INVOCATION, name: skill.name, form: 'instructions' }
    return { id: randomUUID(), role: 'user', content: stock.output.render({}, contentOf(skill)), source }
  })
  return [...messages.filter((message) => !isReplaced(message)), ...ours]
}
