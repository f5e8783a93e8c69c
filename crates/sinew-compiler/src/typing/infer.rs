//! The type of an expression, from the types of its parts.

use ecow::EcoString;
use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Loop, Member};

use super::Checker;
use crate::builtins;
use crate::model::{Namespace, Symbol};
use crate::types::{Export, Kinds, Literal, ObjectType, Property, Rest, Type};

/// A string that is computed to be longer than this is no longer followed as a literal.
pub(super) const MAX_COMPUTED_BYTES: usize = 4096;

impl Checker<'_> {
    /// Each expression is inferred once; later passes ask [`Self::type_of`].
    pub(super) fn infer(&mut self, id: ExprId) -> Type {
        let span = self.span(id);
        let ty = match (&self.tree[id].kind, self.model.symbol(id)) {
            (ExprKind::Call { base, name, args }, _) => self.call(id, *base, name, args),
            (ExprKind::Child { base, .. }, symbol) => {
                self.infer(*base);
                symbol.map_or(Type::Error, |symbol| self.reference(symbol, span))
            }
            (_, Some(symbol)) => self.reference(symbol, span),
            (ExprKind::Name(name), None) if builtins::is_known(name) => self.uncalled(name, span),
            (ExprKind::Name(_) | ExprKind::Error, _) => Type::Error,
            (ExprKind::Null, _) => Type::Null,
            (ExprKind::Bool(value), _) => Type::Literal(Literal::Bool(*value)),
            (ExprKind::Int(value), _) => Type::Literal(Literal::Int(*value)),
            (ExprKind::String(text), _) => Type::text(text.clone()),
            (ExprKind::Interpolation { texts, holes }, _) => self.interpolation(texts, holes),
            (ExprKind::Array(items), _) => self.array(items),
            (ExprKind::Spread(value), _) => self.spread(*value, Kinds::ARRAY),
            (ExprKind::Object(members), _) => self.object(members, span),
            (ExprKind::For { header, body }, _) => {
                let is_sound = self.open_loop(header);
                let item = self.infer(*body);
                if is_sound && !item.is_error() { Type::array_of(item) } else { Type::Error }
            }
            (ExprKind::Property { base, name, safe }, _) => {
                self.property_access(*base, name, *safe)
            }
            (&ExprKind::Index { base, index, safe, from_end }, _) => {
                self.index_access(base, index, safe, from_end)
            }
            (ExprKind::Lambda { body, .. }, _) => {
                self.infer(*body);
                self.fail("BCP242", span, "a lambda can only be an argument of a built-in function")
            }
            (ExprKind::Unary { op, operand }, _) => self.unary(*op, *operand, span),
            (ExprKind::Binary { op, left, right }, _) => self.binary(*op, *left, *right, span),
            (&ExprKind::Ternary { condition, then, otherwise }, _) => {
                self.ternary(condition, then, otherwise)
            }
            (ExprKind::NonNull(inner), _) => self.infer(*inner).non_null(),
            (ExprKind::Paren(inner), _) => self.infer(*inner),
        };
        self.exprs[id.index()] = ty.clone();
        ty
    }

    fn reference(&mut self, symbol: Symbol, span: Span) -> Type {
        match symbol {
            Symbol::Decl(decl) if matches!(self.tree[decl].kind, DeclKind::Func(_)) => {
                self.uncalled(&self.tree[decl].name.text, span)
            }
            Symbol::Decl(decl)
                if matches!(self.tree[decl].kind, DeclKind::ExtensionConfig { .. }) =>
            {
                self.fail("BCP063", span, "an extension's configuration cannot be read")
            }
            Symbol::Decl(decl) if self.decls[decl.index()].is_error() => {
                self.invalid_reference(decl, span)
            }
            Symbol::Decl(decl) => self.decls[decl.index()].clone(),
            Symbol::Local(local) => self.locals[local.index()].clone(),
            Symbol::Imported(index) => match self.import(index) {
                Some(Export::Value(ty)) => ty.clone(),
                Some(Export::Function(_)) => self.uncalled(&self.model.imports[index].name, span),
                _ => Type::Any,
            },
            Symbol::Extension(index) => self.extension_value(index),
            Symbol::Namespace(Namespace::Az) => ObjectType::new("az", [], Rest::Refused).into(),
            Symbol::Namespace(Namespace::Sys) => {
                let types = ["array", "bool", "int", "object", "string"];
                let types = types.map(|name| Property::optional(name, Type::Any));
                ObjectType::new("sys", types, Rest::Refused).into()
            }
            Symbol::Namespace(Namespace::This)
            | Symbol::Wildcard(_)
            | Symbol::Base(_)
            | Symbol::Unknown => Type::Any,
        }
    }

    fn uncalled(&mut self, name: &str, span: Span) -> Type {
        self.fail("BCP063", span, format!("'{name}' is a function, so it must be called"))
    }

    pub(super) fn invalid_reference(&mut self, decl: DeclId, span: Span) -> Type {
        let name = &self.tree[decl].name.text;
        self.fail("BCP062", span, format!("'{name}' has an error in its declaration"))
    }

    fn interpolation(&mut self, texts: &[EcoString], holes: &[ExprId]) -> Type {
        let mut known = texts.first().cloned();
        let mut is_sound = true;
        for (&hole, text) in holes.iter().zip(&texts[1..]) {
            let part = self.infer(hole);
            is_sound &= !part.is_error();
            known = known.filter(|so_far| so_far.len() < MAX_COMPUTED_BYTES).and_then(|so_far| {
                let part =
                    part.as_str().cloned().or_else(|| Some(part.as_int()?.to_string().into()))?;
                (part.len() < MAX_COMPUTED_BYTES).then(|| so_far + part + text.clone())
            });
        }
        if is_sound { known.map_or(Type::STRING, Type::text) } else { Type::Error }
    }

    fn array(&mut self, items: &[ExprId]) -> Type {
        let types: Vec<Type> = items.iter().map(|&item| self.infer(item)).collect();
        if types.iter().any(Type::is_error) {
            Type::Error
        } else if items.iter().any(|&item| matches!(self.tree[item].kind, ExprKind::Spread(_))) {
            Type::any_array()
        } else {
            Type::Tuple(types.into())
        }
    }

    fn spread(&mut self, value: ExprId, into: Kinds) -> Type {
        let ty = self.infer(value);
        if ty.may_be(into) {
            return ty;
        }
        self.fail(
            "BCP402",
            self.span(value),
            format!("`...` needs an {into} here, not `{}`", ty.outline()),
        )
    }

    fn object(&mut self, members: &[Member], span: Span) -> Type {
        let mut properties = Vec::with_capacity(members.len());
        let (mut is_sound, mut is_complete) = (!self.has_syntax_error(span), true);
        for member in members {
            match *member {
                Member::Property(sinew_syntax::Property { key, value }) => {
                    let (key_type, ty) = (self.infer(key), self.infer(value));
                    is_sound &= !key_type.is_error() && !ty.is_error();
                    match self.tree.string(key) {
                        Some(name) => properties.push(Property::required(name.clone(), ty)),
                        None => is_complete = false,
                    }
                }
                Member::Spread(value) => {
                    is_sound &= !self.spread(value, Kinds::OBJECT).is_error();
                    is_complete = false;
                }
                Member::Resource(_) => {}
            }
        }
        if members.is_empty() && is_sound {
            return self.empty_object.clone();
        }
        let written = properties.len();
        let object = ObjectType::new("object", properties, Rest::Refused);
        if object.properties().len() < written {
            let tree = self.tree;
            let keys = members.iter().filter_map(|member| match member {
                Member::Property(it) => Some((tree.string(it.key)?.as_str(), tree[it.key].span)),
                _ => None,
            });
            self.repeated_keys(keys.collect());
        }
        match (is_sound, is_complete) {
            (false, _) => Type::Error,
            (true, false) => Type::any_object(),
            (true, true) => object.into(),
        }
    }

    pub(super) fn repeated_keys(&mut self, mut keys: Vec<(&str, Span)>) {
        keys.sort_unstable();
        for (key, span) in keys.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1).flatten() {
            self.error("BCP025", *span, format!("the property '{key}' is given more than once"));
        }
    }

    /// Types a loop's variables, and says whether its source is free of errors.
    pub(super) fn open_loop(&mut self, header: &Loop) -> bool {
        let mut source = self.infer(header.source);
        if !source.may_be(Kinds::ARRAY) {
            let message = format!("a loop needs an array, not `{}`", source.outline());
            source = self.fail("BCP137", self.span(header.source), message);
        }
        self.locals[header.item.index()] =
            if source.is_error() { Type::Error } else { source.item() };
        self.loops.extend(header.index.into_iter().chain([header.item]).map(|it| (it, *header)));
        if let Some(index) = header.index {
            self.locals[index.index()] = Type::INT;
        }
        !source.is_error()
    }
}
