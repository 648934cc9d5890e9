export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2
}

/** How many milliseconds `work` takes. */
export async function time(work) {
  const startedAt = performance.now()
  await work()
  return performance.now() - startedAt
}

/**
 * Runs each of `contestants` in turn, `runs` times over, so that a drift in the machine's speed touches all alike.
 * Each returns an object of figures; the result has the medians of those, under the contestant's name.
 */
export async function alternate(runs, contestants) {
  const samples = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]))
  for (let run = 1; run <= runs; run++) {
    for (const [name, measure] of Object.entries(contestants)) {
      console.error(`  run ${run} of ${runs}: ${name}`)
      samples[name].push(await measure())
    }
  }
  return mapValues(samples, (rows) => mapValues(rows[0], (_, figure) => median(rows.map((row) => row[figure]))))
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]))
}

/** A figure with its unit: whole from 10 up, else to two digits. */
export function format(value, unit = '') {
  const digits = Math.abs(value) < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 }
  return `${value.toLocaleString('en-US', digits)} ${unit}`.trim()
}

/** A Markdown table. */
export function table(header, rows) {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}
