import { texts } from '../../core/text.ts'

export const t = texts({
  gitLabel: ['Address of a repository', '仓库地址'],
  gitHint: [
    'A git address, owner/repo on GitHub, or the web page of a branch or a folder. The skills are copied to the library, and can be updated later.',
    '可填 git 地址、GitHub 的 owner/repo，或某个分支、文件夹的网页链接。技能会复制到技能库，之后可以更新。',
  ],
  file: ['Archive', '压缩包'],
  drop: ['Drop an archive here', '把压缩包拖到这里'],
  fileHint: ['.zip, .tar or .tar.gz, or one SKILL.md', '.zip、.tar、.tar.gz，或单个 SKILL.md'],
  chooseFile: ['Choose a file', '选择文件'],
  folder: ['Folder', '文件夹'],
  folderLabel: ['Path of a folder', '文件夹路径'],
  folderHint: [
    'A folder on the computer that runs DSH. Its skills stay where they are, so your edits show at once.',
    '运行 DSH 的电脑上的文件夹。技能保留在原处，你的修改会立即生效。',
  ],
  agents: ['Other agents', '其他智能体'],
  agentsHint: ['Their skills stay where they are, and work in both.', '技能保留在原处，两边都能使用。'],
  noAgents: ['No other agent’s skills were found', '没有找到其他智能体的技能'],
  noAgentsHint: [
    'Looked for Claude Code, Codex, Cursor, Gemini CLI and opencode.',
    '已查找 Claude Code、Codex、Cursor、Gemini CLI 和 opencode。',
  ],
  find: ['Find skills', '查找技能'],
  found: ['Skills found', '找到的技能'],
  nothingFound: ['No skills there', '那里没有技能'],
  nothingFoundHint: ['A skill is a folder with a SKILL.md in it.', '技能是包含 SKILL.md 的文件夹。'],
  known: ['Already added', '已添加'],
  chosen: ['{count} of {all} chosen', '已选 {count} / {all}'],
  addChosen: ['Add {count} {count|skill|skills}…', '添加 {count} 个技能…'],
})
