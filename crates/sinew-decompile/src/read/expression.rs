//! JSON values and the expressions in them, as terms.

use std::collections::BTreeSet;

use ecow::EcoString;
use sinew_arm::expr::Meaning;
use sinew_arm::{Expr, Value, copy_loops, suggestion};
use sinew_source::Pointer;

use super::Reader;
use crate::builtins;
use crate::model::lower;
use crate::simplify::simplified;
use crate::symbols::{Role, Symbol};
use crate::term::{Op, Term, Variables};

/// Each key of a `tryGet` makes its term one deeper.
const MAX_KEYS: usize = 32;

/// Where an expression is, and which of the reader's frames evaluates it.
#[derive(Clone, Copy)]
struct Site<'a> {
    pointer: &'a Pointer,
    frame: usize,
}

impl Reader<'_, '_> {
    pub(super) fn value(&mut self, json: &Value, at: &Pointer) -> Term {
        let term = self.raw(json, at);
        simplified(term, &self.run.symbols)
    }

    /// A member, unless it is absent or null.
    pub(super) fn member(&mut self, owner: &Value, key: &str, at: &Pointer) -> Option<Term> {
        let json = owner.get(key).filter(|it| !it.is_null())?;
        Some(self.value(json, &at.key(key)))
    }

    /// With its calls as they are written, since what `concat` means hangs on other variables.
    pub(super) fn raw(&mut self, json: &Value, at: &Pointer) -> Term {
        match json {
            Value::String(text) => self.string(text, Site { pointer: at, frame: 0 }),
            Value::Array(items) => {
                let items = items.iter().enumerate().map(|(n, it)| self.raw(it, &at.index(n)));
                Term::new(Op::Array, items)
            }
            Value::Object(object) => {
                let mut members = Vec::new();
                for (key, value) in object.iter() {
                    let at = &at.key(key);
                    let Some(loops) = copy_loops(key, value) else {
                        let key = self.string(key, Site { pointer: at, frame: 0 });
                        members.push((key, self.raw(value, at)));
                        continue;
                    };
                    for (position, copy) in loops.iter().enumerate() {
                        let at = &at.index(position);
                        members.push((self.raw(copy.at("name"), at), self.looped(copy, at)));
                    }
                }
                Term::object(members)
            }
            _ => Term::data(json),
        }
    }

    /// The `copy` of a property, a variable or an output.
    pub(super) fn looped(&mut self, copy: &Value, at: &Pointer) -> Term {
        let count = self.raw(copy.at("count"), &at.key("count"));
        let index = self.index_up_to(&count);
        self.loops.push((copy.at("name").as_str().unwrap_or_default().into(), index));
        let body = self.raw(copy.at("input"), &at.key("input"));
        self.loops.pop();
        Term::new(Op::For(Variables { index, item: None }), [count, body])
    }

    pub(super) fn index_up_to(&mut self, count: &Term) -> Symbol {
        let index = self.declare(Role::Index, "index");
        self.run.symbols[index].count = Some(simplified(count.clone(), &self.run.symbols));
        index
    }

    /// Each template that evaluates a string takes one escaping bracket off it.
    fn string(&mut self, text: &str, site: Site<'_>) -> Term {
        match Meaning::of(text) {
            Meaning::Literal(meant) if site.frame + 1 < self.frames.len() => {
                self.string(meant, Site { frame: site.frame + 1, ..site })
            }
            Meaning::Literal(meant) => Term::text(meant),
            Meaning::Expression(source) => match Expr::parse(source) {
                Ok(expr) => match self.expr(&expr, site) {
                    // A name says by itself which template it belongs to.
                    term if site.frame > 0 && term.any(&hangs_on_template) => {
                        Term::new(Op::Deferred(self.frames[site.frame].number), [term])
                    }
                    term => term,
                },
                Err(error) => self.missing(site.pointer, error.to_string()),
            },
        }
    }

    fn expr(&mut self, expr: &Expr, site: Site<'_>) -> Term {
        match expr {
            Expr::String(text) => Term::text(text),
            Expr::Int(number) => Op::Int(*number).into(),
            Expr::Member(object, name) => self.expr(object, site).member(name),
            Expr::Index(container, key) => self.expr(container, site).index(self.expr(key, site)),
            Expr::Call(name, args) => self.call(name, args, site),
        }
    }

