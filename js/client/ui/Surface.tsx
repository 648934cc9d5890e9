import type { ReactNode } from 'react'
import { useCell } from '../core/cell.ts'
import { useQuery } from '../core/query.ts'
import { language, texts } from '../core/text.ts'
import { type Viewer, ViewerContext } from '../core/viewer.ts'
import { DialogStack } from './Dialog.tsx'
import { HomeContext } from './FilePath.tsx'
import { Boundary, Failed, Note } from './states.tsx'
import { StoppedParts } from './stopped.tsx'

const t = texts({
  failed: [
    'Tool manager could not start, so DSH handles skills by itself. Your files are untouched.',
    '工具管理未能启动，技能暂由 DSH 自行处理。你的文件没有改动。',
  ],
  'standing-down': [
    'dsh-s-m-c-center is installed too, so Tool manager does nothing. Remove one of the two and restart DSH.',
    '同时安装了 dsh-s-m-c-center，工具管理因此不生效。请移除其中一个并重启 DSH。',
  ],
})

/** What the page and the panel both stand on. If the plugin is not running, it says why in their place. */
export function Surface({ viewer, children }: { viewer: Viewer; children: ReactNode }) {
  const { data: status, problem, reload } = useQuery('/status', {})
  const home = useQuery('/page/home', {}, { live: false }).data?.path
  const shownLanguage = useCell(language)
  if (problem?.code === 'signed-out') return <Failed problem={problem} onRetry={reload} />
  if (status?.state === 'failed' || status?.state === 'standing-down') {
    return (
      <Note tone="bad">
        {t(status.state)}
        {status.state === 'failed' && <div className="smc-hint">{status.reason}</div>}
      </Note>
    )
  }
  return (
    <Boundary key={shownLanguage}>
      <ViewerContext.Provider value={viewer}>
        <HomeContext.Provider value={home}>
          <StoppedParts />
          <DialogStack>{children}</DialogStack>
        </HomeContext.Provider>
      </ViewerContext.Provider>
    </Boundary>
  )
}
