use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn parse(yaml: &str) -> Manifest {
    Manifest::parse(&format!("---\n{yaml}\n---\n# Title\n\nFirst\nparagraph.\n\nSecond."), "folder").unwrap()
}

fn notes(manifest: &Manifest) -> Vec<(&str, usize)> {
    manifest.notes.iter().map(|note| (note.code, note.line.unwrap())).collect()
}

#[test]
fn descriptions_load_as_people_write_them() {
    let cases = [
        ("description: Ship builds", "Ship builds", &[][..]),
        ("description: >-\n  Ship\n  builds", "Ship builds", &[]),
        ("description: 2027", "2027", &[]),
        ("description: Ship builds: staging first", "Ship builds: staging first", &[("repaired-yaml", 3)]),
        ("description: Ship\nargument-hint: [env] [tag]", "Ship", &[("repaired-yaml", 4)]),
        ("description: \"Ship: it\"\nargument-hint: [env] [tag]", "Ship: it", &[("repaired-yaml", 4)]),
        ("description: [draft] Ship", "[draft] Ship", &[("repaired-yaml", 3)]),
        ("description: >-\n\tShip\n\tbuilds", "Ship builds", &[("repaired-yaml", 4)]),
        ("description：发布构建", "发布构建", &[("repaired-yaml", 4)]),
        ("license: MIT", "First paragraph.", &[("no-description", 2)]),
    ];
    for (yaml, description, expected) in cases {
        let manifest = parse(&format!("name: ship\n{yaml}"));
        assert_eq!((&*manifest.name, &*manifest.description), ("ship", description), "{yaml}");
        assert_eq!(notes(&manifest), expected, "{yaml}");
        assert_eq!(manifest.stock_accepts, expected.is_empty(), "{yaml}");
    }
}

#[test]
fn restrictions_hold_beside_broken_yaml_and_when_unreadable() {
    let cases = [
        ("disable-model-invocation: no\nuser-invocable: 1", (true, true)),
        ("disable-model-invocation: Yes", (false, true)),
        ("user-invocable: off", (true, false)),
        ("disable-model-invocation: maybe", (false, true)),
        ("disable-model-invocation:", (false, true)),
        ("disable-model-invocation: [false]", (false, true)),
        ("disable-model-invocation:true", (false, true)),
        ("hint: a: b\ndisable-model-invocation: true # manual", (false, true)),
        ("hint: a: b\ndisable-model-invocation: false # automatic", (true, true)),
        ("hint: a: b\n  disable-model-invocation: true", (false, true)),
        ("hint: a\n\tuser-invocable: 'false' # typed with a tab", (true, false)),
        ("disable-model-invocation: false\ndisable-model-invocation: true", (false, true)),
        ("disableModelInvocation: true\nuserInvocable: false", (false, false)),
        ("modelInvocable: false", (false, true)),
    ];
    for (yaml, expected) in cases {
        let manifest = parse(&format!("name: ship\ndescription: Ship\n{yaml}"));
        assert_eq!((manifest.model_invocable, manifest.user_invocable), expected, "{yaml}");
    }
}

#[test]
fn a_restriction_holds_where_the_fences_are_not_recognised() {
    let clean = "---\nname: ship\ndisable-model-invocation: true\n---\nBody";
    for messy in [format!("<!-- note -->\n{clean}"), clean.replace("---", "----")] {
        assert!(!Manifest::parse(&messy, "ship").unwrap().model_invocable, "{messy:?}");
    }
}

#[test]
fn text_about_a_restriction_is_none() {
    for yaml in [
        "hint: a: b\ndescription: |\n  Explains\n  disable-model-invocation: true",
        "hint: a: b\ndescription: \"Explains\n  disable-model-invocation: true\"",
        "description: Explains why\n  disable-model-invocation: true hides a skill",
    ] {
        let manifest = parse(yaml);
        assert!(manifest.model_invocable && manifest.description.contains("disable-model-invocation: true"), "{yaml}");
    }
    assert!(Manifest::parse("# Notes\nuser-invocable: false keeps it from the picker", "x").unwrap().user_invocable);
}

#[test]
fn line_ends_and_stray_space_change_nothing() {
    let clean = "---\nname: ship\ndescription: >-\n  Ship\n  builds\n---\nBody\n";
    let read = |text: &str| Manifest { digest: 0, stock_accepts: true, ..Manifest::parse(text, "x").unwrap() };
    for messy in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\n\n{clean}"),
        clean.replace("---\n", "--- \t\n"),
    ] {
        assert_eq!(read(&messy), read(clean), "{messy:?}");
    }
}

