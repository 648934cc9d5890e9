// Each interface of DSH that the shim uses, broken. A break edits our own bundle, so that we ask for something that
// DSH does not have while DSH itself stays whole: that is how a rename in a later release looks to us.
import { IS_EMULATED_DSH, IS_OLDEST_DSH } from './run.mjs'

/** `stops` names the parts that must stop. Without one, the break goes unnoticed and does no harm. */
const changed = (what, pattern, replacement, ...stops) => ({ what, pattern, replacement, stops })

/** A member, written with enough of its owner to tell it from its namesakes. */
const gone = (member, ...stops) =>
  changed(`${member} is gone`, new RegExp(`${member.replace(/[.?()]/g, '\\$&')}\\b`, 'g'), '$&Gone', ...stops)

/** A service or an event. */
const renamed = (name, ...stops) =>
  changed(`${name} is renamed`, new RegExp(`"${name}"`, 'g'), `"${name}-gone"`, ...stops)

const unlessOldest = (...stops) => (IS_OLDEST_DSH ? [] : stops)

export const BREAKS = [
  ...['agents', 'systemPrompt', 'tools'].map((service) => renamed(service, 'catalog')),
  renamed('skills', 'catalog', 'scan'),
  renamed('connection', 'page'),
  renamed('workspaceRegistry', 'workspaces'),
  changed(
    'the optional services are renamed',
    /"(mcpResources|sessionQuery|webServer|workingDirectory)"/g,
    '"$1-gone"',
  ),

  changed('agent/created is not sent', /(?<=\.on\()"agent\/created"/, '"gone"', 'timing'),
  changed('agent/inbox/claimed is not sent', /(?<=\.on\()"agent\/inbox\/claimed"/, '"gone"', 'timing'),
  changed('session/event is not sent', /(?<=\.on\()"session\/event"/, '"gone"', 'timing'),
  changed('system-prompt/assemble is not sent', /(?<=\.amend\()"system-prompt\/assemble"/, '"gone"', 'timing'),
  changed('agent/pre-step is not sent', /(?<=\.amend\()"agent\/pre-step"/, '"gone"', 'catalog'),
  changed("DSH's skill tool is renamed", /(?<=STOCK_TOOL = )"skill"/, '"gone"', 'catalog'),
  changed('tools.get gives copies', /return (tools\.get\(name\d*, scopes.*);/, 'const t = $1; return t && { ...t };'),
  renamed('internal/config', 'scan'),
  renamed('skill-filesystem', 'scan'),
  changed(
    'the optional events are not sent',
    /"(agent\/disposed|agent\/error|agent\/status|skills\/change|internal\/plugin|tools\/post-execute)"/g,
    '"$1-gone"',
  ),

  gone('ctx.on', 'catalog', 'scan'),
  gone('ctx.inject', 'catalog', 'page', 'workspaces'),
  gone('ctx.extend', 'servers'),
  gone(').plugin', 'servers'),
  gone('ctx.registry.values', 'scan'),
  // The oldest starts its scanners after us, so none needs a restart.
  gone('fiber.restart', ...unlessOldest('scan')),
  gone('#loader.import', 'catalog'),
  changed('loader.entries is gone', /(?<=isMounted = .*)loader\.entries/, 'loader.gone', 'fallback'),
  gone('agents.list', 'catalog'),
  gone('fetch.register', 'page'),
  gone('skills.registerProvider', 'scan'),
  gone('skills.snapshot', 'catalog'),
  gone('skills.get', 'catalog'),
  gone('systemPrompt.section', 'announcement'),
  gone('scoped.tools.register', 'catalog'),
  gone('agent.ctx.tools.register', 'servers'),
  gone('tools.get', 'catalog'),
  gone('("mcpResources")?.register', ...unlessOldest('resources')),
  gone('("workingDirectory")?.get', ...unlessOldest('project')),
  gone('workspaceRegistry.list', 'workspaces'),
  gone(').archivedSessionIds', 'workspaces'),
  gone('scopes.bindScopeParent', 'catalog'),
  gone('scopes.scopeParentOf', 'catalog'),
  gone('scopes.createScope', IS_EMULATED_DSH ? 'catalog' : 'servers'),
  gone('session.deriveMessages', 'catalog'),
  gone('session.header', 'catalog'),
  gone('decision.messages', 'catalog'),
  gone('execution.signal', 'servers'),
  changed(
    'the rarely used members are gone',
    /(\?\.await(?=\?)|agents\.get|scopes\.scope(?:Chain)?Of|systemPrompt\.assemble|workspaceRegistry\.create|\.attachSession|entry\?\.update|subtree\.refresh)/g,
    '$1Gone',
  ),

  changed('a step is described otherwise', /step\.agent\.id/, 'step.gone.id', 'catalog'),
  changed(
    'a prompt is described otherwise',
    /isByCode = \(\{ sections \}\)/,
    'isByCode = ({ gone: sections })',
    'timing',
  ),
  changed(
    'a result is described otherwise',
    /(?<=function missedName\(.*)\{ error \}/,
    '{ gone: { error } }',
    'advice',
  ),
  changed('a skill is described otherwise', /\.\.\.invocation\b/, '...invocation.gone', 'catalog'),
  changed("DSH's MCP client registers otherwise", /tools: \{ register:/, 'tools: { gone:', 'servers'),
]
