use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{jsonc, toml, yaml};
use crate::testing::seeded;

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        r#"[ -~\n\t\u{85}\u{7f}\u{2028}\u{feff}é中😀]{0,12}"#,
        select(&["null", "1", "!!js x", "- a", "a: b # c"][..]).prop_map(str::to_owned)
    ]
}

fn entry() -> impl Strategy<Value = Value> {
    (text(), prop::collection::vec(text(), 0..3), prop::collection::btree_map(text(), text(), 0..3), any::<bool>())
        .prop_map(|(command, args, env, on)| json!({ "command": command, "args": args, "env": env, "on": on }))
}

/// Some of `parts` between `head` and `tail`, as people save files.
fn file(head: &'static str, parts: &'static [&'static str], tail: &'static str) -> impl Strategy<Value = String> {
    (prop::sample::subsequence(parts, 0..=parts.len()), any::<[bool; 3]>()).prop_map(
        move |(parts, [mark, crlf, open])| {
            let text = format!("{}{head}{}{tail}", if mark { "\u{feff}" } else { "" }, parts.concat());
            let text = if open { text.trim_end() } else { &text };
            if crlf { text.replace('\n', "\r\n") } else { text.to_owned() }
        },
    )
}

const JSON_PARTS: &[&str] = &[
    " // opened\n",
    "\t\t\"a\": {\"url\": \"https://a.example//b\"}, // é\n",
    "/* \"b\": 1, } */",
    "\"c\":[1.50,1e3],",
    "\n    \"d\": null // last\n",
];
const TOML_PARTS: &[&str] = &[
    "model = 'o3' # mine\n",
    "\n# about a\n[servers.a]\nargs = [\n  \"x\", # why\n]\n",
    "[other]\nwhen = 1979-05-27\ntext = \"\"\"\n[servers.new]\n\"\"\"\n",
    "\n[servers.a.env]\nK = \"é\"\n",
    "# end\n",
];
const YAML_PARTS: &[&str] = &[
    "# é中😀\n",
    "-   id: a   # note\n    config: {x: [1, 2]}\n",
    "\n- insert:\n  - id: b\n    config:\n      code: !!js process.env.X\n      text: |\n        - no item\n",
    "-\n  id: &c c\n  again: *c\n",
    "\n# end\n",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn json_is_the_same_bytes_after_adding_and_removing(
        before in file("// top\n{\"n\": 1, \"servers\": {", JSON_PARTS, "},}\n"), first in entry(), second in entry(),
    ) {
        let path = ["servers", "new"];
        let added = jsonc::set(&jsonc::set(&before, &path, Some(&first)).unwrap(), &path, Some(&second)).unwrap();
        prop_assert_eq!(&jsonc::parse(&added).unwrap()["servers"]["new"], &second);
        prop_assert_eq!(jsonc::set(&added, &path, None).unwrap(), before);
    }

    #[test]
    fn removing_a_json_field_keeps_the_comments(before in file("{", JSON_PARTS, "}"), name in select(&["a", "c", "d"][..])) {
        let after = jsonc::set(&before, &[name], None).unwrap();
        prop_assert!(jsonc::parse(&after).unwrap().get(name).is_none());
        for comment in ["// opened", "// é", "/* \"b\": 1, } */", "// last"] {
            prop_assert_eq!(after.contains(comment), before.contains(comment));
        }
    }

    #[test]
    fn toml_is_the_same_bytes_after_adding_and_removing(before in file("# top\n", TOML_PARTS, "#\n"), first in entry(), second in entry()) {
        prop_assume!(before.contains('\n'));
        let path = ["servers", "new one"];
        let added = toml::set(&toml::set(&before, &path, Some(&first)).unwrap(), &path, Some(&second)).unwrap();
        prop_assert_eq!(&toml::parse(&added).unwrap()["servers"]["new one"], &second);
        prop_assert_eq!(toml::set(&added, &path, None).unwrap(), before);
    }

    #[test]
    fn yaml_is_the_same_bytes_after_adding_and_removing(
        before in prop_oneof![file("- id: first\n", YAML_PARTS, ""), file("# DSH's\n[]\n", &["# more\n"], ""), file("[{\"a\": \"é\"}", &[", {b: 2}", "\n"], " ]\n")],
        item in entry(), code in text(),
    ) {
        let item = json!({ "insert": [item, { "disabled": { yaml::EXPRESSION: code } }] });
        let added = yaml::append(&before, &item, Some("ours")).unwrap();
        let last = yaml::parse(&before).unwrap().as_array().unwrap().len();
        prop_assert_eq!(&yaml::parse(&added).unwrap()[last], &item);
        prop_assert_eq!(yaml::remove(&added, "", last).unwrap(), before);
    }

    #[test]
    fn another_parser_reads_our_yaml_alike(item in entry()) {
        let written = yaml::append("", &item, None).unwrap();
        prop_assert_eq!(serde_yaml::from_str::<Value>(&written).unwrap(), json!([item]));
    }

    #[test]
    fn a_damaged_file_is_refused_or_edited_and_never_panics(
        whole in prop_oneof![file("{", JSON_PARTS, "}"), file("", TOML_PARTS, ""), file("", YAML_PARTS, "")],
        at in any::<prop::sample::Index>(), noise in "[-\\[\\]{}:,\"'#&*!\n\r é]{0,3}",
    ) {
        let mut characters: Vec<char> = whole.chars().collect();
        let at = at.index(characters.len() + 1);
        characters.splice(at..(at + 2).min(characters.len()), noise.chars());
        let damaged: String = characters.into_iter().collect();
        for value in [None, Some(&json!({ "k": 1 }))] {
            let _ = (jsonc::set(&damaged, &["a"], value), toml::set(&damaged, &["servers", "a"], value));
        }
        let _ = (yaml::append(&damaged, &json!({ "k": 1 }), None), yaml::remove(&damaged, "", 0), yaml::remove(&damaged, "/1/insert", 0));
    }
}

#[test]
fn a_toml_table_goes_with_its_subtables_however_it_is_written() {
    let cases = [
        ("a = 1\n\n[s.x]\nk = 1\n# mine\n[t]\n[s.x.env]\nK = 'v'\n", "a = 1\n# mine\n[t]\n"),
        ("[s]\nx = { k = 1 }\ny = 2\n", "[s]\ny = 2\n"),
        ("[s]\nx.k = 1\nx.l = [\n2]\ny = 2\n", "[s]\ny = 2\n"),
    ];
    for (before, after) in cases {
        assert_eq!(toml::set(before, &["s", "x"], None).unwrap(), after);
    }
    assert_eq!(toml::set("s = { x = {}, y = 1 }\n", &["s", "x"], None).unwrap_err().code, "cannot-edit");
}

#[test]
fn an_error_names_the_line_and_quotes_nothing() {
    let errors = [
        jsonc::parse("{\n\"a\": 1,\n\"key\": hunter2\n}"),
        toml::parse("a = 1\n\nkey = hunter2\n"),
        yaml::parse("- a: 1\n  b: 2\n  key: hunter2: x\n"),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert_eq!((error.line, error.message.contains("hunter2")), (Some(3), false), "{error}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let deep = "[".repeat(100_000);
    assert!(jsonc::parse(&deep).is_err() && toml::parse(&format!("a = {deep}")).is_err());
    assert!(yaml::parse(&deep).is_err() && yaml::parse(&"- ".repeat(100_000)).is_err());
}
