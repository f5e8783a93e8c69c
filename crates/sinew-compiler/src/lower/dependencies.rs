//! `dependsOn`: every resource that a body mentions, directly or by way of variables and of
//! resources that are not deployed.

use ecow::EcoString;
use rustc_hash::FxHashSet;
use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Tree};

use super::Lowerer;
use crate::model::{Reference, Symbol, Use};
use crate::term::{self, Term};

pub(super) fn parents(tree: &Tree) -> Vec<Option<ExprId>> {
    let mut parents = vec![None; tree.expr_ids().len()];
    for id in tree.expr_ids() {
        tree[id].kind.for_each_child(|child| parents[child.index()] = Some(id));
    }
    parents
}

struct Need {
    reference: Reference,
    /// Absent for a whole loop.
    member: Option<Term>,
    /// The mention in the dependent's own body that leads to it.
    cause: Span,
}

#[derive(Default)]
struct Search {
    needs: Vec<Need>,
    /// Declarations that are looked through as a whole, which is done once for each.
    seen: FxHashSet<DeclId>,
}

impl Lowerer<'_, '_> {
    pub(super) fn dependencies(&mut self, decl: DeclId) -> Vec<Term> {
        let mut search = Search::default();
        self.follow(decl, None, &mut search);
        let whole: FxHashSet<_> = search
            .needs
            .iter()
            .filter(|it| it.member.is_none())
            .map(|it| it.reference.decl)
            .collect();
        let mut named: Vec<(EcoString, Term)> = Vec::new();
        let mut written = FxHashSet::default();
        for Need { reference: Reference { decl, indexed }, member, cause } in search.needs {
            let name = self.symbolic_name(decl);
            let member = member.filter(|_| !whole.contains(&decl));
            // Like the official compiler, this names a member once for each place that picks it.
            if written.insert((decl, member.as_ref().map(|term| (indexed, term::expression(term)))))
            {
                named.push((
                    name.to_ascii_lowercase(),
                    member.unwrap_or(Term::literal(name)).at(cause),
                ));
            }
        }
        named.sort_by(|left, right| left.0.cmp(&right.0));
        named.into_iter().map(|(_, term)| term).collect()
    }

    fn follow(&mut self, user: DeclId, cause: Option<Span>, search: &mut Search) {
        let model = self.model;
        let mut pending = vec![(user, cause)];
        while let Some((user, cause)) = pending.pop() {
            for used in model.uses(user) {
                let own_span =
                    used.expr.map_or(self.tree[user].name.span, |expr| self.tree[expr].span);
                let cause = cause.unwrap_or(own_span);
                let Some((reference, reads_state)) = self.mention(*used) else { continue };
                let deployable = self.tree[used.target].deployable();
                let is_existing = deployable.is_some_and(|it| it.existing);
                if self.is_emitted(used.target) && (reads_state || !is_existing) {
                    let is_whole = reference.indexed.is_none()
                        && deployable.is_some_and(|it| it.header.is_some());
                    let member = (!is_whole).then(|| self.designator(reference));
                    search.needs.push(Need { reference, member, cause });
                } else if reference.indexed.is_some() {
                    self.guarded(cause, |this| {
                        this.within(reference, |this| {
                            this.follow(used.target, Some(cause), search)
                        });
                    });
                } else if search.seen.insert(used.target) {
                    pending.push((used.target, Some(cause)));
                }
            }
        }
    }

    /// What a mention stands for, and whether more than its id or name may be read there.
    /// There is nothing if it only leads the way to a nested resource, or cannot lead to one.
    fn mention(&mut self, used: Use) -> Option<(Reference, bool)> {
        let mut reference = Reference { decl: used.target, indexed: None };
        let deployable = match &self.tree[used.target].kind {
            DeclKind::Resource(deployable) | DeclKind::Module(deployable) => deployable,
            DeclKind::Var { .. } => return Some((reference, false)),
            _ => return None,
        };
        let Some(expr) = used.expr else { return Some((reference, false)) };
        let mut operation = self.operation_on(expr);
        if let Some((indexed, inner)) = operation.filter(|_| deployable.header.is_some())
            && let ExprKind::Index { base, index, .. } = self.tree[indexed].kind
            && base == inner
        {
            reference.indexed = self.is_known_here(index).then_some(indexed);
            operation = self.operation_on(indexed);
        }
        let reads_state = match operation.map(|(outer, inner)| (&self.tree[outer].kind, inner)) {
            Some((ExprKind::Child { .. }, _)) => return None,
            _ if self.model.extension_type(used.target).is_some() => true,
            Some((ExprKind::Property { name, .. }, _)) => {
                !matches!(name.text.as_str(), "id" | "name" | "type" | "apiVersion")
            }
            Some((ExprKind::Call { base, .. }, inner)) => *base != Some(inner),
            Some((ExprKind::Object(_), inner)) => !self.is_parent_or_scope(operation?.0, inner),
            _ => true,
        };
        Some((reference, reads_state))
    }

    /// The expression around one, past parentheses and `!`, and its operand on the way there.
    fn operation_on(&self, mut inner: ExprId) -> Option<(ExprId, ExprId)> {
        loop {
            let outer = self.parents[inner.index()]?;
            match self.tree[outer].kind {
                ExprKind::Paren(_) | ExprKind::NonNull(_) => inner = outer,
                _ => return Some((outer, inner)),
            }
        }
    }

    fn is_parent_or_scope(&self, body: ExprId, value: ExprId) -> bool {
        let is_value_of = |key| self.tree.property(body, key).is_some_and(|it| it.value == value);
        self.parents[body.index()].is_none() && (is_value_of("parent") || is_value_of("scope"))
    }

    /// Whether an index can be computed where `dependsOn` is: it needs no inner loop's variable
    /// and no runtime value.
    fn is_known_here(&mut self, index: ExprId) -> bool {
        let (tree, mut is_bound) = (self.tree, true);
        tree.walk(index, &mut |expr| {
            if let Some(Symbol::Local(local)) = self.model.symbol(expr) {
                is_bound &= self.locals[local.index()].is_some()
                    || tree[index].span.contains(tree[local].span);
            }
            is_bound
        });
        is_bound && !self.watching_runtime(|this| this.expr(index)).1
    }
}
