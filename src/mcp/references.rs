//! `${env:NAME}`, `${input:name}` and `${workspaceFolder}`, which stay in a definition until it is launched.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{MAIN_SEPARATOR_STR, Path};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Definition, Place, pattern};
use crate::error::{Error, Result};
use crate::sys::names;

/// Any other `${…}` is text, for a shell to read.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\$\{(?:env:([\w()]+)(?::-([^}]*))?|input:([^}]+)|(workspaceFolder(?:Basename)?|userHome|pathSeparator|/))\}",
    )
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece<'a> {
    Text(&'a str),
    Env { name: &'a str, default: Option<&'a str> },
    Input(&'a str),
    Workspace,
    WorkspaceName,
    Home,
    Separator,
}

impl fmt::Display for Piece<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Env { name, default: None } => write!(f, "${{env:{name}}}"),
            Self::Env { name, default: Some(default) } => write!(f, "${{env:{name}:-{default}}}"),
            Self::Input(name) => write!(f, "${{input:{name}}}"),
            Self::Workspace => f.write_str("${workspaceFolder}"),
            Self::WorkspaceName => f.write_str("${workspaceFolderBasename}"),
            Self::Home => f.write_str("${userHome}"),
            Self::Separator => f.write_str("${pathSeparator}"),
        }
    }
}

pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut end = 0;
    for found in text.contains("${").then(|| REFERENCE.captures_iter(text)).into_iter().flatten() {
        let group = |index| found.get(index).map(|group| group.as_str());
        let range = found.get(0).map_or(end..end, |whole| whole.range());
        pieces.push(Piece::Text(&text[end..range.start]));
        pieces.push(match (group(1), group(3), group(4)) {
            (Some(name), ..) => Piece::Env { name, default: group(2) },
            (_, Some(name), _) => Piece::Input(name),
            (.., Some("workspaceFolder")) => Piece::Workspace,
            (.., Some("workspaceFolderBasename")) => Piece::WorkspaceName,
            (.., Some("userHome")) => Piece::Home,
            _ => Piece::Separator,
        });
        end = range.end;
    }
    pieces.push(Piece::Text(&text[end..]));
    pieces.retain(|piece| *piece != Piece::Text(""));
    pieces
}

pub struct Surroundings<'a> {
    pub vars: &'a BTreeMap<String, String>,
    pub home: &'a Path,
    pub workspace: Option<&'a Path>,
}

impl Surroundings<'_> {
    pub fn value(&self, piece: Piece, inputs: &BTreeMap<String, String>) -> Result<String> {
        let workspace = || {
            let message = "it uses ${workspaceFolder}, so it starts only in a conversation that has a workspace";
            self.workspace.ok_or_else(|| Error::invalid("missing-workspace", message))
        };
        Ok(match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Env { name, default } => match (self.variable(name), default) {
                (Some(""), Some(value)) | (Some(value), _) | (None, Some(value)) => value.to_owned(),
                (None, None) => {
                    let message =
                        format!("it needs the environment variable {name}; set it where you start DSH or this command");
                    return Err(Error::invalid("missing-variable", message));
                }
            },
            Piece::Input(name) => inputs.get(name).filter(|value| !value.is_empty()).cloned().ok_or_else(|| {
                Error::invalid("missing-input", format!("it needs a value for ${{input:{name}}}; edit the server"))
            })?,
            Piece::Workspace => workspace()?.to_string_lossy().into_owned(),
            Piece::WorkspaceName => workspace()?.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Piece::Home => self.home.to_string_lossy().into_owned(),
            Piece::Separator => MAIN_SEPARATOR_STR.to_owned(),
        })
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        names::variable(self.vars, name)
    }
}

impl Definition {
    pub fn for_each_piece(&self, mut visit: impl FnMut(Piece)) {
        self.connection().edit_texts(|place, text| {
            if !matches!(place, Place::Input(_)) {
                pieces(text).into_iter().for_each(&mut visit);
            }
        });
    }

    pub fn uses_workspace(&self) -> bool {
        let mut uses = false;
        self.for_each_piece(|piece| uses |= matches!(piece, Piece::Workspace | Piece::WorkspaceName));
        uses
    }

    /// The names of its `${input:name}`s.
    pub fn wanted_inputs(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        self.for_each_piece(|piece| {
            if let Piece::Input(name) = piece {
                names.insert(name.to_owned());
            }
        });
        names
    }

    /// Its connection, with a value for each reference. A value is never searched for more references.
    pub fn resolved(&self, surroundings: &Surroundings) -> Result<Self> {
        let mut resolved = self.connection();
        let mut missing = None;
        resolved.edit_texts(|place, text| {
            if !matches!(place, Place::Input(_)) {
                match pieces(text).into_iter().map(|piece| surroundings.value(piece, &self.inputs)).collect() {
                    Ok(value) => *text = value,
                    Err(error) => missing = missing.take().or(Some(error)),
                }
            }
        });
        missing.map_or(Ok(resolved), Err)
    }
}
