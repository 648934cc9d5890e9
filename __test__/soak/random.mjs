import { createHash } from 'node:crypto'

/** Numbers in [0, 1) that depend only on the arguments, so that each writer has its own whatever the timing. */
export function randomFrom(...seed) {
  let drawn = 0
  const next = () => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32
  return { next, pick: (items) => items[Math.floor(next() * items.length)] }
}
