//! Tells the skills that are meant for tasks on any subject. No message has their words, so search cannot find them.

use std::sync::LazyLock;

use memchr::memmem::Finder;

const PHRASES: [&str; 24] = [
    "before any ",
    "before every ",
    "before writing ",
    "before implement",
    "before committing",
    "before claiming",
    "before starting",
    "before proposing",
    "after every ",
    "any task",
    "every task",
    "any coding",
    "any feature",
    "any bug",
    "any conversation",
    "every conversation",
    "every session",
    "always active",
    "任何任务",
    "所有任务",
    "任何功能",
    "任何对话",
    "每次对话",
    "之前必须",
];

pub fn is_general(description: &str) -> bool {
    static FINDERS: LazyLock<[Finder; PHRASES.len()]> = LazyLock::new(|| PHRASES.map(Finder::new));
    let lower = description.to_ascii_lowercase();
    FINDERS.iter().any(|finder| finder.find(lower.as_bytes()).is_some())
}
