// What the stand-in app runs. With --app it serves the profile `desktop`, which the `dsh` command refuses to.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { runCli } from '@deepseek-ai/dsh/lib/bin.js'

const pnpm = join(import.meta.dirname, 'pnpm/bin/pnpm.mjs')
const packageManager = { command: process.execPath, args: [pnpm], env: { ELECTRON_RUN_AS_NODE: '1' } }

async function serveDesktopProfile() {
  const boot = await import('@deepseek-ai/dsh-app-boot')
  const { runProfile } = await import('@deepseek-ai/dsh/profile-boot')
  const folder = boot.resolveProfileDir('desktop')
  boot.initProfile(folder, boot.PROFILE_TEMPLATES.web.bundles)
  process.chdir(folder)
  const installAnchor = fileURLToPath(import.meta.resolve('@deepseek-ai/dsh/package.json'))
  await runProfile({
    profile: 'desktop',
    resolvedProfile: { installAnchor, profile: boot.loadProfileDirectory('dsh', folder, installAnchor) },
    args: ['--no-open', '--host', '127.0.0.1', '--port', '0'],
    environment: boot.loadLayeredEnv('dsh'),
    patchFiles: [],
    packageManager,
  })
}

await (process.argv[2] === '--app' ? serveDesktopProfile() : runCli({ manageDesktopProfile: true, packageManager }))
