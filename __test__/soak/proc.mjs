// What Linux says that a process holds.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'

/** Things under /proc vanish while they are listed. */
export function eachOf(folder, read) {
  const unlessGone = (look) => {
    try {
      return look()
    } catch {
      return []
    }
  }
  return unlessGone(() => readdirSync(folder)).flatMap((name) => unlessGone(() => read(`${folder}/${name}`)))
}

function descendants(pid) {
  const parents = eachOf('/proc', (path) => [
    readFileSync(`${path}/stat`, 'utf8')
      .match(/^(\d+) .*\) [^Z] (\d+)/s)
      .slice(1),
  ])
  const below = (parent) => parents.filter(([, of]) => of === parent).flatMap(([child]) => [child, ...below(child)])
  return below(String(pid))
}

export function holdings({ pid }) {
  const handles = eachOf(`/proc/${pid}/fd`, readlinkSync)
  return {
    // Idle connections to the scripted model come and go.
    handles: handles.filter((target) => !target.startsWith('socket:')).length,
    sockets: handles.filter((target) => target.startsWith('socket:')).length,
    watchers: handles.filter((target) => target.includes('inotify')).length,
    threads: readdirSync(`/proc/${pid}/task`).length,
    processes: descendants(pid).length,
  }
}
