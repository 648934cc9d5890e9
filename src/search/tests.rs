use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

impl Index {
    fn all(&self, query: &str) -> Vec<Hit> {
        self.search(query, 0..self.ids.len(), usize::MAX, |_| true).hits
    }
}

/// Name, description and body.
const LIBRARY: [(&str, &str, &str); 12] = [
    ("pdf", "Fill in forms and rotate pages", "Uses AcroForm fields."),
    ("pdf-merge", "Join PDF documents, PDF pages and PDF bookmarks", "PDF PDF PDF"),
    ("biaoge", "合并多个表格", "按列对齐后写入新文件"),
    (
        "kubernetes-rollout",
        "Deploy containers to a cluster and roll back safely",
        "Run kubectl. Try again if it fails.",
    ),
    ("invoice-chaser", "Remind customers about overdue invoices. For bounced cheques, see ledger.", ""),
    ("ledger", "Keep double-entry books", ""),
    ("bird-songs", "Identify birds from recordings. Not for bats.", "Thanks to everyone who sent a file."),
    ("night-wildlife", "Survey owls, moths, hedgehogs and bats after dusk", ""),
    ("cpp-style", "House style for C++", ""),
    ("c-style", "House style for C", ""),
    ("menu-planner", "Plan a café's menu", "Calls getSeasonalProduce."),
    ("fix", "Fix that typo and try the tests again", ""),
];

fn document((name, description, body): (&str, &str, &str)) -> Document {
    Document { name: name.into(), aliases: Vec::new(), description: description.into(), body: body.into() }
}

fn index_of(documents: &[Document]) -> Index {
    Index::default().with(&Vec::from_iter(0..documents.len() as u64), |at| documents[at].clone())
}

fn library() -> Index {
    index_of(&LIBRARY.map(document))
}

fn names(hits: Vec<Hit>) -> Vec<&'static str> {
    hits.iter().map(|hit| LIBRARY[hit.position].0).collect()
}

#[test]
fn a_limit_keeps_the_best_and_counts_the_rest() {
    let query = "pdf style bats invoices menu typo";
    let (all, few) = (library().all(query), library().search(query, 0..LIBRARY.len(), 6, |_| true));
    assert!(all.len() > 6);
    assert_eq!((few.hits.as_slice(), few.total), (&all[..6], all.len()));
}

#[test]
fn a_range_leaves_out_other_documents_and_changes_no_score() {
    let index = index_of(&LIBRARY.map(document)[..10]).with(&Vec::from_iter(0..12), |at| document(LIBRARY[at]));
    let query = "pdf style menu typo";
    let mut expected = index.all(query);
    expected.retain(|hit| hit.position >= 10);
    assert_eq!(expected.len(), 2);
    assert_eq!(index.search(query, 10..12, 9, |_| true).hits, expected);
}

#[test]
fn the_right_document_comes_first_as_a_strong_match() {
    let index = library();
    for (query, first) in [
        ("filling a form", "pdf"),
        ("ＰＤＦ", "pdf"),
        ("PDF Merge", "pdf-merge"),
        ("kubectl", "kubernetes-rollout"),
        ("k8s", "kubernetes-rollout"),
        ("kuber", "kubernetes-rollout"),
        ("kuberentes rollout", "kubernetes-rollout"),
        ("hedghogs", "night-wildlife"),
        ("bats", "night-wildlife"),
        ("c++ style", "cpp-style"),
        ("cafe", "menu-planner"),
        ("seasonal produce", "menu-planner"),
        ("帮我合并表格", "biaoge"),
        ("merge tables", "biaoge"),
        ("提醒客户的发票", "invoice-chaser"),
    ] {
        let hits = index.all(query);
        assert_eq!(hits.first().map(|hit| (LIBRARY[hit.position].0, hit.strong)), Some((first, true)), "{query}");
    }
}

#[test]
fn a_query_with_no_good_match_has_no_strong_hit() {
    let index = library();
    let hits = index.all("knit wool sweaters for owls");
    assert!(!hits.is_empty() && hits.iter().all(|hit| !hit.strong));
    for query in ["", " ?! ", "zzzz"] {
        assert_eq!(index.all(query), [], "{query}");
    }
}

