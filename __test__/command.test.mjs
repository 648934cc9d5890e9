// The installed command, alone and beside a running DSH.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { environmentOf } from './support/home.mjs'
import { makeHome, runCommand, startHost, until, writeFile, writeSkill } from './support/index.mjs'

/** A home, with `run` for a command that must succeed and `json` for the answer of any. */
function user() {
  const home = makeHome({ plugin: true })
  const run = (...args) => {
    const { status, stdout, stderr } = runCommand(home, args)
    assert.equal(status, 0, `${args.join(' ')}: ${stdout}${stderr}`)
    return stdout
  }
  const json = (...args) => JSON.parse(runCommand(home, [...args, '--json']).stdout)
  return { home, run, json, slugs: () => json('list').items.map(({ slug }) => slug) }
}

function commit(repository) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.test', ...args], {
      cwd: repository,
      env: { PATH: process.env.PATH },
      stdio: 'pipe',
    })
  git('init')
  git('add', '--all')
  git('commit', '--message=Change')
  return pathToFileURL(repository).href
}

test('a running DSH sees what the command does', async (t) => {
  const { home, run } = user()
  const upstream = join(home.home, 'upstream')
  writeSkill(upstream, 'tide', { body: 'First edition.' })
  writeSkill(upstream, 'moon')
  const host = await startHost(home)
  t.after(() => host.stop())
  const id = await host.newSession()
  const offers = (wanted) =>
    until(async () => (await host.picker(id)).some(({ name }) => name === 'tide') === wanted, 'the picker')
  const load = async () => (await host.turn(id, 'hello', [{ name: 'skill', args: { name: 'tide' } }])).results[0]
  await offers(false)

  run('add', commit(upstream), '--skill', 'tide')
  await offers(true)
  assert.match(await load(), /First edition/)
  writeSkill(upstream, 'tide', { body: 'Second edition.' })
  commit(upstream)
  assert.match(run('update', '--check', '--diff'), /^-First edition\.\n\+Second edition\.$/m)
  run('update')
  assert.match(await load(), /Second edition/)
  run('deselect', 'tide', '--session', id)
  assert.match(await load(), /not enabled in this conversation/)
  run('unlink', 'tide')
  await offers(false)
  run('undo')
  await offers(true)

  const base64 = execFileSync('tar', ['-cz', 'moon'], { cwd: upstream }).toString('base64')
  assert.equal((await host.api('/skills/install', { upload: { name: 'moon.tgz', base64 } })).ok, true)
  assert.match(run('sources'), /^moon +moon\.tgz moon$/m)
})

test('a library is managed and handed back without DSH', () => {
  const { home, run, json, slugs } = user()
  const tide = writeSkill(home.skills, 'tide', { description: 'Reads tide tables' })
  const review = writeSkill(join(home.home, '.claude/skills'), 'review')
  writeSkill(join(home.workspace, '.dsh/skills'), 'local')
  const isLink = () => lstatSync(join(tide, '..')).isSymbolicLink()

  assert.match(run('list'), /^local +on +project +About local\ntide +on +native +Reads tide tables\n$/)
  assert.match(run('search', 'tables'), /^tide +skill/)
  assert.match(run('show', 'tide'), /Instructions of tide/)
  run('adopt', '--all', '--dry-run')
  assert.equal(isLink(), false)
  run('adopt', 'tide')
  assert.equal(isLink(), true)
  assert.match(run('discover'), /review +new/)
  run('register', '~/.claude/skills')
  run('new', 'Moon Phases', '--description', 'Phases of the moon')
  run('sets', 'save', 'sea', 'tide', 'moon-phases')
  run('sets', 'apply', 'sea')
  assert.match(run('list'), /^review +off +registered/m)

  run('remove', 'review', 'moon-phases')
  assert.deepEqual([slugs(), existsSync(review)], [['local', 'tide'], true])
  run('trash', 'empty')
  run('trash', 'restore', 'moon-phases')
  assert.deepEqual(slugs(), ['local', 'moon-phases', 'tide'])
  assert.equal(json('history').changes[0].action, 'restore')
  run('give-back', 'moon-phases')
  run('eject')
  assert.equal(isLink(), true)
  run('eject', '--yes')
  rmSync(home.store, { recursive: true })
  assert.deepEqual(readdirSync(home.skills), ['moon-phases', 'tide'])
  assert.match(readFileSync(tide, 'utf8'), /Instructions of tide/)
})

test("the doctor's fix can be typed as it is shown", () => {
  const { home, run } = user()
  writeSkill(home.skills, 'tide')
  run('unlink', 'tide')
  const { status, stdout } = runCommand(home, ['doctor', 'tide'])
  assert.equal(status, 4)
  run(...stdout.match(/dsh-smc (.*)/)[1].split(' '))
  assert.equal(run('doctor', 'tide'), 'The model sees tide in its catalog.\n')
  assert.equal(run('doctor'), 'No problems found.\n')
  for (const name of ['a', 'b']) writeSkill(home.skills, name, { requires: { bins: ['no-such-tool'] } })
  assert.match(run('doctor'), /^warning: a, b: .*no-such-tool.*\n.*install no-such-tool\.\n0 errors/)
})

