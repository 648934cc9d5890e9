//! Slugs: the names under which DSH and the model know skills.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

fn is_slug_char(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

/// DSH's rule for a skill's name.
pub fn is_valid(name: &str) -> bool {
    name.split('-').all(|word| !word.is_empty() && word.chars().all(is_slug_char))
}

/// A valid slug that depends on the name alone. Letters that it cannot keep are stood for by a suffix.
pub fn from_name(name: &str) -> String {
    if is_valid(name) {
        return name.to_owned();
    }
    // macOS stores an accent apart from its letter, and other systems together with it.
    let lower: String = name.trim().to_lowercase().nfc().collect();
    let bare: String = lower.nfd().filter(|&c| !is_combining_mark(c)).collect();
    let words: Vec<&str> = bare.split(|c| !is_slug_char(c)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        suffixed("skill", &lower)
    } else if lower.chars().any(|c| c.is_alphanumeric() && !is_slug_char(c)) {
        suffixed(&words.join("-"), &lower)
    } else {
        words.join("-")
    }
}

pub fn suffixed(slug: &str, distinction: &str) -> String {
    format!("{slug}-{:06x}", xxh3_64(distinction.as_bytes()) & 0xff_ffff)
}

/// The slug that dsh-s-m-c-center gave this name, under which its selections are stored.
pub fn legacy(name: &str) -> String {
    let lower = name.trim().to_lowercase();
    let is_separator = |c: char| c.is_whitespace() || r#"\/:*?"<>|"#.contains(c);
    let joined = lower.split(is_separator).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    match joined.trim_start_matches('-').trim_end_matches(['.', '-']) {
        "" => "skill".to_owned(),
        slug => slug.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn names_become_slugs() {
        assert_eq!(from_name("Weekly Report"), "weekly-report");
        assert_eq!(from_name("video_sdk/web"), "video-sdk-web");
        assert_eq!(legacy(" 周报 v2: Final. "), "周报-v2-final");
    }

    /// Selections are stored under slugs, so a suffix may never change.
    #[test]
    fn lost_letters_get_a_fixed_suffix() {
        assert_eq!([from_name("周报"), from_name("PDF 合并")], ["skill-1df79f", "pdf-132bad"]);
    }

    #[test]
    fn an_accent_is_the_same_however_it_is_stored() {
        assert_eq!(from_name("R\u{e9}sum\u{e9}"), from_name("Re\u{301}sume\u{301}"));
        assert!(from_name("R\u{e9}sum\u{e9}").starts_with("resume-"));
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn every_name_gives_a_valid_slug_that_is_its_own(name in ".{0,20}") {
            let slug = from_name(&name);
            prop_assert!(is_valid(&slug));
            prop_assert_eq!(from_name(&slug), slug);
        }
    }
}
