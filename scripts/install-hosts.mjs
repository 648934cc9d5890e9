// Installs the pinned hosts now, which the tests would otherwise do on first use.
import { DSH_VERSIONS, pathWithDsh } from './lib/dsh.mjs'

for (const version of DSH_VERSIONS) pathWithDsh(version)
