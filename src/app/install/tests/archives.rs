use std::io::{Cursor, Write};

use base64::Engine;
use proptest::prelude::*;
use tar::EntryType::{self, Fifo, GNULongName, Link, Regular, Symlink};

use super::*;
use crate::limits;
use crate::testing::seeded;

pub const SKILL: &str = "---\nname: tide\ndescription: Tides\n---\nText\n";

/// Each entry is a name, a type, and the contents or the link's target.
pub fn tar(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(name, kind, text) in entries {
        let (contents, target) = if matches!(kind, Regular | GNULongName) { (text, "") } else { ("", text) };
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
        header.set_entry_type(kind);
        header.set_size(contents.len() as u64);
        header.set_mode(0o4777);
        header.set_cksum();
        archive.append(&header, contents.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn upload(name: &str, bytes: &[u8]) -> Value {
    json!({ "upload": { "name": name, "base64": base64::engine::general_purpose::STANDARD.encode(bytes) } })
}

#[test]
fn every_kind_of_archive_gives_the_same_skill() {
    let plain = tar(&[("./r/SKILL.md", Regular, SKILL), ("./r/docs/a.md", Regular, "a")]);
    for bytes in [
        gzip(&plain),
        plain,
        tar(&[("r/SKILL.md", Regular, SKILL), ("a", Regular, "a"), ("r/docs/a.md", Link, "a")]),
        tar(&[("r/SKILL.md", Regular, SKILL), ("r/docs/a.md", Symlink, "../../a"), ("a", Regular, "a")]),
        zip(&[("r/SKILL.md", SKILL), ("r/docs/a.md", "a"), ("__MACOSX/r/SKILL.md", "x"), ("r/.DS_Store", "x")]),
        zip(&[("SKILL.md", SKILL), ("docs\\a.md", "a")]),
    ] {
        let home = Home::new();
        home.write("download", bytes);
        home.call("/skills/install", json!({ "source": "~/download" }));
        let installed = tree(&home.path(&format!("{STORED}/tide"))).into_values().map(|(_, text)| text);
        assert_eq!(installed.collect::<Vec<_>>(), ["folder", SKILL, "folder", "a"]);
        assert_eq!(mode(&home, ".dsh/skills/tide/SKILL.md") & 0o7022, 0);
    }
}

#[test]
fn an_upload_is_updated_by_another() {
    let home = Home::new();
    home.call("/skills/install", upload("tide.md", SKILL.as_bytes()));
    assert_eq!(refused(&home, "/skills/update", json!({ "slug": "tide" }))["code"], "uploaded");
    let mut input = upload("tide.zip", &zip(&[("v2/SKILL.md", SKILL), ("v2/new.md", "new")]));
    input["slug"] = json!("tide");
    home.call("/skills/update", input);
    assert_eq!(home.read(".dsh/skills/tide/new.md"), "new");
}

#[test]
fn a_hostile_archive_is_refused_and_nothing_changes() {
    let home = Home::new();
    let (skill, outside) = (("SKILL.md", Regular, SKILL), home.path("outside").display().to_string());
    let mut boastful = tar::Header::new_gnu();
    boastful.set_path("huge").unwrap();
    boastful.set_size(2 << 30);
    boastful.set_cksum();
    for (bytes, code) in [
        (zip(&[("SKILL.md", SKILL), ("../outside", "x")]), "escaping-path"),
        (zip(&[("SKILL.md", SKILL), ("a\\..\\..\\outside", "x")]), "escaping-path"),
        (zip(&[("SKILL.md", SKILL), ("C:/outside", "x")]), "escaping-path"),
        (tar(&[skill, (&outside, Regular, "x")]), "escaping-path"),
        (tar(&[skill, ("a", Link, "../outside")]), "escaping-path"),
        (tar(&[skill, ("a", Symlink, &outside), ("a/b", Regular, "x")]), "unsafe-archive"),
        (tar(&[skill, ("a", Symlink, "."), ("a/b", Symlink, "..")]), "unsafe-archive"),
        (tar(&[skill, ("a", Fifo, "")]), "unsafe-archive"),
        (tar(&[skill, skill]), "unsafe-archive"),
        (tar(&[skill, ("a", Symlink, ".")]), "bad-link"),
        (tar(&[skill, ("a", Symlink, "a")]), "bad-link"),
        (tar(&[skill, ("a", Symlink, "../outside")]), "bad-link"),
        (tar(&[skill, ("a", Symlink, &outside)]), "bad-link"),
        (tar(&[skill, (".git/config", Regular, "x"), ("a", Symlink, ".git/config")]), "bad-link"),
        (gzip(boastful.as_bytes()), "too-large"),
        (zip(&[("SKILL.md", SKILL), (&"a/".repeat(limits::ARCHIVE_DEPTH + 1), "")]), "too-large"),
        (zip(&[("SKILL.md", SKILL), (&"a".repeat(limits::PATH_BYTES + 1), "")]), "too-large"),
        (
            gzip(&tar(&[("name", GNULongName, &"a".repeat(2 * limits::ARCHIVE_HEADER_BYTES as usize)), skill])),
            "bad-archive",
        ),
        (zip(&[("SKILL.md", SKILL)])[..40].to_vec(), "bad-archive"),
        (b"<html>Not found</html>".to_vec(), "not-an-archive"),
    ] {
        let answer = refused(&home, "/skills/install", upload("skills.zip", &bytes));
        assert_eq!([&answer["code"], &answer["problem"]["path"]], [code, "skills.zip"], "{answer}");
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn no_archive_writes_outside_its_folder(
        entries in prop::collection::vec(
            ("(a|b|\\.|\\.\\.|/|\\\\|C:|é| ){1,6}", prop::sample::select(&[Regular, Regular, Symlink, Link][..]), "(a|b|\\.|\\.\\.|/){1,5}"),
            1..5,
        ),
    ) {
        let home = Home::new();
        let outside = || files(&home).into_keys().filter(|path| !path.starts_with(".dsh")).collect::<Vec<_>>();
        let before = outside();
        let mut entries: Vec<_> = entries.iter().map(|(name, kind, text)| (name.trim_start_matches('/'), *kind, text.trim_start_matches('/'))).collect();
        entries.push(("SKILL.md", Regular, SKILL));
        let answer = home.ask("/skills/install", upload("a.tar", &tar(&entries)));
        prop_assert!(answer["code"] != "panic" && answer["code"] != "io", "{}", answer);
        prop_assert_eq!(outside(), before);
        for path in files(&home).into_keys().filter(|path| path.starts_with(STORED)) {
            let is_expected = path.starts_with(format!("{STORED}/tide")) || path.ends_with("skills") || path.ends_with("index.json");
            prop_assert!(is_expected && !home.path(path.to_str().unwrap()).is_symlink(), "{:?}", path);
        }
    }

    #[test]
    fn a_damaged_archive_never_panics(is_zip: bool, at: prop::sample::Index, byte: u8) {
        let mut bytes = if is_zip { zip(&[("SKILL.md", SKILL)]) } else { gzip(&tar(&[("SKILL.md", Regular, SKILL)])) };
        *at.get_mut(&mut bytes) = byte;
        let answer = Home::new().ask("/sources/preview", upload("a", &bytes));
        prop_assert_ne!(&answer["code"], "panic");
    }
}
