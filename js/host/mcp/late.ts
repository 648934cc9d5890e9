// Keeps the system prompt of a preset that calls tools from code as it was before any were selected.
// The model is told of those tools in a message instead.
import type { Kit } from '../../wire.ts'
import type { Assembly } from '../dsh.ts'
import { CODE_SECTION, DECLARATION, RESOURCE_SECTION, RESOURCE_TOOLS } from '../internals.ts'

export const isByCode = ({ sections }: Assembly): boolean =>
  sections.some(({ name, text }) => name === CODE_SECTION && text !== '')

export function withoutLate(assembly: Assembly, kit: Kit): Assembly {
  const hidden = new Set(kit.tools.flatMap(({ id, isLate }) => (isLate ? id : [])))
  const lateServers = kit.resources.flatMap(({ server, isLate }) => (isLate ? server : []))
  const resourceText = assembly.sections.find(({ name }) => name === RESOURCE_SECTION.name)?.text ?? ''
  const servers: string[] = JSON.parse(resourceText.match(RESOURCE_SECTION.servers)?.[0] ?? '[]')
  const listed = servers.filter((server) => !lateServers.includes(server))
  const hidesResources = servers.length > 0 && listed.length === 0
  if (hidesResources) for (const name of RESOURCE_TOOLS) hidden.add(name)

  const edit = (name: string, text: string): string => {
    if (name === CODE_SECTION) return text.replace(DECLARATION, (whole, tool) => (hidden.has(tool) ? '' : whole))
    if (name !== RESOURCE_SECTION.name) return text
    return hidesResources ? '' : text.replace(RESOURCE_SECTION.servers, JSON.stringify(listed))
  }
  const sections = assembly.sections.map((section) => ({ ...section, text: edit(section.name, section.text) }))
  return { ...assembly, sections }
}
