import assert from 'node:assert/strict'
import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { startBridge } from './support/bridge.mjs'
import { makeHome, runCommand, tempFolder, writeFile } from './support/index.mjs'

const home = makeHome({ plugin: true })
const settings = process.platform === 'darwin' ? 'Library/Application Support' : '.config'
const FILES = {
  '.claude.json': '{\n  "projects": { "/a/Rust": {}, "/a/rust": {} }\n}',
  [`${settings}/Claude/claude_desktop_config.json`]: '{"mcpServers":{}}',
  '.codex/config.toml': '# mine\r\nmodel = "x"\r\n\r\n[mcp_servers.a]\r\ncommand = "a" # keep\r\n',
  '.cursor/mcp.json': '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"a": { "command": "a" }\r\n\t}\r\n}\r\n',
  '.codeium/windsurf/mcp_config.json': '',
  '.config/zed/settings.json': '// Zed\n{\n    "theme": "One", // why\n}\n',
  '.gemini/settings.json': '{\n}\n',
  '.config/opencode/opencode.jsonc': '{ /* none */ "mcp": { } }',
  [`${settings}/Code/User/mcp.json`]: '{ "servers": {}, "inputs": [] }\n',
}

const read = (root, file) => readFileSync(join(root, file), 'utf8')
const contents = () => Object.fromEntries(Object.keys(FILES).map((file) => [file, read(home.home, file)]))

function setup(...args) {
  const { status, stdout } = runCommand(home, ['setup', '--json', ...args])
  return { status, ...JSON.parse(stdout) }
}

test('previews, registers with nine clients, and takes it back byte for byte', async () => {
  for (const [file, text] of Object.entries(FILES)) writeFile(join(home.home, file), text)
  assert.match(runCommand(home, ['setup']).stderr, /9 changes planned[\s\S]*--yes/)
  assert.deepEqual(contents(), FILES)

  assert.equal(setup('--yes').changed, 9)
  assert.equal(setup('--yes').changed, 0)
  const registered = contents()
  assert.equal(setup('--yes', '--remove').changed, 9)
  assert.deepEqual(contents(), FILES)
  assert.equal(runCommand(home, ['undo']).status, 0)
  assert.deepEqual(contents(), registered)

  // As an editor starts it: with the entry's variables and a bare PATH.
  const { command, args, env } = JSON.parse(registered['.claude.json']).mcpServers['dsh-smc']
  const entry = { command, args, env: { ...env, HOME: home.home, PATH: '/usr/bin:/bin' } }
  const bridge = await startBridge(home, {}, { entry })
  const { checks } = await bridge.call('dsh_doctor').finally(bridge.stop)
  assert.ok(checks.find(({ name }) => name === 'dsh_bin').ok)
})

test("changes the permission in place, and keeps the user's additions", () => {
  const root = tempFolder()
  const entry = () => JSON.parse(read(root, '.cursor/mcp.json')).mcpServers['dsh-smc']
  const mine = { command: 'dsh-smc', args: ['serve'], env: { MINE: '1' }, disabled: true }
  writeFile(join(root, '.cursor/mcp.json'), JSON.stringify({ mcpServers: { 'dsh-smc': mine } }))
  assert.equal(setup('--home', root, '--yes', '--permission', 'danger-full-access').skipped, 8)
  assert.equal(entry().env.DSH_MCP_ALLOW_FULL_ACCESS, '1')
  setup('--home', root, '--yes', '--permission', 'read-only')
  const { env, disabled } = entry()
  assert.deepEqual(
    [env.DSH_MCP_PERMISSION, env.DSH_MCP_ALLOW_FULL_ACCESS, env.MINE, disabled],
    ['read-only', undefined, '1', true],
  )
})

test('a file that it had to make goes again', () => {
  const root = tempFolder()
  mkdirSync(join(root, '.cursor'))
  assert.equal(setup('--home', root, '--yes').changed, 1)
  setup('--home', root, '--yes', '--remove')
  assert.ok(!existsSync(join(root, '.cursor/mcp.json')))
})

test('refuses what is malformed, read-only or not ours', () => {
  const root = tempFolder()
  const files = {
    '.codex/config.toml': 'a = 1\n[broken\n',
    '.cursor/mcp.json': '{"mcpServers": {"dsh-smc": {"command": "theirs"}}}',
    '.gemini/settings.json': '{}',
  }
  for (const [file, text] of Object.entries(files)) writeFile(join(root, file), text)
  chmodSync(join(root, '.gemini/settings.json'), 0o444)
  const { status, clients } = setup('--home', root, '--yes', '--only', 'codex,cursor,gemini')
  assert.equal(status, 4)
  assert.match(clients.map(({ error }) => error).join('\n'), /config\.toml:2: .*Mend it.*\n.*--force\n.*writable/)
  setup('--home', root, '--yes', '--remove')
  for (const [file, text] of Object.entries(files)) assert.equal(read(root, file), text)
  assert.match(setup('--only', 'emacs').error, /choose from claude-code/)
})
