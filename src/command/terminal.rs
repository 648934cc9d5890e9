//! All that the command prints passes through here, so that no skill's text can drive the terminal.

use std::borrow::Cow;
use std::io::{ErrorKind, Write};
use std::path::Path;

use console::{Term, measure_text_width, truncate_str};
use serde::Serialize;

use super::Exit;
use crate::error::{Error, Result};

/// One very long cell does not push the other rows' columns aside.
const WIDEST_COLUMN: usize = 40;

/// An answer in words: its lines for stdout, and remarks for stderr.
pub struct Terminal<'a> {
    home: &'a Path,
    lines: String,
    remarks: Vec<String>,
    pub exit: Exit,
}

impl<'a> Terminal<'a> {
    pub fn new(home: &'a Path) -> Self {
        Self { home, lines: String::new(), remarks: Vec::new(), exit: Exit::Done }
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push_str(&one_line(text.as_ref()));
        self.lines.push('\n');
    }

    /// Text that has lines of its own.
    pub fn block(&mut self, text: &str) {
        for line in text.lines() {
            self.lines.push_str(line);
            self.lines.push('\n');
        }
    }

    /// Not part of the answer, so a pipe does not get it.
    pub fn remark(&mut self, text: impl AsRef<str>) {
        self.remarks.push(text.as_ref().to_owned());
    }

    /// Aligned columns, one row a line. On a terminal each is cut to its width.
    pub fn table<const N: usize>(&mut self, rows: &[[&str; N]]) {
        let width_of = |cell: &str| if cell.is_ascii() { cell.len() } else { measure_text_width(cell) };
        let widest = |column: usize| rows.iter().map(|row| width_of(row[column])).max().unwrap_or(0).min(WIDEST_COLUMN);
        let widths: Vec<usize> = (0..N - 1).map(widest).collect();
        let screen = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
        for row in rows {
            let mut line = String::new();
            for (cell, width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
                line.push_str(cell);
                line.extend(std::iter::repeat_n(' ', width.saturating_sub(width_of(cell)) + 2));
            }
            line.push_str(row[N - 1]);
            let line = one_line(line.trim_end());
            self.line(
                screen.map_or(Cow::from(&*line), |columns| truncate_str(&line, columns, "…").into_owned().into()),
            );
        }
    }

    pub fn path(&self, path: &Path) -> String {
        path.strip_prefix(self.home).map_or(path.to_owned(), |rest| Path::new("~").join(rest)).display().to_string()
    }

    pub fn problem(&self, problem: &Error) -> String {
        Error { path: problem.path.as_deref().map(|path| self.path(path).into()), ..problem.clone() }.to_string()
    }

    pub fn finish(self) -> Result<Exit> {
        print(&self.lines)?;
        self.remarks.iter().for_each(|remark| warn(remark));
        Ok(self.exit)
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Some of `names`, which are the first of `total`.
pub fn first_few(names: &[String], total: usize) -> String {
    const NAMED: usize = 5;
    let named = &names[..names.len().min(NAMED)];
    let rest = if total > named.len() { format!(" and {} more", total - named.len()) } else { String::new() };
    named.join(", ") + &rest
}

/// The word that an enum has on the wire.
pub fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| Some(value.as_str()?.to_owned())).unwrap_or_default()
}

pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(escaped(text).as_bytes()).and_then(|()| stdout.flush()) {
        // The reader has all that it wants, as `head` does.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// The escapes that `print` adds are JSON's own, so the values stay the same.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&(serde_json::to_string(value).map_err(|error| Error::failed("io", error.to_string()))? + "\n"))
}

pub fn warn(text: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(std::io::stderr(), "{}", escaped(text));
}

fn one_line(text: &str) -> Cow<'_, str> {
    match memchr::memchr3(b'\n', b'\r', b'\t', text.as_bytes()) {
        Some(_) => text.replace(['\n', '\r', '\t'], " ").into(),
        None => text.into(),
    }
}

/// Control characters, and those that reorder text, become `\uXXXX`.
fn escaped(text: &str) -> String {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let (mut safe, mut done) = (String::with_capacity(text.len()), 0);
    for (at, c) in text.char_indices().filter(|&(_, c)| is_unsafe(c)) {
        safe.push_str(&text[done..at]);
        safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        done = at + c.len_utf8();
    }
    safe + &text[done..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn escaping_leaves_no_controls_and_keeps_json_whole(text in "[\\x00-\\xa0\u{202e}中]{0,20}") {
            let is_unsafe = |c: char| c.is_control() || c == '\u{202e}';
            prop_assert!(!escaped(&one_line(&text)).contains(is_unsafe));
            let json = escaped(&serde_json::to_string(&text).unwrap());
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
