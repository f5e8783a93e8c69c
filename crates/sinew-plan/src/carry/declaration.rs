//! How a declaration stands in its template.

use sinew_arm::Value;
use sinew_source::Pointer;

pub(super) struct Declaration {
    /// The template whose variables its expressions see.
    pub template: Pointer,
    /// The `name` of each declaration that its name continues, and then its own.
    pub names: Vec<Value>,
    /// Whether it, or a deployment around it, has a `copy`.
    pub is_looped: bool,
    /// Whether a nested template of outer scope holds it, whose results are evaluated again.
    pub is_evaluated_twice: bool,
}

impl Declaration {
    pub(super) fn find(root: &Value, pointer: &Pointer) -> Option<Self> {
        let mut found = Self {
            template: Pointer::root(),
            names: Vec::new(),
            is_looped: false,
            is_evaluated_twice: false,
        };
        let (mut template, mut here, mut at) = (root, root, Pointer::root());
        let steps = Vec::from_iter(pointer.steps());
        // The steps come in pairs: `resources/N` and `properties/template`.
        for [outer, inner] in steps.as_chunks().0 {
            let next = here.pointed_at(&Pointer::root().key(outer).key(inner))?;
            at = at.key(outer).key(inner);
            if outer.eq_ignore_ascii_case("resources") {
                if next.at("type").as_str()?.contains('/') {
                    found.names.clear();
                }
                found.names.push(next.at("name").clone());
                found.is_looped |= next.get("copy").is_some();
            } else {
                let scope = here.at("properties.expressionEvaluationOptions.scope").as_str();
                let is_inner = scope.map_or(template.get("languageVersion").is_some(), |it| {
                    it.eq_ignore_ascii_case("inner")
                });
                if is_inner {
                    (template, found.template) = (next, at.clone());
                }
                found.is_evaluated_twice |= !is_inner;
            }
            here = next;
        }
        Some(found)
    }
}
