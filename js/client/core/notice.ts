import type { Problem } from '../../wire.ts'
import { Cell } from './cell.ts'

/** The id of a change in the history or, for what the history does not hold, the way back. */
export type Undo = string | (() => Promise<unknown>)

export type Notice = { text: string; undo?: Undo | null } | { problem: Problem }

/** How the last action went. */
export const notice = new Cell<Notice | undefined>(undefined)
