//! Which rewrites might end a finding, in the order in which to try them.

use std::path::PathBuf;

use sinew_arm::ResourceId;
use sinew_catalog::collections::{Collection, Form};
use sinew_catalog::types::is_self_referring;
use sinew_check::{Finding, Remedy, rules};
use sinew_compiler::Compilation;
use sinew_engine::Site;
use sinew_source::Location;
use sinew_syntax::DeclId;
use sinew_workspace::FileKind;

use crate::Draft;
use crate::rewrite::{Family, Owned, Refusal, Revision, json};
use crate::source::File;
use crate::trial::Trial;

/// Who the result is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// People read it, and any release of the official compiler must take it.
    Source,
    /// Only sinew's compiler sees it.
    SafeForm,
}

#[derive(Clone)]
pub(crate) struct RepairPlan {
    pub path: PathBuf,
    pub rewrite: Rewrite,
}

#[derive(Clone)]
pub(crate) enum Rewrite {
    Fold(Owned),
    Unfold(Owned),
    WriteOnce(Owned),
    MergeEntries(Owned, String),
    /// In each of these files.
    Untangle(Vec<PathBuf>),
    Serialize(Vec<(String, String)>),
    DependOn(String, String),
    OrderContenders,
    Json(Remedy),
}

impl RepairPlan {
    pub(crate) fn apply(&self, revision: &mut Revision) -> Result<(), Refusal> {
        let mut editor = revision.edit(&self.path);
        match &self.rewrite {
            Rewrite::Fold(owned) => editor.fold(owned),
            Rewrite::Unfold(owned) => editor.unfold(owned),
            Rewrite::WriteOnce(owned) => editor.write_once(owned),
            Rewrite::MergeEntries(owned, child) => editor.merge_entries(owned, child),
            Rewrite::Untangle(paths) => {
                paths.iter().try_for_each(|path| revision.edit(path).untangle(None))
            }
            Rewrite::Serialize(pairs) => editor.serialize(pairs),
            Rewrite::DependOn(user, needed) => {
                editor.add_dependencies(&[(user.clone(), needed.clone())])
            }
            Rewrite::OrderContenders => editor.order_contenders(),
            Rewrite::Json(remedy) => json::apply(&mut editor, remedy),
        }
    }
}

/// Whether it is of a kind that some rewrite is for.
pub(crate) fn is_repairable(finding: &Finding) -> bool {
    let is_source = matches!(
        FileKind::of(finding.location.file.path()),
        Some(FileKind::Bicep | FileKind::Json)
    );
    let has_remedy =
        finding.remedy.as_ref().is_some_and(|it| !matches!(it, Remedy::Register { .. }));
    is_source && (has_remedy || is_cycle(finding) || is_missing_part(finding))
}

/// Whether what would have to change is inside a module from a registry.
pub(crate) fn is_in_registry(remedy: &Remedy) -> bool {
    let is_inside = |site: &Site| site.locate().is_in_registry;
    match remedy {
        Remedy::OneOwner { parent: site, .. } | Remedy::DependOn { user: site, .. } => {
            is_inside(site)
        }
        Remedy::Serialize(pairs) => pairs.iter().all(|(site, _)| is_inside(site)),
        Remedy::Register { .. } => false,
    }
}

/// An id that is not in a body whose parts name each other.
pub fn is_missing_part(finding: &Finding) -> bool {
    let outermost = finding.resource.as_ref().map(ResourceId::top_level);
    *finding.rule == rules::DANGLING_REFERENCE
        && outermost.is_some_and(|id| is_self_referring(id.resource_type()))
}

/// Whether ordering alone ends it.
pub(crate) fn is_ordering(finding: &Finding) -> bool {
    matches!(finding.remedy, Some(Remedy::Serialize(_) | Remedy::DependOn { .. }))
}

/// A cycle that stops the compiler.
pub(crate) fn is_cycle(finding: &Finding) -> bool {
    *finding.rule == rules::DEPENDENCY_CYCLE
        && FileKind::of(finding.location.file.path()) == Some(FileKind::Bicep)
        && finding.error.is_none()
}

pub(crate) fn for_finding(
    finding: &Finding,
    trial: &Trial,
    draft: &Draft,
    purpose: Purpose,
) -> Result<Vec<RepairPlan>, Refusal> {
    if finding.remedy.is_none() && is_missing_part(finding) {
        let compiled = draft.compile(finding.location.file.path())?;
        let Some(file) = compiled.semantics().map(File::new) else { return Ok(Vec::new()) };
        let is_it = |it: &Family<'_, '_>| {
            file.tree[it.parent].span.contains(finding.location.span) && it.is_named_by_parent()
        };
        let families = Family::all(&file).into_iter().filter(is_it);
        return Ok(plans(&compiled, families.map(|it| Rewrite::Fold(it.owned())).collect()));
    }
    let Some(remedy) = &finding.remedy else {
        let mut paths = Vec::from_iter(
            trial
                .findings
                .iter()
                .filter(|it| is_cycle(it))
                .map(|it| it.location.file.path().to_owned()),
        );
        paths.dedup();
        return Ok(vec![RepairPlan {
            path: finding.location.file.path().into(),
            rewrite: Rewrite::Untangle(paths),
        }]);
    };
    let place = match remedy {
        Remedy::OneOwner { parent: site, .. } | Remedy::DependOn { user: site, .. } => {
            site.locate().location
        }
        Remedy::Serialize(_) | Remedy::Register { .. } => finding.location.clone(),
    };
    let compiled = draft.compile(place.file.path())?;
    let rewrites = match compiled.semantics().map(File::new) {
        Some(file) => in_bicep(&file, remedy, trial, purpose)?,
        None => vec![Rewrite::Json(remedy.clone())],
    };
    Ok(plans(&compiled, rewrites))
}

