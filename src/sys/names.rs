//! Names that Windows reads differently: of files, of variables and of programs.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Whether a file can have this name. On Windows `nul` is a device, `a.` is `a`, and `a:b` hides in `a`.
pub fn is_allowed(name: &OsStr) -> bool {
    let is_forbidden = |byte: &u8| *byte < b' ' || br#"<>:"/\|?*"#.contains(byte);
    // Which names are devices depends on the version of Windows, so it is asked.
    let is_kept = || std::path::absolute(Path::new(r"C:\").join(name)).is_ok_and(|path| path.file_name() == Some(name));
    !cfg!(windows) || (!name.as_encoded_bytes().iter().any(is_forbidden) && is_kept())
}

/// Refuses a path whose last name is not allowed.
pub fn check(path: &Path) -> io::Result<()> {
    if path.file_name().is_none_or(is_allowed) { Ok(()) } else { Err(forbidden(path.display())) }
}

pub fn forbidden(name: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidFilename, format!("Windows does not allow the name of {name}; rename it"))
}

/// In any case on Windows, where the PATH is usually `Path`.
pub fn variable<'a>(variables: &'a BTreeMap<String, String>, name: &str) -> Option<&'a str> {
    let in_any_case = || variables.iter().find(|(known, _)| cfg!(windows) && known.eq_ignore_ascii_case(name));
    variables.get(name).or_else(|| Some(in_any_case()?.1)).map(String::as_str)
}

/// Without the relative ones, which would find whatever a workspace holds.
pub fn path_folders(variables: &BTreeMap<String, String>) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(variable(variables, "PATH").unwrap_or_default()).filter(|folder| folder.is_absolute())
}

/// The file that a shell in `cwd` would run, such as `npx.cmd` for `npx`.
pub fn find_program(name: &str, path: impl AsRef<OsStr>, cwd: &Path) -> Option<PathBuf> {
    // An MCP client starts its servers with few variables, and PATHEXT is not among them.
    let is_unlisted = cfg!(windows) && std::env::var_os("PATHEXT").is_none();
    let extensions: &[&str] = if is_unlisted { &["", ".exe", ".cmd", ".bat"] } else { &[""] };
    // An empty PATH would stand for `cwd`.
    let path = Some(path.as_ref()).filter(|path| !path.is_empty());
    extensions.iter().find_map(|extension| which::which_in([name, extension].concat(), path, cwd).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_refuses_its_special_names() {
        let is_refused = |name| check(&std::env::temp_dir().join(name)).is_err();
        assert_eq!(["nul", "notes.", "notes ", "notes:hidden", "what?", "a\tb"].map(is_refused), [cfg!(windows); 6]);
        assert_eq!(["null", ".notes", "周报 v2.md"].map(is_refused), [false; 3]);
    }

    #[test]
    fn only_windows_ignores_the_case_of_a_variable() {
        let variables = BTreeMap::from([("Path".to_owned(), "here".to_owned())]);
        assert_eq!(variable(&variables, "PATH"), cfg!(windows).then_some("here"));
    }
}
