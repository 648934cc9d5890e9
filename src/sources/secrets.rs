//! Keeps the credentials in URLs out of what we show.

/// `text` with the user, the password and the query taken out of each URL in it.
pub fn redact(text: &str) -> String {
    let redact_word = |word: &str| match word.split_once("://") {
        Some((scheme, rest)) => {
            let body = rest.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '\'' | '"' | ':'));
            let public = &body[credentials_length(scheme, body)..];
            format!("{scheme}://{}{}", public.split('?').next().unwrap_or(public), &rest[body.len()..])
        }
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace).map(redact_word).collect()
}

/// How many bytes after `://` are credentials, with their `@`.
pub fn credentials_length(scheme: &str, rest: &str) -> usize {
    let authority = rest.split('/').next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    // What looks like a port but is none is the start of a password with a slash in it.
    let is_cut_short = !host.starts_with('[') && host.split_once(':').is_some_and(|(_, p)| p.parse::<u16>().is_err());
    let length = if is_cut_short { rest } else { authority }.rfind('@').map_or(0, |at| at + 1);
    let is_account_name = scheme.ends_with("ssh") && !rest[..length].contains(':');
    if is_account_name { 0 } else { length }
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn only_credentials_go() {
        for (text, shown) in [
            ("https://me:pw@host.test/a/b.git", "https://host.test/a/b.git"),
            ("no password for 'https://token@host.test': off", "no password for 'https://host.test': off"),
            ("https://me:p@w@host.test/a", "https://host.test/a"),
            ("https://me:pw/d@host.test:8443/a", "https://host.test:8443/a"),
            ("see 'https://host.test/a?token=pw': gone", "see 'https://host.test/a': gone"),
            ("https://host.test:8443/@scope/a", "https://host.test:8443/@scope/a"),
            ("ssh://git@host.test/a git@host.test:a", "ssh://git@host.test/a git@host.test:a"),
        ] {
            assert_eq!(redact(text), shown);
        }
    }
}
