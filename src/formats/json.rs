//! JSON as people save it: comments and trailing commas are read past, and a rewrite keeps the comments.

use std::collections::HashMap;
use std::ops::Range;

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};
use serde_json::Value;

/// Why the text was refused. A misplaced value is not quoted back, because it may be a secret.
pub fn cause(error: &serde_json::Error) -> String {
    let cause = error.to_string().replace("expected u32", "expected a whole number");
    match cause.rsplit_once(", expected ") {
        Some((_, expected)) if error.is_data() => format!("expected {expected}"),
        _ => cause,
    }
}

/// With comments and trailing commas blanked, so that all else keeps its line and column. Nothing becomes `{}`.
pub fn plain(typed: &str) -> String {
    let (mut plain, mut copied) = (String::new(), 0);
    let (comments, commas) = extras(typed);
    let mut blanked = [comments, commas].concat();
    blanked.sort_by_key(|range| range.start);
    for range in blanked {
        plain += &typed[copied..range.start];
        plain.extend(typed[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        copied = range.end;
    }
    plain += &typed[copied..];
    if plain.trim_start().is_empty() { "{}\n".to_owned() } else { plain }
}

/// Whether it is nothing but space and comments.
pub fn is_blank(typed: &str) -> bool {
    let mut scanner = Scanner::new(typed, &ScannerOptions::default());
    loop {
        match scanner.scan() {
            Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
            next => return matches!(next, Ok(None)),
        }
    }
}

/// Where the comments are, and the trailing commas. It stops at what is no token, for the JSON parser to explain.
fn extras(text: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut comments, mut commas, mut last_comma) = (Vec::new(), Vec::new(), None);
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => comments.push(range),
            Token::CloseBrace | Token::CloseBracket => commas.extend(last_comma.take()),
            token => last_comma = (token == Token::Comma).then_some(range),
        }
    }
    (comments, commas)
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    extras(text).0.into_iter().map(|range| text[range].trim_end())
}

/// Text that means `new` and has every comment of `typed`. One whose entry is gone moves to the end.
pub fn with_comments_of(typed: &str, new: String) -> String {
    if comments(typed).next().is_none() {
        return new;
    }
    let mut text = edited(typed, &new).unwrap_or(new);
    let mut kept: HashMap<String, usize> = HashMap::new();
    comments(&text).for_each(|comment| *kept.entry(comment.to_owned()).or_default() += 1);
    for comment in comments(typed) {
        match kept.get_mut(comment) {
            Some(count @ 1..) => *count -= 1,
            _ => text += &format!("{}{comment}\n", if text.ends_with('\n') { "" } else { "\n" }),
        }
    }
    text
}

/// `typed`, changed only where it differs from `new`.
fn edited(typed: &str, new: &str) -> Option<String> {
    let meaning = |text: &str| serde_json::from_str::<Value>(&plain(text)).ok();
    let (old, new) = (meaning(typed)?, meaning(new)?);
    let root = CstRootNode::parse(typed, &ParseOptions::default()).ok()?;
    edit_in_place(&root.value()?, &old, &new);
    Some(root.to_string()).filter(|text| meaning(text) == Some(new))
}

/// False when the node must be replaced whole.
fn edit_in_place(node: &CstNode, old: &Value, new: &Value) -> bool {
    match (old, new, node.as_object(), node.as_array()) {
        _ if old == new => {}
        (Value::Object(old), Value::Object(new), Some(object), _) => edit_fields(&object, old, new),
        (Value::Array(old), Value::Array(new), _, Some(array)) => edit_items(&array, old, new),
        _ => return false,
    }
    true
}

type Fields = serde_json::Map<String, Value>;

fn edit_fields(object: &CstObject, old: &Fields, new: &Fields) {
    for field in object.properties() {
        let name = field.decoded_name().unwrap_or_default();
        match (field.value(), old.get(&name), new.get(&name)) {
            (Some(node), Some(old), Some(new)) if edit_in_place(&node, old, new) => {}
            (.., Some(new)) => field.set_value(input(new)),
            (.., None) => field.remove(),
        }
    }
    for (name, value) in new.iter().filter(|(name, _)| !old.contains_key(*name)) {
        object.append(name, input(value));
    }
}

