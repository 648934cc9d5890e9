// CLIs in a real DSH: real tools, badly behaved ones, and the variables that they get.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { after, before, test } from 'node:test'
import { pathWithDsh } from '../scripts/lib/dsh.mjs'
import { environmentOf } from './support/home.mjs'
import { DSH_VERSION, makeHome, startHost, until, writeFile, writeSkill } from './support/index.mjs'

/** For each real tool: how to read its version by hand, and subcommands that it has. With none, it must show none. */
const REAL = {
  'apt-get': ['--version', /^apt (\S+)/, ['update', 'install', 'dist-upgrade']],
  bash: ['--version', /version ([\d.]+)/, []],
  cargo: ['--version', /^cargo (\S+)/, ['build', 'test', 'uninstall']],
  curl: ['--version', /^curl (\S+)/, []],
  dpkg: ['--version', /version (\S+)/, []],
  gcc: ['--version', /\) (\S+)/, []],
  git: ['--version', /version (\S+)/, ['clone', 'commit', 'push']],
  gpg: ['--version', /\) (\S+)/, []],
  java: ['-version', /"(.+)"/, []],
  jq: ['--version', /jq-(\S+)/, []],
  less: ['--version', /^less (\S+)/, []],
  make: ['--version', /Make (\S+)/, []],
  micromamba: ['--version', /(\S+)/, ['create', 'install', 'run']],
  node: ['--version', /v(\S+)/, []],
  npm: ['--version', /(\S+)/, ['access', 'install', 'whoami']],
  openssl: ['version', /SSL (\S+)/, ['x509', 'rand', 'sha256']],
  perl: ['--version', /\(v([\d.]+)\)/, []],
  pip: ['--version', /^pip (\S+)/, ['install', 'freeze', 'help']],
  python3: ['--version', /Python (\S+)/, []],
  rustup: ['--version', /^rustup (\S+)/, ['toolchain', 'default', 'completions']],
  sqlite3: ['--version', /(\S+)/, []],
  ssh: ['-V', /SSH_(\w+\.\w+)/, []],
  tar: ['--version', /tar\)? ([\d.]+)/, []],
  unzip: ['-v', /UnZip (\S+)/, []],
  wget: ['--version', /Wget (\S+)/, []],
}

const home = makeHome({ plugin: true })
const env = {
  // The toolchains are in the real home.
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  PORT_NAME: 'Brest',
  TIDE_API_KEY: 'hunter2',
  tide_token: 'hunter2',
  TIDE_PASSWORD: 'hunter2',
  MY_SECRETS: 'hunter2',
  DSH_TIDE: 'high',
}
let host

before(async () => {
  host = await startHost(home, env)
})
after(() => host?.stop())

const register = (name, command) => host.api('/cli/save', { entry: { name, command, enabled: false } })

function script(name, text) {
  return register(name, writeFile(join(home.home, 'tools', name), `#!/bin/sh\n${text}\n`, { mode: 0o755 }))
}

test('real tools give their version and subcommands', async (t) => {
  let installed = 0
  for (const [name, [argument, pattern, expected]] of Object.entries(REAL)) {
    const byHand = spawnSync(name, [argument], { env: { ...environmentOf(home), ...env }, encoding: 'utf8' })
    if (byHand.status !== 0) continue
    installed++
    await register(name)
    const { state, subcommands } = await host.api('/cli/probe', { name })
    assert.equal(state.version, (byHand.stdout + byHand.stderr).match(pattern)[1], name)
    assert.equal(state.error, null, name)
    const found = subcommands.subcommands
    assert.deepEqual(expected.length > 0 ? expected.filter((word) => found.includes(word)) : found, expected, name)
  }
  t.diagnostic(`${installed} of ${Object.keys(REAL).length} tools are installed`)
  assert.ok(installed >= 3, 'git, node and npm are needed to build')
})

test('slow, silent and broken commands are told apart, while DSH goes on and nothing is left', async () => {
  const pids = join(home.home, 'pids')
  const scripts = {
    binary: 'head -c 4096 /dev/zero',
    flood: 'yes',
    hang: `trap '' TERM; sleep 600 & echo $$ $! >> ${pids}; wait`,
    leaves: `sleep 600 & echo $! >> ${pids}; echo leaves 1.0`,
    prompt: 'printf "Password: "; read answer < /dev/tty || read answer',
    slow: 'sleep 6; echo slow 2.5.0',
  }
  for (const [name, text] of Object.entries(scripts)) await script(name, text)
  let isProbing = true
  const probing = host.api('/cli/probe-all', { names: Object.keys(scripts) }).finally(() => {
    isProbing = false
  })
  await host.turn(await host.newSession(), 'hello')
  assert.ok((await host.api('/cli')).ok && isProbing)

  assert.deepEqual(
    (await probing).items.map(({ name, status, fault, version }) => [name, status, fault ?? version]),
    [
      ['binary', 'broken', 'binary-output'],
      ['flood', 'broken', 'too-much-output'],
      ['hang', 'silent', 'no-answer'],
      ['leaves', 'ok', '1.0'],
      ['prompt', 'broken', 'failed'],
      ['slow', 'slow', '2.5.0'],
    ],
  )
  const started = readFileSync(pids, 'utf8').trim().split(/\s+/)
  const states = () => spawnSync('ps', ['-o', 'stat=', '-p', started.join()], { encoding: 'utf8' }).stdout
  assert.equal(started.length, 6)
  await until(() => !/^\s*[^Z\s]/m.test(states()), 'every process to end')
})

test('a probe gets the variables that DSH lets its shell have', async () => {
  await script('show', 'env')
  const { help } = (await host.api('/cli/probe', { name: 'show' })).subcommands
  const scrub = `import { scrubbedParentEnv } from '@deepseek-ai/dsh-subprocess'
    console.log(Object.keys(scrubbedParentEnv()).join())`
  const hostFolder = dirname(pathWithDsh(DSH_VERSION).split(delimiter)[0])
  const options = { cwd: hostFolder, env, encoding: 'utf8' }
  const passed = execFileSync(process.execPath, ['--input-type=module', '-e', scrub], options).trim().split(',')
  assert.ok(passed.includes('PORT_NAME'))
  for (const name of Object.keys(env)) assert.equal(help.includes(`${name}=`), passed.includes(name), name)
})

test('the model finds an announced CLI by its help, and is told what a skill lacks', async () => {
  await script('tidectl', 'echo "Commands:\n  ebb  Predict the next low water at a harbour"')
  await host.api('/cli/enabled', { name: 'tidectl', enabled: true })
  writeSkill(home.skills, 'sail', { requires: { bins: ['git', 'windctl'], env: ['PORT_NAME', 'TIDE_API_KEY'] } })
  const { requests, results } = await host.turn(await host.newSession(), 'hello', [
    { name: 'skill_query', args: { query: 'low water at a harbour' } },
    { name: 'skill', args: { name: 'sail' } },
  ])
  assert.match(requests[0].text, /tidectl/)
  assert.match(results[0], /tidectl/)
  assert.match(results[1], /windctl is not installed.*TIDE_API_KEY is set, but/s)
  assert.doesNotMatch(results[1], /git|PORT_NAME|hunter2/)
})