pub(crate) fn plans(file: &Compilation, rewrites: Vec<Rewrite>) -> Vec<RepairPlan> {
    rewrites
        .into_iter()
        .map(|rewrite| RepairPlan { path: file.file().path().into(), rewrite })
        .collect()
}

fn in_bicep(
    file: &File<'_>,
    remedy: &Remedy,
    trial: &Trial,
    purpose: Purpose,
) -> Result<Vec<Rewrite>, Refusal> {
    let symbol = |site: &Site| declaration(file, site).map(|decl| file.symbol(decl));
    let pair = |a: &Site, b: &Site| {
        // What lies inside a registry's module is reported at the module's declaration.
        let (first, second) = symbol(a).zip(symbol(b))?;
        (first != second || a.pointer == b.pointer && !a.locate().is_in_registry)
            .then_some((first, second))
    };
    let elsewhere = || match is_in_registry(remedy) {
        true => "the cause is inside a module from a registry",
        false => "what must change is not a resource or module that this file declares",
    };
    Ok(match remedy {
        Remedy::DependOn { user, needed } => {
            // A parent that needs its own child cannot be waited for, but can take the child in.
            let is_theirs = |it: &Family<'_, '_>| {
                Some(it.parent) == declaration(file, needed)
                    && declaration(file, user).is_some_and(|child| it.has_child(child))
            };
            let fold =
                Family::all(file).into_iter().find(is_theirs).map(|it| Rewrite::Fold(it.owned()));
            let order = match pair(user, needed).ok_or_else(elsewhere)? {
                (user, needed) if user == needed => Rewrite::Serialize(vec![(user, needed)]),
                (user, needed) => Rewrite::DependOn(user, needed),
            };
            std::iter::once(order).chain(fold).collect()
        }
        Remedy::Serialize(sites) => {
            let pairs = Vec::from_iter(sites.iter().filter_map(|(a, b)| pair(a, b)));
            vec![Rewrite::Serialize(Some(pairs).filter(|it| !it.is_empty()).ok_or_else(elsewhere)?)]
        }
        Remedy::OneOwner { parent, child, collection } if collection.form == Form::Entries => {
            let (parent, child) =
                symbol(parent).zip(symbol(child)).ok_or_else(|| shared(collection))?;
            vec![Rewrite::MergeEntries(Owned { parent, collection, overlaps: false }, child)]
        }
        Remedy::OneOwner { parent, collection, .. } => {
            let parent = declaration(file, parent)
                .filter(|decl| file.names.resource_type(*decl).is_some())
                .ok_or_else(elsewhere)?;
            let family = Family::all(file)
                .into_iter()
                .find(|it| it.parent == parent && it.collection == *collection);
            let rewrites = family.map(|family| for_family(file, &family, trial, purpose));
            rewrites.filter(|it| !it.is_empty()).ok_or_else(|| shared(collection))?
        }
        Remedy::Register { .. } => Vec::new(),
    })
}

/// The ways to give each member of a list one owner, the best first.
pub(crate) fn for_family(
    file: &File<'_>,
    family: &Family<'_, '_>,
    trial: &Trial,
    purpose: Purpose,
) -> Vec<Rewrite> {
    let mut owned = family.owned();
    let mut is_shared = false;
    for finding in &trial.findings {
        if let Some(Remedy::OneOwner { parent, child, collection }) = &finding.remedy
            && *collection == family.collection
            && declaration(file, parent) == Some(family.parent)
        {
            let is_own = declaration(file, child).is_some_and(|child| family.has_child(child));
            is_shared |= !is_own;
            owned.overlaps |= is_own && *finding.rule == rules::CHILD_DECLARED_TWICE;
        }
    }
    let fold = (!is_shared && family.is_contested()).then(|| Rewrite::Fold(owned.clone()));
    let can_keep = family.collection.keeps_from().is_some();
    let unfold = can_keep.then(|| Rewrite::Unfold(owned.clone()));
    let can_freeze =
        !can_keep && family.collection.form == Form::Resources && family.deletes_omitted();
    let write_once =
        (purpose == Purpose::SafeForm && can_freeze).then_some(Rewrite::WriteOnce(owned));
    let prefers_children =
        family.keeps_omitted() && (purpose == Purpose::SafeForm || !family.has_members_inline());
    let ways =
        if prefers_children { [unfold, fold, write_once] } else { [fold, unfold, write_once] };
    ways.into_iter().flatten().collect()
}

fn shared(collection: &Collection) -> Refusal {
    format!(
        "`{}` has writers in more than one place, and no API version keeps what a write leaves out",
        collection.list()
    )
}

/// The resource or module of this file that a site is.
fn declaration(file: &File<'_>, site: &Site) -> Option<DeclId> {
    let Location { file: found, span } = site.locate().location;
    let is_here = found.path() == file.tree.file.path();
    file.deployables().into_iter().find(|decl| is_here && file.tree[*decl].name.span == span)
}
