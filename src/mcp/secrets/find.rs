//! Which parts of a text are secret.
//!
//! The value of a variable, a header or a URL's parameter is secret unless its name shows that it is not. Elsewhere a
//! value is secret if its name or its shape says so.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::{Match, Regex};

use super::MASK;
use crate::mcp::references::{Piece, pieces};
use crate::mcp::{Place, pattern};

pub struct Secret {
    pub name: String,
    pub range: Range<usize>,
}

/// Often a password, and as often something else.
pub const SHORT_FLAG: &str = "-p";
const SECRET_ENDINGS: &str = "key keys token tokens secret secrets password passwd pass passphrase passcode pwd \
    credential credentials creds auth authorization cookie signature";
const SECRET_WORDS: &str = "pat pin sig pw jwt bearer otp";
/// Last words of names. Those that load code are here too, so that nothing hides from a user who is asked for trust.
const HARMLESS_WORDS: &str = "path paths pythonpath dir dirs directory folder file root home tmpdir shell env mode \
    level debug port host region timeout lang locale tz encoding transport format version type accept agent model \
    options opts preload libraries registry toolsets tools features";
/// To these, `-p` names a package, an interpreter or code.
const RUNNERS: &str = "npx pnpx bunx npm pnpm yarn bun deno node uvx uv exec dlx x run cargo mkdir cp";
const SCHEMES: [&str; 4] = ["bearer ", "basic ", "token ", "apikey "];

static PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"://(?:[^\s:/@]*:(\S+)|([^\s:/@]+))@"));
/// The form of Go's MySQL driver.
static DSN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.-]:(\S+)@(?:tcp|unix)\("));
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[?&#]([\w.%\[\]-]+)=([^\s&#"']+)"#));
/// `name=`, `"name": ` or `--name `.
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([\w.-]+)\\?["']?[ \t]*[=:][ \t]*|(?:^|\s)(--?[\w-]+) +"#));
static VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:\\?"((?:[^"\\]|\\[^"])*)|'([^']*)|((?i:bearer |basic |token )?[^\s"';&]+))"#));
static BEARER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bBearer +([^\s"']+)"#));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"eyJ[\w-]+\.[\w.-]+|[\w+-]{12,}=*|•+"));
static KNOWN_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let prefixes = r"eyJ|[sprw]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|hf_|ntn_|sbp_|tvly-|figd_";
    pattern(&format!(r"^(?:{prefixes})|[0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}}"))
});

/// In order, and without overlaps.
pub fn secrets(place: Place, text: &str) -> Vec<Secret> {
    let whole = |name: &str| vec![Secret { name: name.to_owned(), range: 0..text.len() }];
    let mut found = match place {
        Place::Cwd => Vec::new(),
        Place::Input(name) => return whole(name).into_iter().filter(|_| !text.is_empty()).collect(),
        Place::Env(name) | Place::Header(name) if !is_harmless(name, text) => whole(name),
        Place::Other(path) if path.split('.').any(|name| is_secret_name(name) || is_bag(name)) => whole(path),
        Place::Argument { previous, .. } if is_secret_flag(previous) && !text.starts_with("--") => whole(previous),
        Place::Argument { previous: "-c", .. } if text.contains(' ') => within(text),
        Place::Argument { previous, program, has_user } => after_short_flag(program, previous, text, has_user)
            .or_else(|| assignment(previous, text))
            .map_or_else(|| within(text), |secret| vec![secret]),
        Place::Env(name) | Place::Header(name) | Place::Other(name) => {
            let qualified = |secret: Secret| Secret { name: format!("{name} {}", secret.name), ..secret };
            within(text).into_iter().map(qualified).collect()
        }
        Place::Command | Place::Url => within(text),
    };
    for Secret { range, .. } in &mut found {
        let starts_with =
            |scheme: &&str| text[range.clone()].get(..scheme.len()).is_some_and(|s| s.eq_ignore_ascii_case(scheme));
        range.start += SCHEMES.into_iter().find(starts_with).map_or(0, str::len);
    }
    found.retain(|secret| holds_a_value(&text[secret.range.clone()]));
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// Whether the value of this variable, header or parameter may be shown, but for what its shape gives away.
pub fn is_harmless(name: &str, value: &str) -> bool {
    let is_flag = ["true", "false", "0", "1"].iter().any(|flag| value.eq_ignore_ascii_case(flag));
    is_flag || is_among(&last_word(name), HARMLESS_WORDS)
}

/// The parts of a secret that its name or shape shows to be one. Others are hidden only because nothing says that
/// they are harmless.
pub fn credentials<'a>(name: &str, secret: &'a str) -> Vec<&'a str> {
    let says_so = |name: &str| is_secret_name(name) || [SHORT_FLAG, "-u", "--user"].contains(&name);
    if says_so(name) {
        return vec![secret];
    }
    within(secret).into_iter().filter(|part| says_so(&part.name)).map(|part| &secret[part.range]).collect()
}

fn is_secret_name(name: &str) -> bool {
    let word = last_word(name);
    let is_connection = name.to_ascii_lowercase().replace(['-', '_'], "").ends_with("connectionstring");
    is_connection || is_among(&word, SECRET_WORDS) || SECRET_ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

fn is_secret_flag(flag: &str) -> bool {
    flag.starts_with('-') && !flag.contains(['=', ' ']) && !flag.starts_with("--no-") && is_secret_name(flag)
}

/// Another client's name for a map of variables or headers.
fn is_bag(name: &str) -> bool {
    is_among(&last_word(name), "env environment headers")
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// `key` of `API_KEY_2`, of `--api-key` and of `apiKey`.
fn last_word(name: &str) -> String {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let word = name.rsplit(|c| !is_letter(c)).find(|word| !word.is_empty()).unwrap_or_default();
    let hump =
        word.as_bytes().windows(2).rposition(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    word[hump.map_or(0, |index| index + 1)..].to_ascii_lowercase()
}

/// Not so a reference, nor what a shell will run or fill in.
fn holds_a_value(text: &str) -> bool {
    static SHELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\$(?:\(|\{\w+\}$|[A-Z_][A-Z\d_]*$)"));
    let pieces = pieces(text);
    let is_value = |piece: &Piece| match piece {
        Piece::Text(text) => pieces.len() == 1 || text.chars().any(|c| !c.is_ascii_punctuation() && c != ' '),
        Piece::Env { default, .. } => default.is_some_and(|default| !default.is_empty()),
        _ => false,
    };
    pieces.iter().any(is_value) && !SHELL.is_match(text)
}

/// The password of `-p word`, `-pword` or `-u name:word`. Not so a port, a path or a package.
/// `-profile` is a flag, unless a user is named beside it, as for MySQL.
fn after_short_flag(program: &str, previous: &str, text: &str, has_user: bool) -> Option<Secret> {
    let is_long_flag =
        |rest: &str| rest.contains('=') || (!has_user && rest.chars().all(|c| c.is_ascii_lowercase() || c == '-'));
    let (name, value) = match previous {
        SHORT_FLAG if !text.starts_with('-') => (previous, text),
        "-u" | "--user" if !text.contains("://") => (previous, text.split_once(':')?.1),
        _ => (SHORT_FLAG, text.strip_prefix(SHORT_FLAG).filter(|rest| !is_long_flag(rest))?),
    };
    let program = program.rsplit(['/', '\\']).next()?.split('.').next()?;
    let is_numbers = value.split([':', '.', '-', '/']).all(|part| part.parse::<u16>().is_ok() || part == "tcp");
    let is_password = !is_among(program, RUNNERS) && !is_numbers && !is_path(value);
    is_password.then(|| Secret { name: name.to_owned(), range: text.len() - value.len()..text.len() })
}

fn is_path(text: &str) -> bool {
    let relative = text.trim_start_matches(['.', '~']);
    (relative.starts_with(['/', '\\']) || (relative.is_empty() && !text.is_empty()))
        || text.get(1..3).is_some_and(|root| [":\\", ":/"].contains(&root))
}

/// An argument that is all one `NAME=value` or `Header: value`, whose value may hold any character.
fn assignment(previous: &str, text: &str) -> Option<Secret> {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:--(?:env|header)=)?([\w.-]+)(?:=|: *)"));
    let found = ASSIGNMENT.captures(text)?;
    let (name, start) = (found.get(1)?.as_str(), found.get(0)?.end());
    let is_passed_on = ["-e", "--env", "-H", "--header", "--headers"].contains(&previous) || !text.starts_with(name);
    let is_secret = is_secret_name(name) || (is_passed_on && !is_harmless(name, &text[start..]));
    is_secret.then(|| Secret { name: name.to_owned(), range: start..text.len() })
}

pub fn within(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut add = |name: &str, range: Range<usize>| found.push(Secret { name: name.to_owned(), range });
    let plain = &blank_references(text);
    for login in PASSWORD.captures_iter(plain) {
        let is_port_and_path = |text: &str| text.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        let secret = login.get(1).or(login.get(2)).filter(|s| s.as_str() != "git" && !is_port_and_path(s.as_str()));
        secret.inspect(|secret| add("password", secret.range()));
    }
    DSN.captures_iter(plain).filter_map(|dsn| dsn.get(1)).for_each(|password| add("password", password.range()));
    for parameter in plain.contains("://").then(|| PARAMETER.captures_iter(plain)).into_iter().flatten() {
        let value = parameter.get(2).filter(|value| !is_harmless(&parameter[1], value.as_str()));
        value.inspect(|value| add(&parameter[1], value.range()));
    }
    let mut end = 0;
    while let Some(named) = NAME.captures_at(plain, end) {
        end = named.get(0).map_or(plain.len(), |whole| whole.end());
        let name = named.get(1).or(named.get(2)).map_or("", |name| name.as_str());
        let value = (is_secret_name(name) || name == SHORT_FLAG).then(|| VALUE.captures(&plain[end..])).flatten();
        let is_secret = |value: &Match| {
            let program = plain[..end].split_whitespace().rfind(|word| !word.starts_with('-')).unwrap_or_default();
            name != SHORT_FLAG || after_short_flag(program, name, value.as_str(), false).is_some()
        };
        if let Some(value) = value.and_then(|value| value.iter().skip(1).flatten().next()).filter(is_secret) {
            add(name, end + value.start()..end + value.end());
            end += value.end();
        }
    }
    BEARER.captures_iter(plain).filter_map(|bearer| bearer.get(1)).for_each(|token| add("token", token.range()));
    for word in WORD.find_iter(plain).filter(|word| !is_path(plain) && looks_like_a_token(word.as_str())) {
        if !plain[..word.start()].ends_with("sha256:") {
            add("token", word.range());
        }
    }
    found
}

/// Of the same length, with nothing in a reference that reads as a name, a password or a token.
fn blank_references(text: &str) -> String {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{(?:env:[\w()]+(?::-)?|input:[^}]+|\w+\})"));
    HEAD.replace_all(text, |head: &regex_lite::Captures| "$".repeat(head[0].len())).into_owned()
}

fn looks_like_a_token(word: &str) -> bool {
    let is_random = |run: &str| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
        run.len() >= 16 && (digits >= 2 || (run.len() / 4..run.len() * 3 / 4).contains(&capitals))
    };
    word == MASK || KNOWN_TOKEN.is_match(word) || word.split(['-', '_']).any(is_random)
}
