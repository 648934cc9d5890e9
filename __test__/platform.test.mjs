// What differs between systems, through the built command. It needs no DSH and no shell, so it runs on each of them.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { existsSync, lstatSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { homeVariables } from '../scripts/lib/dsh.mjs'
import { ROOT } from '../scripts/lib/project.mjs'
import { isRunning } from './support/bridge.mjs'
import { tempFolder, until, writeFile, writeSkill } from './support/index.mjs'

const COMMAND = join(ROOT, 'bin/dsh-smc.js')
const home = realpathSync.native(tempFolder('Zoë 的 home'))
const skills = join(home, '.dsh/skills')
const programs = join(home, 'programs')
const env = { ...homeVariables(home), PATH: [programs, dirname(process.execPath), process.env.PATH].join(delimiter) }

function run(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args], { cwd: home, env })
  assert.equal(status, 0, `${args.join(' ')}: ${stdout}${stderr}`)
  return String(stdout)
}

function git(repository, ...args) {
  const settings = ['user.name=Test', 'user.email=test@example.com', 'core.longpaths=true'].flatMap((s) => ['-c', s])
  const { status, stdout, stderr } = spawnSync('git', [...settings, ...args], { cwd: repository, env })
  assert.equal(status, 0, String(stderr))
  return String(stdout).trim()
}

/** As npm installs one: a script for Unix, and a batch file beside it. */
function writeProgram(name, code) {
  const script = writeFile(join(programs, name), `#!/usr/bin/env node\n${code}`, { mode: 0o755 })
  writeFile(`${script}.cmd`, `@node "%~dp0${name}" %*\r\n`)
}

/** The client passes on only a few variables, as every MCP client does. */
async function connect(t, subcommand, more) {
  const client = new Client({ name: 'test', version: '1' })
  const server = { command: process.execPath, args: [COMMAND, subcommand], env: { ...env, ...more } }
  await client.connect(new StdioClientTransport(server))
  t.after(() => client.close())
  return client
}

test('a skill is adopted behind a link, found, deleted, restored and handed back', () => {
  const file = writeSkill(skills, 'tide', { description: 'Reads tide tables' })
  const text = readFileSync(file, 'utf8')
  run('adopt', 'tide')
  assert.ok(lstatSync(dirname(file)).isSymbolicLink())
  assert.match(run('search', 'tables'), /^tide /)
  run('remove', 'tide')
  assert.ok(!existsSync(file))
  run('undo')
  assert.equal(readFileSync(file, 'utf8'), text)
  run('eject', '--yes')
  assert.ok(lstatSync(dirname(file)).isDirectory())
  assert.equal(readFileSync(file, 'utf8'), text)
})

test('a skill with a long path is installed from git', () => {
  const repository = tempFolder('repository')
  const deep = `${'references/'.repeat(25)}notes.md`
  writeSkill(repository, 'moon')
  writeFile(join(repository, 'moon', deep), 'one\ntwo\n')
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Moon']]) git(repository, ...args)
  run('add', String(pathToFileURL(repository)))
  assert.equal(readFileSync(join(skills, 'moon', deep), 'utf8'), 'one\ntwo\n')
})

test('an archive with links is installed without the privilege to make one', () => {
  const repository = tempFolder('repository')
  writeSkill(repository, 'stars')
  writeFile(join(repository, 'AGENTS.md'), 'Look up.')
  for (const args of [['init'], ['add', '.']]) git(repository, ...args)
  for (const [link, target] of Object.entries({ 'CLAUDE.md': 'AGENTS.md', 'stars/notes.md': '../CLAUDE.md' })) {
    const blob = git(repository, 'hash-object', '-w', writeFile(join(repository, 'target'), target))
    git(repository, 'update-index', '--add', '--cacheinfo', `120000,${blob},${link}`)
  }
  git(repository, 'archive', '--output=stars.zip', git(repository, 'write-tree'))
  run('add', join(repository, 'stars.zip'))
  assert.equal(readFileSync(join(skills, 'stars/notes.md'), 'utf8'), 'Look up.')
})

test('a program that npm installed is found and probed', () => {
  writeProgram('tides', 'console.log("tides 1.2.3")')
  run('cli', 'add', 'tides')
  assert.match(run('cli', 'probe', 'tides'), /1\.2\.3/)
})

test('a server gets its arguments as they are, and what it started ends with it', async (t) => {
  const report = join(home, 'report.json')
  const everything = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')
  writeProgram(
    'server',
    `const { pid } = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 90000)'])
    require('fs').writeFileSync(${JSON.stringify(report)}, JSON.stringify({ pid, args: process.argv.splice(2) }))
    import(${JSON.stringify(pathToFileURL(everything))})`,
  )
  const order = { command: 'server', args: ['a b', 'x&y', '100%', '周报'], log: writeFile(join(home, 'log'), '') }
  const client = await connect(t, 'launch', { DSH_SMC_LAUNCH: JSON.stringify(order) })
  assert.match((await client.callTool({ name: 'echo', arguments: { message: 'hi' } })).content[0].text, /hi/)
  const { pid, args } = JSON.parse(readFileSync(report, 'utf8'))
  assert.deepEqual(args, order.args)
  rmSync(order.log)
  await until(() => !isRunning(pid), 'its child to end')
})

test('the bridge finds DSH on the PATH, and serves the library', async (t) => {
  writeProgram('dsh', 'console.log("9.9.9")')
  writeSkill(skills, 'knots', { description: 'Tie a bowline' })
  const client = await connect(t, 'serve')
  const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent
  assert.match((await call('dsh_doctor', {})).checks[0].detail, /^9\.9\.9 at /)
  assert.equal((await call('skill_query', { query: 'bowline' })).skills[0].slug, 'knots')
})
