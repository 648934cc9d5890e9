// A DSH plugin that stands for a deployment's policy, and for the user who answers it.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

export const inject = ['tools']

export function apply(ctx) {
  // A call with a `verdict` needs approval, and gets that answer.
  ctx.on('tools/pre-execute', ({ arguments: { verdict } }, next) =>
    verdict ? { kind: 'ask', reason: verdict } : next(),
  )
  ctx.on('approval/request', ({ reason }) => reason, { prepend: true })
  // As DSH applies a sub-agent's `toolFilter`, which only the oldest host lets a config give.
  ctx.on('agent/created', ({ agent }) => {
    const { cwd, parentSession } = agent.session.header
    const file = join(cwd, 'filter.json')
    if (parentSession && existsSync(file)) agent.ctx.tools.restrict(JSON.parse(readFileSync(file, 'utf8')))
  })
}
