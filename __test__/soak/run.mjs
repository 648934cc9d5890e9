// npm run soak [-- SCENARIO… --seed=N --kills=N --dsh-kills=N --reloads=N --turns=N --only=PATTERN]
// The long runs, on the packed plugin in the DSH that DSH_VERSION names. faults.test.mjs has the quick ones.
import { parseArgs } from 'node:util'
import { reloads, turns } from './growth.mjs'
import { kills } from './kills.mjs'
import { limits } from './limits.mjs'
import { outages } from './outages.mjs'

const SCENARIOS = { kills, outages, limits, reloads, turns }
const DEFAULTS = { seed: 1, kills: 1000, 'dsh-kills': 40, reloads: 100, turns: 10_000 }

const options = Object.fromEntries([...Object.keys(DEFAULTS), 'only'].map((name) => [name, { type: 'string' }]))
const { values, positionals } = parseArgs({ options, allowPositionals: true })
const { only, ...typed } = values
const counts = { only }
for (const [name, value] of Object.entries({ ...DEFAULTS, ...typed })) {
  if (!/^\d+$/.test(value)) throw new Error(`--${name} takes a number`)
  counts[name.replace(/-(.)/, (_, letter) => letter.toUpperCase())] = Number(value)
}
const unknown = positionals.find((name) => !(name in SCENARIOS))
if (unknown) throw new Error(`${unknown} is none of ${Object.keys(SCENARIOS).join(', ')}`)

for (const name of positionals.length ? positionals : Object.keys(SCENARIOS)) {
  console.log(`\n${name}`)
  const startedAt = performance.now()
  try {
    console.table(await SCENARIOS[name](counts, (sample) => console.log(JSON.stringify(sample))))
    console.log(`passed in ${Math.round((performance.now() - startedAt) / 1000)} s`)
  } catch (error) {
    console.error(error)
    process.exitCode = 1
  }
}
