// The client plugin: it fills three of DSH's slots, and touches nothing else of its page.
import type { ComponentType } from 'react'
import { guard, report } from '../guard.ts'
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
import { Boundary } from './ui/states.tsx'
import { common } from './ui/text.ts'

const STYLES = [baseStyle, controlsStyle, layersStyle, pageStyle, skillsStyle, clisStyle, guideStyle, panelStyle]

const guarded = <Args extends unknown[], Result>(work: (...args: Args) => Result) => guard(work, report)

/** It asks for each service by itself, so that one which DSH lacks holds up nothing else. */
export const apply = guarded((ctx: Context) => {
  let followLanguage = () => language.set(languageOf(navigator.language))
  followLanguage()
  function followLocale(scope: Context): void {
    const { locale } = scope
    followLanguage = guarded(() => language.set(languageOf(locale.getSnapshot().active)))
    followLanguage()
    scope.effect(guarded(() => locale.subscribe(guarded(followLanguage))))
  }

  const label = guarded(() => {
    // DSH may ask for it before it tells us of a new language.
    followLanguage()
    return common('title')
  })
  function fill<Props extends object>(name: string, View: ComponentType<Props>): void {
    const Bounded = (props: Props) => (
      <Boundary>
        <View {...props} />
      </Boundary>
    )
    const fillSlot = ({ slots }: Context) => {
      slots.inject(
        name,
        guarded(() => slots.register({ name, id: 'dsh-smc', order: 30, label }, Bounded)),
      )
    }
    ctx.inject(['slots'], guarded(fillSlot))
  }

  ctx.effect(guarded(addStyles))
  ctx.inject(['locale'], guarded(followLocale))
  fill('settings.section', Page)
  fill('conversation.input.left', ComposerButton)
  fill('sidebar.footer.action', SidebarButton)
})

const languageOf = (tag: string) => (tag.startsWith('zh') ? 'zh' : 'en')

function addStyles(): () => void {
  const style = document.createElement('style')
  style.textContent = STYLES.join('\n')
  document.head.append(style)
  return () => style.remove()
}
