// The notices that the licences of what we compile and bundle ask us to pass on.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { ROOT } from './project.mjs'

function textsIn(folder) {
  const files = readdirSync(folder, { withFileTypes: true })
  const notices = files.filter((file) => file.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(file.name))
  return notices.map(({ name }) => readFileSync(join(folder, name), 'utf8').replaceAll('\r', '').trim())
}

/** Each text stands once, under the packages that carry it. */
function writeLicences(file, introduction, packages) {
  const carriers = new Map()
  for (const { title, folder, fallback } of packages.toSorted((a, b) => a.title.localeCompare(b.title, 'en'))) {
    const texts = textsIn(folder)
    for (const text of texts.length ? texts : [fallback]) carriers.set(text, [...(carriers.get(text) ?? []), title])
  }
  const sections = [...carriers].map(([text, titles]) => `${titles.join('\n')}\n\n${text}`)
  writeFileSync(join(ROOT, file), `${[introduction, ...sections].join(`\n\n${'='.repeat(79)}\n`)}\n`)
}

/** `manifests` are the paths of the crates' Cargo.toml. */
export function writeCrateLicences(file, manifests) {
  const crates = [...new Set(manifests)].map((path) => {
    const manifest = readFileSync(path, 'utf8')
    const field = (name) => manifest.match(new RegExp(`^${name} = "(.*)"`, 'm'))?.[1]
    return {
      title: `${field('name')} ${field('version')} (${field('license')})`,
      folder: dirname(path),
      fallback: `No licence file was published; the terms stand elsewhere in this file. Source: ${field('repository')}`,
    }
  })
  const introduction = "The addon is built from Rust's standard library (MIT OR Apache-2.0) and these crates."
  writeLicences(file, introduction, crates)
}

/** `inputs` are the files that went into the bundles. */
export function writeBundleLicences(file, inputs) {
  const folders = inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [])
  const packages = [...new Set(folders)].map((path) => {
    const folder = join(ROOT, path)
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
    return { title: `${name} ${version} (${license})`, folder, fallback: 'Published without a licence file.' }
  })
  writeLicences(file, 'The scripts in this folder hold code from these packages.', packages)
}
