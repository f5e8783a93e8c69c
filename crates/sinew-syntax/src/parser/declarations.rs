use super::{Dialect, Parsed, Parser, fail};
use crate::TokenKind::{self, *};
use crate::{
    Decl, DeclId, DeclKind, Decorator, Deployable, ExprId, ExprKind, Function, ImportItem, Imports,
    Name,
};

const EXPERIMENTAL: [&str; 3] = ["assert", "test", "extensionConfig"];

impl Parser {
    pub(super) fn file(&mut self) {
        loop {
            self.skip_newlines();
            if self.kind() == End {
                return;
            }
            let decorators = self.decorators();
            if let (Some(last), false) = (decorators.last(), self.starts_declaration(self.at)) {
                self.dangling_decorator("BCP292", *last, "a declaration");
            }
            if self.kind() != End
                && let Some(id) = self.recover(&[], |parser| parser.declaration(decorators))
            {
                self.tree.top_level.push(id);
                if matches!(self.tree[id].kind, DeclKind::Using { .. }) && self.word() == "with" {
                    self.using_clause();
                }
                if !matches!(self.kind(), Newline | End) {
                    self.recover(&[], |_| fail::<()>("BCP019", "the end of the line"));
                }
            }
        }
    }

    pub(super) fn starts_declaration(&self, index: usize) -> bool {
        let word = self.word_at(index);
        let own: &[&str] = match self.tree.dialect {
            Dialect::Bicep => &["resource", "module", "output", "metadata", "targetScope"],
            Dialect::Parameters => &["using", "extends"],
        };
        matches!(word, "param" | "var" | "type" | "func" | "import" | "extension")
            || own.contains(&word)
            || EXPERIMENTAL.contains(&word)
    }

    pub(super) fn decorators(&mut self) -> Vec<Decorator> {
        let mut decorators = Vec::new();
        while self.kind() == At {
            let start = self.bump();
            let call = self.expr_or_error(&[], |parser| match parser.kind() {
                Identifier => parser.postfix(),
                _ => fail("BCP123", "a decorator's name"),
            });
            decorators.push(Decorator { call, span: self.since(start) });
            if !matches!(self.kind(), Newline | End) {
                self.recover(&[], |_| fail::<()>("BCP019", "the end of the line"));
            }
            self.skip_newlines();
        }
        decorators
    }

    pub(super) fn dangling_decorator(&mut self, code: &str, decorator: Decorator, what: &str) {
        let last_error = self.tree.diagnostics.last().map(|it| it.location.span.start);
        let is_call = matches!(&self.tree[decorator.call].kind, ExprKind::Call { .. });
        if is_call || last_error.is_none_or(|at| at < decorator.span.start) {
            self.error(code, decorator.span, format!("this decorator is not followed by {what}"));
        }
    }

    pub(super) fn declaration(&mut self, decorators: Vec<Decorator>) -> Parsed<DeclId> {
        if !self.starts_declaration(self.at) {
            return match self.tree.dialect {
                Dialect::Bicep => fail("BCP007", "a declaration, such as `param` or `resource`"),
                Dialect::Parameters => fail("BCP337", "`using`, `extends`, `param` or `var`"),
            };
        }
        let word = ecow::EcoString::from(self.word());
        let keyword = self.bump();
        let unnamed = Name { text: Default::default(), span: keyword };
        let mut name = match word.as_str() {
            "param" => self.declared_name("BCP013", "the parameter's name"),
            "var" => self.declared_name("BCP015", "the variable's name"),
            "func" => self.declared_name("BCP015", "the function's name"),
            "output" => self.declared_name("BCP016", "the output's name"),
            "resource" => self.declared_name("BCP017", "the resource's name"),
            "module" => self.declared_name("BCP096", "the module's name"),
            "metadata" => self.declared_name("BCP266", "the metadata's name"),
            "type" => self.declared_name("BCP325", "the type's name"),
            "extensionConfig" => self.declared_name("BCP202", "the extension's name"),
            _ => unnamed,
        };
        let kind = self.after_name(&word, &mut name);
        let span = self.since(decorators.first().map_or(keyword, |first| first.span));
        self.tree.decls.push(Decl { kind, name, decorators, keyword, span });
        Ok(DeclId(self.tree.decls.len() as u32 - 1))
    }

