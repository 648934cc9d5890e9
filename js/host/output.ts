import type { Tool, Unguarded } from './dsh.ts'

/** For the tools whose answer the addon has already put in its final form. */
export const jsonOutput: Unguarded<Tool>['output'] = {
  schema: { type: 'object' },
  render: (_args, value) => [{ type: 'text', text: JSON.stringify(value) }],
}
