import { useState } from 'react'
import type { ListedSkill, SkillFilter } from '../../wire.ts'
import { useQuery } from '../core/query.ts'
import { useViewer } from '../core/viewer.ts'

const ROW_HEIGHT = 56
/** The window moves in steps of this many rows, a step ahead of the view. */
const STEP = 8

/** The rows near the view, out of all that pass `filter`. Spread `list` on a `VirtualList`. */
export function useSkills(filter: SkillFilter) {
  const [offset, setOffset] = useState(0)
  const limit = Math.ceil(innerHeight / ROW_HEIGHT) + 4 * STEP
  const query = useQuery('/page/skills', { ...filter, ...useViewer(), offset, limit })
  const list = {
    rowHeight: ROW_HEIGHT,
    items: query.data?.items ?? [],
    offset: query.data?.offset,
    total: query.data?.total,
    busy: query.isBehind,
    keyOf: ({ slug }: ListedSkill) => slug,
    onScroll: (first: number) => setOffset(Math.max(0, Math.floor(first / STEP) - 1) * STEP),
  }
  return { query, list }
}