    fn declared_name(&mut self, code: &'static str, expected: &'static str) -> Name {
        let missing = self.missing_name();
        let stops = [Identifier, String, Assign];
        self.recover(&stops, |parser| parser.name(code, expected)).unwrap_or(missing)
    }

    fn after_name(&mut self, keyword: &str, name: &mut Name) -> DeclKind {
        match keyword {
            "targetScope" => DeclKind::TargetScope { value: self.assigned_value() },
            "metadata" => DeclKind::Metadata { value: self.assigned_value() },
            "param" if self.tree.dialect == Dialect::Parameters => {
                DeclKind::Assignment { value: self.assigned_value() }
            }
            "param" => {
                let ty = self.type_or_error(&[Assign]);
                let default = match self.kind() {
                    Newline | End => None,
                    Assign => Some(self.assigned_value()),
                    _ => self.recover(&[], |_| fail("BCP008", "`=` or the end of the line")),
                };
                DeclKind::Param { ty, default }
            }
            "var" => {
                let is_typed = !matches!(self.kind(), Assign | Newline | End);
                let ty = is_typed.then(|| self.type_or_error(&[Assign]));
                DeclKind::Var { ty, value: self.assigned_value() }
            }
            "type" => {
                self.recover(&[], |parser| parser.expect(Assign, "`=`"));
                if self.kind_at(self.past_newlines(self.at)) == Pipe {
                    self.skip_newlines();
                }
                DeclKind::Type { ty: self.type_or_error(&[]) }
            }
            "output" => {
                DeclKind::Output { ty: self.type_or_error(&[Assign]), value: self.assigned_value() }
            }
            "func" => DeclKind::Func(self.function()),
            "resource" => DeclKind::Resource(self.deployable("BCP068", "a type in quotes", true)),
            "module" => DeclKind::Module(self.deployable("BCP097", "a path in quotes", false)),
            "import" => self.import(),
            "extension" => self.extension(name),
            "extensionConfig" => {
                self.recover(&[], |parser| parser.expect_word("with", "`with`"));
                DeclKind::ExtensionConfig { value: self.expr_or_error(&[], Self::expression) }
            }
            "using" => DeclKind::Using { path: (!self.eat_word("none")).then(|| self.path()) },
            "extends" => DeclKind::Extends { path: self.path() },
            _ => self.experimental(keyword),
        }
    }

    fn assigned_value(&mut self) -> ExprId {
        self.recover(&[], |parser| parser.expect(Assign, "`=`"));
        self.expr_or_error(&[], Self::expression)
    }

    fn quoted(&mut self, code: &'static str, expected: &'static str) -> ExprId {
        self.expr_or_error(&[Assign], |parser| match parser.kind() {
            String | StringStart => Ok(parser.string()),
            _ => fail(code, expected),
        })
    }

    fn path(&mut self) -> ExprId {
        self.quoted("BCP097", "a path in quotes")
    }

    fn deployable(
        &mut self,
        code: &'static str,
        target: &'static str,
        may_exist: bool,
    ) -> Deployable {
        let target = self.quoted(code, target);
        let existing = may_exist && self.eat_word("existing");
        self.recover(&[LeftBrace], |parser| parser.expect(Assign, "`=`"));
        let (mut header, mut condition) = (None, None);
        let body = self.expr_or_error(&[], |parser| {
            if !parser.eat(LeftBracket) {
                return parser.body(&mut condition, &[], ("BCP118", "`{`, `[for` or `if`"));
            }
            parser.skip_newlines();
            header = Some(parser.loop_header()?);
            let body = parser.expr_or_error(&[RightBracket], |parser| {
                parser.body(&mut condition, &[RightBracket], ("BCP167", "`{` or `if`"))
            });
            parser.close_loop();
            Ok(body)
        });
        Deployable { target, existing, header, condition, body }
    }

