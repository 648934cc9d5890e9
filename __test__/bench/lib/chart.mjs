// Panels of horizontal bars, as an SVG. Each panel has the same groups, and each group a bar for each side.
import { format } from './measure.mjs'

const [LABELS, PANEL, BAR, ROW, GAP, TOP] = [170, 230, 170, 17, 14, 34]
const COLOURS = ['#b4532a', '#8a8f98', '#2563c9']

const text = (x, y, words, more = '') => `<text x="${x}" y="${y}"${more}>${words}</text>`
const bar = (x, y, width, side) => `<rect x="${x}" y="${y}" width="${width}" height="12" fill="${COLOURS[side]}"/>`

/** Each of `panels` has a `title`, a `unit`, and `groups`: for each of `labels`, one figure for each of `sides`. */
export function chart(labels, sides, panels) {
  const top = (group, side) => TOP + group * (sides.length * ROW + GAP) + side * ROW
  const panel = ({ title, unit, groups }, position) => {
    const [left, highest] = [LABELS + position * PANEL, Math.max(...groups.flat())]
    const bars = (figures, group) =>
      figures.flatMap((figure, side) => {
        const width = Math.max(1, Math.round((BAR * figure) / highest))
        return [
          bar(left, top(group, side), width, side),
          text(left + width + 5, top(group, side) + 10, format(figure) + unit),
        ]
      })
    return [text(left, 20, title, ' font-weight="bold"'), ...groups.flatMap(bars)]
  }
  const [width, legend] = [LABELS + PANEL * panels.length, top(labels.length, 0)]
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${legend + 24}" font-family="sans-serif" font-size="12" fill="#333">`,
    `<title>${panels.map(({ title }) => title).join('. ')}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...labels.map((label, group) => text(4, top(group, 1) + 10, label)),
    ...panels.flatMap(panel),
    ...sides.flatMap((name, side) => [
      bar(LABELS + side * 150, legend, 12, side),
      text(LABELS + side * 150 + 17, legend + 10, name),
    ]),
    '</svg>\n',
  ].join('\n')
}
