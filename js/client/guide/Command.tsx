import { useQuery } from '../core/query.ts'
import { texts } from '../core/text.ts'

const t = texts({
  title: ['The dsh-smc command', 'dsh-smc 命令'],
  intro: [
    'This file runs the command through the desktop app, so you need no Node. Run it in a terminal, or add its folder to your PATH.',
    '这个文件通过桌面应用运行该命令，无需安装 Node。可以在终端里直接运行它，也可以把它所在的文件夹加入 PATH。',
  ],
})

/** Shown only in the desktop app. Elsewhere npm installs the command. */
export function Command() {
  const path = useQuery('/page/command', {}, { live: false }).data?.path
  if (!path) return null
  return (
    <>
      <h3>{t('title')}</h3>
      <p className="smc-hint">{t('intro')}</p>
      <pre>{path}</pre>
    </>
  )
}
