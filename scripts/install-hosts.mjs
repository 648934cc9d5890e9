// Installs the hosts now, which the tests would otherwise do on first use.
import { CHOSEN_VERSIONS, pathWithDsh } from './lib/dsh.mjs'

for (const version of CHOSEN_VERSIONS) pathWithDsh(version)
