use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use rustc_hash::FxHashMap;
use sinew_source::{Mapped, Pointer, SourceFile, SourceMap, Span};

use super::{parse_tree, span};

/// The source map of a JSON file, which is parsed again when a place is first asked for.
pub struct JsonMap {
    file: Arc<SourceFile>,
    root: OnceLock<Place>,
}

#[derive(Default)]
struct Place {
    /// A member's key, or the first character of an object or array that has none.
    head: Span,
    extent: Span,
    inside: Inside,
}

#[derive(Default)]
enum Inside {
    #[default]
    Nothing,
    Items(Vec<Place>),
    /// By their keys in lower case.
    Members(FxHashMap<EcoString, Place>),
}

impl JsonMap {
    pub fn new(file: Arc<SourceFile>) -> Self {
        Self { file, root: OnceLock::new() }
    }
}

impl SourceMap for JsonMap {
    fn locate(&self, pointer: &Pointer) -> Mapped {
        let parse = || parse_tree(self.file.text()).map(|node| Place::of(&node));
        let mut place = self.root.get_or_init(|| parse().unwrap_or_default());
        let mut callers = Vec::new();
        let (mut owner, mut in_properties) = (place, false);
        for step in pointer.steps() {
            let Some(next) = place.step(&step) else { break };
            if in_properties
                && step.eq_ignore_ascii_case("template")
                && owner.step("type").is_some()
            {
                callers.push(self.file.at(owner.name()));
            }
            in_properties = step.eq_ignore_ascii_case("properties");
            (owner, place) = (place, next);
        }
        Mapped { extent: place.extent, callers, ..Mapped::at(self.file.at(place.name())) }
    }
}

impl Place {
    fn of(node: &Node<'_>) -> Self {
        let extent = span(node.range());
        let inside = match node {
            Node::Array(array) => Inside::Items(array.elements.iter().map(Self::of).collect()),
            Node::Object(object) => {
                let members = object.properties.iter().map(|member| {
                    let (head, extent) = (span(member.name.range()), span(member.range));
                    (
                        EcoString::from(member.name.as_str()).to_ascii_lowercase(),
                        Self { head, extent, ..Self::of(&member.value) },
                    )
                });
                Inside::Members(members.collect())
            }
            _ => return Self { head: extent, extent, inside: Inside::Nothing },
        };
        Self { head: Span { end: extent.start + 1, ..extent }, extent, inside }
    }

    fn step(&self, step: &str) -> Option<&Self> {
        match &self.inside {
            Inside::Nothing => None,
            Inside::Items(items) => items.get(step.parse::<usize>().ok()?),
            Inside::Members(members) => members.get(step.to_ascii_lowercase().as_str()),
        }
    }

    /// A list's item has no key, and its `name` says more than its opening brace.
    fn name(&self) -> Span {
        let is_item = self.head.end == self.head.start + 1;
        self.step("name").filter(|_| is_item).map_or(self.head, |name| name.extent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_leads_to_its_longest_known_prefix_through_nested_templates() {
        let text = r#"{"resources": [{"type": "t", "name": "inner",
            "properties": {"template": {"Outputs": {"a": 1}}}}]}"#;
        let map = JsonMap::new(SourceFile::new("t.json", text));
        let mapped = map.locate(&Pointer::parse("/resources/0/properties/template/outputs/b/c"));
        assert_eq!(mapped.location.text(), r#""Outputs""#);
        assert_eq!(&text[mapped.extent.range()], r#""Outputs": {"a": 1}"#);
        assert_eq!(mapped.callers[0].text(), r#""name": "inner""#);
    }
}
