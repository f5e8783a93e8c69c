//! Rows that are too large or too deep are refused.

use sinew_facts::Pattern;
use sinew_facts::source::{compile, parse};

fn fault(file: &str, text: &str) -> String {
    let compiled = parse(file, text).and_then(|rows| compile(&rows).map_err(|it| it.concat()));
    compiled.expect_err("it is past a limit")
}

#[test]
fn a_large_or_deep_file_is_refused() {
    assert!(fault("a.toml", &" ".repeat(33 << 20)).contains("limit of 32 MiB"));
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(fault("a.toml", &format!("a = {}", nested(81))).contains("recurs"));
    assert!(fault("a.toml", &format!("a{} = 1", ".a".repeat(100_000))).contains("recurs"));
    assert!(fault("a.jsonl", &format!("{{\"a\": {}}}", nested(127))).contains("recursion limit"));
}

#[test]
fn a_row_cannot_stand_for_endless_facts() {
    let many = Vec::from_iter((0..101).map(|n| format!("A.B/c{n}")));
    let row = format!("value = [{{ id = 'a', type = {many:?}, path = {many:?} }}]");
    assert!(fault("a.toml", &row).contains("limit of 10000"));
}

#[test]
fn a_pattern_cannot_repeat_without_end() {
    let nested = format!("{}a{}", "(".repeat(40), ")*".repeat(40));
    for pattern in ["(a?){4000000000}", "((a?){1000}){1000}", &nested] {
        assert!(Pattern::new(pattern).is_err_and(|it| it.contains("limit of 100000")), "{pattern}");
    }
    let long = Pattern::new("^[a-z]{1000,4000000000}$").expect("only the least count weighs");
    assert_eq!(long.is_found_in(&"a".repeat(2000)), Some(true));
}
