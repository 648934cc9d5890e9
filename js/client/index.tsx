// The client plugin: it fills three of DSH's slots, and touches nothing else of its page.
import type { ComponentType } from 'react'
import { clisStyle } from './clis/index.tsx'
import { language } from './core/text.ts'
import type { Context } from './dsh.ts'
import guideStyle from './guide/style.css'
import { Page } from './page/Page.tsx'
import pageStyle from './page/style.css'
import { ComposerButton, SidebarButton } from './panel/buttons.tsx'
import panelStyle from './panel/style.css'
import './skills/problems.ts'
import skillsStyle from './skills/style.css'
import baseStyle from './ui/base.css'
import controlsStyle from './ui/controls.css'
import layersStyle from './ui/layers.css'
import { common } from './ui/text.ts'

const STYLES = [baseStyle, controlsStyle, layersStyle, pageStyle, skillsStyle, clisStyle, guideStyle, panelStyle]

export const inject = ['slots', 'locale']

export function apply(ctx: Context): void {
  ctx.effect(() => {
    const style = document.createElement('style')
    style.textContent = STYLES.join('\n')
    document.head.append(style)
    return () => style.remove()
  })

  const followLanguage = () => language.set(ctx.locale.getSnapshot().active.startsWith('zh') ? 'zh' : 'en')
  followLanguage()
  ctx.effect(() => ctx.locale.subscribe(followLanguage))

  function label(): string {
    // DSH may ask for it before it tells us of a new language.
    followLanguage()
    return common('title')
  }
  function fill<Props>(name: string, component: ComponentType<Props>): void {
    ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'dsh-smc', order: 30, label }, component))
  }
  fill('settings.section', Page)
  fill('conversation.input.left', ComposerButton)
  fill('sidebar.footer.action', SidebarButton)
}