#[test]
fn a_list_of_names_comes_first() {
    let mut wanted = ["pdf", "ledger", "c-style", "fix", "biaoge", "bird-songs"];
    let mut found = names(library().all(&wanted.join(", ")));
    found[..6].sort_unstable();
    wanted.sort_unstable();
    assert_eq!(found[..6], wanted);
}

#[test]
fn a_name_comes_before_an_alias_and_an_alias_before_the_rest() {
    let mut documents =
        [("other", "Read file, read file", ""), ("mcp__disk__read_file", "", ""), ("read-file", "", "")].map(document);
    documents[1].aliases.push("read_file".into());
    let hits = index_of(&documents).all("read_file");
    assert_eq!(hits.iter().map(|hit| hit.position).collect::<Vec<_>>(), [2, 1, 0]);
}

#[test]
fn a_referral_counts_for_its_target_while_the_referrer_is_there() {
    let index = library();
    assert!(names(index.all("bounced cheques")).contains(&"ledger"));
    let without_referrer = index.with(&[0, 1, 2, 3, 5, 6, 7, 8], |_| unreachable!());
    assert_eq!(without_referrer.all("bounced cheques"), []);
}

#[test]
fn only_allowed_documents_are_given() {
    assert_eq!(names(library().search("pdf", 0..LIBRARY.len(), 9, |position| position != 0).hits), ["pdf-merge"]);
    assert!(library().suggest("Chase our overdue invoices", LIBRARY.len(), |position| position != 4).is_empty());
}

#[test]
fn requests_get_suggestions_and_follow_ups_do_not() {
    let index = library();
    let after_a_paste = format!("{}\nDeploy these containers to the cluster", "0x7f3a lorem ipsum\n".repeat(6000));
    for (message, suggested) in [
        ("Some customers have overdue invoices, can you help?", &["invoice-chaser"][..]),
        (&after_a_paste, &["kubernetes-rollout"]),
        ("use ledger", &["ledger"]),
        ("ok, with any:ledger instead", &["ledger"]),
        ("用 ledger", &["ledger"]),
        ("ok, with bird-songs instead", &["bird-songs"]),
        ("load the Night Wildlife skill", &["night-wildlife"]),
        ("k8s 集群一直重启", &["kubernetes-rollout"]),
        ("帮我合并表格", &["biaoge", "pdf-merge"]),
        ("no, put the menu back and leave the pages alone", &[]),
        ("把表格那一列去掉就行", &[]),
        ("thanks!", &[]),
        ("fix that typo", &[]),
        ("try again", &[]),
        ("好的，再试一下", &[]),
    ] {
        assert_eq!(
            Vec::from_iter(index.suggest(message, LIBRARY.len(), |_| true).into_iter().map(|at| LIBRARY[at].0)),
            suggested,
            "{}",
            text::start_of(message, 60)
        );
    }
}

#[test]
fn a_follow_up_that_names_a_product_has_a_new_subject() {
    let index = index_of(&[("redis", "Tune a Redis server", ""), ("footer", "Style a footer", "")].map(document));
    let suggested = |place: &str| index.suggest(&format!("ok, now put that in {place}"), 2, |_| true);
    assert_eq!(["redis", "the footer", "old.redis"].map(suggested), [vec![0], vec![], vec![]]);
}

#[test]
fn a_strong_match_does_what_a_step_asks() {
    let strong =
        |message| Vec::from_iter(library().strong_matches(message, |_| true).into_iter().map(|at| LIBRARY[at].0));
    assert_eq!(strong("1. Identify birds in my recordings\n2. Remind customers of invoices").len(), 2);
    let in_passing = "Help me write a novel about a lighthouse keeper, a smuggler, a storm and some hedgehogs";
    assert!(strong(in_passing).is_empty() && !library().suggest(in_passing, LIBRARY.len(), |_| true).is_empty());
}

#[test]
fn a_chinese_word_of_one_character_counts_outside_longer_words() {
    let index = index_of(&[("speed", "Finds slow queries", ""), ("wallet", "Counts money", "")].map(document));
    assert_eq!([index.all("好慢啊")[0].position, index.all("没钱了")[0].position], [0, 1]);
}

