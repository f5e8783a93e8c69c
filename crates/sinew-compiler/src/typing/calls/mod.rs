//! Calls of built-in functions, of the user's own, and of a resource's.

mod fold;
mod results;

use std::ops::RangeInclusive;
use std::sync::Arc;

use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Name};

use super::Checker;
use super::expect::Site;
use crate::builtins::functions::{
    self, Overload, PARAMETERS_FILE_FUNCTIONS, Param, Takes, is_list_function,
};
use crate::model::{Namespace, Symbol};
use crate::spelling;
use crate::types::{Export, Kinds, Role, Signature, Type, View};

pub(crate) const VAULT: &str = "Microsoft.KeyVault/vaults";

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        id: ExprId,
        base: Option<ExprId>,
        name: &Name,
        args: &[ExprId],
    ) -> Type {
        let result = match (self.model.symbol(id), base.map(|base| (base, self.model.symbol(base))))
        {
            _ if name.text.is_empty() => Err(Type::Error),
            (Some(symbol), _) => {
                self.callee(symbol, name).map(|it| self.user_call(&it, name, args))
            }
            (None, None) => self.overloads(None, name).map(|it| self.resolve(id, it, name, args)),
            (None, Some((_, Some(Symbol::Namespace(Namespace::This) | Symbol::Wildcard(_))))) => {
                Err(Type::Any)
            }
            (None, Some((_, Some(Symbol::Namespace(namespace))))) => {
                let namespace = if namespace == Namespace::Az { "az" } else { "sys" };
                self.overloads(Some(namespace), name).map(|it| self.resolve(id, it, name, args))
            }
            (None, Some((base, _))) => {
                self.method(base, name).map(|(overloads, returns)| {
                    match self.resolve(id, overloads, name, args) {
                        Type::Any => returns,
                        other => other,
                    }
                })
            }
        };
        // Without a signature, each argument is only checked for errors of its own.
        result.unwrap_or_else(|ty| {
            args.iter().for_each(|&arg| self.infer_argument(arg, &[], &Type::Any));
            ty
        })
    }

    /// On failure, `Err` holds the type to give the call.
    fn callee(&mut self, symbol: Symbol, name: &Name) -> Result<Arc<Signature>, Type> {
        match symbol {
            Symbol::Decl(decl) if matches!(self.tree[decl].kind, DeclKind::Func(_)) => {
                self.functions.get(&decl).cloned().ok_or(Type::Any)
            }
            Symbol::Imported(index) => match self.import(index) {
                Some(Export::Function(signature)) => Ok(Arc::clone(signature)),
                _ => Err(Type::Any),
            },
            Symbol::Unknown => Err(Type::Any),
            _ if !functions::overloads(None, &name.text).is_empty() => {
                let is_az = functions::overloads(Some("sys"), &name.text).is_empty();
                let message =
                    format!("'{}' is declared in this file, and hides the function", name.text);
                self.error("BCP265", name.span, message);
                self.help(format!("write `{}.{}(…)`", if is_az { "az" } else { "sys" }, name.text));
                Err(Type::Error)
            }
            _ => Err(self.fail("BCP059", name.span, format!("'{}' is not a function", name.text))),
        }
    }

    fn user_call(&mut self, signature: &Signature, name: &Name, args: &[ExprId]) -> Type {
        args.iter().for_each(|&arg| drop(self.infer(arg)));
        if args.last().is_some_and(|last| matches!(self.tree[*last].kind, ExprKind::Error)) {
            return Type::Error;
        }
        let most = signature.params.len();
        let least =
            signature.params.iter().rposition(|it| !it.is_nullable()).map_or(0, |last| last + 1);
        if !(least..=most).contains(&args.len()) {
            return self.wrong_count(&name.text, &(least..=most), args.len(), name.span);
        }
        for (&arg, param) in args.iter().zip(&signature.params) {
            self.expect(arg, param, Site::argument(self.span(arg)));
        }
        signature.returns.clone()
    }

    fn overloads(
        &mut self,
        namespace: Option<&str>,
        name: &Name,
    ) -> Result<&'static [Overload], Type> {
        let text = name.text.as_str();
        let overloads = functions::overloads(namespace, text);
        if PARAMETERS_FILE_FUNCTIONS.contains(&text) && !self.model.is_parameters_file() {
            self.error("BCP057", name.span, format!("'{text}' exists only in .bicepparam files"));
        } else if !overloads.is_empty() {
            return Ok(overloads);
        } else if let Some((code, instead)) = functions::replaced(text) {
            self.error(code, name.span, format!("Bicep has no function '{text}'"));
            self.help(format!("write {instead}"));
        } else if let Some(namespace) = namespace {
            self.error("BCP107", name.span, format!("'{namespace}' has no function '{text}'"));
        } else {
            self.unknown_function(name, functions::names(None));
        }
        Err(Type::Error)
    }

    pub(super) fn unknown_function(
        &mut self,
        name: &Name,
        known: impl Iterator<Item = &'static str>,
    ) {
        let nearest = spelling::nearest(&name.text, known);
        let code = if nearest.is_some() { "BCP082" } else { "BCP057" };
        self.error(code, name.span, format!("there is no function '{}'", name.text));
        nearest.into_iter().for_each(|nearest| self.help(format!("did you mean '{nearest}'?")));
    }

    /// The forms of `base.name(…)`, and what it returns if they do not say.
    fn method(&mut self, base: ExprId, name: &Name) -> Result<(&'static [Overload], Type), Type> {
        let receiver = self.infer(base);
        let found = match receiver.role() {
            Role::Resource(decl) => self.action(decl, &name.text),
            // Its arguments are not described to the checker.
            Role::ExtensionResource(decl)
                if let Some(result) = self.extension_action(decl, name) =>
            {
                return Err(result);
            }
            _ if receiver.is_error() => return Err(Type::Error),
            _ if receiver.is_unknown() || receiver.is_deployable() && receiver.sole().is_none() => {
                return Err(Type::Any);
            }
            _ => None,
        };
        found.ok_or_else(|| {
            let code = if receiver.may_be(Kinds::OBJECT) { "BCP109" } else { "BCP067" };
            let owner =
                receiver.as_object().map_or_else(|| receiver.outline(), |it| it.name.to_string());
            self.fail(code, name.span, format!("`{owner}` has no function '{}'", name.text))
        })
    }

    fn extension_action(&self, decl: DeclId, name: &Name) -> Option<Type> {
        let ty = self.model.extension_type(decl)?;
        let action =
            ty.schema.functions.iter().find(|it| it.name.eq_ignore_ascii_case(&name.text))?;
        Some(Type::of_schema(&ty.nodes, action.output, View::Resource))
    }

    fn action(&self, decl: DeclId, name: &str) -> Option<(&'static [Overload], Type)> {
        let resource = self.model.resource(decl)?;
        if name == "getSecret" && resource.ty.as_ref()?.is(VAULT) {
            return Some((functions::VAULT_SECRET, Type::Any));
        }
        let Some((schemas, schema)) = self.schemas.zip(resource.schema.as_ref()) else {
            return Some((functions::ACTION, Type::Any));
        };
        match schema.functions.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
            Some(it) => {
                Some((functions::ACTION, Type::of_schema(schemas, it.output, View::Resource)))
            }
            None => is_list_function(name).then_some((functions::ACTION, Type::Any)),
        }
    }

    fn resolve(
        &mut self,
        id: ExprId,
        overloads: &[Overload],
        name: &Name,
        args: &[ExprId],
    ) -> Type {
        for (position, &arg) in args.iter().enumerate() {
            match overloads[0].param(position) {
                Param::Lambda { takes, .. } => {
                    self.infer_argument(arg, takes, &self.type_of(args[0]).item())
                }
                Param::Value(_) => drop(self.infer(arg)),
            }
        }
        let mut candidates: Vec<&Overload> =
            overloads.iter().filter(|it| it.arity.contains(&args.len())).collect();
        if args.iter().any(|&arg| self.type_of(arg).is_error()) {
            return Type::Error;
        } else if candidates.is_empty() {
            return self.wrong_count(&name.text, &overloads[0].arity, args.len(), name.span);
        }
        for (position, &arg) in args.iter().enumerate() {
            let (fitting, others): (Vec<_>, Vec<_>) =
                candidates.into_iter().partition(|it| self.accepts(it.param(position), arg));
            if fitting.is_empty() {
                return self
                    .refuse_argument(arg, others.iter().map(|it| it.param(position)).collect());
            }
            candidates = fitting;
        }
        if let Some(literal) = self.fold(overloads[0].name, args) {
            literal
        } else if candidates.iter().all(|it| it.returns == candidates[0].returns) {
            self.result(id, candidates[0].returns, name, args)
        } else {
            Type::Any
        }
    }

    /// Infers an argument that may be a lambda, whose type is then that of its body.
    fn infer_argument(&mut self, arg: ExprId, takes: &[Takes], item: &Type) {
        let ExprKind::Lambda { params, body } = &self.tree[self.tree.unwrap(arg)].kind else {
            return drop(self.infer(arg));
        };
        for (local, takes) in params.iter().zip(takes) {
            self.locals[local.index()] = match takes {
                Takes::Item => item.clone(),
                Takes::Index => Type::INT,
                Takes::Anything => Type::Any,
            };
        }
        self.exprs[arg.index()] = self.infer(*body);
    }

    fn accepts(&self, param: Param, arg: ExprId) -> bool {
        let given = self.type_of(arg);
        match (param, &self.tree[self.tree.unwrap(arg)].kind) {
            (Param::Value(kinds), _) => {
                given.may_be(kinds) || given.kinds() == Kinds::NONE || given.is_from_schema()
            }
            (Param::Lambda { takes, least, gives }, ExprKind::Lambda { params, .. }) => {
                let fits = |member: &&Type| member.may_be(gives) || matches!(member, Type::Null);
                (least..=takes.len()).contains(&params.len())
                    && (given.is_from_schema() || given.members().iter().all(fits))
            }
            (Param::Lambda { .. }, _) => false,
        }
    }

    fn refuse_argument(&mut self, arg: ExprId, params: Vec<Param>) -> Type {
        let mut wanted = Kinds::NONE;
        for param in &params {
            match *param {
                Param::Value(kinds) => wanted = wanted.or(kinds),
                Param::Lambda { takes, least, gives } => {
                    let takes = count(&(least..=takes.len()));
                    return self.fail(
                        "BCP070",
                        self.span(arg),
                        format!("expected a lambda that takes {takes} and gives `{gives}`"),
                    );
                }
            }
        }
        self.wrong_argument(if params.len() > 1 { "BCP048" } else { "BCP070" }, arg, wanted)
    }

    pub(super) fn wrong_argument(&mut self, code: &str, arg: ExprId, wanted: Kinds) -> Type {
        let given = self.type_of(arg).outline();
        self.fail(
            code,
            self.span(arg),
            format!("expected `{wanted}` for this argument, not `{given}`"),
        )
    }

    pub(super) fn wrong_count(
        &mut self,
        name: &str,
        arity: &RangeInclusive<usize>,
        given: usize,
        span: Span,
    ) -> Type {
        self.fail("BCP071", span, format!("'{name}' takes {}, not {given}", count(arity)))
    }
}

fn count(arity: &RangeInclusive<usize>) -> String {
    let plural = |number| if number == 1 { "argument" } else { "arguments" };
    match (*arity.start(), *arity.end()) {
        (least, usize::MAX) => format!("at least {least} {}", plural(least)),
        (least, most) if least == most => format!("{least} {}", plural(least)),
        (least, most) => format!("{least} to {most} arguments"),
    }
}
