use super::*;

#[test]
fn finds_by_stem_pair_prefix_typo_and_name() {
    let rows = [("pdf", "Fill in forms"), ("tables", "合并多个表格"), ("pdf-merge", "Merge PDF documents")];
    let load = |at: usize| Document { name: rows[at].0.into(), description: rows[at].1.into(), ..Document::default() };
    let index = Index::default().with(&[7, 8], load).with(&[7, 8, 9], load);
    let index = Index::from_bytes(&index.to_bytes()).unwrap();
    for (query, first) in [("filling a form", 0), ("帮我合并表格", 1), ("docum", 2), ("docmuents", 2), ("PDF", 0)]
    {
        assert_eq!(index.search(query, |_| true)[0].position, first, "{query}");
    }
    assert_eq!(index.suggest("thanks", |_| true), []);
}
