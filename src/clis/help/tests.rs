use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

#[test]
fn versions_are_found_in_every_style() {
    let cases = [
        ("tide version 2.43.0", Some("2.43.0")),
        ("v22.1.0\n", Some("22.1.0")),
        ("tide-1.7.1", Some("1.7.1")),
        ("tide3 version go1.22.3 linux/amd64", Some("1.22.3")),
        ("Tide_9.6p1 Debian-3, Other 3.0.13", Some("9.6p1")),
        ("\nThis is tide 5, version 36 (v5.36.0) built for x86_64", Some("5.36.0")),
        ("tide 1.0.0-rc.2+abc.", Some("1.0.0-rc.2+abc")),
        ("WARNING: Python 3.7 is old\ntide 4.2", Some("4.2")),
        ("tide 590 (regular expressions)", Some("590")),
        ("tide (Debian 12.2.0-14) 12.2.0", Some("12.2.0")),
        ("tide version \"21\" 2023-09-19", Some("21")),
        ("hello", None),
    ];
    for (printed, expected) in cases {
        assert_eq!(version(printed).as_deref(), expected, "{printed}");
    }
}

#[test]
fn subcommands_are_found_in_every_style() {
    let cases = [
        "Commands:\n  add, a  Add one\n          that is new\n  list    List all\nOptions:\n  fast  Hurry",
        "These are common commands:\n\nstart here (see: tide help)\n   add   Add\n\nlook around\n   list  List",
        "All commands:\n\n    add,\n    list\n\nSpecify configs in:\n    home",
        "CORE COMMANDS\n  add:  Add\n  list:  List\n\nALIAS COMMANDS\n  a:  Add\n\nHELP TOPICS\n  colour:  Colours",
        "The commands are:\n\n\tadd   add one\n\tlist  list all\n\nAdditional help topics:\n\n\tcache  caching",
        "usage: tide [-h] {add,list}\n\npositional arguments:\n  {add,list}\n    add  Add\n  file  A file",
        "Commands:\n  tide add <name>  Add\n  tide list        List\n  tide [file]      Open",
        "Standard commands\nadd      list\n",
        "Management Commands:\n  add*  Add\n\nCommands:\n  list [PATTERN...]  List",
        "╭─ Options ─╮\n│ --help  Help │\n╰───╯\n╭─ Commands ─╮\n│ add   Add │\n│ list  List │\n╰───╯",
        "可用命令：\n  add   添加\n  list  列出\n选项：\n  fast  快",
        "\u{1b}[1mCommands:\u{1b}[0m\r\n  \u{1b}[36madd\u{1b}[0m  Add\r\n  list  List\r\n",
    ];
    for help in cases {
        assert_eq!(subcommands(&text(help.as_bytes()), "tide"), ["add", "list"], "{help}");
    }
    let flags_only =
        "Usage: tide [options] command\nCommands:\n  -a, --add  Add\n             one more\nOptions:\n  x  y";
    assert!(subcommands(flags_only, "tide").is_empty());
}

#[test]
fn the_summary_is_prose() {
    let help =
        "tide 1.0 for Linux\nUsage: tide [options]\n       tide -h\n\nPredict the tides at a port.\n\nOptions:\n";
    assert_eq!(summary(help).as_deref(), Some("Predict the tides at a port."));
    assert_eq!(summary("usage: tide file\n  -h\n    Show this help"), None);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn reading_never_panics(help in "(Commands:|positional|tide|[\n\t \u{3000}\u{1b}]|[{},:.*│╭-]|[19aé合]){0,60}") {
        let help = text(help.as_bytes());
        prop_assert!(subcommands(&help, "tide").iter().all(|name| is_name(name) && help.contains(name)));
        prop_assert!(version(&help).is_none_or(|found| help.contains(&found)));
        prop_assert!(summary(&help).is_none_or(|line| !line.contains('\n')));
    }
}