    fn call(&mut self, name: &str, args: &[Expr], site: Site<'_>) -> Term {
        let name_in_lower_case = lower(name);
        match (name_in_lower_case.as_str(), args) {
            (section @ ("parameters" | "variables"), [key]) => {
                return self.declared(section, key, site);
            }
            ("copyindex", _) => return self.copy_index(args, site),
            ("lambda", [names @ .., body]) => return self.lambda(names, body, site),
            ("lambdavariables", [Expr::String(name)]) => {
                return match latest(&self.locals, name) {
                    Some(local) => Op::Name(local).into(),
                    None => self.missing(site.pointer, format!("no lambda declares '{name}'")),
                };
            }
            // Bicep has these as words, which cannot be called.
            ("true" | "false" | "null", [_, ..]) => {
                return self.missing(site.pointer, format!("'{name}' takes no arguments"));
            }
            ("tryget" | "tryindexfromend", _) if args.len() > MAX_KEYS => {
                return self.missing(site.pointer, format!("'{name}' has over {MAX_KEYS} keys"));
            }
            _ => {}
        }
        let mut frames = self.frames[site.frame..].iter();
        let own = frames.find_map(|it| it.names.functions.get(&name_in_lower_case));
        let op = match (own, builtins::find(name)) {
            (Some(function), _) => Op::Apply(*function),
            (_, Some(builtin)) => Op::Call(builtin.name.into()),
            _ if name_in_lower_case.starts_with("list") && sinew_syntax::is_identifier(name) => {
                Op::Call(format!("list{}", &name[4..]).into())
            }
            _ => return self.missing(site.pointer, format!("Bicep has no function '{name}'")),
        };
        Term::new(op, args.iter().map(|arg| self.expr(arg, site)))
    }

    /// `parameters(key)` or `variables(key)`.
    fn declared(&mut self, section: &str, key: &Expr, site: Site<'_>) -> Term {
        let key = simplified(self.expr(key, site), &self.run.symbols);
        let mut tables = self.frames[site.frame..].iter().map(|frame| match section {
            "parameters" => &frame.names.parameters,
            _ => &frame.names.variables,
        });
        let own = tables.clone().next().into_iter().flat_map(|it| it.values().copied());
        let own = || BTreeSet::from_iter(own);
        let Some(name) = key.as_text() else {
            // Bicep cannot compute a name, so it is looked up among those that it could be.
            let (symbols, parts) = (&self.run.symbols, key.clone().into_parts());
            let [start, end] = [parts.first(), parts.last()]
                .map(|part| lower(part.and_then(Term::as_text).unwrap_or_default()));
            let options = own().into_iter().filter(|it| {
                let name = lower(&symbols[*it].name);
                name.starts_with(&*start) && name.ends_with(&*end)
            });
            let options = options.map(|it| (Term::text(&symbols[it].name), Op::Name(it).into()));
            return Term::call("lookUp", [Term::object(options), key]);
        };
        if let Some(symbol) = tables.find_map(|table| table.get(&lower(name))) {
            self.run.used.insert(*symbol);
            return Op::Name(*symbol).into();
        }
        let hint = suggestion(name, own().into_iter().map(|it| self.run.symbols[it].name.as_str()));
        let noun = section.trim_end_matches('s');
        self.missing(site.pointer, format!("the template has no {noun} '{name}'{hint}"))
    }

    fn copy_index(&mut self, args: &[Expr], site: Site<'_>) -> Term {
        let (name, offset) = match args.split_first() {
            Some((Expr::String(name), offset)) => (Some(name), offset),
            _ => (None, args),
        };
        let mut own = self.frames[site.frame..].iter().filter_map(|it| it.resource_loop.as_ref());
        let index = match name {
            Some(name) => latest(&self.loops, name)
                .or_else(|| own.find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1)),
            None => own.next().or(self.loops.last()).map(|it| it.1),
        };
        let Some(index) = index.map(|it| Term::from(Op::Name(it))) else {
            return self.missing(site.pointer, "'copyIndex' is not inside the loop that it names");
        };
        match offset {
            [] | [Expr::Int(0)] => index,
            [offset, ..] => Term::call("add", [index, self.expr(offset, site)]),
        }
    }

    fn lambda(&mut self, names: &[Expr], body: &Expr, site: Site<'_>) -> Term {
        let outer = self.locals.len();
        for name in names {
            let Expr::String(name) = name else {
                self.locals.truncate(outer);
                return self.missing(site.pointer, "a lambda's variables must be named by strings");
            };
            let local = self.declare(Role::Local, name);
            self.locals.push((name.clone(), local));
        }
        let body = self.expr(body, site);
        Term::new(Op::Lambda(self.locals.drain(outer..).map(|it| it.1).collect()), [body])
    }
}

fn hangs_on_template(term: &Term) -> bool {
    let is_placed = |name| name == "deployment" || builtins::PLACED.contains(&name);
    term.is_read() || term.as_call().is_some_and(|it| is_placed(it.0))
}

fn latest(declared: &[(EcoString, Symbol)], name: &str) -> Option<Symbol> {
    declared.iter().rfind(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1)
}