#[test]
fn unusable_files_name_their_cause() {
    let huge = format!("---\ndescription: {}\n---\n", "a".repeat(limits::FRONTMATTER_BYTES));
    for (text, code) in [("", "empty-skill"), ("\n---\nname: a\nBody", "unclosed-frontmatter"), (&huge, "too-large")] {
        assert_eq!(Manifest::parse(text, "x").unwrap_err().code, code);
    }
}

#[test]
fn aliases_are_not_expanded() {
    let levels = (1..40).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    let manifest = parse(&format!("a0: &a0 x\n{}name: ship\ndescription: Ship", levels.collect::<String>()));
    assert_eq!(manifest.description, "Ship");
}

#[test]
fn requirements_load_wherever_and_however_they_are_written() {
    let cases = [
        "requires:\n  bins: [gh, jq]",
        "requires:\n  bins:\n  - gh\n  - name: jq\n    install: brew\n  - gh",
        "requires:\n  bins: gh, jq",
        "requires: {bins: ['gh>=2.40', 'jq (any)', ./run.sh, '<b>', --help, 7, ~]}",
        "metadata:\n  version: 1.5\n  requires:\n    bins: [gh, jq]",
        "metadata:\n  tags: [a]\n  vendor:\n    requires:\n      bins: [gh, jq]",
        "metadata:\n  {\n    \"vendor\": { \"requires\": { \"bins\": [\"gh\", \"jq\",], }, },\n  }",
        "tools: &tools [gh, jq]\nrequires:\n  bins: *tools",
        "requires:\n  bins: [gh]\nmetadata:\n  requires:\n    bins: [jq]",
        "hint: [env] [tag]\nrequires:\n  bins: [gh, jq]",
        "metadata:\n  note: a: b\n  vendor:\n    requires:\n      bins:\n        - gh\n        - jq",
        "requires:\r\n\tbins: [gh, jq]\r",
    ];
    for yaml in cases {
        let manifest = parse(&format!("name: ship\ndescription: Ship\n{yaml}"));
        assert_eq!(
            manifest.requires,
            Requires { bins: vec!["gh".into(), "jq".into()], ..Requires::default() },
            "{yaml}"
        );
    }
    let Requires { any_bins, mcp, env, .. } = parse("requires: {anyBins: [a, b], mcp: linear, env: [$SITE]}").requires;
    assert_eq!([any_bins, mcp, env], [vec!["a", "b"], vec!["linear"], vec!["SITE"]]);
    for yaml in ["requires: a network", "requires: [gh]", "requires:", "other:\n  requires:\n    bins: [gh]"] {
        assert_eq!(parse(yaml).requires, Requires::default(), "{yaml}");
    }
}

#[test]
fn aliases_cannot_multiply_requirements() {
    let many = |item: &str| item.repeat(300);
    let lists =
        format!("a: &a [{}]\nb: &b {{{}}}\nc: &c {{{}}}", many("gh, "), many("bins: *a, "), many("requires: *b, "));
    assert_eq!(parse(&format!("{lists}\nmetadata: {{{}}}", many("v: *c, "))).requires.bins, ["gh"]);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn no_way_of_saving_changes_a_skill(
        lines in prop::collection::vec("(name|description|user-invocable|requires|  bins|  hint): (é|a: b|\\[gh\\]|false|>|\"q\")", 0..6),
        end in "\r|\r\n|[ \t]{1,2}\r?\n",
        blank_lines in 0..3usize,
    ) {
        let read = |text: &str| Manifest::parse(text, "x").map(|it| (it.name, it.description, it.user_invocable, it.requires));
        let clean = format!("---\n{}\n---\nBody\n", lines.join("\n"));
        prop_assert_eq!(read(&("\n".repeat(blank_lines) + &clean).replace('\n', &end)), read(&clean));
    }

    #[test]
    fn parsing_never_panics(text in "(---\n|name|description|user-invocable|requires|metadata|bins|[:：] ?|[\n\r\t \u{3000}]|[\"'\\[\\]{}>|&*#-]|é|合|a){0,40}") {
        for text in [text.clone(), format!("---\n{text}\n---\nBody")] {
            if let Ok(manifest) = Manifest::parse(&text, "x") {
                prop_assert!(!manifest.name.is_empty() && !manifest.description.is_empty());
            }
        }
    }
}
