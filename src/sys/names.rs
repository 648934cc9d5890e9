//! Names that Windows reads differently: of files, of variables and of programs.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

/// Refuses to make a file that Windows would put elsewhere: `nul` is a device, `a.` is `a`, and `a:b` hides in `a`.
pub fn check_new(path: &Path) -> io::Result<()> {
    let Some(name) = path.file_name().filter(|_| cfg!(windows)) else { return Ok(()) };
    // Which names are devices depends on the version of Windows, so it is asked.
    if name.as_encoded_bytes().contains(&b':') || std::path::absolute(path)?.file_name() != Some(name) {
        let message = format!("cannot create {}: Windows does not allow this name", path.display());
        return Err(io::Error::new(io::ErrorKind::InvalidFilename, message));
    }
    Ok(())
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
        let is_refused = |name| check_new(&std::env::temp_dir().join(name)).is_err();
        assert_eq!(["nul", "notes.", "notes ", "notes:hidden"].map(is_refused), [cfg!(windows); 4]);
        assert_eq!(["null", ".notes", "周报 v2.md"].map(is_refused), [false; 3]);
    }

    #[test]
    fn only_windows_ignores_the_case_of_a_variable() {
        let variables = BTreeMap::from([("Path".to_owned(), "here".to_owned())]);
        assert_eq!(variable(&variables, "PATH"), cfg!(windows).then_some("here"));
    }
}