    fn body(
        &mut self,
        condition: &mut Option<ExprId>,
        stops: &[TokenKind],
        (code, expected): (&'static str, &'static str),
    ) -> Parsed<ExprId> {
        if self.word_at(self.past_newlines(self.at)) == "if" {
            self.skip_newlines();
            self.bump();
            let stops = [stops, &[LeftBrace]].concat();
            *condition = Some(self.expr_or_error(&stops, |parser| match parser.kind() {
                LeftParen => parser.nested(Self::parenthesized),
                _ => fail("BCP018", "`(`"),
            }));
            if self.kind() != LeftBrace {
                return fail("BCP018", "`{`");
            }
        }
        match self.kind() {
            LeftBrace => self.nested(|parser| Ok(parser.object(true))),
            _ => fail(code, expected),
        }
    }

    fn function(&mut self) -> Function {
        let mut params = Vec::new();
        self.recover(&[], |parser| {
            parser.expect(LeftParen, "`(`")?;
            parser.parameters(|parser| {
                let name = parser.name("BCP015", "a parameter's name")?;
                params.push((parser.local(name), parser.type_or_error(&[Comma, RightParen])));
                Ok(())
            })
        });
        let returns = self.type_or_error(&[Arrow]);
        let body = self.expr_or_error(&[], |parser| {
            parser.expect(Arrow, "`=>`")?;
            parser.lambda_body()
        });
        Function { params, returns, body }
    }

    fn import(&mut self) -> DeclKind {
        let items = self.recover(&[], |parser| {
            let items = if parser.eat(Star) {
                parser.expect_word("as", "`as`")?;
                Imports::All(parser.name("BCP202", "a name for what is imported")?)
            } else if parser.eat(LeftBrace) {
                Imports::Named(parser.items(RightBrace, Self::import_item))
            } else {
                return fail("BCP355", "`{` or `*`");
            };
            parser.expect_word("from", "`from`")?;
            Ok(items)
        });
        DeclKind::Import { items: items.unwrap_or(Imports::Named(Vec::new())), path: self.path() }
    }

    fn import_item(&mut self) -> Parsed<ImportItem> {
        let is_quoted = self.kind() == String;
        let original = self.key("BCP356", "the name of an export")?;
        if self.eat_word("as") {
            return Ok(ImportItem { original, alias: self.name("BCP202", "a name")? });
        }
        if is_quoted {
            self.error("BCP375", original.span, "a quoted name must be imported with `as`");
        }
        Ok(ImportItem { alias: original.clone(), original })
    }

    /// A name that may be in quotes.
    pub(super) fn key(&mut self, code: &'static str, expected: &'static str) -> Parsed<Name> {
        let span = self.token().span;
        match self.kind() {
            String => Ok(Name { text: self.string_piece().unwrap_or_default(), span }),
            _ => self.name(code, expected),
        }
    }

    fn extension(&mut self, alias: &mut Name) -> DeclKind {
        let specification = self.expr_or_error(&[], |parser| {
            let name = parser.key("BCP201", "an extension's name or address")?;
            Ok(parser.expr(name.span, ExprKind::String(name.text)))
        });
        let config = self.eat_word("with").then(|| self.expr_or_error(&[], Self::expression));
        if self.eat_word("as") {
            *alias = self.name_or_missing("BCP202", "a name for the extension");
        }
        DeclKind::Extension { specification, config }
    }

    /// The rest of `assert a = …` or `test a 'path' = …`.
    fn experimental(&mut self, keyword: &str) -> DeclKind {
        self.declared_name("BCP015", "a name");
        if keyword == "test" {
            self.path();
        }
        self.recover(&[], |parser| parser.expect(Assign, "`=`"));
        self.experimental_value()
    }

    fn experimental_value(&mut self) -> DeclKind {
        let value = self.expr_or_error(&[], Self::expression);
        self.tree.experimental_values.push((DeclId(self.tree.decls.len() as u32), value));
        DeclKind::Experimental
    }

    /// The experimental `with {…}` after `using`, as a statement of its own.
    fn using_clause(&mut self) {
        let keyword = self.bump();
        let kind = self.experimental_value();
        let name = Name { text: Default::default(), span: keyword };
        let span = self.since(keyword);
        self.tree.top_level.push(DeclId(self.tree.decls.len() as u32));
        self.tree.decls.push(Decl { kind, name, decorators: Vec::new(), keyword, span });
    }
}
