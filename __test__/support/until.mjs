import { setTimeout as sleep } from 'node:timers/promises'

/** Polls `check` and returns its first truthy value. `what` completes "timed out waiting for". */
export async function until(check, what, timeoutMs = 60_000) {
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(10)) {
    const value = await check()
    if (value) return value
  }
  throw new Error(`timed out waiting for ${what}`)
}
