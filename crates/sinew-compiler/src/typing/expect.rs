//! Checks a value against the type that its place expects, part by part where it is written out.

use rustc_hash::FxHashSet;
use sinew_source::{Severity, Span};
use sinew_syntax::{DeclKind, ExprId, ExprKind, Member, Name};
use sinew_types::Flags;

use super::{Checker, access, resources};
use crate::model::Symbol;
use crate::spelling;
use crate::types::{Discriminated, Kinds, Misfit, ObjectType, Property, Rest, Role, Type};

/// A variable's value is checked again wherever it is used. These limits bound that work per file.
pub(super) const MAX_STEPS_THROUGH_VARIABLES: usize = 200_000;
const MAX_DEPTH_THROUGH_VARIABLES: u16 = 100;

/// The place where a value is expected.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    place: Place<'a>,
    /// Where a missing property is reported.
    anchor: Span,
    /// A fault is a warning, as where only a schema says what is expected.
    is_lenient: bool,
    /// One branch of a condition. The official compiler holds it to the outermost layer of the
    /// type alone, so a `null`, a broken limit and any fault within are warnings.
    is_branch: bool,
    /// The use of a variable whose value is being checked. Faults are reported there.
    via: Option<Span>,
    depth: u16,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Value,
    Argument,
    Item,
    Property(&'a Property),
}

impl<'a> Site<'a> {
    pub(super) fn value(anchor: Span) -> Self {
        Self {
            place: Place::Value,
            anchor,
            is_lenient: false,
            is_branch: false,
            via: None,
            depth: 0,
        }
    }

    pub(super) fn argument(anchor: Span) -> Self {
        Self { place: Place::Argument, ..Self::value(anchor) }
    }

    fn inner<'b>(self, place: Place<'b>, anchor: Span) -> Site<'b> {
        let Self { is_lenient, is_branch, via, depth, .. } = self;
        Site { place, anchor, is_lenient: is_lenient || is_branch, is_branch: false, via, depth }
    }

    fn lenient_if(self, is_lenient: bool) -> Self {
        Self { is_lenient: self.is_lenient || is_lenient, ..self }
    }
}

