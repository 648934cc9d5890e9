// Keeps our failures away from DSH. The types in dsh.ts take no function that has not been through `guard`.
declare const GUARDED: unique symbol

export type Guarded<Work> = Work & { [GUARDED]: true }

/** Not DSH's logger, which `dsh web` does not print; not stdout, which ACP owns. */
export function report(problem: unknown): undefined {
  console.error(`dsh-smc: ${describe(problem)}`)
}

/** With its causes: "fetch failed" alone tells nothing. */
export const describe = (error: unknown): string =>
  error instanceof Error ? [error.message, error.cause && describe(error.cause)].filter(Boolean).join(': ') : `${error}`

/** When `work` throws or rejects, its caller gets what `instead` gives. */
export function guard<This, Args extends unknown[], Result, Instead>(
  work: (this: This, ...args: Args) => Result,
  instead: (error: unknown) => Instead,
): Guarded<(this: This, ...args: Args) => Result | Instead> {
  // A method, because cordis takes a plain function for a class.
  const { guarded } = {
    guarded(this: This, ...args: Args) {
      try {
        const result = work.apply(this, args)
        return result instanceof Promise ? result.catch(instead) : result
      } catch (error) {
        return instead(error)
      }
    },
  }
  return guarded as Guarded<(this: This, ...args: Args) => Result | Instead>
}

/** Whether code met an object of another shape than it was written for, rather than a refusal or an outage. */
export function isMisfit(error: unknown): boolean {
  if (!(error instanceof Error)) return false
  if (error.cause) return isMisfit(error.cause)
  // The first is how cordis says that its context has no such member.
  if (/^cannot get property ".*" without inject$/.test(error.message)) return true
  return error instanceof TypeError && /is not a function|is not iterable|Cannot (read|destructure)/.test(error.message)
}