test('the exit code says who can mend it, with or without --json', () => {
  const { home } = user()
  writeSkill(home.skills, 'tide')
  for (const [args, code] of [
    [['add', pathToFileURL(join(home.home, 'gone')).href], 1],
    [['add', '--', '--upload-pack=true'], 2],
    [['lst'], 2],
    [['show', 'moon'], 3],
    [['new', 'tide', '-d', 'Again'], 4],
  ]) {
    const [plain, json] = [args, ['--json', ...args]].map((all) => runCommand(home, all))
    assert.deepEqual([plain.status, plain.stdout, json.status, JSON.parse(json.stdout).ok], [code, '', code, false])
    assert.notEqual(plain.stderr, '')
  }
  assert.equal(runCommand(home, ['unlink', 'tide', 'moon']).status, 4)
  assert.doesNotMatch(runCommand(home, ['list', 'https://me:hunter2@forge.invalid/r']).stderr, /hunter2/)
})

test("a skill's text cannot drive the terminal", () => {
  const { home, run, json } = user()
  const description = 'Red \u001b[31m\u009b2J\rover\nlines'
  writeFile(
    join(home.skills, 'loud/SKILL.md'),
    `---\nname: loud\ndescription: "Red \\e[31m\\x9b2J\\rover\\nlines"\n---\n\u0007`,
  )
  for (const args of [['list'], ['show', 'loud'], ['search', 'red'], ['list', '--json']]) {
    assert.doesNotMatch(run(...args).replaceAll('\n', ''), /\p{Cc}/u)
  }
  assert.equal(run('list').split('\n').length, 2)
  assert.equal(json('list').items[0].description, description)
})

test('a closed pipe is no error', async () => {
  const { home } = user()
  writeSkill(home.skills, 'tide')
  for (const args of [['list'], ['--help'], ['completions', 'bash']]) {
    const child = spawn(process.execPath, [join(home.installed, 'bin/dsh-smc.js'), ...args], {
      env: environmentOf(home),
    })
    child.stdout.destroy()
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')])
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' })
  }
})

test('bash completes subcommands', () => {
  const script = `${user().run('completions', 'bash')}
    COMP_WORDS=(dsh-smc doc); COMP_CWORD=1
    $(complete -p dsh-smc | grep -o '_dsh[^ ]*') dsh-smc doc dsh-smc; echo "\${COMPREPLY[@]}"`
  assert.equal(execFileSync('bash', { input: script, encoding: 'utf8' }), 'doctor\n')
})

test('MCP servers are defined, edited and moved without a secret being shown', () => {
  const { home, run, json } = user()
  const saved = () => readFileSync(join(home.store, 'mcp.json'), 'utf8')
  const config = {
    mcpServers: { docs: { url: 'http://127.0.0.1:9/mcp', headers: { Authorization: 'Bearer hunter2' } } },
  }
  const shown = [
    run('mcp', 'add', 'tides', '--env', 'API_KEY=hunter2', '--', 'tide-server', '--json', '-n'),
    run('mcp', 'edit', 'tides', '--rename', 'sea', '--env', 'PORT=1'),
    run('mcp', 'import', writeFile(join(home.home, 'other.json'), JSON.stringify(config))),
    run('mcp', 'show', 'sea'),
  ]
  assert.deepEqual(json('mcp', 'show', 'sea').args, ['--json', '-n'])
  assert.match(saved(), /"API_KEY": "hunter2"/)
  assert.doesNotMatch(saved(), /docs/)
  assert.equal(runCommand(home, ['mcp', 'import', '-', '--yes'], { input: JSON.stringify(config) }).status, 0)
  run('mcp', 'disable-tool', 'sea', 'drain')
  assert.deepEqual(json('mcp', 'show', 'sea').disabledTools, ['drain'])
  assert.deepEqual(Object.keys(JSON.parse(run('mcp', 'export')).mcpServers).sort(), ['docs', 'sea'])
  assert.doesNotMatch([...shown, run('mcp'), run('mcp', 'export')].join(), /hunter2/)
  run('mcp', 'archive', 'sea')
  run('mcp', 'remove', 'docs')
  assert.match(run('mcp'), /^sea +archived +user .*tide-server --json -n\n$/)

  writeFile(join(home.workspace, '.dsh/mcp.json'), JSON.stringify({ mcpServers: { local: { command: './server' } } }))
  assert.match(run('mcp', 'trust'), /"command": "\.\/server"/)
  assert.match(run('mcp'), /^local +untrusted/)
  run('mcp', 'trust', '--yes')
  assert.match(run('mcp'), /^local +active +project/)
})

test('a CLI is registered, probed and hidden', () => {
  const { home, run } = user()
  run('cli', 'add', 'runtime', '--command', process.execPath, '--purpose', 'Runs scripts')
  assert.match(
    run('cli', 'probe', 'runtime'),
    new RegExp(`^runtime .*${process.versions.node} +announced +Runs scripts`),
  )
  run('cli', 'hide', 'runtime')
  assert.match(run('cli', 'show', 'runtime'), /^announced +no$/m)
  run('cli', 'remove', 'runtime')
  assert.equal(runCommand(home, ['cli', 'show', 'runtime']).status, 3)
})
