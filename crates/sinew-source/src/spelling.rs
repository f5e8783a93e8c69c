//! Finding the name that a mistyped one was meant to be.

/// How many letters must be added, removed, changed or swapped, in any letter case.
pub fn typos(one: &str, other: &str) -> usize {
    strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase())
}

/// The first of the candidates with the fewest typos, unless even that has too many.
pub fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    max_typos: usize,
) -> Option<&'a str> {
    let letters = word.chars().count();
    // The word may be a whole log, and comparing costs the product of the lengths.
    let similar =
        candidates.into_iter().filter(|it| it.chars().count().abs_diff(letters) <= max_typos);
    let (typos, best) = similar.map(|it| (typos(word, it), it)).min_by_key(|(typos, _)| *typos)?;
    (typos <= max_typos).then_some(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swap_is_one_typo_and_case_is_none() {
        assert_eq!(typos("Loactoin", "location"), 2);
    }

    #[test]
    fn the_first_of_the_nearest_wins_if_it_is_near_enough() {
        let candidates = ["names", "game", "same"];
        assert_eq!(nearest("fame", candidates, 2), Some("game"));
        assert_eq!(nearest("fate", candidates, 1), None);
    }
}
