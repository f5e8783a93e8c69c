use super::{Parsed, Parser, fail};
use crate::TokenKind::{self, *};
use crate::{TypeId, TypeKind, TypeMember};

impl Parser {
    pub(super) fn type_or_error(&mut self, stops: &[TokenKind]) -> TypeId {
        let start = self.token().span;
        self.recover(stops, Self::union).unwrap_or_else(|| self.ty(start, TypeKind::Error))
    }

    fn union(&mut self) -> Parsed<TypeId> {
        self.nested(|parser| {
            let start = parser.token().span;
            let is_union = parser.eat_below(Pipe);
            let mut members = vec![parser.postfix_type()?];
            while parser.eat_below(Pipe) {
                if !parser.is_declaration_below() {
                    parser.skip_newlines();
                }
                members.push(parser.postfix_type()?);
            }
            Ok(match members[..] {
                [only] if !is_union => only,
                _ => parser.ty(start, TypeKind::Union(members)),
            })
        })
    }

    fn postfix_type(&mut self) -> Parsed<TypeId> {
        let start = self.token().span;
        let kind = self.primary_type()?;
        let mut base = self.ty(start, kind);
        loop {
            let kind = if self.eat(LeftBracket) {
                self.bracketed_type(base)?
            } else if self.eat(Dot) {
                match self.eat(Star) {
                    true => TypeKind::AdditionalProperties(base),
                    false => {
                        TypeKind::Property { base, name: self.name_or_missing("BCP020", "a name") }
                    }
                }
            } else if self.eat(Less) {
                let args = self.arguments(Greater, Self::union)?;
                TypeKind::Generic { base, args: args.into_iter().flatten().collect() }
            } else if self.eat(Question) {
                TypeKind::Nullable(base)
            } else if self.eat(Bang) {
                TypeKind::NonNull(base)
            } else {
                return Ok(base);
            };
            base = self.ty(start, kind);
        }
    }

    fn bracketed_type(&mut self, base: TypeId) -> Parsed<TypeKind> {
        let kind = match self.kind() {
            Star => {
                self.bump();
                TypeKind::Items(base)
            }
            Integer => {
                let digits = self.bump();
                TypeKind::Index { base, index: self.tree.text(digits).parse().unwrap_or(u32::MAX) }
            }
            String => TypeKind::Property { base, name: self.key("BCP020", "a name")? },
            _ => TypeKind::Array(base),
        };
        self.expect(RightBracket, "`]`")?;
        Ok(kind)
    }

    fn primary_type(&mut self) -> Parsed<TypeKind> {
        if self.is_at_literal() || matches!(self.kind(), Bang | Minus) {
            return Ok(TypeKind::Literal(self.prefixed(Self::literal)?));
        }
        if self.eat(LeftBrace) {
            let members = self.items(RightBrace, |parser| parser.type_member(RightBrace));
            return Ok(TypeKind::Object(members));
        }
        if self.eat(LeftBracket) {
            let members = self.items(RightBracket, |parser| parser.type_member(RightBracket));
            return Ok(TypeKind::Tuple(members));
        }
        if self.eat(LeftParen) {
            self.skip_newlines();
            let inner = self.union()?;
            return match self.eat_below(RightParen) {
                true => Ok(TypeKind::Paren(inner)),
                false => fail("BCP018", "`)`"),
            };
        }
        if self.word() == "resource" && matches!(self.kind_at(self.at + 1), String | Assign) {
            self.bump();
            return Ok(TypeKind::Resource((self.kind() == String).then(|| self.string())));
        }
        Ok(TypeKind::Name(self.name("BCP279", "a type")?))
    }

    fn type_member(&mut self, close: TokenKind) -> Parsed<TypeMember> {
        let start = self.token().span;
        let decorators = self.decorators();
        let mut key = None;
        if close == RightBrace {
            if !self.eat(Star) {
                key = Some(self.key("BCP022", "a property's name")?);
            }
            self.expect(Colon, "`:`")?;
        }
        let ty = self.type_or_error(&[close]);
        Ok(TypeMember { key, ty, decorators, span: self.since(start) })
    }
}
