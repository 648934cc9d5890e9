// A corpus is a folder of other people's public data, which is not part of the project:
//   skills.jsonl.gz     { slug, text }, shuffled
//   mcp-tools.jsonl.gz  { server, serverDescription, name, description, inputSchema }
//   queries.jsonl       { subset, query, gold }
//   packs.jsonl.gz      { pack, slug, text } and { pack, request, gold }
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { generateSkills } from './generate.mjs'

export const FULL_LIBRARY = 3777

export function readRows(corpus, name) {
  const bytes = readFileSync(join(corpus, name))
  const text = (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString()
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
}

/** `{ slug, text }` for each skill of the corpus, or for as many generated ones when there is none. */
export function loadSkills(corpus) {
  return corpus ? readRows(corpus, 'skills.jsonl.gz') : generateSkills(FULL_LIBRARY)
}

/** Lays skills out as a user would have them. */
export function writeLibrary(root, skills) {
  for (const { slug, text } of skills) {
    mkdirSync(join(root, slug), { recursive: true })
    writeFileSync(join(root, slug, 'SKILL.md'), text)
  }
}
