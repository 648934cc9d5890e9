// The browser and the tokenizer are slow to load: import browser.mjs and tokens.mjs where they are needed.
export {
  breakBundle,
  dshPlugin,
  environmentOf,
  installPlugin,
  makeHome,
  runCommand,
  writeFile,
  writeSkill,
} from './home.mjs'
export { API, startHost } from './host.mjs'
export { subagent } from './model.mjs'
export { startProcess } from './process.mjs'
export { DSH_VERSION, IS_EMULATED_DSH, IS_OLDEST_DSH, packedPlugin, tempFolder } from './run.mjs'
export { until } from './until.mjs'
