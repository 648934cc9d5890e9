//! Reads a version, subcommands and a summary out of what a command prints.

use clap::builder::StyledStr;

use crate::limits::SUBCOMMANDS;
use crate::sys::process;

const LINE_CHARS: usize = 200;

/// Without colours and control characters.
pub fn text(printed: &[u8]) -> String {
    StyledStr::from(process::text(printed)).to_string().replace('\r', "")
}

/// Cut to fit a row.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LINE_CHARS).collect()
}

/// The first dotted number near the top, such as `2.43.0` or `9.6p1`; else a plain number, as in `less 590`.
pub fn version(printed: &str) -> Option<String> {
    let is_notice = |line: &&str| ["warn", "deprecat", "picked up"].iter().any(|w| line.to_lowercase().contains(w));
    let lines = || printed.lines().filter(|line| !line.trim().is_empty() && !is_notice(line)).take(3);
    // What stands in brackets is more often the packager's number, or a library's.
    let outside_first = |line| str::split(line, ['(', ')']).step_by(2).chain([line]).flat_map(words);
    let is_number = |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let plain_number = || lines().flat_map(words).filter(|word| !word.is_empty()).take(3).find(is_number);
    let found = lines().flat_map(outside_first).find_map(dotted_number).or_else(plain_number)?;
    Some(one_line(found.trim_end_matches(['.', '-', '+'])))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !".+-".contains(c))
}

/// The rest of `word` from the number before its first dot between digits.
fn dotted_number(word: &str) -> Option<&str> {
    let dot =
        word.as_bytes().windows(3).position(|w| w[0].is_ascii_digit() && w[1] == b'.' && w[2].is_ascii_digit())?;
    Some(&word[word[..=dot].trim_end_matches(|c: char| c.is_ascii_digit()).len()..])
}

/// The first line of prose near the top, which usually says what the command is for.
pub fn summary(help: &str) -> Option<String> {
    let is_prose = |line: &&str| {
        let is_phrase = !line.is_ascii() || (line.split(' ').count() >= 3 && line.contains(char::is_lowercase));
        let is_syntax = line.contains(['[', '<', '│', '╭']) || line.contains("  ") || line.ends_with([':', '：']);
        is_phrase && !is_syntax && !line.to_lowercase().starts_with("usage") && dotted_number(line).is_none()
    };
    let lines = help.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.take(5).take_while(|line| !line.starts_with('-')).find(is_prose).map(one_line)
}

/// The names listed under headings that speak of commands, in their order.
pub fn subcommands(help: &str, program: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    let mut section = Section::Other;
    for line in help.lines().map(unboxed).filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        let line = line.trim();
        let listed = match section {
            _ if is_heading(line, indent) => {
                section = Section::under(line);
                continue;
            }
            Section::Positional => choices(line),
            Section::Commands { .. } if indent == 0 => columns(line),
            // Deeper lines go on with a description.
            Section::Commands { margin } if indent <= margin => {
                section = Section::Commands { margin: indent };
                row(line, program)
            }
            _ => continue,
        };
        for name in listed {
            if names.len() < SUBCOMMANDS && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }
    names
}

#[derive(Clone, Copy)]
enum Section {
    Commands {
        margin: usize,
    },
    /// Where Python's argparse lists them as `{a,b}`.
    Positional,
    Other,
}

impl Section {
    fn under(heading: &str) -> Self {
        let heading = heading.to_lowercase();
        if ["commands", "命令"].iter().any(|word| heading.contains(word)) && !heading.contains("alias") {
            Self::Commands { margin: usize::MAX }
        } else if heading.starts_with("positional") {
            Self::Positional
        } else {
            Self::Other
        }
    }
}

/// A lower-case line at the margin is no heading: git titles its groups so, and openssl lists names there.
fn is_heading(line: &str, indent: usize) -> bool {
    let is_label = line.ends_with([':', '：']) && !line.contains("  ") && !line.starts_with('-');
    indent <= 1 && is_label || indent == 0 && line.starts_with(char::is_uppercase)
}

/// Takes off the frames that some tools draw: a top edge becomes a heading, and its rows are indented.
fn unboxed(line: &str) -> String {
    let is_frame = |c: char| ('\u{2500}'..='\u{257f}').contains(&c);
    let bare: String = line.chars().map(|c| if is_frame(c) { ' ' } else { c }).collect();
    if line.starts_with(['╭', '┌']) { bare.trim().to_owned() } else { bare }
}

fn row<'a>(line: &'a str, program: &str) -> Vec<&'a str> {
    if line.starts_with('{') {
        return choices(line);
    }
    let listed: Vec<&str> = line.trim_end_matches(',').split(", ").collect();
    if listed.iter().all(|name| is_name(name)) {
        return listed;
    }
    let line = line.strip_prefix(program).and_then(|rest| rest.strip_prefix(' ')).unwrap_or(line);
    let first = line.split([' ', '\t', ',', '|']).next().unwrap_or_default().trim_end_matches([':', '*']);
    if is_name(first) { vec![first] } else { Vec::new() }
}

fn columns(line: &str) -> Vec<&str> {
    let names: Vec<&str> = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    if names.iter().all(|name| is_name(name)) { names } else { Vec::new() }
}

fn choices(line: &str) -> Vec<&str> {
    let inside = line.strip_prefix('{').and_then(|rest| rest.split_once('}')).map_or("", |(inside, _)| inside);
    inside.split(',').filter(|name| is_name(name)).collect()
}

fn is_name(word: &str) -> bool {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "_:-".contains(c));
    is_plain && word.len() <= 64 && word.starts_with(|c: char| c.is_ascii_lowercase())
}

#[cfg(test)]
mod tests;