impl Checker<'_> {
    /// The value must have been inferred.
    pub(super) fn expect(&mut self, value: ExprId, target: &Type, site: Site) {
        if site.via.is_none() {
            self.expected[value.index()] = target.clone();
        }
        if target.is_unknown() {
            return;
        } else if self.type_of(value).is_unknown() {
            return self.expect_of_each_item(value, target, site.lenient_if(true));
        }
        let mut site = site.lenient_if(target.is_from_schema());
        if site.via.is_some() {
            if self.steps == 0 || site.depth == MAX_DEPTH_THROUGH_VARIABLES {
                return;
            }
            (self.steps, site.depth) = (self.steps - 1, site.depth + 1);
        }
        match (&self.tree[value].kind, target.sole()) {
            (ExprKind::Paren(inner), _) => self.expect(*inner, target, site),
            (&ExprKind::Ternary { condition, then, otherwise }, _) => {
                let chosen = self.type_of(condition).as_bool();
                for (branch, when) in [(then, true), (otherwise, false)] {
                    if chosen != Some(!when) {
                        self.expect(branch, target, Site { is_branch: true, ..site });
                    }
                }
            }
            (ExprKind::Object(_), Some(Type::Object(object))) => {
                self.expect_object(value, object, site)
            }
            (ExprKind::Object(_), Some(Type::Discriminated(union))) => {
                if let Some(variant) = self.choose_variant(value, union, site) {
                    self.expect_object(value, &variant, site);
                }
            }
            (ExprKind::Array(items), Some(array)) if array.may_be(Kinds::ARRAY) => {
                self.expect_type(value, target, site);
                self.expect_items(items, array, site);
            }
            (ExprKind::For { body, .. }, Some(Type::Array { item, .. })) => {
                self.expect(*body, item, site.inner(Place::Item, self.span(*body)));
            }
            _ => {
                if self.expect_type(value, target, site)
                    && self.type_of(value).may_be(Kinds::OBJECT.or(Kinds::ARRAY))
                    && let Some((variable, defined)) = self.written_in_variable(value)
                {
                    let (via, anchor) = (site.via.or(Some(self.span(value))), variable);
                    // An item may never be used, since its loop may be empty.
                    let is_item = !matches!(self.model.symbol(value), Some(Symbol::Decl(_)));
                    self.expect(defined, target, Site { via, anchor, ..site }.lenient_if(is_item));
                }
            }
        }
    }

    /// The items of a long list have no type in common, so `item.name` is tried on each of them.
    fn expect_of_each_item(&mut self, value: ExprId, target: &Type, site: Site) {
        if let ExprKind::Property { base, name, .. } = &self.tree[value].kind
            && let Some(Symbol::Local(local)) = self.model.symbol(*base)
            && let Some(header) = self.loops.get(&local).filter(|header| header.item == local)
            && let Type::Tuple(items) = self.type_of(header.source)
            && let Some(steps) = self.steps.checked_sub(items.len())
        {
            let mut parts = items.iter().filter_map(|it| it.as_object()?.property(&name.text));
            let is_wrong =
                |it: &&Property| it.ty.kinds() != Kinds::NONE && !it.ty.may_be(target.kinds());
            let wrong = parts.find(is_wrong).map(|it| it.ty.clone());
            self.steps = steps;
            wrong.iter().for_each(|given| self.mismatch(given, target, self.span(value), site));
        }
    }

    /// For a variable, or an item of one that is a loop: its name, and the value as it is written.
    fn written_in_variable(&self, value: ExprId) -> Option<(Span, ExprId)> {
        let variable = |expr: ExprId| {
            let Some(Symbol::Decl(decl)) = self.model.symbol(expr) else { return None };
            let DeclKind::Var { ty: None, value } = self.tree[decl].kind else { return None };
            (!self.model.is_cyclic(decl)).then_some((self.tree[decl].name.span, value))
        };
        let list = match (&self.tree[value].kind, self.model.symbol(value)) {
            (ExprKind::Index { base, .. }, None) => *base,
            (_, Some(Symbol::Local(local))) => {
                self.loops.get(&local).filter(|header| header.item == local)?.source
            }
            _ => return variable(value),
        };
        let (name, defined) = variable(list)?;
        let ExprKind::For { body, .. } = self.tree[defined].kind else { return None };
        Some((name, body))
    }

    fn fault(&mut self, site: Site, code: &str, span: Span, message: String) {
        let severity =
            if site.is_lenient || site.is_branch { Severity::Warning } else { Severity::Error };
        self.report(severity, code, site.via.unwrap_or(span), message);
        if site.via.is_some() {
            self.relate(span, "it comes from here");
        }
    }

    /// Says whether the value's outermost layer fits.
    fn expect_type(&mut self, value: ExprId, target: &Type, site: Site) -> bool {
        let given = self.type_of(value).clone();
        let Some(misfit) = given.misfit(target) else {
            // The official compiler does not measure the branches of a condition.
            if let Some((code, doubt)) =
                self.doubt_about_size(value, target).filter(|_| !site.is_branch)
            {
                self.fault(site.lenient_if(true), code, self.span(value), doubt);
            }
            return true;
        };
        let is_null = matches!(given, Type::Null);
        let is_optional = matches!(site.place, Place::Property(it) if !it.is_required());
        let (span, site) = (self.span(value), site.lenient_if(given.is_from_schema()));
        let (code, fault) = match misfit {
            _ if is_optional && (is_null || misfit == Misfit::MayBeNull) => return true,
            _ if misfit == Misfit::MayBeNull || (is_null && site.is_branch) => {
                let message = format!("expected `{target}`, but this may be null");
                self.fault(site.lenient_if(true), "BCP321", span, message);
                self.help("use `??` to give a default, or `!` if it is never null here");
                return false;
            }
            Misfit::TooLarge { max } => ("BCP327", format!("this must be at most {max}")),
            Misfit::TooSmall { min } => ("BCP328", format!("this must be at least {min}")),
            Misfit::TooLong { max } => ("BCP332", format!("the length must be at most {max}")),
            Misfit::TooShort { min } => ("BCP333", format!("the length must be at least {min}")),
            Misfit::Mismatch | Misfit::MayBeNull => {
                self.mismatch(&given, target, span, Site { is_branch: false, ..site });
                return false;
            }
        };
        self.fault(site, code, span, fault);
        false
    }

    fn mismatch(&mut self, given: &Type, target: &Type, span: Span, site: Site) {
        // A literal is shown only beside the literals that it should have been, never as a secret.
        let shown = if given.may_be(target.kinds()) { given.to_string() } else { given.outline() };
        let choices = target.members().into_iter().filter_map(|it| Some(it.as_str()?.as_str()));
        let nearest = given.as_str().and_then(|text| spelling::nearest_value(text, choices));
        let (code, subject) = match site.place {
            Place::Value => ("BCP033", String::new()),
            Place::Argument => ("BCP070", " for this argument".to_owned()),
            Place::Item => ("BCP034", " for an item".to_owned()),
            Place::Property(property) => {
                let is_slip = nearest.is_some() && property.is_required();
                (if is_slip { "BCP088" } else { "BCP036" }, format!(" for '{}'", property.name))
            }
        };
        self.fault(site, code, span, format!("expected `{target}`{subject}, not `{shown}`"));
        nearest.into_iter().for_each(|nearest| self.help(format!("did you mean '{nearest}'?")));
    }

    fn expect_items(&mut self, items: &[ExprId], array: &Type, site: Site) {
        for (position, &item) in items.iter().enumerate() {
            let is_spread = matches!(self.tree[item].kind, ExprKind::Spread(_));
            let target = match array {
                Type::Array { .. } if is_spread => continue,
                Type::Array { item, .. } => item,
                Type::Tuple(targets) if position < targets.len() && !is_spread => {
                    &targets[position]
                }
                _ => return,
            };
            self.expect(item, target, site.inner(Place::Item, self.span(item)));
        }
    }

    /// The variant that an object literal selects. `None` if it selects none, which is reported.
    pub(super) fn choose_variant(
        &mut self,
        object: ExprId,
        union: &Discriminated,
        site: Site,
    ) -> Option<ObjectType> {
        let Some(tag) = self.tree.property(object, &union.key) else {
            if self.has_unknown_keys(object) {
                return Some(union.undecided());
            }
            let message = format!("'{}' is missing; it must be `{}`", union.key, union.keys());
            self.fault(site, "BCP078", site.anchor, message);
            return None;
        };
        let given = self.type_of(tag.value).clone();
        let Some(value) = given.as_str() else {
            // A name that starts with its parent's is no concern of the official compiler.
            let is_path = matches!(&self.tree[tag.value].kind, ExprKind::Interpolation { texts, .. } if texts.iter().any(|it| it.contains('/')));
            if !is_path
                && !given.is_unknown()
                && given.members().iter().all(|it| it.as_str().is_none())
            {
                let message = format!("'{}' is computed, so this object is not checked", union.key);
                self.fault(site.lenient_if(true), "BCP225", self.span(tag.value), message);
            }
            return Some(union.undecided());
        };
        union.variant(value).or_else(|| {
            let key = Property::required(union.key.clone(), union.keys());
            let site = site
                .inner(Place::Property(&key), site.anchor)
                .lenient_if(union.base.role == Role::Schema);
            self.mismatch(&given, &key.ty, self.span(tag.value), site);
            None
        })
    }

    fn has_unknown_keys(&self, object: ExprId) -> bool {
        self.tree.members(object).iter().any(|member| match member {
            Member::Property(property) => self.tree.string(property.key).is_none(),
            Member::Spread(_) => true,
            Member::Resource(_) => false,
        })
    }

    pub(super) fn expect_object(&mut self, value: ExprId, object: &ObjectType, site: Site) {
        let tree = self.tree;
        let keys = tree.properties(value).filter_map(|it| Some(tree.string(it.key)?.as_str()));
        let given: FxHashSet<&str> = keys.collect();
        if !self.has_unknown_keys(value) {
            self.expect_required(object, &given, site);
        }
        // A spread may replace whatever stands before it.
        let members = tree.members(value).rsplit(|it| matches!(it, Member::Spread(_))).next();
        for member in members.unwrap_or_default() {
            let Member::Property(written) = member else { continue };
            let Some(text) = tree.string(written.key) else { continue };
            let name = Name { text: text.clone(), span: self.span(written.key) };
            let unlisted;
            let property = match (object.property(text), &object.rest) {
                (Some(property), _) => property,
                (None, Rest::Typed(rest)) => {
                    unlisted = Property::required(text.clone(), rest.clone());
                    &unlisted
                }
                (None, _) => {
                    self.unexpected_property(object, &name, written.value, &given, site);
                    continue;
                }
            };
            let site = site.inner(Place::Property(property), name.span);
            if property.flags.has(Flags::READ_ONLY) {
                let site = site.lenient_if(property.ty.is_from_schema());
                self.fault(site, "BCP073", name.span, format!("'{text}' is read-only"));
            } else {
                self.expect(written.value, &property.ty, site);
            }
        }
    }

    fn expect_required(&mut self, object: &ObjectType, given: &FxHashSet<&str>, site: Site) {
        let is_missing = |it: &&Property| !given.contains(it.name.as_str()) && it.is_required();
        let missing: Vec<&Property> = object.properties().iter().filter(is_missing).collect();
        if missing.is_empty() {
            return;
        }
        let is_resource = matches!(object.role, Role::Resource(_));
        let site = site.lenient_if(is_resource && missing.iter().all(|it| it.name != "name"));
        let names: Vec<String> = missing.iter().map(|it| format!("'{}'", it.name)).collect();
        let verb = if names.len() == 1 { "is" } else { "are" };
        self.fault(
            site,
            "BCP035",
            site.anchor,
            format!("{} {verb} required but missing", names.join(", ")),
        );
    }

    fn unexpected_property(
        &mut self,
        object: &ObjectType,
        name: &Name,
        value: ExprId,
        given: &FxHashSet<&str>,
        site: Site,
    ) {
        if let Some(common) = resources::unlisted_property(object, &name.text) {
            self.undeclared_property(object, name);
            if self.type_of(value).may_be(common.kinds()) {
                self.expect(value, &common, site.inner(Place::Value, name.span));
            }
            return;
        }
        let is_free =
            |it: &&Property| !it.flags.has(Flags::READ_ONLY) && !given.contains(it.name.as_str());
        let free: Vec<&str> =
            object.properties().iter().filter(is_free).map(|it| it.name.as_str()).collect();
        let (is_slip, help) = access::suggest_property(&name.text, &free);
        let site = site.lenient_if(matches!(object.rest, Rest::Doubted));
        let message = format!("'{}' is not allowed in `{}`", name.text, object.name);
        self.fault(site, if is_slip { "BCP089" } else { "BCP037" }, name.span, message);
        help.into_iter().for_each(|help| self.help(help));
    }
}
