// Tokens and wait against library size, as an SVG with two panels on logarithmic axes.
import { format } from './measure.mjs'

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [380, 240, 45, 335, 55, 195]
const COLOURS = { stock: '#b4532a', ours: '#2563c9' }

const scale = (values, from, to) => {
  const [low, high] = [Math.min(...values), Math.max(...values)].map(Math.log)
  return (value) => Math.round(from + ((Math.log(value) - low) / (high - low)) * (to - from))
}
const text = (x, y, words, fill = '#333') => `<text x="${x}" y="${y}" fill="${fill}">${words}</text>`

function panel(sizes, { title, ...series }, position) {
  const [x, y] = [scale(sizes, LEFT, RIGHT), scale(Object.values(series).flat(), BOTTOM - 20, TOP)]
  const line = ([side, values]) => {
    const points = values.map((value, n) => [x(sizes[n]), y(value)])
    const label = ([px, py], n) => text(px, py + (side === 'stock' ? -9 : 17), format(values[n]), COLOURS[side])
    const stroke = `<polyline points="${points.join(' ')}" fill="none" stroke="${COLOURS[side]}" stroke-width="2"/>`
    return [stroke, ...points.map(label)]
  }
  return [
    `<g transform="translate(${position * WIDTH})">`,
    text(WIDTH / 2, 20, title),
    `<path d="M${LEFT} ${BOTTOM + 5}H${RIGHT}" stroke="#999"/>`,
    ...sizes.map((size) => text(x(size), BOTTOM + 22, `${format(size)} skills`)),
    ...Object.entries(series).flatMap(line),
    '</g>',
  ]
}

/** Each of `panels` has a `title`, and `stock` and `ours` with one figure for each of `sizes`. */
export function chart(sizes, panels) {
  const [width, height] = [WIDTH * panels.length, HEIGHT + 10]
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="12" text-anchor="middle">`,
    '<title>Tokens and wait against library size, in stock DSH and with dsh-smc</title>',
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...panels.flatMap((figures, position) => panel(sizes, figures, position)),
    text(width / 2 - 45, HEIGHT, 'stock DSH', COLOURS.stock),
    text(width / 2 + 45, HEIGHT, 'dsh-smc', COLOURS.ours),
    '</svg>\n',
  ].join('\n')
}
