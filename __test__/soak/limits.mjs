// Each limit at half of it, just below it and above it, and inputs made to hurt, under a cap on memory and time.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { gzipSync } from 'node:zlib'
import { environmentOf, makeHome, writeFile, writeSkill } from '../support/index.mjs'

const [KiB, MiB] = [2 ** 10, 2 ** 20]
const CAPS = { memory: 2048 * MiB, cpuSeconds: 120, wallMs: 900_000 }
/** Twice the input may cost this many times as much. Below the floors, it is Node's start that is measured. */
const LINEAR = { ratio: 3, floorSeconds: 0.5, floorMiB: 100 }
/** Node's own figure for the peak of memory would include that of the process that started it. */
const USAGE = `import { readFileSync } from 'node:fs'
process.on('exit', () => console.error(JSON.stringify({
  ...process.cpuUsage(), peak: readFileSync('/proc/self/status', 'utf8').match(/VmHWM:[^0-9]+([0-9]+)/)[1] })))`

const COMMAND = fileURLToPath(new URL('../../bin/dsh-smc.js', import.meta.url))

const range = (count) => Array.from({ length: count }, (_, index) => index)
const skillText = (yaml = '') => `---\nname: it\ndescription: It\n${yaml}\n---\n`
const skill = (home, text) => writeFile(join(home.skills, 'it/SKILL.md'), text)
const record = (home, text) => writeFile(join(home.store, 'settings.json'), text)
const padded = (start, size, unit) => start + unit.repeat((size - start.length) / unit.length)

/** One entry of a tar file, without its contents. */
function tarHeader(name, size = 0, type = '0') {
  const header = Buffer.alloc(512)
  const fields = { 0: name, 100: '644', 124: size.toString(8), 148: ' '.repeat(8), 156: type, 257: 'ustar  ' }
  for (const [offset, text] of Object.entries(fields)) header.write(text, Number(offset))
  header.write(`${header.reduce((sum, byte) => sum + byte).toString(8)}\0`, 148)
  return header
}

const tarEntry = (name, text, type) =>
  Buffer.concat([tarHeader(name, text.length, type), Buffer.from(text)], 512 + Math.ceil(text.length / 512) * 512)
const longNamed = (name) => [tarEntry('././@LongLink', name, 'L'), tarHeader('x')]
/** Compressed once and repeated, which gzip allows. */
const zeros = (size) => Buffer.concat(Array(Math.floor(size / MiB)).fill(gzipSync(Buffer.alloc(MiB))))

function archive(home, entries, packedTail = Buffer.alloc(0)) {
  const head = gzipSync(Buffer.concat([tarEntry('it/SKILL.md', skillText()), ...entries]))
  return { args: ['add', '--list', writeFile(join(home.home, 'it.tgz'), Buffer.concat([head, packedTail]))] }
}

function source(home, fill) {
  const folder = join(home.home, 'it')
  writeSkill(home.home, 'it')
  fill(folder)
  return { args: ['add', folder] }
}

/** The worst case for a merge: we and the source each rewrote every line of one half. */
function update(home, lines) {
  const text = (first, second) =>
    range(lines)
      .map((n) => `${n < lines / 2 - 5 ? first : n > lines / 2 ? second : ''} ${n}\n`)
      .join('')
  const { args } = source(home, (folder) => writeFile(join(folder, 'long.md'), text('a', 'a')))
  execFileSync(process.execPath, [COMMAND, ...args], { env: environmentOf(home), stdio: 'pipe' })
  writeFile(join(home.skills, 'it/long.md'), text('mine', 'a'))
  writeFile(join(home.home, 'it/long.md'), text('a', 'theirs'))
  return { args: ['update'] }
}

/** A commit of a few objects that names one file 2 ** 30 times. */
function gitBomb(home) {
  const repository = join(home.home, 'bomb.git')
  const env = { ...environmentOf(home), GIT_DIR: repository }
  const git = (args, input) => execFileSync('git', args.split(' '), { env, input, encoding: 'utf8' }).trim()
  git('init --quiet --bare')
  let entry = `100644 blob ${git('hash-object -w --stdin', 'text')}`
  for (const _ of range(30)) entry = `040000 tree ${git('mktree', `${entry}\ta\n${entry}\tb\n`)}`
  git(`update-ref HEAD ${git(`-c user.name=T -c user.email=t@example.test commit-tree -m Bomb ${entry.slice(12)}`)}`)
  return { args: ['add', repository] }
}

function config(home, size) {
  writeFile(
    join(home.home, '.claude.json'),
    `${padded('{"mcpServers": {"a": {"command": "a"}}, "history": "', size, 'a')}"}`,
  )
  return { args: ['mcp', 'import', '--client', 'claude-code', '--yes'] }
}

