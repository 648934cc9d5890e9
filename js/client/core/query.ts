// Reading that stays current, and writing that waits until it shows.
import { useEffect, useMemo, useRef, useState } from 'react'
import type { Problem } from '../../wire.ts'
import { call, type Input, type Output, type Path, problemOf } from './api.ts'
import { listen } from './events.ts'
import { notice } from './notice.ts'

export interface Query<T> {
  /** The last answer. It stays while the next one loads, so that nothing flickers. */
  data?: T
  problem?: Problem
  /** What is shown answers an earlier input. */
  isBehind: boolean
  reload(): Promise<void>
}

const liveQueries = new Set<() => Promise<void>>()

/** Runs `work` one at a time. Calls made during a run share the one run that follows it. */
function coalesce(work: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve()
  let isWaiting = false
  return () => {
    if (!isWaiting) {
      isWaiting = true
      last = last.then(() => {
        isWaiting = false
        return work()
      })
    }
    return last
  }
}

/** Asks again whenever `input` changes and, while `live`, whenever anything changes on the server. */
export function useQuery<P extends Path>(path: P, input: Input<P>, { live = true } = {}): Query<Output<P>> {
  const [state, setState] = useState<{ answers?: string; data?: Output<P>; problem?: Problem }>({})
  const json = JSON.stringify(input)
  const request = useMemo(() => {
    const request = { isWanted: false, reload: coalesce(load) }
    async function load() {
      if (!request.isWanted) return
      try {
        const data = await call(path, JSON.parse(json))
        if (request.isWanted) setState({ answers: json, data })
      } catch (error) {
        if (request.isWanted) setState({ answers: json, problem: problemOf(error) })
      }
    }
    return request
  }, [path, json])

  useEffect(() => {
    request.isWanted = true
    request.reload()
    if (live) liveQueries.add(request.reload)
    const stop = live ? listen((event) => event.type !== 'progress' && request.reload()) : undefined
    return () => {
      request.isWanted = false
      liveQueries.delete(request.reload)
      stop?.()
    }
  }, [request, live])

  return { data: state.data, problem: state.problem, isBehind: state.answers !== json, reload: request.reload }
}

/** Resolves once everything on the screen is current. */
export async function refresh(): Promise<void> {
  await Promise.all([...liveQueries].map((reload) => reload()))
}

/** A call that changes something. It resolves once the screen shows the result. */
export async function change<P extends Path>(path: P, input: Input<P>): Promise<Output<P>> {
  if ('problem' in (notice.get() ?? {})) notice.set(undefined)
  const answer = await call(path, input)
  await refresh()
  return answer
}

/**
 * The state of a form's button. `run` never rejects: a failure is kept in `problem` for the form to show, or
 * becomes a notice if the form was closed meanwhile.
 */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false })
  const isShown = useRef(false)
  useEffect(() => {
    isShown.current = true
    return () => {
      isShown.current = false
    }
  }, [])
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ busy: true })
    try {
      await work()
      setState({ busy: false })
    } catch (error) {
      const problem = problemOf(error)
      if (isShown.current) setState({ busy: false, problem })
      else notice.set({ problem })
    }
  }
  return { ...state, run }
}
