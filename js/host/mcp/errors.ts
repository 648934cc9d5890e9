/** With its causes: "fetch failed" alone tells nothing. */
export const describe = (error: unknown): string =>
  error instanceof Error ? [error.message, error.cause && describe(error.cause)].filter(Boolean).join(': ') : `${error}`
