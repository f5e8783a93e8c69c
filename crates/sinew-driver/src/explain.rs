//! Which types, rules and error codes a question is about.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, bail};
use sinew_catalog::{AzureError, TypeFacts, reference};
use sinew_check::Rule;
use sinew_source::spelling;
use sinew_workspace::rules;

const MAX_TYPOS: usize = 3;

pub struct Mentioned {
    pub codes: Vec<AzureError>,
    /// Those that are named, and each that is the only one to predict one of the codes.
    pub rules: Vec<&'static Rule>,
}

/// A type or a namespace, also as it is copied from a declaration.
pub fn as_type(question: &str) -> Option<&str> {
    let name = question.trim().trim_matches(['\'', '"']).split('@').next()?;
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric());
    (name.split('/').next()?.contains('.') && name.split(['.', '/']).all(is_word)).then_some(name)
}

/// The known types below a type or a namespace. It fails if the name looks like a slip for another.
pub fn types_inside(name: &str) -> Result<Vec<&'static TypeFacts>> {
    let all = reference::types();
    let start = format!("{name}/").to_ascii_lowercase();
    let inner = all.iter().filter(|it| it.name.to_ascii_lowercase().starts_with(&start));
    let (facts, inner) = (sinew_catalog::of(name), Vec::from_iter(inner.copied()));
    if facts.name.is_empty()
        && inner.is_empty()
        && let Some(meant) = nearest(name, all.iter().map(|it| it.name.as_str()))
    {
        bail!("sinew has no facts about {name}; did you mean {meant}?");
    }
    Ok(inner)
}

/// The question may be a whole log.
pub fn mentioned_in(question: &str) -> Result<Mentioned> {
    let words = question.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let words: HashSet<String> = words.map(str::to_ascii_lowercase).collect();
    // In a log, a word such as "unsupported" is a code only before a closing bracket.
    let is_asked = |rule: &&Rule| match rule.is_notice() {
        true => {
            question.trim().eq_ignore_ascii_case(rule.name)
                || question.contains(&format!("{}]", rule.name))
        }
        false => words.contains(rule.name),
    };
    let mut asked = Vec::from_iter(rules::all().filter(is_asked));
    let mut codes = Vec::from_iter(
        AzureError::all().filter(|it| words.contains(&it.code.to_ascii_lowercase())),
    );
    codes.sort_by_key(|error| error.code);
    // Azure wraps the real error in general ones, such as DeploymentFailed, that say nothing.
    let is_telling = |error: &AzureError| {
        error.details().unforeseeable.is_some() || !Rule::predicting(*error).is_empty()
    };
    if codes.iter().any(is_telling) {
        codes.retain(is_telling);
    }
    if asked.is_empty() && codes.is_empty() {
        bail!("sinew knows no such rule, type or Azure error code; {}", hint(question.trim()));
    }
    for only in codes.iter().map(|error| Rule::predicting(*error)).filter(|rules| rules.len() == 1)
    {
        asked.extend(only.first().filter(|rule| !asked.contains(rule)));
    }
    Ok(Mentioned { codes, rules: asked })
}

fn hint(question: &str) -> String {
    if question.len() == "BCP000".len() && question.starts_with("BCP") {
        return format!(
            "the compiler's codes are at https://aka.ms/bicep/core-diagnostics#{question}"
        );
    }
    let names = rules::all().map(|rule| rule.name).chain(AzureError::all().map(|error| error.code));
    let types = reference::types().into_iter().map(|it| &it.name);
    let of_kind =
        types.filter(|it| it.kind().eq_ignore_ascii_case(question)).min_by_key(|it| it.len());
    match nearest(question, names).or(of_kind.map(|it| it.as_str())) {
        Some(name) => format!("did you mean {name}?"),
        None => "`sinew explain` lists the rules".into(),
    }
}

fn nearest<'a>(question: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    spelling::nearest(question, BTreeSet::from_iter(names), MAX_TYPOS)
}