/** Each is the limit, what to make of a size, which gives the command to run, and the refusal above the limit. */
const LIMITS = {
  'skill file': [8 * MiB, (home, size) => skill(home, padded(skillText(), size, 'word\n')), /limit is 8388608/],
  'frontmatter of many broken keys': [
    16 * KiB,
    (home, size) => skill(home, skillText(padded('', size, 'a: b: c\n'))),
    /frontmatter is longer/,
  ],
  'folders in a root': [
    50_000,
    (home, size) => range(size).map((n) => mkdirSync(join(home.skills, `it/${n % 100}/${n}`), { recursive: true })),
    /more than 50000 folders/,
  ],
  'store file': [256 * MiB, (home, size) => record(home, `${padded('{"note": "', size, 'a')}"}`), /limit is 268435456/],
  "another program's config": [64 * MiB, config, /limit is 67108864/],
  // A comparison of lines takes the square of their number at worst.
  'lines of a merge': [20_000, update, /"change":"conflict"/, { timeRatio: 6 }],
  'bytes of a skill': [
    256 * MiB,
    (home, size) => source(home, (folder) => truncateSync(writeFile(join(folder, 'big'), ''), size)),
    /may have 256 MiB/,
  ],
  'files of a skill': [
    20_000,
    (home, size) => source(home, (folder) => range(size).map((n) => writeFileSync(join(folder, `${n}`), ''))),
    /20000 files/,
  ],
  'bytes of an archive': [
    1024 * MiB,
    (home, size) => archive(home, [tarHeader('big', size - (size % MiB))], zeros(size)),
    /more than 1024 MiB/,
  ],
  'entries of an archive': [
    200_000,
    (home, size) =>
      archive(
        home,
        range(size).map((n) => tarHeader(`${n % 100}/${n}`)),
      ),
    /more than 200000 entries/,
  ],
  'depth in an archive': [
    64,
    (home, size) => archive(home, longNamed(`${'a/'.repeat(size - 1)}a`)),
    /longer than 64 names/,
  ],
}

/** Each is what to make, and what the answer must say. */
const HOSTILE = {
  'YAML aliases': [
    (home) =>
      skill(
        home,
        skillText(
          `a0: &a0 x\n${range(40)
            .map((n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]\n`)
            .join('')}requires: {bins: *a40}`,
        ),
      ),
    /"slug":"it"/,
  ],
  'a frontmatter of open brackets': [
    (home) => skill(home, skillText(padded('requires: ', 15 * KiB, '['))),
    /nests brackets/,
  ],
  'a commit of a billion files': [gitBomb, /git printed too much/],
  'a pipe for a skill': [
    (home) => void execFileSync('mkfifo', [writeSkill(home.skills, 'it').replace('it/SKILL', 'pipe')]),
    /not a regular file/,
  ],
  'a pipe for a store file': [
    (home) => void execFileSync('mkfifo', [record(home, '{}').replace('settings', 'contexts')]),
    /not a regular file/,
  ],
  'a pipe in a source': [
    (home) => source(home, (folder) => execFileSync('mkfifo', [join(folder, 'pipe')])),
    /is a pipe/,
  ],
  'a link loop in a root': [(home) => symlinkSync('loop', join(home.skills, 'loop')), /cannot be reached/],
  'a link loop in a source': [(home) => source(home, (folder) => symlinkSync('.', join(folder, 'loop'))), /or a loop/],
  'links that double a source 40 times': [
    (home) =>
      source(home, (folder) => {
        for (const n of range(41)) mkdirSync(join(folder, `${n}`))
        for (const n of range(40)) for (const name of 'ab') symlinkSync(`../${n + 1}`, join(folder, `${n}`, name))
      }),
    /20000 files|or a loop/,
  ],
  'a million nested lists in a store file': [
    (home) => record(home, padded('// Deep\n{"a":', MiB, '[')),
    /recursion limit/,
  ],
  'a name of 1 GiB in an archive': [
    (home) => archive(home, [tarHeader('././@LongLink', 1024 * MiB, 'L')], zeros(1024 * MiB)),
    /header has more than/,
  ],
}

function run(make) {
  const home = makeHome()
  const made = make(home)
  const args = made?.args ?? ['list']
  const command = [
    process.execPath,
    '--import',
    `data:text/javascript,${encodeURIComponent(USAGE)}`,
    COMMAND,
    '--json',
    ...args,
  ]
  const options = {
    cwd: home.workspace,
    env: environmentOf(home),
    encoding: 'utf8',
    timeout: CAPS.wallMs,
    maxBuffer: 64 * MiB,
  }
  const { stdout, stderr, signal } = spawnSync(
    'prlimit',
    [`--data=${CAPS.memory}`, `--cpu=${CAPS.cpuSeconds}`, ...command],
    options,
  )
  home.remove()
  assert.equal(signal, null, stderr)
  const { user, system, peak } = JSON.parse(stderr.trim().split('\n').at(-1))
  return { stdout, seconds: (user + system) / 1e6, mib: peak / KiB }
}

/** `only` picks the cases whose names match it. */
export function limits({ only = '' }, onSample) {
  const picked = (cases) => Object.entries(cases).filter(([name]) => new RegExp(only).test(name))
  const rows = {}
  const cost = ({ seconds, mib }) => `${seconds.toFixed(2)} s, ${Math.round(mib)} MiB`
  for (const [name, [limit, make, refusal, { timeRatio = LINEAR.ratio } = {}]] of picked(LIMITS)) {
    const [half, below, above] = [0.5, 0.99, 1.01].map((share) => run((home) => make(home, Math.round(limit * share))))
    rows[name] = { half: cost(half), below: cost(below), above: cost(above) }
    onSample({ name, ...rows[name] })
    assert.ok(below.stdout.startsWith('{"ok":true') && !refusal.test(below.stdout), below.stdout)
    assert.match(above.stdout, refusal)
    assert.ok(below.seconds <= Math.max(half.seconds, LINEAR.floorSeconds) * timeRatio, `${name}: time`)
    assert.ok(below.mib <= Math.max(half.mib, LINEAR.floorMiB) * LINEAR.ratio, `${name}: memory`)
  }
  for (const [name, [make, expected]] of picked(HOSTILE)) {
    const result = run(make)
    assert.match(result.stdout, expected, name)
    rows[name] = { above: cost(result) }
  }
  return rows
}
