//! Reads a source as people type or paste it.

use std::path::{Path, PathBuf};

use super::secrets;
use crate::error::{Error, Result};
use crate::store::layout::Environment;
use crate::sys::links;

const GIT_SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const ARCHIVE_ENDINGS: [&str; 5] = [".zip", ".skill", ".tar", ".tar.gz", ".tgz"];
/// These need no `https://`.
const FORGES: [&str; 5] = ["github.com/", "gitlab.com/", "gitee.com/", "codeberg.org/", "bitbucket.org/"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Address {
    Git(Remote),
    Folder(PathBuf),
    /// An archive, or one Markdown file.
    File(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remote {
    /// With its credentials, if it was given any.
    pub url: String,
    /// A branch, tag or commit. Without one, the default branch.
    pub reference: Option<String>,
    /// From a web page's URL, where `feature/x/skills` does not say where the ref ends and the folder starts.
    pub reference_and_folder: Option<String>,
    pub folder: String,
}

impl Address {
    pub fn parse(env: &Environment, typed: &str, reference: Option<&str>) -> Result<Self> {
        let cleaned = typed.trim().trim_matches(['"', '\'', '<', '>', '`']);
        if cleaned.is_empty() {
            return Err(Error::invalid("bad-source", "name a git repository, a folder or an archive"));
        }
        let local = [typed, cleaned].into_iter().map(|text| env.resolve(text)).find(|path| path.exists());
        let mut remote = match local.map(|path| links::normalize(&path)) {
            Some(path) if path.is_dir() && (reference.is_some() || is_bare_repository(&path)) => {
                Remote { url: path.to_string_lossy().into_owned(), ..Remote::default() }
            }
            Some(path) if reference.is_some() => {
                return Err(Error::invalid("bad-ref", "only a git repository has refs").at(path));
            }
            Some(path) => return Ok(Self::local(path)),
            None => Remote::parse(cleaned)?.ok_or_else(|| unknown(env, cleaned))?,
        };
        if let Some(reference) = reference {
            remote.reference = Some(reference.to_owned());
        }
        Ok(Self::Git(remote))
    }

    fn local(path: PathBuf) -> Self {
        match path.parent() {
            Some(folder) if path.ends_with("SKILL.md") => Self::Folder(folder.to_owned()),
            _ if path.is_dir() => Self::Folder(path),
            _ => Self::File(path),
        }
    }
}

fn is_bare_repository(path: &Path) -> bool {
    path.join("HEAD").is_file() && path.join("objects").is_dir()
}

fn unknown(env: &Environment, typed: &str) -> Error {
    let message = "there is no such file or folder, and it is neither a git URL nor owner/repo";
    let error = Error::not_found("unknown-source", message);
    // It may be a URL with a password, and without its scheme.
    if typed.contains('@') { error } else { error.at(env.resolve(typed)) }
}

impl Remote {
    /// `None` for what can only be a path.
    fn parse(typed: &str) -> Result<Option<Self>> {
        let refuse = |message: &str| Err(Error::invalid("bad-source", message));
        let host = typed.split_once("://").map_or(typed, |(_, rest)| rest);
        if host.starts_with('-') || typed.starts_with('-') || host.contains("@-") {
            return refuse("this looks like an option, not like a git URL");
        }
        let is_on_forge = FORGES.iter().any(|forge| typed.trim_start_matches("www.").starts_with(forge));
        let typed = if is_on_forge { format!("https://{typed}") } else { typed.to_owned() };
        let scheme = typed.split_once("://").map(|(scheme, _)| scheme);
        let credentials = typed.split_once("://").map_or(0, |(s, r)| s.len() + secrets::credentials_length(s, r));
        let (location, fragment) = match typed.rfind('#').filter(|&at| at > credentials) {
            Some(at) => (&typed[..at], Some(typed[at + 1..].to_owned())),
            None => (&*typed, None),
        };
        let is_archive = ARCHIVE_ENDINGS.iter().any(|ending| location.ends_with(ending));
        let remote = match scheme {
            Some(_) if typed.contains(char::is_whitespace) => return refuse("a URL has no spaces; write each as %20"),
            Some(_) if host.trim_start_matches('/').split(['?', '#']).next() == Some("") => {
                return refuse("this URL names no repository");
            }
            Some(_) if is_archive => return refuse("download the archive first, and install the file"),
            Some("https" | "http") => Self::from_web(location),
            Some(scheme) if GIT_SCHEMES.contains(&scheme) => Self { url: location.to_owned(), ..Self::default() },
            Some(_) => return refuse("a git URL starts with https, http, ssh, git or file"),
            None if is_scp_like(location) => Self { url: location.to_owned(), ..Self::default() },
            None if is_archive => return Ok(None),
            None => match Self::from_shorthand(location) {
                Some(remote) => remote,
                None => return Ok(None),
            },
        };
        // On a page inside the repository, a fragment is a heading or a line.
        let reference = fragment.filter(|fragment| remote.reference_and_folder.is_none() && fragment != "readme");
        Ok(Some(Self { reference, ..remote }))
    }

    /// A clone URL, or the page of a folder or a SKILL.md on GitHub, GitLab or the like.
    fn from_web(url: &str) -> Self {
        let parts: Vec<&str> = url.split('?').next().unwrap_or(url).trim_end_matches('/').split('/').collect();
        // The scheme, the gap in `//`, the host, the owner and the repository.
        const SHORTEST: usize = 5;
        let marker = (SHORTEST..parts.len().saturating_sub(1)).find(|&at| matches!(parts[at], "tree" | "blob"));
        let Some(marker) = marker else { return Self { url: parts.join("/"), ..Self::default() } };
        let inside = &parts[marker + 1..];
        let inside = if parts[marker] == "blob" && inside.len() > 1 { &inside[..inside.len() - 1] } else { inside };
        let inside = percent_encoding::percent_decode_str(&inside.join("/")).decode_utf8_lossy().into_owned();
        let url = parts[..marker].join("/").trim_end_matches("/-").to_owned();
        Self { url, reference_and_folder: Some(inside), ..Self::default() }
    }

    /// `owner/repo` on GitHub, perhaps with a folder after it.
    fn from_shorthand(typed: &str) -> Option<Self> {
        let mut parts = typed.splitn(3, '/');
        let is_made_of = |name: &str, signs: &str| {
            name.contains(char::is_alphanumeric) && name.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
        };
        let owner = parts.next().filter(|owner| is_made_of(owner, "-_"))?;
        let repository = parts.next().filter(|repository| is_made_of(repository, "-_."))?;
        let folder = parts.next().unwrap_or_default().to_owned();
        Some(Self { url: format!("https://github.com/{owner}/{repository}"), folder, ..Self::default() })
    }
}

/// `git@host:path`.
fn is_scp_like(typed: &str) -> bool {
    typed
        .split_once(':')
        .is_some_and(|(account, path)| account.contains('@') && !account.contains('/') && !path.starts_with([':', '-']))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn read(typed: &str) -> String {
        let env = Environment { cwd: "/nowhere".into(), home: "/nowhere".into(), ..Environment::default() };
        match Address::parse(&env, typed, None) {
            Ok(Address::Git(Remote { url, reference, reference_and_folder, folder })) => {
                let reference = reference.map(|reference| format!("#{reference}"));
                [Some(url), reference, reference_and_folder, Some(folder)].into_iter().flatten().collect::<Vec<_>>()
            }
            Ok(_) => vec!["local".to_owned()],
            Err(error) => vec![error.code.to_owned()],
        }
        .join(" ")
        .trim()
        .to_owned()
    }

    #[test]
    fn sources_as_people_paste_them() {
        for (typed, meaning) in [
            ("o/r", "https://github.com/o/r"),
            (" 'o/r.js/skills/pdf#v2'\n", "https://github.com/o/r.js #v2 skills/pdf"),
            ("github.com/o/r/?tab=readme-ov-file", "https://github.com/o/r"),
            ("https://github.com/o/r#readme", "https://github.com/o/r"),
            ("https://github.com/o/tree", "https://github.com/o/tree"),
            ("https://github.com/o/r/tree/fix/x/my%20skill", "https://github.com/o/r fix/x/my skill"),
            ("https://github.com/o/r/blob/main/pdf/SKILL.md#L3", "https://github.com/o/r main/pdf"),
            ("https://gitlab.com/g/sub/r/-/tree/main/pdf?ref_type=heads", "https://gitlab.com/g/sub/r main/pdf"),
            ("https://me:p#w@host.test/o/r.git#dev", "https://me:p#w@host.test/o/r.git #dev"),
            ("git@host.test:o/r.git#dev", "git@host.test:o/r.git #dev"),
            ("./o/r", "unknown-source"),
            ("downloads/pdf.zip", "unknown-source"),
            ("ext::helper", "unknown-source"),
            ("--upload-pack=x", "bad-source"),
            ("ssh://-oOption=x/r", "bad-source"),
            ("https://", "bad-source"),
            ("ftp://host.test/r", "bad-source"),
            ("https://host.test/pdf.zip", "bad-source"),
        ] {
            assert_eq!(read(typed), meaning, "{typed}");
        }
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn git_is_never_given_an_option_or_a_helper(typed in "(https://|ssh://|file://|ext::|git@|github.com/|--?|[a/:@# ]){0,8}") {
            if let Ok(Some(Remote { url, .. })) = Remote::parse(&typed) {
                let has_known_scheme = url.split_once("://").is_some_and(|(scheme, _)| GIT_SCHEMES.contains(&scheme));
                prop_assert!(!url.starts_with('-') && (has_known_scheme || is_scp_like(&url)), "{url}");
            }
        }

        #[test]
        fn any_text_is_read_or_refused(typed in "(https://|ssh://)?(tree|blob|[a/:@#?%é -]){0,14}") {
            prop_assert!(!read(&typed).is_empty());
            prop_assert!(secrets::redact(&typed).len() <= typed.len());
        }
    }
}
