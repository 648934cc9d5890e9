// A problem's code, in the user's language. The server's message, with its file and line, is the detail.
import type { Problem } from '../../wire.ts'
import { type Pair, translate } from '../core/text.ts'
import { FilePath } from './FilePath.tsx'

const UNKNOWN: Pair = ['There is a problem.', '出现了问题。']

const headlines = new Map<string, Pair>()

/** Each part of the client brings the texts of its own codes. */
export function explainProblems(pairs: Record<string, Pair>): void {
  for (const [code, pair] of Object.entries(pairs)) headlines.set(code, pair)
}

export const headline = ({ code }: Problem) => translate(headlines.get(code) ?? UNKNOWN)

export function ProblemText({ problem }: { problem: Problem }) {
  const { message, path, line } = problem
  return (
    <>
      <div>{headline(problem)}</div>
      <div className="smc-hint">
        {path && <FilePath path={line ? `${path}:${line}` : path} />}
        {path && ' – '}
        <span lang="en">{message}</span>
      </div>
    </>
  )
}

explainProblems({
  offline: ['DSH does not answer. Check that it is running.', 'DSH 没有响应，请确认它仍在运行。'],
  'no-route': [
    'Tool manager does not answer. If DSH has finished starting, run dsh-smc doctor to see why.',
    '工具管理没有响应。如果 DSH 已启动完毕，请运行 dsh-smc doctor 查看原因。',
  ],
  'signed-out': ['You are signed out. Open DSH’s link again.', '登录已失效，请重新打开 DSH 的链接。'],
  panic: ['Tool manager hit a bug of its own.', '工具管理遇到了自身的错误。'],
  io: ['A file could not be read or written.', '无法读写文件。'],
  denied: ['The system denied access to a file.', '系统拒绝访问文件。'],
  'disk-full': ['The disk is full.', '磁盘已满。'],
  'in-use': ['Another program has a file open. Close it and try again.', '文件正被另一个程序占用，请关闭后重试。'],
  'bad-file-name': ['This system does not allow a name. Rename it.', '本系统不允许使用其中某个名称，请重命名。'],
  busy: ['Another program is changing the library. Try again.', '另一个程序正在修改技能库，请重试。'],
  'bad-request': ['Something in the request is missing or wrong.', '请求的内容缺失或有误。'],
  'bad-name': ['That name cannot be used.', '不能使用这个名称。'],
  'bad-path': ['That path cannot be used.', '不能使用这个路径。'],
  'too-large': ['It is too large.', '内容过大。'],
  missing: ['The file or folder is not there.', '文件或文件夹不存在。'],
  'not-a-file': ['This is not an ordinary file.', '这不是普通文件。'],
  'not-unicode': ['The name or text is not valid Unicode.', '名称或内容不是有效的 Unicode。'],
  'bad-json': ['A file is damaged, so it was left alone.', '文件已损坏，因此未作改动。'],
  'broken-record': ['A file is damaged, so it was left alone.', '文件已损坏，因此未作改动。'],
  'wrong-shape': ['A file does not hold what it should.', '文件内容的结构不正确。'],
  'cannot-edit': ['A file cannot be edited safely, so it was left alone.', '无法安全地编辑该文件，因此未作改动。'],
  'in-the-way': ['Something else is already in that place.', '目标位置已有其他内容。'],
  'reaches-outside': [
    'It uses files outside its own folder, so it stays where it is.',
    '它用到了自身文件夹之外的文件，因此保留在原处。',
  ],
  'store-gone': ['The folder that held the library is gone.', '存放技能库的文件夹已不存在。'],
  overlap: ['The source and the destination overlap.', '来源与目标位置重叠。'],
  interrupted: ['An earlier change was interrupted.', '之前的一次更改被中断。'],
  'changed-since': ['It has changed since, and that change would be lost.', '此后又有改动，继续操作会丢失这些改动。'],
  'already-undone': ['That change is already undone.', '该更改已被撤销。'],
  'nothing-to-undo': ['There is nothing to undo.', '没有可撤销的更改。'],
  'unknown-change': ['That change is no longer in the history.', '历史记录中已没有该更改。'],
})
