// Starts programs that cannot outlive the test process, and never keep it waiting.
import { spawn } from 'node:child_process'
import { once } from 'node:events'

const GRACE_MS = 15_000

/** Kills a process group when its stdin closes, which happens however the test process ends. */
function startReaper(group) {
  const reaper = spawn('sh', ['-c', `read _; kill -9 -${group}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  reaper.unref()
  reaper.stdin.unref()
  return reaper
}

/** `stop` signals the program alone, so that a test can see what it leaves behind. */
export function startProcess(command, args, options) {
  // On Windows, Node's own Job Object ends a child that is not detached.
  const detached = process.platform !== 'win32'
  const child = spawn(command, args, { ...options, detached, stdio: ['ignore', 'pipe', 'pipe'] })
  const reaper = detached ? startReaper(child.pid) : undefined
  const exited = once(child, 'exit').finally(() => reaper?.kill())
  let log = ''
  child.unref()
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').unref()
    stream.on('data', (text) => {
      log += text
    })
  }

  return {
    pid: child.pid,
    log: () => log,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    async stop(signal = 'SIGTERM') {
      let hung = false
      const deadline = setTimeout(() => {
        hung = child.kill('SIGKILL')
      }, GRACE_MS)
      child.kill(signal)
      await exited
      clearTimeout(deadline)
      if (hung) throw new Error(`${command} did not exit on ${signal}:\n${log}`)
    },
  }
}
