// Builds lib/ and bin/: the addon, then the wire types that it describes, then the bundles.
// SMC_PROFILE=dev picks cargo's quick profile.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { build, transform } from 'esbuild'
import { compile } from 'json-schema-to-typescript'
import { writeBundleLicences, writeCrateLicences } from './lib/licences.mjs'
import { ADDON, CARGO_PROFILE, outputOf, ROOT } from './lib/project.mjs'

const require = createRequire(import.meta.url)
const manifest = require('../package.json')

const LIB = join(ROOT, 'lib')

/** Returns what cargo says of each crate, whether or not it had to compile it. */
function compileCrates() {
  const args = ['build', '--locked', '--lib', '--profile', CARGO_PROFILE, '--message-format=json-render-diagnostics']
  const messages = outputOf('cargo', args).trim().split('\n')
  return messages.map((line) => JSON.parse(line)).filter(({ reason }) => reason === 'compiler-artifact')
}

function buildAddon() {
  const crates = compileCrates()
  const ours = crates.findLast(({ target }) => target.name === 'dsh_smc')
  const library = ours.filenames.find((file) => /\.(so|dylib|dll)$/.test(file))
  const addon = join(ROOT, ADDON)
  mkdirSync(LIB, { recursive: true })
  // An older addon is removed, not written over, which would crash a DSH that has loaded it.
  for (const file of readdirSync(LIB)) if (file.includes('.node')) rmSync(join(LIB, file))
  copyFileSync(library, addon)
  const manifests = crates.map((crate) => crate.manifest_path).filter((path) => path !== ours.manifest_path)
  writeCrateLicences(`${ADDON}.licenses.txt`, manifests)
  return require(addon)
}

/** The generator reads draft 7: it knows no `prefixItems`, and copies a type whose `$ref` has a neighbour. */
function asDraft7(_key, node) {
  if (node?.prefixItems) return { ...node, items: node.prefixItems }
  if (!node?.$ref || Object.keys(node).length === 1) return node
  const { $ref, description, ...rest } = node
  return { description, allOf: [{ $ref }, ...(rest.properties ? [rest] : [])] }
}

async function writeWireTypes(description) {
  const { schema, routes } = JSON.parse(description, asDraft7)
  const types = await compile({ ...schema, title: 'Operations' }, 'Operations', {
    bannerComment: '// Generated from the Rust types by scripts/build.mjs.',
    additionalProperties: false,
    unreachableDefinitions: true,
    style: { printWidth: 120, semi: false, singleQuote: true },
  })
  const methods = JSON.stringify(Object.fromEntries(routes.map(({ path, method }) => [path, method])), null, 2)
  writeFileSync(join(ROOT, 'js/wire.ts'), `${types}\nexport const METHODS = ${methods}\n`)
}

/** Returns the files that went in. */
async function bundle(options) {
  const defaults = { absWorkingDir: ROOT, bundle: true, outdir: 'lib', logLevel: 'warning', metafile: true }
  return Object.keys((await build({ ...defaults, ...options })).metafile.inputs)
}

const FOR_NODE = { platform: 'node', target: 'node20' }

function bundleHost() {
  return bundle({
    ...FOR_NODE,
    // The benchmarks use the second, which is not packed.
    entryPoints: ['js/host/index.ts', 'js/host/addon.ts'],
    format: 'esm',
    external: ['@deepseek-ai/*'],
  })
}

function bundleCommand() {
  return bundle({
    ...FOR_NODE,
    entryPoints: { 'dsh-smc': 'js/host/command.ts' },
    outdir: 'bin',
    format: 'cjs',
    define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
  })
}

/** The MCP SDK is large, so the one program that needs it has a bundle of its own. */
function bundleProbe() {
  return bundle({
    ...FOR_NODE,
    entryPoints: ['js/host/mcp/probe.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    minify: true,
  })
}

/** The client adds and removes its own styles, so it imports them as minified text. */
const cssAsText = {
  name: 'css-as-text',
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path, 'utf8'), { loader: 'css', minify: true })
      return { contents: code, loader: 'text' }
    })
  },
}

/** DSH's module loader takes a factory, and lends it React and its own packages through `require`. */
function bundleClient() {
  const id = JSON.stringify(manifest.name)
  return bundle({
    entryPoints: { client: 'js/client/index.tsx' },
    target: 'es2022',
    format: 'cjs',
    platform: 'browser',
    minify: true,
    charset: 'utf8',
    plugins: [cssAsText],
    external: ['react', 'react/jsx-runtime', 'react-dom', '@deepseek-ai/*'],
    banner: { js: `window.__ModuleLoader__.load({id:${id},factory(require){var module={exports:{}};` },
    footer: { js: 'return module.exports}})' },
  })
}

await writeWireTypes(buildAddon().describe())
const inputs = await Promise.all([bundleHost(), bundleCommand(), bundleProbe(), bundleClient()])
writeBundleLicences('lib/licenses.txt', inputs.flat())
