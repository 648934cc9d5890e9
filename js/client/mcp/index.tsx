export { McpPanel } from './McpPanel.tsx'
export { McpTab } from './McpTab.tsx'
