//! Resource ids as lists of segments, however a template spells them.

use sinew_arm::TargetScope;

use crate::model::{Evaluation, Place, Resource, Setting, lower};
use crate::symbols::Symbols;
use crate::term::{Op, Term};

/// How many terms are looked into for one id.
const MAX_STEPS: usize = 400;
/// No type has more segments.
const MAX_NAMES: usize = 12;

pub(super) const GROUPS: &str = "Microsoft.Resources/resourceGroups";
pub(super) const MANAGEMENT_GROUPS: &str = "Microsoft.Management/managementGroups";

#[derive(Clone, Copy)]
pub(crate) struct Ids<'s> {
    pub symbols: &'s Symbols,
    setting: Setting,
}

/// An id, taken apart at its last `providers`.
pub(super) struct Parts<'t> {
    pub container: &'t [Term],
    pub resource_type: String,
    pub names: Vec<Term>,
}

impl<'s> Ids<'s> {
    pub(crate) fn new(symbols: &'s Symbols, setting: Setting) -> Self {
        Self { symbols, setting }
    }

    /// What stands between the slashes. A variable is opened only if it has some.
    pub(super) fn split(self, term: &Term) -> Vec<Term> {
        let mut segments = vec![Vec::new()];
        for piece in self.pieces(term, &mut { MAX_STEPS }) {
            let parts = match piece.as_text() {
                Some(text) => text.split('/').map(Term::text).collect(),
                None => vec![piece],
            };
            let mut parts = parts.into_iter();
            segments.last_mut().into_iter().for_each(|last| last.extend(parts.next()));
            segments.extend(parts.map(|part| vec![part]));
        }
        segments.into_iter().map(Term::joined_bare).collect()
    }

    pub(super) fn segments(self, term: &Term) -> Vec<Term> {
        self.split(term).into_iter().filter(|it| !it.is_word("")).collect()
    }

    /// A call that makes an id, as the text that it gives.
    pub(crate) fn spelt_out(self, call: &Term) -> Option<Term> {
        self.made(call, &mut { MAX_STEPS }).map(Term::joined)
    }

    fn pieces(self, term: &Term, steps: &mut usize) -> Vec<Term> {
        let Some(left) = steps.checked_sub(1) else { return vec![term.clone()] };
        *steps = left;
        if term.op == Op::Interpolation {
            return term.args.iter().flat_map(|part| self.pieces(part, steps)).collect();
        }
        if let Op::Deferred(_) = term.op {
            let marked = |piece: Term| match piece
                .any(&|it| it.as_call().is_some_and(|it| it.1.is_empty()))
            {
                true => Term::new(term.op.clone(), [piece]),
                false => piece,
            };
            return self.pieces(&term.args[0], steps).into_iter().map(marked).collect();
        }
        let item = self.symbols.item_of_loop(term);
        let value = item.as_ref().unwrap_or_else(|| self.symbols.resolved(term));
        let opened = match std::ptr::eq(value, term) {
            true => self.made(term, steps),
            false => Some(self.pieces(value, steps)).filter(|all| all.iter().any(has_slash)),
        };
        opened.unwrap_or_else(|| vec![term.clone()])
    }

    /// The pieces of what a function for ids gives.
    fn made(self, term: &Term, steps: &mut usize) -> Option<Vec<Term>> {
        if let Some((scope, _)) = term.as_access().filter(|it| it.1.is_word("id")) {
            let levels = [
                TargetScope::ResourceGroup,
                TargetScope::Subscription,
                TargetScope::ManagementGroup,
            ];
            let level = levels.into_iter().find(|it| scope.as_call() == Some((it.function(), &[])));
            return Some(slashed(current(level?)));
        }
        let (function, args) = term.as_call().filter(|it| it.0.ends_with("esourceId"))?;
        let is_type = |it: &Term| has_slash(&self.symbols.normal(it));
        let at =
            if function == "extensionResourceId" { 1 } else { args.iter().position(is_type)? };
        let level = match self.setting.evaluation {
            Evaluation::OuterElsewhere(level) => level,
            _ => self.setting.level,
        };
        let has_subscription =
            matches!(level, TargetScope::Subscription | TargetScope::ResourceGroup);
        let scope = match (function, args.get(..at)?) {
            ("extensionResourceId", [scope]) => self.pieces(scope, steps),
            ("resourceId", [id, name]) => slashed(group(id, name)),
            ("resourceId", [name]) if has_subscription => slashed(group(&own_subscription(), name)),
            ("resourceId" | "subscriptionResourceId", [id]) => slashed(subscription(id)),
            ("resourceId", []) if has_subscription => slashed(current(level)),
            ("subscriptionResourceId", []) if has_subscription => {
                slashed(current(TargetScope::Subscription))
            }
            ("managementGroupResourceId", [name]) => slashed(management_group(name)),
            ("managementGroupResourceId", []) => slashed(current(TargetScope::ManagementGroup)),
            (_, []) => Vec::new(),
            _ => return None,
        };
        let own = relative(self.symbols.normal(args.get(at)?).as_text()?, &args[at + 1..])?;
        Some(scope.into_iter().chain(slashed(own)).collect())
    }

    /// Where the template is deployed.
    pub(super) fn own(self) -> Vec<Term> {
        let marked = |segment: Term| match self.setting.evaluation {
            Evaluation::OuterElsewhere(_) if segment.as_text().is_none() => {
                Term::new(Op::Deferred(self.setting.number), [segment])
            }
            _ => segment,
        };
        current(self.setting.level).into_iter().map(marked).collect()
    }

    pub(crate) fn is_own(self, container: &[Term]) -> bool {
        self.are_alike(container, &self.own())
    }

