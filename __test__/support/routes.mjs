// Every route, as the built addon lists them, and the two that the shim adds.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { ADDON, ROOT } from '../../scripts/lib/project.mjs'

const { routes } = JSON.parse(createRequire(import.meta.url)(join(ROOT, ADDON)).describe())

export const ROUTES = [...routes, { path: '/status', method: 'GET' }, { path: '/events', method: 'GET' }]
