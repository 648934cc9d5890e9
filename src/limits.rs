//! Limits on what we read. Each is well above what real libraries hold; past it we refuse and say so.

pub const SKILL_FILE_BYTES: u64 = 8 << 20;
pub const FRONTMATTER_BYTES: usize = 16 << 10;
/// `skills/ops/db/backup/SKILL.md` is at depth three.
pub const SKILL_DEPTH: usize = 5;
/// Folders walked below one entry of a root. Stops a link to a whole disk.
pub const FOLDERS_PER_ENTRY: usize = 50_000;
pub const RECORD_BYTES: u64 = 256 << 20;
/// Another program's config. Claude Code's also holds its history.
pub const CONFIG_BYTES: u64 = 64 << 20;
pub const REQUEST_BYTES: usize = 1 << 20;
pub const SESSION_ID_BYTES: usize = 256;
/// Workspaces kept in memory and watched. Others are read again when they are next used.
pub const OPEN_WORKSPACES: usize = 64;
pub const LOCK_WAIT_SECONDS: u64 = 60;
