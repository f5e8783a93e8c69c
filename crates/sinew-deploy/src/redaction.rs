//! What is withheld from the lines of a running deployment. Azure reports each resource under its
//! real name, even one that the template made from a secret.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::iter::successors;

use sinew_arm::{REDACTED, ResourceId, has_holes, show_holes, texts_may_agree};
use sinew_catalog::types::{DEPLOYMENT, noun};
use sinew_cloud::{Cloud, Purpose};
use sinew_engine::Run;
use sinew_plan::{Plan, Secrets};

/// Searching for a shorter name would garble ordinary words, and so give it away.
const MIN_CHARS: usize = 4;

pub(crate) struct Redactor<'a> {
    values: &'a Secrets,
    /// The ids whose last name is made from a secret, with a hole in its place. Only Azure knows
    /// some of those names, such as one that comes from a key vault.
    shapes: HashSet<ResourceId>,
    /// Such ids with their real names, as far as those are known beforehand.
    known: Vec<ResourceId>,
    /// The ids that the template spells out, whatever shape they fit.
    plain: HashSet<ResourceId>,
}

impl<'a> Redactor<'a> {
    /// The template is expanded again in an empty cloud, because the plan itself does not mask the
    /// name of a resource that already exists.
    pub(crate) fn of(plan: &'a Plan) -> Self {
        let mut cloud = Cloud::new(Purpose::Rehearsal, &plan.deployment.tenant);
        let run = Run { index: 0, now: 0, entropy: 0 };
        let (mut shapes, mut known, mut plain) = (HashSet::new(), Vec::new(), HashSet::new());
        for operation in sinew_engine::survey(&mut cloud, &plan.deployment, run).operations {
            let is_masked = |id: &ResourceId| match operation.secret_id {
                Some(_) => has_holes(id.name()),
                None => show_holes(id.name()).contains(REDACTED),
            };
            shapes.extend(lineage(&operation.id).filter(is_masked));
            plain.extend(lineage(&operation.id).filter(|id| !id.has_holes()));
            known.extend(operation.secret_id);
        }
        Self { values: &plan.secrets, shapes, known, plain }
    }

    /// Its kind and its full name.
    pub(crate) fn describe(&self, id: &ResourceId) -> String {
        let kind = if id.is_type(DEPLOYMENT) { "module".into() } else { noun(id.resource_type()) };
        let name = |id: ResourceId| match self.is_secret(&id) {
            true => REDACTED.to_owned(),
            false => self.redact(id.name(), []),
        };
        let mut names = Vec::from_iter(id.and_parents().map(name));
        names.reverse();
        format!("{kind} '{}'", names.join("/"))
    }

    /// Text from Azure, which may name any of the resources that it has `reported`.
    pub(crate) fn redact<'b>(
        &'b self,
        text: &str,
        reported: impl IntoIterator<Item = &'b ResourceId>,
    ) -> String {
        let ids = self.known.iter().chain(reported).flat_map(lineage);
        let names = ids.filter(|id| self.is_secret(id)).map(|id| id.name().to_ascii_lowercase());
        let mut names = Vec::from_iter(names.filter(|name| name.chars().count() >= MIN_CHARS));
        names.sort_by_key(|name| Reverse(name.len()));
        self.values.redact(&names.iter().fold(text.to_owned(), |text, name| without(text, name)))
    }

    fn is_secret(&self, id: &ResourceId) -> bool {
        let text = |id: &ResourceId| id.as_str().to_lowercase();
        let fits = |shape: &ResourceId| {
            shape.is_type(id.resource_type()) && texts_may_agree(&text(shape), &text(id))
        };
        !self.plain.contains(id) && self.shapes.iter().any(fits)
    }
}

fn lineage(id: &ResourceId) -> impl Iterator<Item = ResourceId> + use<> {
    successors(Some(id.clone()), ResourceId::container)
}

/// `name` is in lower case. Azure may spell it in any.
fn without(mut text: String, name: &str) -> String {
    for (at, _) in text.to_ascii_lowercase().rmatch_indices(name) {
        text.replace_range(at..at + name.len(), REDACTED);
    }
    text
}