#[test]
fn the_request_outweighs_what_it_quotes() {
    assert_eq!(
        emphasis::passages("Don't cut it. Edit 'we sell the world's best tea' and 'FAQ' now"),
        [("Don't cut it. ", 1.0), ("Edit ", 0.75), (" and 'FAQ' now", 0.75), ("we sell the world's best tea", 0.4)]
    );
}

#[test]
fn explanations_use_the_querys_own_words() {
    assert_eq!(library().explain("deploying a spaceship 集群", &[3]), [["deploying", "集群"]]);
}

#[test]
fn topics_skip_boilerplate_and_words_that_cover_nothing_new() {
    let names = ["video-expert", "video-cut", "videos", "tax-uk-expert", "tax-uk-filing", "expert"];
    let found = topics(names.into_iter().map(|name| (name, "Use for gardening")), 10);
    assert_eq!(found, [("video".into(), 3), ("tax".into(), 2), ("gardening".into(), 1)]);
}

#[test]
fn every_glossary_phrase_can_be_found() {
    for line in include_str!("glossary.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (english, chinese) = line.split_once(':').expect(line);
        assert!(
            english.is_ascii() && chinese.split_whitespace().all(|word| word.chars().all(text::is_unspaced)),
            "{line}"
        );
        for terms in english.split(", ").chain(chinese.split_whitespace()).map(text::terms) {
            assert_eq!(glossary::longest(&terms).map(|(length, _)| length), Some(terms.len()), "{line}");
        }
    }
}

fn numbered(id: u64) -> Document {
    let (name, description, body) = LIBRARY[id as usize % LIBRARY.len()];
    document((
        &format!("{name}-{id}"),
        &format!("{description} For owls, see ledger-5."),
        &body.repeat(id as usize % 5),
    ))
}

#[test]
fn many_edits_read_one_document_each_and_leave_the_index_compact() {
    let mut ids = Vec::from_iter(0..600);
    let fresh = |ids: &[u64]| Index::default().with(ids, |at| numbered(ids[at]));
    let mut index = fresh(&ids);
    let loads = AtomicUsize::new(0);
    for edit in 0..400 {
        ids[edit * 7 % 600] = 600 + edit as u64;
        index = index.with(&ids, |at| {
            loads.fetch_add(1, Ordering::Relaxed);
            numbered(ids[at])
        });
    }
    assert_eq!(loads.into_inner(), 400);
    assert!(index.to_bytes().len() < 2 * fresh(&ids).to_bytes().len());
    assert_eq!(index.all("owls pdf 表格"), fresh(&ids).all("owls pdf 表格"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_derived_or_reloaded_index_ranks_like_a_fresh_one(history in prop::collection::vec(prop::collection::vec(0..40u64, 0..30), 1..6)) {
        let mut index = Index::default();
        for ids in &history {
            let load = |at: usize| numbered(ids[at]);
            index = Index::from_bytes(&index.with(ids, load).to_bytes().into()).unwrap();
            for query in ["owls and overdue invoices", "kuber", "合并 pdf", "ledger-5"] {
                prop_assert_eq!(index.all(query), Index::default().with(ids, load).all(query));
            }
        }
    }

    #[test]
    fn damaged_bytes_are_refused(at: prop::sample::Index, flip in 1..=u8::MAX) {
        let mut bytes = library().to_bytes();
        let at = at.index(bytes.len());
        prop_assert!(Index::from_bytes(&bytes[..at].to_vec().into()).is_none());
        bytes[at] ^= flip;
        prop_assert!(Index::from_bytes(&bytes.into()).is_none());
    }

    #[test]
    fn any_text_is_indexed_and_found_by_its_name(texts in prop::collection::vec("(\\PC|[ '\"“”`.;表格éA]|For | see |not for ){1,60}", 3)) {
        let index = index_of(&[document(LIBRARY[0]), document((&texts[0], &texts[1], &texts[2]))]);
        prop_assert_eq!(index.all(&texts[0])[0].position, 1);
        for text in texts.iter().map(|text| text.repeat(1 + text.len() % 2 * 200)) {
            prop_assert!(index.all(&text).iter().all(|hit| hit.score.is_finite()));
            index.suggest(&text, 2, |_| true);
            index.strong_matches(&text, |_| true);
            index.explain(&text, &[1]);
            topics([(text.as_str(), text.as_str())].into_iter(), 3);
        }
    }
}
