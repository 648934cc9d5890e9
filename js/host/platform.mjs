// The name under which this machine's addon is built, published and loaded. Plain JavaScript, for the scripts' sake.
import { existsSync, readFileSync } from 'node:fs'

const LOADED_LIBRARIES = '/proc/self/maps'

/** Node's own answer, `process.report`, takes many times as long. */
const isMusl = () => existsSync(LOADED_LIBRARIES) && readFileSync(LOADED_LIBRARIES, 'utf8').includes('/ld-musl-')

const libc = process.platform === 'linux' ? [isMusl() ? 'musl' : 'glibc'] : []

export const PLATFORM = [process.platform, process.arch, ...libc].join('-')
