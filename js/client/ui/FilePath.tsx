import { createContext, useContext } from 'react'

/** The user's home folder on the computer that runs DSH. */
export const HomeContext = createContext<string | undefined>(undefined)

/** With `~` for the home folder, which is most of a path's length and says nothing. */
export function FilePath({ path }: { path: string }) {
  const home = useContext(HomeContext)
  const isInside = home && path.startsWith(home) && /[/\\]/.test(path.charAt(home.length))
  return <code title={path}>{isInside ? `~${path.slice(home.length)}` : path}</code>
}
