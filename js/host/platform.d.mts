export const PLATFORM: string
