// A made-up library, the same on every run, with the sizes and the kinds of fault that real ones have.

const ACTIONS = `review deploy test migrate profile document debug design audit monitor convert summarize translate
  schedule benchmark refactor validate archive forecast annotate`.split(/\s+/)
const SUBJECTS = `react postgres kubernetes terraform python rust spreadsheet invoice genome protein newsletter contract
  podcast android graphql docker kafka redis figma payroll survey roadmap firmware shader dataset ledger slides
  webhook backlog campaign`.split(/\s+/)
const OBJECTS = 'pipelines reports schemas releases queries templates dashboards workflows'.split(' ')
const COMMON = `the a to of and when with for each before after check file user result change list find write read step
  error output input project first then only keep use run report source value name`.split(/\s+/)
const SYLLABLES = 'ba con de er fi gra in ka lo men nu or pre qua ri sta tion un ver wo'.split(' ')

/** A linear congruential generator of numbers in [0, 1). */
function seededRandom(seed) {
  let state = seed
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
}

export function generateSkills(count) {
  const random = seededRandom(1)
  const pick = (list) => list[Math.floor(random() * list.length)]
  const several = (length, make) => Array.from({ length }, make)
  const jargon = several(30_000, () => several(4, () => pick(SYLLABLES)).join(''))
  const plain = [...COMMON, ...COMMON, ...ACTIONS, ...SUBJECTS, ...OBJECTS]
  // Cubing makes a few terms frequent and most of them rare, as in real text.
  const word = () => (random() < 0.85 ? pick(plain) : jargon[Math.floor(random() ** 3 * jargon.length)])
  const sentence = (words) => `${several(words, word).join(' ')}.`

  return several(count, (_, index) => {
    const topic = [pick(ACTIONS), pick(SUBJECTS), pick(OBJECTS)]
    const slug = [...topic, index].join('-')
    const body = several(10 + Math.floor(random() * 120), () => `- ${sentence(18)}`).join('\n')
    if (index % 900 === 450) return { slug, text: body }
    // DSH refuses a name that is not kebab-case, and a second colon is not YAML.
    const name = index % 35 === 34 ? slug.replaceAll('-', ' ') : slug
    const joiner = index % 210 === 100 ? ':' : '.'
    const description = `Helps to ${topic.join(' ')}${joiner} Use when ${sentence(15 + Math.floor(random() * 40))}`
    return { slug, text: `---\nname: ${name}\ndescription: ${description}\n---\n\n# ${topic.join(' ')}\n\n${body}\n` }
  })
}
