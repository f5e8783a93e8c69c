//! Finds declarations whose values depend on themselves, and orders the rest.

use indexmap::IndexMap;
use sinew_source::{Diagnostic, Location, Span};
use sinew_syntax::{DeclId, ExprKind};

use crate::context::Context;
use crate::graph;
use crate::model::{Model, Use};

/// Finding a path takes a search, so only this many references in a file are given theirs.
const MAX_PATHS: usize = 100;
/// A longer path is not spelt out.
const MAX_PATH_STEPS: usize = 64;

pub(super) fn find(model: &mut Model, context: &mut Context) {
    let decls: Vec<DeclId> = model.tree.decl_ids().collect();
    let targets = |decl: &DeclId| model.uses(*decl).iter().map(|it| it.target.index()).collect();
    let edges: Vec<Vec<usize>> = decls.iter().map(targets).collect();
    let components = graph::components(&edges);
    model.order = components.order.iter().map(|index| decls[*index]).collect();

    let mut cycles: IndexMap<usize, (bool, Vec<Location>)> = IndexMap::new();
    let mut paths = 0;
    for &decl in &decls {
        let component = components.of[decl.index()];
        let is_inside = |used: &&Use| components.of[used.target.index()] == component;
        for used in Vec::from_iter(model.uses(decl).iter().filter(is_inside).copied()) {
            model.decl_mut(decl).is_cyclic = true;
            let (is_deployment, locations) = cycles.entry(component).or_default();
            *is_deployment |= model.tree[decl].deployable().is_some();
            if used.expr.is_some() {
                let mut path = Vec::new();
                if paths < MAX_PATHS {
                    path = graph::shortest_path(&edges, used.target.index(), decl.index());
                    paths += 1;
                }
                if path.len() > MAX_PATH_STEPS {
                    (path, paths) = (Vec::new(), MAX_PATHS);
                }
                let path: Vec<_> = path.into_iter().map(|index| decls[index]).collect();
                let error = describe(model, decl, used, &path);
                locations.push(error.location.clone());
                context.report(error);
            }
        }
    }
    let deployment_cycles = cycles.into_values().filter(|(is_deployment, _)| *is_deployment);
    context.found.deployment_cycles.extend(deployment_cycles.map(|(_, locations)| locations));
}

/// `path` leads from the target of `used` back to `user`.
fn describe(model: &Model, user: DeclId, used: Use, path: &[DeclId]) -> Diagnostic {
    let name = |decl: DeclId| model.tree[decl].name.text.as_str();
    let at = span_of(model, user, used);
    if used.target == user {
        return model.error("BCP079", at, format!("'{}' refers to itself", name(user)));
    }
    let mut message = format!("'{}' depends on itself", name(user));
    if !path.is_empty() {
        let names: Vec<_> = std::iter::once(user).chain(path.iter().copied()).map(name).collect();
        message = format!("{message}: {}", names.join(" → "));
    }
    path.windows(2).fold(model.error("BCP080", at, message), |error, step| {
        let (from, to) = (step[0], step[1]);
        let Some(used) = model.uses(from).iter().find(|it| it.target == to) else { return error };
        let verb = if used.expr.is_some() { "needs" } else { "is nested in" };
        let label = format!("'{}' {verb} '{}'", name(from), name(to));
        error.with_related(model.tree.at(span_of(model, from, *used)), label)
    })
}

fn span_of(model: &Model, user: DeclId, used: Use) -> Span {
    match used.expr.map(|expr| &model.tree[expr]) {
        None => model.tree[user].name.span,
        Some(expr) => match &expr.kind {
            ExprKind::Call { name, .. } => name.span,
            _ => expr.span,
        },
    }
}
