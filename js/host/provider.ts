// Puts our snapshot in the place of DSH's own scan, behind `/name` and the `/` picker.

import { guard, report } from '../guard.ts'
import type { Candidate, Candidates, Loaded } from '../wire.ts'
import type { Core } from './core.ts'
import type {
  Amendments,
  Dispose,
  Lookup,
  ProviderControl,
  SkillContent,
  SkillProvider,
  SkillSummary,
  Skills,
} from './dsh.ts'
import { fibersOf, type InternalFiber, SCANNER, type ScannerConfig } from './internals.ts'
import type { Part } from './part.ts'

const PROVIDER = 'dsh-smc'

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

function createProvider(part: Part, core: Core): SkillProvider {
  let latest: Listing = { revision: 0, candidates: [] }
  async function list({ cwd, scope }: Lookup) {
    if (scope && othersOnly.has(scope)) return []
    latest = await fetchListing(core, cwd, latest)
    return latest.candidates
  }
  async function get(candidate: SkillSummary, { cwd }: Lookup) {
    // A skill's file may have become unreadable.
    const answer = await core.call('host.invoke', { cwd, name: candidate.name }).catch(report)
    return answer?.skill ? { ...candidate, ...contentOf(answer.skill) } : undefined
  }
  return { name: PROVIDER, list: guard(list, (error): [] => part.fail(error) ?? []), get: part.guard(get) }
}

function provide(part: Part, core: Core, skills: Skills): Dispose {
  const provider = createProvider(part, core)
  const follow = ({ signal, invalidate }: ProviderControl) => {
    const refresh = part.guard(invalidate)
    const stop = core.listen((event) => event.type === 'changed' && event.what === 'skills' && refresh())
    signal.addEventListener('abort', stop)
    return provider
  }
  return skills.registerProvider(guard(follow, (error) => part.fail(error) ?? provider))
}

function addDropped(scan: Part, core: Core): Promise<void> {
  return scan.withServices(['skills'], (part) => part.keep(provide(part, core, part.ctx.skills)))
}

/** One that was pointed at other homes is somebody's own provider, and is left running. */
const hasOtherHomes = (config?: ScannerConfig): boolean => Boolean(config?.dshHome || config?.agentsHome)

const isFromOurRoots = ({ provider, source }: SkillSummary): boolean =>
  provider === SCANNER.provider && /^(user|project)-/.test(source)

/**
 * Stopping `scan` brings DSH's scan back. Returns a check to run on the skills that others provide, which is how we
 * learn that a later DSH ignores the replacement.
 */
export async function replaceScan(scan: Part, core: Core): Promise<(provided: SkillSummary[]) => void> {
  scan.failIfBlamed(`provider "${PROVIDER}"`)
  const replacement = scan.child('scan')
  const replaced = new WeakMap<InternalFiber, Dispose>()
  let sparedOne = false
  const scanners = () => fibersOf(scan.ctx, SCANNER.plugin)
  const restart = (fibers: InternalFiber[]) => Promise.allSettled(fibers.map((fiber) => fiber.restart()))

  // Where DSH goes on scanning, we add the skills that it drops.
  replacement.keep(() => scan.isRunning && addDropped(scan, core))
  replacement.keep(() => restart(scanners().filter((fiber) => replaced.has(fiber))))
  const reconfigure: Amendments['internal/config'] = (config, ...event) => {
    const fiber = event.find((candidate) => candidate?.runtime?.name === SCANNER.plugin)
    if (!fiber || config?.includeDefaultRoots === false) return undefined
    sparedOne ||= hasOtherHomes(config)
    if (hasOtherHomes(config)) return undefined
    // In the scanner's own layer our skills keep the precedence that they have in stock DSH.
    replaced.get(fiber)?.()
    replaced.set(fiber, provide(replacement, core, fiber.ctx.get('skills') as Skills))
    const bundledSkillDir = config?.bundledSkillDir ?? process.env.DSH_BUNDLED_SKILL_DIR
    return { ...config, includeDefaultRoots: false, bundledSkillDir }
  }
  replacement.amend('internal/config', reconfigure, { global: true })
  await replacement.attempt(() => restart(scanners()))
  return (provided) => {
    if (!sparedOne && provided.some(isFromOurRoots)) replacement.fail('its scan cannot be turned off')
  }
}