/// Items that stay keep their places, and so their comments. Where only one item differs, it is edited.
fn edit_items(array: &CstArray, old: &[Value], new: &[Value]) {
    let is_one_edit = old.len() == new.len() && old.iter().zip(new).filter(|(old, new)| old != new).count() == 1;
    let positions: HashMap<&Value, usize> = new.iter().zip(0..).collect();
    let mut done = 0;
    for (node, old) in array.elements().into_iter().zip(old) {
        let is_next = new.get(done).is_some_and(|new| old == new || (is_one_edit && edit_in_place(&node, old, new)));
        match if is_next { Some(done) } else { positions.get(old).copied().filter(|&at| at > done) } {
            Some(position) => {
                (done..position).for_each(|at| drop(array.insert(at, input(&new[at]))));
                done = position + 1;
            }
            None => node.remove(),
        }
    }
    new[done..].iter().for_each(|item| drop(array.append(input(item))));
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(fields.iter().map(|(k, v)| (k.clone(), input(v))).collect()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_rewrite_leaves_comments_where_they_are() {
        let typed =
            "// Mine\n{\n\t\"on\": [\n\t\t\"b\", // why b\n\t\t\"c\", // why c\n\t],\n\t\"size\": 1 /* small */\n}\n";
        let new = json!({ "on": ["a", "b"], "size": 2 }).to_string();
        let expected =
            "// Mine\n{\n\t\"on\": [\n\t\t\"a\",\n\t\t\"b\", // why b\n\t],\n\t\"size\": 2 /* small */\n}\n// why c\n";
        assert_eq!(with_comments_of(typed, new), expected);
    }

    fn any_object() -> impl Strategy<Value = Value> {
        let object =
            |inner: BoxedStrategy<Value>| prop::collection::btree_map("[a-c]", inner, 0..4).prop_map(|map| json!(map));
        let leaf = prop_oneof![(0..3).prop_map(Value::from), "(a|é|//|,\\]|\"){0,2}".prop_map(Value::from)];
        let list = |inner| prop::collection::vec(inner, 0..4).prop_map(Value::from);
        object(leaf.prop_recursive(3, 16, 4, move |inner| prop_oneof![list(inner.clone()), object(inner)]).boxed())
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn comments_mean_nothing_and_outlive_any_rewrite(old in any_object(), new in any_object(), notes: [u8; 40]) {
            let pretty = format!("{old:#}");
            let annotate = |(line, note): (&str, &u8)| match note % 5 {
                0 => format!("{line} // é {note}\r\n"),
                1 => format!("/* \"{note}\n */{line}\n"),
                2 if line.starts_with(' ') && !line.ends_with([',', '[', '{']) => format!("{line},\n"),
                _ => format!("{line}\n"),
            };
            let typed: String = pretty.lines().zip(notes.iter().cycle()).map(annotate).collect();
            prop_assert_eq!(&serde_json::from_str::<Value>(&plain(&typed)).unwrap(), &old);
            let rewritten = with_comments_of(&typed, new.to_string());
            prop_assert_eq!(serde_json::from_str::<Value>(&plain(&rewritten)).unwrap(), new);
            let sorted = |text| { let mut all: Vec<_> = comments(text).collect(); all.sort_unstable(); all };
            prop_assert_eq!(sorted(&rewritten), sorted(&typed));
        }

        #[test]
        fn any_text_keeps_its_lines(text in "(//|/\\*|\\*/|[\\[\\]{},:\"'\\\\\n\r 1aé]){0,24}") {
            let plain = plain(&text);
            let line_ends = |text: &str| text.match_indices('\n').map(|(at, _)| at).collect::<Vec<_>>();
            prop_assert!(line_ends(&plain) == line_ends(&text) || plain.trim() == "{}", "{plain}");
            with_comments_of(&text, "{}".to_owned());
        }
    }
}
