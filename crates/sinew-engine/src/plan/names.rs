//! Finding a template's resources by any of the names that `dependsOn` and `reference` take.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use sinew_arm::{Budget, EvalError, ResourceId, has_holes, lower_case, texts_may_agree};

use super::{Instance, STEPS_PER_COMPARISON};

#[derive(Default)]
pub(crate) struct Names {
    /// Symbolic names and loop names, in lower case.
    declared: FxHashMap<String, Vec<Range<usize>>>,
    /// Ids, partial ids and resource names. A template with symbolic names seldom needs them.
    spellings: OnceCell<FxHashMap<String, Vec<usize>>>,
    /// Each instance's [`paths`], for the few names that are not found otherwise.
    paths: OnceCell<Vec<Option<[String; 2]>>>,
}

pub(crate) enum Found {
    /// By a symbolic name or a loop's: every one of these, which may be none.
    Declared(Vec<usize>),
    /// By id or resource name, which several may share.
    Named(Vec<usize>),
    /// An unknown hides which of these is meant, if any is.
    Perhaps(Vec<usize>),
    Nothing,
}

impl Names {
    pub(super) fn declare(&mut self, name: &str, instances: Range<usize>) {
        let ranges = self.declared.entry(lower_case(name)).or_default();
        if !ranges.contains(&instances) {
            ranges.push(instances);
        }
    }

    pub(crate) fn find(&self, name: &str, instances: &[Instance<'_>]) -> Found {
        let id = ResourceId::parse(name).ok();
        let key = lower_case(id.as_ref().map_or(name.trim_end_matches('/'), ResourceId::as_str));
        let declared = self.declared(&key, instances);
        // A loop may share its name with a resource, but a symbolic name hides one.
        let is_symbolic = instances.first().is_some_and(|first| first.declaration.symbol.is_some());
        let named = || self.spelt(&key, instances);
        match declared {
            Some(found) if is_symbolic => found,
            Some(Found::Declared(members)) if let Some(named) = named() => {
                Found::Named([&members[..], named].concat())
            }
            Some(found) => found,
            None => named().map_or(Found::Nothing, |named| Found::Named(named.clone())),
        }
    }

    /// Like [`Self::find`], but looks harder: through unknowns, and past a scope that differs.
    pub(crate) fn find_loosely(
        &self,
        name: &str,
        instances: &[Instance<'_>],
        budget: &Budget,
    ) -> Result<Found, EvalError> {
        let found = self.find(name, instances);
        // A namesake that is switched off must not hide the one that is deployed.
        let is_settled = match &found {
            Found::Named(some) => some.iter().any(|at| !instances[*at].is_skipped),
            Found::Nothing => false,
            _ => true,
        };
        if is_settled {
            return Ok(found);
        }
        let name = lower_case(name);
        let tail = name.rsplit("/providers/").next().unwrap_or_default().trim_matches('/');
        match (found, self.spelt(tail, instances)) {
            (Found::Named(some), same) if same.is_none_or(|it| *it == some) => {
                return Ok(Found::Named(some));
            }
            (_, Some(same)) => return Ok(Found::Perhaps(same.clone())),
            _ => {}
        }
        budget.spend((STEPS_PER_COMPARISON + name.len() / 32) * instances.len())?;
        let ending = format!("/{tail}");
        let wanted = Vec::from_iter(tail.split('/'));
        // One hole may be any path.
        let is_any = sinew_arm::known_parts(tail).all(str::is_empty);
        let paths = self.paths.get_or_init(|| instances.iter().map(paths).collect());
        let may_be_it = |at: &usize| match &paths[*at] {
            Some(paths @ [relative, _]) => {
                is_any
                    || relative.ends_with(&ending)
                    || paths.iter().any(|it| may_be_same_path(it, &wanted))
            }
            None => instances[*at].identity.extension.is_none(),
        };
        let candidates = Vec::from_iter((0..instances.len()).filter(may_be_it));
        Ok(if candidates.is_empty() && !has_holes(&name) {
            Found::Nothing
        } else {
            Found::Perhaps(candidates)
        })
    }

    fn spelt(&self, key: &str, instances: &[Instance<'_>]) -> Option<&Vec<usize>> {
        self.spellings.get_or_init(|| spellings(instances)).get(key)
    }

    /// `name`, or `name[index]` for one member of a loop.
    fn declared(&self, key: &str, instances: &[Instance<'_>]) -> Option<Found> {
        let members = |name| Some(self.declared.get(name)?.iter().cloned().flatten());
        if let Some(all) = members(key) {
            return Some(Found::Declared(all.collect()));
        }
        let (name, index) = key.strip_suffix(']')?.split_once('[')?;
        let mut members = members(name)?;
        let index_of =
            |at: usize| instances[at].member.as_ref().and_then(|member| member.index.as_int());
        let is_counted = members.clone().next().is_none_or(|first| index_of(first).is_some());
        match index.parse() {
            Ok(index) if is_counted => Some(Found::Declared(vec![members.nth(index)?])),
            _ => Some(Found::Perhaps(members.collect())),
        }
    }
}

fn spellings(instances: &[Instance<'_>]) -> FxHashMap<String, Vec<usize>> {
    let mut spellings = FxHashMap::<_, Vec<usize>>::default();
    spellings.reserve(3 * instances.len());
    for (at, instance) in instances.iter().enumerate() {
        let Some(id) = instance.identity.known_id() else { continue };
        let (written, full_name) = (instance.identity.name.as_str(), id.full_name());
        // The id of a resource group does not spell its type, but `dependsOn` may.
        let typed = format!("{}/{written}", instance.identity.resource_type.as_str());
        let relative = id.relative().unwrap_or(&typed);
        // In a management group, `resourceId()` leaves the group out. The policy assignments of
        // Azure/Enterprise-Scale read their own identities by such ids.
        let is_in_group = id.container().is_some_and(|it| it.is_management_group());
        let short = is_in_group.then(|| format!("/providers/{relative}"));
        for spelling in
            [id.as_str(), written, &full_name, relative].into_iter().chain(short.as_deref())
        {
            let known = spellings.entry(lower_case(spelling)).or_default();
            if known.last() != Some(&at) {
                known.push(at);
            }
        }
    }
    spellings
}

/// Its id from the provider on, and its name, in lower case.
fn paths(Instance { identity, .. }: &Instance<'_>) -> Option<[String; 2]> {
    let id = identity.known_id()?;
    Some([id.relative().unwrap_or(id.as_str()), &identity.name].map(lower_case))
}

fn may_be_same_path(own: &str, wanted: &[&str]) -> bool {
    own.bytes().filter(|byte| *byte == b'/').count() + 1 == wanted.len()
        && own
            .split('/')
            .zip(wanted)
            .all(|(own, wanted)| own == *wanted || texts_may_agree(own, wanted))
}
