//! Hiding a definition's secrets, and putting them back when it is saved.

mod find;

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::json;

pub use self::find::{credentials, is_harmless};
use super::references::{Piece, pieces};
use super::{Definition, Place};
use crate::error::{Error, Result};

pub const MASK: &str = "••••••••";

/// What a secret is known by: its field, and the variable, header, flag or parameter that it is the value of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub field: &'static str,
    pub name: String,
}

/// The ways in which a server may repeat a secret: whole or in part, as it is, in a URL or in JSON.
pub fn echoes(secret: &str) -> Vec<String> {
    const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    let inner = find::within(secret).into_iter().map(|part| &secret[part.range]);
    let spellings = |part: &str| {
        let quoted = json!(part).to_string();
        [
            part.to_owned(),
            percent_decode_str(part).decode_utf8_lossy().into_owned(),
            utf8_percent_encode(part, IN_URL).to_string(),
            quoted[1..quoted.len() - 1].to_owned(),
        ]
    };
    std::iter::once(secret).chain(secret.lines().map(str::trim)).chain(inner).flat_map(spellings).collect()
}

impl Definition {
    /// Replaces each secret with what `replace` gives for it.
    pub fn replace_secrets(&mut self, mut replace: impl FnMut(Label, &str) -> String) {
        self.edit_texts(|place, text| {
            let (mut replaced, mut end) = (String::new(), 0);
            for secret in find::secrets(place, text) {
                replaced += &text[end..secret.range.start];
                end = secret.range.end;
                replaced += &replace(Label { field: place.field(), name: secret.name }, &text[secret.range]);
            }
            *text = replaced + &text[end..];
        });
    }

    /// Fit to show. An input that still needs a value is there, and empty.
    pub fn masked(&self) -> Self {
        let mut masked = self.clone();
        masked.replace_secrets(|_, _| MASK.to_owned());
        self.wanted_inputs().into_iter().for_each(|name| _ = masked.inputs.entry(name).or_default());
        masked
    }

    /// For a user who is asked for trust: a mask hides only a plain token, never code, a reference or what
    /// may be a package.
    pub fn for_review(&self) -> Self {
        let is_token_character = |c: char| c.is_ascii_alphanumeric() || "-_+/=.:@%".contains(c);
        let is_plain = |text: &str| !text.starts_with(['.', '/']) && text.chars().all(is_token_character);
        let mut shown = self.clone();
        shown.replace_secrets(|label, text| {
            String::from(if is_plain(text) && label.name != find::SHORT_FLAG { MASK } else { text })
        });
        Self { inputs: self.masked().inputs, ..shown }
    }

    pub fn secrets(&self) -> BTreeMap<Label, Vec<String>> {
        let mut secrets = BTreeMap::<_, Vec<_>>::new();
        self.clone().replace_secrets(|label, secret| {
            secrets.entry(label).or_default().push(secret.to_owned());
            String::new()
        });
        secrets
    }

    /// With each mask replaced by the secret that `saved` has under the same label. Refuses to guess.
    pub fn unmasked(mut self, saved: Option<&Self>) -> Result<Self> {
        self.restore_untouched(saved.cloned().unwrap_or_default());
        let shown = self.secrets();
        let mut real = saved.map(Self::secrets).unwrap_or_default();
        real.retain(|label, secrets| shown.get(label).is_some_and(|masks| masks.len() == secrets.len()));
        real.values_mut().for_each(|secrets| secrets.reverse());
        self.replace_secrets(|label, text| {
            real.get_mut(&label).and_then(Vec::pop).filter(|_| text == MASK).unwrap_or_else(|| text.to_owned())
        });
        let mut left = None;
        self.edit_texts(|place, text| {
            if text.contains("••") {
                left = Some(match place {
                    Place::Env(name) | Place::Header(name) | Place::Input(name) => {
                        format!("{}.{name}", place.field())
                    }
                    Place::Other(path) => path.to_owned(),
                    _ => place.field().to_owned(),
                });
            }
        });
        self.inputs.retain(|_, value| !value.is_empty());
        left.map_or(Ok(self), |field| {
            let message = format!("{field}: the hidden value cannot be matched with a saved one; type all of it again");
            Err(Error::invalid("masked-value", message))
        })
    }

    /// For a file that others may read: each secret that is not in `saved` already becomes an `${input:name}`.
    pub fn keep_secrets_as_inputs(&mut self, saved: Option<&Self>) {
        let there = saved.map(Self::secrets).unwrap_or_default();
        let mut inputs = std::mem::take(&mut self.inputs);
        // A default is meant for everyone who has the file, and a reference cannot hold another.
        let mut defaults = Vec::new();
        self.for_each_piece(|piece| {
            if let Piece::Env { default: Some(default), .. } = piece {
                defaults.push(default.to_owned());
            }
        });
        self.replace_secrets(|label, secret| {
            let is_there = there.get(&label).is_some_and(|there| there.iter().any(|old| old == secret));
            if is_there || defaults.iter().any(|default| default.contains(secret)) {
                return secret.to_owned();
            }
            let mut keep = |piece: Piece| {
                let Piece::Text(value) = piece else { return piece.to_string() };
                let mut name =
                    label.name.trim_start_matches('-').replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
                while name.is_empty() || inputs.get(&name).is_some_and(|other| other != value) {
                    name.push('_');
                }
                inputs.insert(name.clone(), value.to_owned());
                Piece::Input(&name).to_string()
            };
            pieces(secret).into_iter().map(&mut keep).collect()
        });
        self.inputs = inputs;
    }

    /// A field that is just as it was shown needs no matching.
    fn restore_untouched(&mut self, saved: Self) {
        fn restore<T: PartialEq>(edited: &mut T, shown: T, saved: T) {
            if *edited == shown {
                *edited = saved;
            }
        }
        let shown = saved.masked();
        restore(&mut self.command, shown.command, saved.command);
        restore(&mut self.args, shown.args, saved.args);
        restore(&mut self.env, shown.env, saved.env);
        restore(&mut self.url, shown.url, saved.url);
        restore(&mut self.headers, shown.headers, saved.headers);
        restore(&mut self.rest, shown.rest, saved.rest);
    }
}
