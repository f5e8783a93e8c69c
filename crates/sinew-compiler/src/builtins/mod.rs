//! The functions and decorators that Bicep has built in, as tables.

pub(crate) mod decorators;
pub(crate) mod functions;

/// Whether a built-in function or decorator has this name. Such a name is no value by itself, but
/// the binder lets it pass, so that the type checker can say what is wrong with it.
pub(crate) fn is_known(name: &str) -> bool {
    functions::exists(name) || decorators::RULES.iter().any(|rule| rule.name == name)
}

pub(crate) fn namespace_of(function: &str) -> &'static str {
    if functions::names(Some("az")).any(|known| known == function) { "az" } else { "sys" }
}
