// The three kinds of process that write a store. `write` gives the answer, or nothing if a kill came first.
import { fork, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { environmentOf, startHost, tempFolder } from '../support/index.mjs'

/** A process that is killed leaves its temporary files, so they go where the run's own go. */
const scratch = () => ({ TMPDIR: tempFolder('tmp') })

export function dshWriter(home) {
  const env = scratch()
  let host
  return {
    pid: () => host.pid,
    async start() {
      host ??= await startHost(home, env)
    },
    write: ({ route, input }) =>
      host.api(route, input).catch((cause) => {
        if (host) throw new Error(`${route} got no answer\n${host.log()}`, { cause })
      }),
    async kill() {
      const victim = host
      host = undefined
      await victim?.stop('SIGKILL')
    },
  }
}

export function addonWriter(home) {
  const options = { cwd: home.workspace, env: { ...environmentOf(home), ...scratch() }, execArgv: [] }
  let child
  let exited
  const answer = () => Promise.race([once(child, 'message').then(([json]) => JSON.parse(json)), exited])
  return {
    pid: () => child.pid,
    async start() {
      if (child) return
      child = fork(new URL('addon-process.mjs', import.meta.url), options)
      exited = once(child, 'exit').then(() => {})
      await answer()
    },
    write(request) {
      child.send(request)
      return answer()
    },
    async kill() {
      child?.kill('SIGKILL')
      await exited
      child = undefined
    },
  }
}

export function commandWriter(home) {
  const options = {
    cwd: home.workspace,
    env: { ...environmentOf(home), ...scratch() },
    stdio: ['ignore', 'pipe', 'ignore'],
  }
  let child
  let exited
  return {
    pid: () => child.pid,
    start() {},
    async write({ args }) {
      child = spawn(process.execPath, [join(home.installed, 'bin/dsh-smc.js'), '--json', ...args], options)
      exited = once(child, 'exit')
      const [printed] = await Promise.all([text(child.stdout), exited])
      return printed.endsWith('\n') ? JSON.parse(printed) : undefined
    },
    async kill() {
      child?.kill('SIGKILL')
      await exited
    },
  }
}
