// Puts our snapshot in the place of DSH's own scan, behind `/name` and the `/` picker.
import type { Candidate, Candidates, Loaded } from '../wire.ts'
import type { Core } from './core.ts'
import type { Context, Dispose, Fiber, SkillContent, SkillProvider, Skills } from './dsh.ts'

const PROVIDER = 'dsh-smc'
const SCANNER = 'skill-filesystem'

/** Scopes that ask only for the skills of others. */
export const othersOnly = new WeakSet<object>()

export function contentOf({ name, content, folder }: Loaded): SkillContent {
  const resourceBase = folder ? { kind: 'directory', path: folder } : { kind: 'opaque', description: 'none' }
  return { name, provider: PROVIDER, resourceBase, content: content ?? '' }
}

const toCandidate = ({ modelInvocable, userInvocable, whenToUse, ...rest }: Candidate) => ({
  ...rest,
  whenToUse: whenToUse ?? undefined,
  invocation: { modelInvocable, userInvocable },
  provider: PROVIDER,
})

interface Listing {
  revision: number
  candidates: ReturnType<typeof toCandidate>[]
}

/** Gives `known` back if it is current, and starts again if the library changes between two pages. */
async function fetchListing(core: Core, cwd: string | undefined, known: Listing): Promise<Listing> {
  const listing: Listing = { revision: 0, candidates: [] }
  for (let offset: number | null = 0; offset !== null; ) {
    const page: Candidates = await core.call('host.candidates', { cwd, offset, revision: known.revision })
    if (!page.items) return known
    if (offset > 0 && page.revision !== listing.revision) return fetchListing(core, cwd, known)
    listing.revision = page.revision
    listing.candidates.push(...page.items.map(toCandidate))
    offset = page.next
  }
  return listing
}

function createProvider(core: Core): SkillProvider {
  let latest: Listing = { revision: 0, candidates: [] }
  return {
    name: PROVIDER,
    async list({ cwd, scope }) {
      if (scope && othersOnly.has(scope)) return []
      latest = await fetchListing(core, cwd, latest)
      return latest.candidates
    },
    async get(candidate, { cwd }) {
      // DSH asks in the middle of a step, which a throw would fail.
      const answer = await core.call('host.invoke', { cwd, name: candidate.name }).catch(core.report)
      return answer?.skill ? { ...candidate, ...contentOf(answer.skill) } : undefined
    },
  }
}

/** One that was pointed at other homes is somebody's own provider, and is left running. */
const scansOurRoots = (config: Fiber['config']): boolean =>
  config?.includeDefaultRoots !== false && !config?.dshHome && !config?.agentsHome

/** Its undo brings DSH's scan back. */
export async function replaceScan(ctx: Context, core: Core): Promise<Dispose> {
  const provider = createProvider(core)
  const provide = (skills: Skills | undefined) =>
    skills?.registerProvider(({ signal, invalidate }) => {
      const stop = core.listen((event) => event.type === 'changed' && event.what === 'skills' && invalidate())
      signal.addEventListener('abort', stop)
      return provider
    })
  const scanners = () => [...ctx.registry.values()].flatMap(({ name, fibers }) => (name === SCANNER ? [...fibers] : []))
  const restart = (fibers: Fiber[]) => Promise.allSettled(fibers.map((fiber) => fiber.restart()))

  const replaced = new WeakMap<Fiber, Dispose | undefined>()
  function reconfigure(this: Fiber, _raw: unknown, next: () => Fiber['config']): Fiber['config'] {
    const config = next()
    if (this.runtime?.name !== SCANNER || !scansOurRoots(config)) return config
    try {
      // In the scanner's own layer our skills keep the precedence that they have in stock DSH.
      replaced.get(this)?.()
      replaced.set(this, provide(this.ctx.get('skills')))
    } catch (error) {
      core.report(error)
      return config
    }
    const bundledSkillDir = config?.bundledSkillDir ?? process.env.DSH_BUNDLED_SKILL_DIR
    return { ...config, includeDefaultRoots: false, bundledSkillDir }
  }
  const stopReconfiguring = ctx.on('internal/config', reconfigure, { global: true, prepend: true })
  await restart(scanners().filter((fiber) => scansOurRoots(fiber.config)))

  // The hook is cordis-internal. Where it did not take, DSH keeps scanning and we add what it drops.
  const missed = scanners().some((fiber) => fiber.config && scansOurRoots(fiber.config))
  const withdraw = missed ? provide(ctx.skills) : undefined
  return async () => {
    await stopReconfiguring()
    await withdraw?.()
    await restart(scanners().filter((fiber) => replaced.has(fiber)))
  }
}
