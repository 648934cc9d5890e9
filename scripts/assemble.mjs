// node scripts/assemble.mjs ADDONS OUT
// Makes a release in OUT: a package for each addon in the folder ADDONS, and the main one, which picks among them.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { outputOf, pack, ROOT } from './lib/project.mjs'

const [addons, out] = process.argv.slice(2).map((path) => resolve(path))
const { scripts, devDependencies, files, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const { name, version, license, repository } = manifest

/** `sources` gives the source of each file, by its path in the package. */
function makePackage(fields, sources) {
  const folder = mkdtempSync(join(tmpdir(), 'dsh-smc-'))
  for (const [file, source] of sources) cpSync(source, join(folder, file))
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(fields, null, 2)}\n`)
  console.log(pack(out, folder))
  rmSync(folder, { recursive: true })
}

function makePlatformPackage(platform) {
  const [os, cpu, libc] = platform.split('-').map((part) => [part])
  const main = `${name}.${platform}.node`
  const description = `The addon of ${name} for ${platform}`
  const sources = [main, `${main}.licenses.txt`].map((file) => [file, join(addons, file)])
  const fields = { name: `${name}-${platform}`, version, description, license, repository, main, os, cpu, libc }
  makePackage(fields, [...sources, ['LICENSE', join(ROOT, 'LICENSE')]])
}

function makeMainPackage(platforms) {
  const [packed] = Object.values(JSON.parse(outputOf('npm', ['pack', '--dry-run', '--ignore-scripts', '--json'])))
  const portable = packed.files.map(({ path }) => path).filter((path) => !path.includes('.node'))
  const optionalDependencies = Object.fromEntries(platforms.map((platform) => [`${name}-${platform}`, version]))
  const sources = portable.map((path) => [path, join(ROOT, path)])
  makePackage({ ...manifest, optionalDependencies }, sources)
}

const platforms = readdirSync(addons).flatMap((file) => file.match(/^dsh-smc\.(.+)\.node$/)?.[1] ?? [])
if (platforms.length === 0) throw new Error(`${addons} holds no addon`)
mkdirSync(out, { recursive: true })
platforms.forEach(makePlatformPackage)
makeMainPackage(platforms)
