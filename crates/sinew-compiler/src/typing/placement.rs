//! Expressions that ARM can express only in certain places: loops, secrets, lambda variables,
//! whole collections and the functions that differ on each run.

use rustc_hash::FxHashSet;
use sinew_source::Span;
use sinew_syntax::{BinaryOp, DeclId, DeclKind, ExprId, ExprKind, LocalId, Member};

use super::{Checker, resources};
use crate::builtins::functions::is_list_function;
use crate::model::Symbol;
use crate::types::{Role, Type};

#[derive(Clone, Copy)]
struct Place {
    decl: DeclId,
    loops: Loops,
    /// Within the body of a property's loop.
    is_in_property_loop: bool,
    allows_collection: bool,
    allows_secret: bool,
    allows_extension: bool,
    is_in_lambda: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loops {
    Refused,
    /// As the whole value of a variable or an output.
    Whole,
    /// Not here, but as the value of a property within.
    Below,
    /// As the value of this property of a resource or module.
    Property {
        has_fixed_key: bool,
    },
}

struct Placement<'c, 'a> {
    checker: &'c mut Checker<'a>,
    /// The module arguments that a key vault may fill.
    secret_slots: FxHashSet<ExprId>,
    lambda_variables: FxHashSet<LocalId>,
}

impl Checker<'_> {
    pub(super) fn check_placement(&mut self) {
        if self.model.is_parameters_file() {
            return;
        }
        let decls = self.tree.decl_ids();
        let mut placement = Placement {
            checker: self,
            secret_slots: FxHashSet::default(),
            lambda_variables: FxHashSet::default(),
        };
        decls.for_each(|decl| placement.declaration(decl));
    }
}

impl Placement<'_, '_> {
    fn declaration(&mut self, decl: DeclId) {
        let tree = self.checker.tree;
        let place = Place {
            decl,
            loops: Loops::Refused,
            is_in_property_loop: false,
            allows_collection: true,
            allows_secret: false,
            allows_extension: false,
            is_in_lambda: false,
        };
        match (&tree[decl].kind, tree[decl].value()) {
            (DeclKind::Resource(syntax) | DeclKind::Module(syntax), _) => {
                let head =
                    syntax.header.map(|header| header.source).into_iter().chain(syntax.condition);
                head.for_each(|expr| self.visit(expr, place));
                self.find_secret_slots(decl);
                for property in tree.properties(syntax.body) {
                    let key = tree.string(property.key);
                    let allows_collection =
                        syntax.header.is_none() || key.is_some_and(|it| it == "dependsOn");
                    let loops = Loops::Property { has_fixed_key: key.is_some() };
                    let allows_extension = matches!(tree[decl].kind, DeclKind::Module(_))
                        && key.is_some_and(|it| it == "extensionConfigs");
                    let place = Place { loops, allows_collection, allows_extension, ..place };
                    self.visit(property.value, place);
                }
            }
            (DeclKind::Var { value, .. } | DeclKind::Output { value, .. }, _) => {
                self.visit(*value, Place { loops: Loops::Whole, ..place });
            }
            (
                DeclKind::Param { .. } | DeclKind::Func(_) | DeclKind::Extension { .. },
                Some(value),
            ) => self.visit(value, place),
            _ => {}
        }
    }

    fn find_secret_slots(&mut self, module: DeclId) {
        let Checker { tree, model, .. } = *self.checker;
        let configs = model.body_property(module, "extensionConfigs").into_iter();
        let values =
            configs.flat_map(|it| tree.properties(it)).flat_map(|it| tree.properties(it.value));
        self.secret_slots.extend(values.map(|it| it.value).filter(|value| {
            let expected = &self.checker.expected[value.index()];
            expected.is_secure() || expected.is_unknown()
        }));
        let Some(given) = model.body_property(module, "params") else { return };
        let params = self.checker.interface_of(module).and_then(|it| it.params.as_object());
        let slots = tree.properties(tree.unwrap(given)).filter(|property| {
            let declared =
                params.zip(tree.string(property.key)).and_then(|(all, key)| all.property(key));
            declared.is_none_or(|it| {
                it.ty.is_unknown()
                    || it.ty.is_from_schema()
                    || matches!(it.ty.sole(), Some(Type::String { secure: true, .. }))
            })
        });
        self.secret_slots.extend(slots.map(|property| property.value));
    }

    fn visit(&mut self, expr: ExprId, mut place: Place) {
        let tree = self.checker.tree;
        place.allows_secret |= self.secret_slots.contains(&expr);
        let operand = Place { loops: Loops::Refused, allows_secret: false, ..place };
        let is_in_body = matches!(place.loops, Loops::Below | Loops::Property { .. });
        match &tree[expr].kind {
            ExprKind::Paren(inner) | ExprKind::NonNull(inner) => self.visit(*inner, place),
            ExprKind::For { header, body } => {
                self.check_loop(header.keyword, place);
                self.visit(header.source, Place { allows_collection: true, ..operand });
                let loops = if is_in_body { Loops::Below } else { Loops::Refused };
                self.visit(*body, Place { loops, is_in_property_loop: is_in_body, ..operand });
            }
            ExprKind::Array(items) if is_in_body => {
                items
                    .iter()
                    .for_each(|&item| self.visit(item, Place { loops: Loops::Below, ..operand }));
            }
            ExprKind::Object(members) if is_in_body => {
                members.iter().for_each(|member| match *member {
                    Member::Property(property) => {
                        self.visit(property.key, operand);
                        let loops =
                            Loops::Property { has_fixed_key: tree.string(property.key).is_some() };
                        self.visit(property.value, Place { loops, ..operand });
                    }
                    Member::Spread(value) => self.visit(value, operand),
                    Member::Resource(_) => {}
                })
            }
            kind @ (ExprKind::Ternary { .. } | ExprKind::Binary { op: BinaryOp::Coalesce, .. }) => {
                kind.for_each_child(|child| {
                    self.visit(child, Place { loops: Loops::Refused, ..place })
                });
            }
            ExprKind::Lambda { params, body } => {
                self.lambda_variables.extend(params);
                self.visit(*body, Place { is_in_lambda: true, ..operand });
            }
            ExprKind::Index { base, index, .. } => {
                self.visit(*base, Place { allows_collection: true, ..operand });
                self.visit(*index, operand);
            }
            ExprKind::Name(_) => self.check_name(expr, place),
            _ if self.checker.is_nameof(expr) => {}
            kind => {
                self.check_call(expr, place);
                if place.is_in_lambda {
                    self.check_lambda_use(expr);
                }
                kind.for_each_child(|child| self.visit(child, operand));
            }
        }
    }

