//! Every limit on size, depth, count and waiting. Each is well above what users really bring; past it we refuse and
//! say so. docs/limits.md has a row for each.

pub const SKILL_FILE_BYTES: u64 = 8 << 20;
pub const FRONTMATTER_BYTES: usize = 16 << 10;
/// Values visited for what a frontmatter requires. Only YAML aliases could make more.
pub const REQUIRES_VALUES: usize = 4_000;
pub const REQUIRED_NAME_CHARS: usize = 128;
/// `skills/ops/db/backup/SKILL.md` is at depth three.
pub const SKILL_DEPTH: usize = 5;
/// Folders walked below one entry of a root. Stops a link to a whole disk.
pub const FOLDERS_PER_ENTRY: usize = 50_000;
/// Workspaces kept in memory and watched. Others are read again when they are next used.
pub const OPEN_WORKSPACES: usize = 64;

/// Of a skill that is installed.
pub const SKILL_BYTES: u64 = 256 << 20;
pub const SKILL_ENTRIES: usize = 20_000;
/// Of an archive or a commit, unpacked, and of all the skills in one change.
pub const SOURCE_BYTES: u64 = 1 << 30;
pub const SOURCE_ENTRIES: usize = 200_000;
/// Of a path in an archive.
pub const ARCHIVE_DEPTH: usize = 64;
pub const PATH_BYTES: usize = 4 << 10;
/// An entry's name, attributes and link target, which are read into memory whole.
pub const ARCHIVE_HEADER_BYTES: u64 = 1 << 20;
pub const GIT_SECONDS: u64 = 600;
pub const GIT_OUTPUT_BYTES: usize = 64 << 20;
/// Comparing longer texts line by line can take minutes, so they are treated as binary.
pub const MERGED_LINES: usize = 20_000;
/// Longer names do not fit every file system.
pub const SLUG_BYTES: usize = 128;

pub const RECORD_BYTES: u64 = 256 << 20;
/// Older changes are forgotten. The trash is not part of the history, and stays.
pub const KEPT_CHANGES: usize = 200;
pub const SET_NAME_CHARS: usize = 100;
pub const LOCK_WAIT_SECONDS: u64 = 60;

/// Another program's config. Claude Code's also holds its history.
pub const CONFIG_BYTES: u64 = 64 << 20;
pub const REQUEST_BYTES: usize = 1 << 20;
/// Of the MCP tools that the model loads at once, and of those beyond which none arrives by itself.
pub const SELECTED_TOOL_TOKENS: usize = 20_000;
pub const SESSION_ID_BYTES: usize = 256;
/// DSH's own parser stops at this depth too.
pub const YAML_DEPTH: usize = 100;

pub const STARTUP_FILE_BYTES: u64 = 1 << 20;
pub const SCRIPT_BYTES: u64 = 1 << 20;
/// Of a skill whose scripts are to be trusted.
pub const TRUSTED_FILES: usize = 20_000;
pub const TRUSTED_BYTES: u64 = 512 << 20;
pub const PROBE_OUTPUT_BYTES: usize = 2 << 20;
pub const HELP_BYTES: usize = 32 << 10;
pub const SUBCOMMANDS: usize = 500;

pub const PROMPT_BYTES: usize = 8 << 20;
/// Of one conversation of the bridge.
pub const KEPT_EVENTS: usize = 1_000;
pub const PATCH_FILE_BYTES: u64 = 8 << 20;
pub const CREDENTIALS_FILE_BYTES: u64 = 1 << 20;
pub const AUDIT_LOG_BYTES: u64 = 10 << 20;

#[cfg(test)]
mod tests {
    /// `8 << 20` as "8 MiB", and `50_000` as "50,000".
    fn in_words(value: &str) -> String {
        match value.split_once(" << ") {
            Some((count, "10")) => format!("{count} KiB"),
            Some((count, "20")) => format!("{count} MiB"),
            Some((count, _)) => format!("{count} GiB"),
            None => value.replace('_', ","),
        }
    }

    #[test]
    fn the_manual_gives_each_limit() {
        let declared = |line: &'static str| {
            let (name, rest) = line.strip_prefix("pub const ")?.split_once(':')?;
            Some((name, in_words(rest.split_once(" = ")?.1.trim_end_matches(';'))))
        };
        let documented = |line: &'static str| match line.split(" | ").collect::<Vec<_>>()[..] {
            [_, value, name] => Some((name.strip_prefix('`')?.strip_suffix("` |")?, value.to_owned())),
            _ => None,
        };
        let rows: Vec<_> = include_str!("../docs/limits.md").lines().filter_map(documented).collect();
        assert_eq!(rows, include_str!("limits.rs").lines().filter_map(declared).collect::<Vec<_>>());
    }
}
