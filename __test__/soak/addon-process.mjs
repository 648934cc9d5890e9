// The addon as DSH runs it, background thread included, in a process that starts far sooner.
import { environment, loadAddon } from '../../lib/addon.js'

const core = new (loadAddon().Core)(environment())
core.watch(() => {})
process.on('message', async ({ route, input }) =>
  process.send(String((await core.call(route, JSON.stringify(input))).body)),
)
process.send('{}')
