// One writer's share of a store: what it may write, and what the files must then say. Shares lie in the same files.
import assert from 'node:assert/strict'
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeFile, writeSkill } from '../support/index.mjs'

const SETTINGS = {
  catalogBudget: { start: 4000, next: (value) => value + 1 },
  suggest: { start: true, next: (value) => !value },
  announceToAgent: { start: true, next: (value) => !value },
}
const ATTACHMENTS = ['a.md', 'docs/b.md', 'docs/c.md']

/** A file that is torn does not parse, and that fails the run. */
function readJson(path) {
  try {
    return JSON.parse(readFileSync(path, 'utf8'))
  } catch (cause) {
    if (cause.code === 'ENOENT') return {}
    throw new Error(`${path} is torn`, { cause })
  }
}

const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : [])
const isLink = (path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false

/** The changes that are being applied, or that a kill cut short. */
export const pendingChanges = ({ store }) => namesIn(join(store, 'history')).filter((name) => name.endsWith('.pending'))

export function assertNoFileIsTorn({ store }) {
  for (const name of readdirSync(store, { recursive: true })) if (name.endsWith('.json')) readJson(join(store, name))
}

export class Share {
  #home
  #setting
  #skills
  /** The slug of each item that was seen in the trash. */
  #trashed = new Map()

  /** `number` counts the shares from zero. The first few each get a setting. */
  constructor(home, name, number) {
    this.name = name
    this.#home = home
    this.#setting = Object.keys(SETTINGS)[number]
    this.#skills = {
      chosen: `${name}-chosen`,
      switched: `${name}-switched`,
      moved: `${name}-moved`,
      new: `${name}-new`,
    }
    const { chosen, switched, moved } = this.#skills
    const places = [
      [home.skills, chosen],
      [home.skills, switched],
      [home.skills, moved],
      [home.home, this.#skills.new],
    ]
    for (const [root, slug] of places) {
      writeSkill(root, slug)
      for (const file of ATTACHMENTS) writeFile(join(root, slug, file), `${file} of ${slug}`)
    }
  }

  /** Only a stored skill has a link to remove. */
  get preparation() {
    return { route: '/skills/migrate', input: { slug: this.#skills.switched } }
  }

  /** Each write that is possible in `state`, as a route and as a command, with what it `changes`. */
  writes(state) {
    const { name } = this
    const { chosen, switched, moved, new: fresh } = this.#skills
    const onSkill = (kind, route, command, slug, changes) => ({
      kind,
      route,
      input: { slug },
      args: [command, slug],
      changes,
    })
    const source = join(this.#home.home, fresh)
    const version = String(Number(state.server ?? 0) + 1)
    return [
      ...(this.#setting ? [this.#changeSetting(state)] : []),
      {
        kind: 'select',
        route: '/contexts/toggle',
        input: { sessionId: name, slug: chosen, selected: !state.selected },
        args: [state.selected ? 'deselect' : 'select', chosen, '--session', name],
        changes: { selected: !state.selected },
      },
      {
        kind: 'pin',
        route: '/skills/pin',
        input: { slug: chosen, pinned: !state.pinned },
        args: [state.pinned ? 'unpin' : 'pin', chosen],
        changes: { pinned: !state.pinned },
      },
      state.linked
        ? onSkill('unlink', '/skills/unlink', 'unlink', switched, { linked: false })
        : onSkill('link', '/skills/link', 'link', switched, { linked: true }),
      state.adopted
        ? onSkill('give back', '/skills/unmigrate', 'give-back', moved, { adopted: false })
        : onSkill('adopt', '/skills/migrate', 'adopt', moved, { adopted: true }),
      state.installed
        ? onSkill('delete', '/skills/delete', 'remove', fresh, { installed: false, trashed: state.trashed + 1 })
        : {
            kind: 'install',
            route: '/skills/install',
            input: { source },
            args: ['add', source],
            changes: { installed: true },
          },
      {
        kind: 'save server',
        route: '/mcp/save',
        input: { server: { name, command: 'no-such-server', args: [version] } },
        args: ['mcp', state.server ? 'edit' : 'add', name, '--', 'no-such-server', version],
        changes: { server: version },
      },
      ...(state.server
        ? [
            {
              kind: 'delete server',
              route: '/mcp/delete',
              input: { name },
              args: ['mcp', 'remove', name],
              changes: { server: undefined },
            },
          ]
        : []),
    ]
  }

  #changeSetting(state) {
    const setting = SETTINGS[this.#setting].next(state.setting)
    const option = this.#setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)
    const input = { settings: { [this.#setting]: setting } }
    return {
      kind: 'setting',
      route: '/settings/save',
      input,
      args: ['settings', `--${option}=${setting}`],
      changes: { setting },
    }
  }

  /** The share's state, from the files alone. It throws if they disagree with each other. */
  read() {
    const { store, skills: root } = this.#home
    const { chosen, switched, moved, new: fresh } = this.#skills
    const record = (name) => readJson(join(store, name))
    const { entries = [] } = record('skills/index.json')
    const { links = [] } = record('skills-links.json')
    const { off = [], pinned = [] } = record('skills-marks.json')

    function assertWhole(folder, slug) {
      assert.match(readFileSync(join(folder, 'SKILL.md'), 'utf8'), new RegExp(`Instructions of ${slug}\\.\n$`))
      for (const file of ATTACHMENTS) assert.equal(readFileSync(join(folder, file), 'utf8'), `${file} of ${slug}`)
    }
    function isStored(slug) {
      const hasRow = (rows) => rows.some((row) => row.slug === slug)
      const signs = [
        existsSync(join(store, 'skills', slug)),
        hasRow(entries),
        hasRow(links),
        isLink(join(root, slug)) !== off.includes(slug),
      ]
      assert.equal(new Set(signs).size, 1, `${slug} is half stored; folder, row, link row, link: ${signs}`)
      if (signs[0]) assertWhole(join(store, 'skills', slug), slug)
      return signs[0]
    }

    assert.ok(isStored(switched))
    for (const slug of [chosen, moved]) assertWhole(join(root, slug), slug)
    const trash = new Set(namesIn(join(store, 'trash')))
    for (const id of trash) {
      if (this.#trashed.has(id)) continue
      const slug = readJson(join(store, 'trash', id, 'label.json')).note?.slug
      if (slug === fresh) assertWhole(join(store, 'trash', id, 'files'), fresh)
      if (slug) this.#trashed.set(id, slug)
    }
    return {
      setting: this.#setting && (record('settings.json')[this.#setting] ?? SETTINGS[this.#setting].start),
      selected: !record('contexts.json').sessions?.[this.name]?.off.includes(chosen),
      pinned: pinned.includes(chosen),
      linked: !off.includes(switched),
      adopted: isStored(moved),
      installed: isStored(fresh),
      trashed: [...trash].filter((id) => this.#trashed.get(id) === fresh).length,
      server: record('mcp.json').servers?.find(({ name }) => name === this.name)?.args[0],
    }
  }
}
