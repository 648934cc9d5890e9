//! What an update does to one file, given the file as installed, as the user has it, and as the source has it now.

use super::tree::File;
use crate::limits;

#[derive(Debug, PartialEq)]
pub enum Merge {
    /// The user's file already has all that is new.
    Stay,
    /// Only the source changed it. `None` removes it.
    Take(Option<File>),
    /// Both changed it, and the changes fit together.
    Combine(File),
    /// With both versions between conflict markers, where it is text.
    Conflict(Option<String>),
}

pub fn merge(base: Option<&File>, mine: Option<&File>, theirs: Option<&File>) -> Merge {
    if theirs == base || theirs == mine {
        return Merge::Stay;
    }
    if mine == base {
        return Merge::Take(theirs.cloned());
    }
    let (Some(mine), Some(theirs)) = (mine, theirs) else { return Merge::Conflict(None) };
    let executable = match base {
        Some(base) if base.executable == mine.executable => theirs.executable,
        _ => mine.executable,
    };
    let bytes = match base.map(|base| &base.bytes) {
        Some(base) if *base == mine.bytes => theirs.bytes.clone(),
        Some(base) if *base == theirs.bytes => mine.bytes.clone(),
        _ if mine.bytes == theirs.bytes => mine.bytes.clone(),
        _ => match (text(base), text(Some(mine)), text(Some(theirs))) {
            (Some(base), Some(mine), Some(theirs)) => match merge_text(base, mine, theirs) {
                Ok(merged) => merged.into_bytes(),
                Err(marked) => return Merge::Conflict(Some(marked)),
            },
            _ => return Merge::Conflict(None),
        },
    };
    Some(File { bytes, executable }).filter(|merged| merged != mine).map_or(Merge::Stay, Merge::Combine)
}

/// An editor that saved the file with other line ends has not changed every line.
fn merge_text(base: &str, mine: &str, theirs: &str) -> Result<String, String> {
    let is_crlf = |text: &str| text.contains("\r\n");
    if is_crlf(base) == is_crlf(mine) && is_crlf(base) == is_crlf(theirs) {
        return diffy::merge(base, mine, theirs);
    }
    let [base, own, theirs] = [base, mine, theirs].map(|text| text.replace("\r\n", "\n"));
    diffy::merge(&base, &own, &theirs).map(|merged| if is_crlf(mine) { merged.replace('\n', "\r\n") } else { merged })
}

/// The hunks of a unified diff. `None` unless both are text.
pub fn difference(old: Option<&File>, new: Option<&File>) -> Option<String> {
    let patch = diffy::create_patch(text(old)?, text(new)?).to_string();
    Some(patch.find("\n@@").map_or("", |at| &patch[at + 1..]).to_owned())
}

/// A file that is not there reads as empty.
fn text(file: Option<&File>) -> Option<&str> {
    let text = str::from_utf8(file.map_or(&[], |file| &file.bytes)).ok()?;
    (!text.contains('\0') && text.lines().nth(limits::MERGED_LINES).is_none()).then_some(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn file(text: &str) -> File {
        File { bytes: text.into(), executable: false }
    }

    #[test]
    fn line_ends_and_modes_are_the_users() {
        let mine = File { executable: true, ..file("mine\r\nb\r\nc\r\n") };
        let merged = merge(Some(&file("a\nb\nc\n")), Some(&mine), Some(&file("a\nb\ntheirs\n")));
        assert_eq!(merged, Merge::Combine(File { executable: true, ..file("mine\r\nb\r\ntheirs\r\n") }));
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_line_that_the_user_wrote_is_never_dropped(
            base in prop::collection::vec("[a-d]\n", 0..8),
            theirs in prop::option::of(prop::collection::vec("[a-e]\n", 0..8)),
            at in 0..8usize,
        ) {
            let mut mine = base.clone();
            mine.insert(at.min(base.len()), "mine\n".to_owned());
            let theirs = theirs.map(|lines| file(&lines.concat()));
            match merge(Some(&file(&base.concat())), Some(&file(&mine.concat())), theirs.as_ref()) {
                Merge::Take(_) => prop_assert!(false, "the edited file was replaced"),
                Merge::Combine(merged) => prop_assert!(String::from_utf8(merged.bytes).unwrap().contains("mine\n")),
                Merge::Stay | Merge::Conflict(_) => {}
            }
        }
    }
}
