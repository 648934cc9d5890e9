//! One path in several spellings. Windows and macOS usually ignore letter case, and macOS also how accents are stored.
//!
//! Any system can mount either kind of disk, so the disk is asked, and only about names that differ in no other way.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::links::occupied;

/// Equal for all the spellings that some file system takes for one path. It has as many parts as the path.
pub fn folded(path: &Path) -> PathBuf {
    let text = path.to_string_lossy();
    let text =
        if text.is_ascii() { text.to_ascii_uppercase() } else { text.nfd().flat_map(char::to_uppercase).collect() };
    // Long and network paths come with or without a prefix.
    if cfg!(windows) { text.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").into() } else { text.into() }
}

/// Whether the two are spellings of one path. Links are not followed, and nothing need be there.
pub fn same_path(a: &Path, b: &Path) -> bool {
    within(a, b).is_some_and(|rest| rest.as_os_str().is_empty())
}

/// What is left of `path` after `folder`, however each is spelled.
pub fn within<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    if let Ok(rest) = path.strip_prefix(folder) {
        return Some(rest);
    }
    if !folder.is_absolute() || !folded(path).starts_with(folded(folder)) {
        return None;
    }
    let (mut rest, mut so_far) = (path.components(), PathBuf::new());
    for part in folder.components() {
        if let (Component::Normal(a), Component::Normal(b)) = (part, rest.next()?)
            && !is_one_name(&so_far, a, b)
        {
            return None;
        }
        so_far.push(part);
    }
    Some(rest.as_path())
}

pub fn is_within(path: &Path, folder: &Path) -> bool {
    within(path, folder).is_some()
}

/// Finds a value by any spelling of its path.
pub struct PathMap<'a, T>(HashMap<PathBuf, Vec<(&'a Path, T)>>);

impl<T> PathMap<'_, T> {
    pub fn get(&self, path: &Path) -> Option<&T> {
        self.0.get(&folded(path))?.iter().rfind(|(known, _)| same_path(known, path)).map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a, T> FromIterator<(&'a Path, T)> for PathMap<'a, T> {
    fn from_iter<I: IntoIterator<Item = (&'a Path, T)>>(rows: I) -> Self {
        let mut map = HashMap::<_, Vec<_>>::default();
        rows.into_iter().for_each(|row| map.entry(folded(row.0)).or_default().push(row));
        Self(map)
    }
}

/// `path` as the disk spells it, as far as it exists. Links stay as they are.
pub fn on_disk(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |so_far, part| match part {
        Component::Normal(name) => entry(&so_far, name),
        Component::Prefix(drive) if drive.as_os_str().len() == "C:".len() => {
            drive.as_os_str().to_ascii_uppercase().into()
        }
        part => so_far.join(part),
    })
}

/// `name` in `folder`, as the disk spells it if it is there.
pub fn entry(folder: &Path, name: &OsStr) -> PathBuf {
    // Most disks on Linux answer to no other spelling, which saves listing the folder.
    if !other_spellings(name).any(|other| occupied(&folder.join(other))) || !occupied(&folder.join(name)) {
        return folder.join(name);
    }
    let wanted = folded(name.as_ref());
    let mut found = name.to_owned();
    for known in names_in(folder).filter(|known| folded(known.as_ref()) == wanted) {
        found = known;
        if found == name {
            break;
        }
    }
    folder.join(found)
}

fn is_one_name(folder: &Path, a: &OsStr, b: &OsStr) -> bool {
    if a == b {
        return true;
    }
    if occupied(&folder.join(a)) || occupied(&folder.join(b)) {
        return entry(folder, a) == entry(folder, b);
    }
    // With nothing to ask about, the folder's other names tell about case. All of Apple's disks ignore accents' forms.
    let [a, b] = [a, b].map(OsStr::to_string_lossy);
    let [a, b] = [a, b].map(|name| if cfg!(target_os = "macos") { name.nfd().collect() } else { name.into_owned() });
    a == b || (a.to_lowercase() == b.to_lowercase() && ignores_case(folder))
}

/// Judged by the nearest name that has a letter in it.
fn ignores_case(folder: &Path) -> bool {
    let verdict = |folder: &Path| {
        names_in(folder).find_map(|name| Some(entry(folder, &in_other_case(&name)?) == folder.join(name)))
    };
    folder.ancestors().find_map(verdict).unwrap_or(cfg!(windows))
}

fn in_other_case(name: &OsStr) -> Option<OsString> {
    let text = name.to_str()?;
    // ASCII comes first, because file systems disagree about such letters as ß.
    let cases = [text.to_ascii_uppercase(), text.to_ascii_lowercase(), text.to_lowercase(), text.to_uppercase()];
    cases.into_iter().find(|other| other != text).map(OsString::from)
}

fn other_spellings(name: &OsStr) -> impl Iterator<Item = OsString> {
    let forms = name.to_str().into_iter().flat_map(|text| [text.nfc().collect::<String>(), text.nfd().collect()]);
    in_other_case(name).into_iter().chain(forms.map(OsString::from).filter(move |other| other != name))
}

fn names_in(folder: &Path) -> impl Iterator<Item = OsString> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn only_windows_has_prefixes() {
        for (a, b) in [(r"C:\Me\x", "c:/me/X"), (r"\\?\C:\x", r"C:\x"), (r"\\?\UNC\nas\me\x", r"\\nas\me\x")] {
            assert_eq!(same_path(a.as_ref(), b.as_ref()), cfg!(windows), "{a}");
        }
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn two_paths_are_the_same_if_the_disk_makes_one_folder_of_them(
            names in prop::array::uniform2("(a|A|\u{e9}|\u{c9}|e\u{301})/[bB]"),
        ) {
            let root = tempfile::tempdir().unwrap();
            let root = on_disk(root.path());
            let [a, b] = names.map(|name| root.join(name));
            let mut answers = vec![same_path(&a, &b)];
            std::fs::create_dir_all(&a).unwrap();
            answers.extend([same_path(&a, &b), same_path(&b, &a), on_disk(&b) == a]);
            let is_one = b.exists();
            std::fs::create_dir_all(&b).unwrap();
            answers.extend([same_path(&a, &b), is_within(&a.join("c"), &b)]);
            prop_assert_eq!(answers, [is_one; 6]);
        }
    }
}
