// Compiles the crate for Windows. It builds Rust's standard library too, so that rustup need not have the target.
import { join } from 'node:path'
import { ensureFolder, outputOf, ROOT } from '../lib/project.mjs'
import { COMPILER, install, TOOLS } from './wine.mjs'

function librarySource() {
  const version = outputOf('rustc', ['--version']).split(' ')[1]
  const rust = ensureFolder(join(TOOLS, `rust-${version}`), (folder) => {
    install('micromamba', [
      'create',
      '-yq',
      '-p',
      join(folder, 'env'),
      '-c',
      'conda-forge',
      '--no-deps',
      `rust-src=${version}`,
    ])
  })
  return join(rust, 'env/lib/rustlib/src/rust/library')
}

/** napi-build insists on a libnode.dll for this target, though the addon takes nothing from it. */
function emptyLibnode() {
  return ensureFolder(join(TOOLS, 'libnode'), (folder) => {
    install(COMPILER, ['-shared', '-o', join(folder, 'libnode.dll'), '-x', 'c', '/dev/null'])
  })
}

/** Returns what cargo printed. */
export function cargo(subcommand, ...args) {
  const env = {
    ...process.env,
    RUSTC_BOOTSTRAP: '1',
    __CARGO_TESTS_ONLY_SRC_ROOT: librarySource(),
    LIBNODE_PATH: emptyLibnode(),
    // Those variables would make the build for this machine start again, if the two shared a folder.
    CARGO_TARGET_DIR: join(ROOT, 'target/windows'),
  }
  const target = ['--locked', '-Zbuild-std', '--target', 'x86_64-pc-windows-gnu']
  const unoptimised = ['--config', 'profile.dev.package."*".opt-level=0']
  return outputOf('cargo', [subcommand, ...target, ...unoptimised, ...args], { env })
}

/** `which` is `--lib` or `--tests`. Returns the path of the addon, or of the program that holds the tests. */
export function crossBuild(which) {
  const messages = cargo('build', which, '--message-format=json-render-diagnostics').trim().split('\n').map(JSON.parse)
  const ours = messages.findLast(({ target }) => target?.name === 'dsh_smc')
  return ours.executable ?? ours.filenames.find((file) => file.endsWith('.dll'))
}