    pub(super) fn are_alike(self, one: &[Term], other: &[Term]) -> bool {
        one.iter().map(|it| self.loose(it)).eq(other.iter().map(|it| self.loose(it)))
    }

    /// What a resource with these properties lies in.
    pub(crate) fn container(self, place: &Place) -> Vec<Term> {
        let own = self.own();
        let own_id = own.get(1).filter(|_| own[0].is_word("subscriptions"));
        let base = match (&place.subscription, &place.group) {
            (None, None) => own.clone(),
            (Some(id), None) => subscription(id),
            (id, Some(name)) => group(id.as_ref().or(own_id).unwrap_or(&own_subscription()), name),
        };
        let Some(scope) = place.scope.as_ref().map(|it| self.segments(it)) else { return base };
        let starts = |word| scope.first().is_some_and(|it| it.is_word(word));
        let is_relative = scope.first().and_then(Term::as_text).is_some_and(|it| it.contains('.'));
        let start = match is_relative {
            true if starts("Microsoft.Management") => vec![Term::text("providers")],
            true => [base, vec![Term::text("providers")]].concat(),
            false => Vec::new(),
        };
        [start, scope].concat()
    }

    /// That of a deployment with these properties.
    pub(crate) fn level_of(self, place: &Place) -> TargetScope {
        match &self.container(place)[..] {
            [] => TargetScope::Tenant,
            [first, _] if first.is_word("subscriptions") => TargetScope::Subscription,
            [first, ..] if first.is_word("subscriptions") => TargetScope::ResourceGroup,
            _ => TargetScope::ManagementGroup,
        }
    }

    /// Its id in the plainest spelling, and then as the compiler spells that of a child.
    pub(super) fn paths(self, resource: &Resource) -> Vec<Vec<Term>> {
        let (container, count) =
            (self.container(&resource.place), resource.resource_type.matches('/').count());
        let split = Term::call("split", [resource.name.clone(), Term::text("/")]);
        let picked = (0..count as i64).map(|at| split.clone().index(Op::Int(at).into()));
        let others = match count {
            2..=MAX_NAMES => picked.collect(),
            _ => vec![resource.name.clone()],
        };
        let path = |names: &Vec<Term>| {
            Some([container.clone(), relative(&resource.resource_type, names)?].concat())
        };
        let mut paths =
            Vec::from_iter([self.segments(&resource.name), others].iter().filter_map(path));
        paths.dedup();
        paths
    }

    /// A segment without what makes no difference to an id.
    pub(super) fn loose(self, segment: &Term) -> Term {
        fn caseless(term: Term) -> Term {
            match (&term.op, term.as_call()) {
                (Op::Text(text), _) => Term::text(lower(text)),
                (Op::Interpolation, _) => Term::joined(term.args.into_iter().map(caseless)),
                (_, Some(("toLower" | "toUpper", [inner]))) => caseless(inner.clone()),
                _ => term,
            }
        }
        Term::joined_bare([caseless(self.symbols.normal(segment))])
    }
}

impl<'t> Parts<'t> {
    pub(super) fn of(path: &'t [Term]) -> Option<Self> {
        let at = last_provider(path)?;
        let (namespace, rest) = path[at + 1..].split_first()?;
        let (pairs, []) = rest.as_chunks::<2>() else { return None };
        let kinds = [namespace].into_iter().chain(pairs.iter().map(|[kind, _]| kind));
        let resource_type = kinds.map(Term::as_text).collect::<Option<Vec<_>>>()?.join("/");
        let names = Vec::from_iter(pairs.iter().map(|[_, name]| name.clone()));
        (!names.is_empty()).then_some(Self { container: &path[..at], resource_type, names })
    }

    pub(super) fn name(&self) -> Term {
        Term::joined_bare(slashed(self.names.clone()).into_iter().skip(1))
    }
}

pub(super) fn last_provider(path: &[Term]) -> Option<usize> {
    (0..path.len()).step_by(2).rfind(|at| path[*at].is_word("providers"))
}

/// Each segment after a slash.
pub(super) fn slashed(segments: Vec<Term>) -> Vec<Term> {
    segments.into_iter().flat_map(|it| [Term::text("/"), it]).collect()
}

pub(super) fn relative(resource_type: &str, names: &[Term]) -> Option<Vec<Term>> {
    let mut kinds = resource_type.split('/').filter(|it| !it.is_empty()).map(Term::text);
    let start = [Term::text("providers"), kinds.next()?];
    (kinds.clone().count() == names.len()).then(|| {
        start
            .into_iter()
            .chain(kinds.zip(names.iter().cloned()).flat_map(<[Term; 2]>::from))
            .collect()
    })
}

fn has_slash(piece: &Term) -> bool {
    piece.as_text().is_some_and(|text| text.contains('/'))
}

fn current(level: TargetScope) -> Vec<Term> {
    let name = Term::call(level.function(), []).member("name");
    match level {
        TargetScope::Tenant => Vec::new(),
        TargetScope::ManagementGroup => management_group(&name),
        TargetScope::Subscription => subscription(&own_subscription()),
        TargetScope::ResourceGroup => group(&own_subscription(), &name),
    }
}

fn own_subscription() -> Term {
    Term::call("subscription", []).member("subscriptionId")
}

fn subscription(id: &Term) -> Vec<Term> {
    vec![Term::text("subscriptions"), id.clone()]
}

fn group(id: &Term, name: &Term) -> Vec<Term> {
    [subscription(id), vec![Term::text("resourceGroups"), name.clone()]].concat()
}

fn management_group(name: &Term) -> Vec<Term> {
    relative(MANAGEMENT_GROUPS, std::slice::from_ref(name)).unwrap_or_default()
}
