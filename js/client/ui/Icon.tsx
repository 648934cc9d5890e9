// Drawn here, because DSH renames its icons between versions.
const PATHS = {
  search: 'M7 12A5 5 0 1 0 7 2a5 5 0 0 0 0 10Zm3.6-1.4L14 14',
  plus: 'M8 3v10M3 8h10',
  close: 'm3.5 3.5 9 9m0-9-9 9',
  check: 'm3 8.5 3.2 3.2L13 4.8',
  down: 'm4.5 6.5 3.5 3.5 3.5-3.5',
  more: 'M3 7.4a.6.6 0 1 0 .01 0M8 7.4a.6.6 0 1 0 .01 0M13 7.4a.6.6 0 1 0 .01 0',
  pin: 'M5.5 2h5l-.5 4.5 2.5 3.5h-9L6 6.5ZM8 10v4.5',
  warning: 'M8 2.2 14.3 13.3H1.7ZM8 6.5v3M8 11.4v.1',
  help: 'M8 14.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13ZM6.2 6.4A1.8 1.8 0 1 1 8 8.2v1M8 11.3v.1',
  sliders: 'M2 4.5h7m3.5 0H14M2 11.5h1.5m3.5 0h7M10.7 2.8a1.7 1.7 0 1 0 .01 0M5.3 9.8a1.7 1.7 0 1 0 .01 0',
  toolbox:
    'M3.5 5h9A1.5 1.5 0 0 1 14 6.5V12a1.5 1.5 0 0 1-1.5 1.5h-9A1.5 1.5 0 0 1 2 12V6.5A1.5 1.5 0 0 1 3.5 5ZM5.5 5V2.5h5V5M2 9h12M6 8v2.2M10 8v2.2',
}

export type IconName = keyof typeof PATHS

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="smc-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