    fn check_loop(&mut self, keyword: Span, place: Place) {
        let (code, message) = match place.loops {
            Loops::Refused | Loops::Below => ("BCP138", "a loop cannot stand here"),
            Loops::Property { .. } if place.is_in_property_loop => {
                ("BCP142", "a property's loop cannot stand within another")
            }
            Loops::Property { has_fixed_key: false } => {
                ("BCP143", "a property that is a loop cannot have an interpolated name")
            }
            Loops::Property { .. } | Loops::Whole => return,
        };
        self.checker.error(code, keyword, message);
        self.checker.help("make it the whole value of a variable, or use `map`");
    }

    fn check_name(&mut self, expr: ExprId, place: Place) {
        let Checker { tree, model, .. } = *self.checker;
        if matches!(model.symbol(expr), Some(Symbol::Extension(_))) && !place.allows_extension {
            let message = "an extension can be named only in a module's `extensionConfigs`";
            self.checker.error("BCP418", tree[expr].span, message);
        }
        let Some(Symbol::Decl(target)) = model.symbol(expr) else { return };
        let (name, span) = (&tree[target].name.text, tree[expr].span);
        let is_default = matches!(tree[place.decl].kind, DeclKind::Param { .. });
        if is_default && !matches!(tree[target].kind, DeclKind::Param { .. } | DeclKind::Func(_)) {
            self.checker.error(
                "BCP072",
                span,
                format!("a default can use other parameters, but not '{name}'"),
            );
        } else if !place.allows_collection
            && tree[target].deployable().is_some_and(|it| it.header.is_some())
        {
            self.checker.error(
                "BCP144",
                span,
                format!("the whole of '{name}' cannot be used within a loop"),
            );
            self.checker.help(format!("pick one, as in `{name}[i]`"));
        }
    }

    fn check_call(&mut self, expr: ExprId, place: Place) {
        let ExprKind::Call { base, name, .. } = &self.checker.tree[expr].kind else { return };
        let is_default = matches!(self.checker.tree[place.decl].kind, DeclKind::Param { .. });
        let is_builtin = self.checker.model.builtin_call(expr).is_some();
        let is_method =
            base.is_some_and(|base| matches!(self.checker.type_of(base).role(), Role::Resource(_)));
        let (code, rule) = match name.text.as_str() {
            "utcNow" | "newGuid" if is_builtin && !is_default => {
                ("BCP065", "can only be used in a parameter's default")
            }
            text if is_builtin && is_default && reads_resource(text) => {
                ("BCP066", "cannot be used in a parameter's default")
            }
            "getSecret" if is_method && !place.allows_secret => {
                ("BCP180", "can only be the value of a module's `@secure()` string parameter")
            }
            _ => return,
        };
        self.checker.error(code, name.span, format!("'{}' {rule}", name.text));
    }

    /// ARM must know what it reads from Azure before it evaluates any lambda.
    fn check_lambda_use(&mut self, expr: ExprId) {
        let Checker { tree, model, .. } = *self.checker;
        let (code, parts) = match (&tree[expr].kind, model.builtin_call(expr)) {
            (_, Some((name, args))) if reads_resource(&name.text) => ("BCP248", args),
            (
                ExprKind::Property { base, name, .. }
                | ExprKind::Call { base: Some(base), name, .. },
                None,
            ) => {
                let picked = self.checker.type_of(*base);
                match &tree[tree.unwrap(*base)].kind {
                    ExprKind::Index { index, .. }
                        if picked.is_deployable()
                            && !resources::is_known_at_start(picked.role(), &name.text) =>
                    {
                        ("BCP247", std::slice::from_ref(index))
                    }
                    _ => return,
                }
            }
            _ => return,
        };
        let mut used = None;
        for &part in parts {
            let mut own = Vec::new();
            tree.walk(part, &mut |inner| {
                match (&tree[inner].kind, model.symbol(inner)) {
                    (ExprKind::Lambda { params, .. }, _) => own.extend(params.iter().copied()),
                    (_, Some(Symbol::Local(local)))
                        if self.lambda_variables.contains(&local) && !own.contains(&local) =>
                    {
                        used.get_or_insert(inner);
                    }
                    _ => {}
                }
                used.is_none()
            });
        }
        if let Some(variable) = used {
            self.checker.error(
                code,
                tree[variable].span,
                "a lambda's variable cannot choose what is read from Azure",
            );
            self.checker.help("use a `for` loop instead");
        }
    }
}

/// Whether a built-in function asks Azure for a resource's state.
pub(super) fn reads_resource(function: &str) -> bool {
    function == "reference" || is_list_function(function)
}

impl Checker<'_> {
    /// Its argument is never evaluated.
    pub(super) fn is_nameof(&self, expr: ExprId) -> bool {
        self.model.builtin_call(expr).is_some_and(|(name, _)| name.text == "nameof")
    }
}
