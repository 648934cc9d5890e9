import { createContext, useContext } from 'react'

/** Whose view is shown: the picked workspace's on the page, the conversation's in the panel. */
export interface Viewer {
  cwd?: string
  sessionId?: string
}

/** The session id that stands for the default. */
export const DEFAULT_ID = '_default'

export const ViewerContext = createContext<Viewer>({})

export const useViewer = () => useContext(ViewerContext)
