// Every operation once, in an order that leaves the home as it found it.
import { join } from 'node:path'
import { writeSkill } from '../../support/index.mjs'

export const MESSAGE = 'Merge these spreadsheets and chart the monthly revenue'

/** `run(operation, input, label?)` times one call, and gives its parsed answer on request. */
export async function round(run, home, at, slug) {
  await talk(run, at, slug)
  await browse(run, at, slug)
  await manage(run, at, slug)
  await bringIn(run, home)
  await servers(run, at)
  await clis(run)
}

async function talk(run, at, slug) {
  await run('skill', { ...at, args: { name: slug } })
  await run('skill_query', { ...at, args: { query: MESSAGE } })
  await run('skill_select', { ...at, args: { slug, selected: false } })
  await run('/contexts/toggle', { ...at, slug, selected: true })
  await run('/contexts/reset', at)
}

async function browse(run, at, slug) {
  for (const route of ['/skills', '/cost', '/contexts', '/contexts/get', '/doctor', '/sets', '/settings']) {
    await run(route, at)
  }
  for (const route of ['/history', '/trash', '/clients', '/page/home', '/page/slugs']) await run(route, {})
  for (const name of ['links', 'store', 'sources', 'discover', 'refresh']) await run(`/skills/${name}`, {})
  await run('/skills/read', { slug })
  await run('/search', { query: MESSAGE })
  await run('/suggest', { message: MESSAGE })
  await run('/page/skill', { slug })
  await run('/page/skills', { offset: 0, limit: 50 })
  await run('/page/skills', { query: 'spread', offset: 0, limit: 50 }, ', with a query')
}

async function manage(run, at, slug) {
  for (const pinned of [true, false]) await run('/skills/pin', { slug, pinned })
  for (const suggest of [false, true]) await run('/settings/save', { settings: { suggest } })
  for (const name of ['migrate', 'unlink', 'link', 'verify', 'repair', 'unmigrate', 'delete']) {
    await run(`/skills/${name}`, { slug })
  }
  await run('/history/undo', {})
  await run('/sets/save', { name: 'few', slugs: [slug] })
  await run('/sets/apply', { name: 'few', sessionId: 'other' })
  await run('/sets/delete', { name: 'few' })
  await run('/contexts/reset', { ...at, sessionId: 'other' })
}

async function bringIn(run, home) {
  const [source, slug] = [join(home.home, 'elsewhere'), 'tide-tables']
  writeSkill(source, slug)
  await run('/skills/scan', { dir: source })
  await run('/skills/register', { items: [{ sourcePath: join(source, slug) }] })
  await run('/skills/unregister', { slug })
  await run('/sources/preview', { source })
  await run('/skills/install', { source, all: true })
  writeSkill(source, slug, { body: 'Newer instructions.' })
  await run('/skills/update', { slug })
  await run('/skills/create', { name: 'knots', description: 'Ties knots' })
  await run('/skills/delete', { slugs: [slug, 'knots'] })
  const trashed = async () => (await run('/trash', {}))().items.map(({ id }) => id)
  await run('/trash/restore', { ids: await trashed() })
  await run('/skills/delete', { slugs: [slug, 'knots'] })
  await run('/trash/empty', {})
}

async function servers(run, at) {
  const name = 'notes'
  await run('/mcp/save', { server: { name, command: 'node' } })
  await run('/mcp', {})
  await run('/mcp/pin', { name, pinned: true })
  await run('/mcp/tool', { name, tool: 'erase', enabled: false })
  await run('/contexts/mcp', { ...at, names: [name], selected: false })
  await run('/mcp/enabled', { name, enabled: false })
  await run('/mcp/restore-all', {})
  await run('/mcp/sources', {})
  await run('/mcp/export', {})
  await run('/mcp/delete', { name })
  await run('/mcp/import', { text: JSON.stringify({ mcpServers: { [name]: { command: 'node' } } }) })
  await run('/mcp/delete', { name })
}

async function clis(run) {
  const name = 'sh'
  await run('/cli/save', { entry: { name } })
  await run('/cli', {})
  await run('/cli/detail', { name })
  await run('/cli/enabled', { name, enabled: false })
  await run('/cli/delete', { name })
}
