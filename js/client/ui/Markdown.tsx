// A skill's text is a stranger's: it becomes React elements, never HTML, and loads nothing.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked'
import { createElement, Fragment, memo, type ReactNode } from 'react'
import { common } from './text.ts'

/** Longer text is shown plain, since parsing it would freeze the page. */
const LONGEST = 100_000

export const Markdown = memo(({ text }: { text: string }) => (
  <div className="smc-markdown">{render(text) ?? <pre>{text}</pre>}</div>
))

function render(text: string): ReactNode {
  try {
    return text.length > LONGEST ? undefined : all(Lexer.lex(text))
  } catch {
    // Thousands of nested quotes or lists overflow the parser's stack.
    return undefined
  }
}

const element = (type: string, children: ReactNode[], props?: object) => createElement(type, props, ...children)

const all = (tokens: Token[]) => createElement(Fragment, null, ...(tokens as MarkedToken[]).map(one))

function one(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'space':
    case 'def':
      return null
    case 'heading':
      return element(`h${Math.min(token.depth + 2, 6)}`, [all(token.tokens)])
    case 'paragraph':
      return <p>{all(token.tokens)}</p>
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return element(token.type, [all(token.tokens)])
    case 'br':
    case 'hr':
      return element(token.type, [])
    case 'code':
      return <pre>{token.text}</pre>
    case 'codespan':
      return <code>{token.text}</code>
    case 'list':
      return element(token.ordered ? 'ol' : 'ul', token.items.map(one), { start: token.start || undefined })
    case 'list_item':
      return <li>{all(token.tokens)}</li>
    case 'table':
      return table(token)
    case 'link':
      return link(token)
    case 'image':
      return <span className="smc-hint">[{common('image', { name: token.text || token.href })}]</span>
    case 'text':
      return token.tokens ? all(token.tokens) : token.text
    case 'escape':
      return token.text
    case 'html':
      return token.block ? <pre>{token.raw}</pre> : token.raw
    default:
      return token.raw
  }
}

function link({ href, tokens }: Tokens.Link): ReactNode {
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{all(tokens)}</span>
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {all(tokens)}
    </a>
  )
}

function table({ header, rows }: Tokens.Table): ReactNode {
  const cell = ({ header, tokens }: Tokens.TableCell) => element(header ? 'th' : 'td', [all(tokens)])
  const row = (cells: Tokens.TableCell[]) => element('tr', cells.map(cell))
  return element('table', [element('thead', [row(header)]), element('tbody', rows.map(row))])
}
