// Builds lib/: the addon, then the wire types that it describes, then the bundles.
// SMC_PROFILE=dev picks cargo's quick profile.
import { copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { build, transform } from 'esbuild'
import { compile } from 'json-schema-to-typescript'
import { ADDON, CARGO_PROFILE, ROOT, run } from './lib/project.mjs'

const require = createRequire(import.meta.url)
const manifest = require('../package.json')

function buildAddon() {
  run('cargo', ['build', '--lib', '--profile', CARGO_PROFILE])
  const target = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target')
  const library = { darwin: 'libdsh_smc.dylib', win32: 'dsh_smc.dll' }[process.platform] ?? 'libdsh_smc.so'
  const addon = join(ROOT, ADDON)
  // Writing over a library that a running DSH has loaded would crash it.
  const staging = `${addon}.${process.pid}`
  mkdirSync(join(ROOT, 'lib'), { recursive: true })
  copyFileSync(join(target, CARGO_PROFILE === 'dev' ? 'debug' : CARGO_PROFILE, library), staging)
  renameSync(staging, addon)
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

const bundle = (options) => build({ absWorkingDir: ROOT, bundle: true, outdir: 'lib', logLevel: 'warning', ...options })

function bundleHost() {
  return bundle({
    entryPoints: ['js/host/index.ts', 'js/host/addon.ts'],
    platform: 'node',
    target: 'node20',
    format: 'esm',
    external: ['@deepseek-ai/*'],
  })
}

/** The MCP SDK is large, so the one program that needs it has a bundle of its own. */
function bundleProbe() {
  return bundle({
    entryPoints: ['js/host/mcp/probe.ts'],
    platform: 'node',
    target: 'node20',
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
await bundleHost()
await bundleProbe()
await bundleClient()
