//! Seeded mutations of the fuzzers' own seeds. A failure prints the input that caused it.

mod found;

use fastrand::Rng;
use sinew_fuzz::STACK_BYTES;

/// Values at which parsers and arithmetic tend to go wrong.
const EDGES: [&str; 16] = [
    "",
    "-1",
    "0",
    "9223372036854775807",
    "null",
    "é",
    "İ",
    "\u{e000}",
    "\n",
    "'",
    "\"",
    "/",
    "[]",
    "{}",
    "${",
    "\\",
];

#[test]
fn bicep() {
    let example =
        include_str!("../../../../crates/sinew-check/src/rules/examples/child-deleted.bad.bicep");
    let all = include_str!("../../seeds/bicep.txt");
    holds_for_mutations(sinew_fuzz::bicep, all.lines().chain([all, example]), 200);
}

#[test]
fn arm() {
    holds_for_mutations(sinew_fuzz::arm, include_str!("../../seeds/arm.txt").lines(), 300);
}

#[test]
fn resource_id() {
    let seeds = include_str!("../../seeds/resource_id.txt").lines();
    holds_for_mutations(sinew_fuzz::resource_id, seeds, 1000);
}

#[test]
fn state() {
    holds_for_mutations(sinew_fuzz::state, include_str!("../../seeds/state.txt").lines(), 300);
}

#[test]
fn server() {
    holds_for_mutations(sinew_fuzz::server, [include_str!("../../seeds/server.txt")], 100);
}

#[test]
fn policy() {
    holds_for_mutations(sinew_fuzz::policy, include_str!("../../seeds/policy.txt").lines(), 600);
}

#[test]
fn facts() {
    let seeds = include_str!("../../seeds/facts.txt").lines();
    // A seed that the language has left behind would try only the refusals.
    for seed in seeds.clone().filter(|it| !it.starts_with('{')) {
        let rows = sinew_facts::source::parse("seed.toml", seed).expect("it is TOML");
        assert_eq!(sinew_facts::source::compile(&rows).err(), None, "{seed}");
    }
    holds_for_mutations(sinew_fuzz::facts, seeds, 500);
}

#[test]
fn format() {
    let seeds = include_str!("../../seeds/format.txt").split("\n\n");
    holds_for_mutations(sinew_fuzz::format, seeds, 2000);
}

#[test]
fn decompile() {
    let seeds = include_str!("../../seeds/decompile.txt").lines();
    holds_for_mutations(sinew_fuzz::decompile, seeds, 300);
}

#[test]
fn lsp() {
    holds_for_mutations(sinew_fuzz::lsp, include_str!("../../seeds/lsp.txt").split("\n\n"), 30);
}

fn holds_for_mutations<'a>(
    property: fn(&[u8]),
    seeds: impl IntoIterator<Item = &'a str>,
    per_seed: usize,
) {
    let mut random = Rng::with_seed(1);
    let mut inputs = Vec::new();
    for seed in seeds {
        inputs.push(seed.to_owned());
        inputs.extend((0..per_seed).map(|_| mutated(seed, &mut random)));
    }
    let check = move || {
        for input in inputs {
            let outcome = std::panic::catch_unwind(|| property(input.as_bytes()));
            assert!(outcome.is_ok(), "it fails for {input:?}");
        }
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check);
    assert!(thread.expect("a thread starts").join().is_ok());
}

/// Replaces whole words and signs, which leaves much of the input well formed.
fn mutated(seed: &str, random: &mut Rng) -> String {
    let mut pieces = Vec::new();
    for run in seed.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let (word, sign) = run.split_at(run.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
        pieces.extend([word, sign].into_iter().filter(|piece| !piece.is_empty()));
    }
    for _ in 0..random.usize(1..=3) {
        let [at, other] = [(); 2].map(|()| random.usize(..pieces.len()));
        pieces[at] = if random.bool() { pieces[other] } else { EDGES[random.usize(..EDGES.len())] };
    }
    pieces.concat()
}
