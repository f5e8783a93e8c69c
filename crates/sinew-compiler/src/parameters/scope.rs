use std::cell::RefCell;

use ecow::{EcoString, eco_format};
use rustc_hash::FxHashMap;
use sinew_arm::{Budget, EvalError, Evaluator, Node, Object, Value};

use crate::exports::items;
use crate::lower::{Template, secret_reference};
use crate::model::Model;
use crate::term::{self, Term, TermKind};

type Evaluated = Result<Value, EvalError>;

/// Answers `parameters()`, `variables()` and the user's functions.
pub(super) struct Definitions {
    /// By name: an object that has the value under that name, perhaps by way of a `copy`.
    declared: FxHashMap<EcoString, Value>,
    functions: Object,
    known: RefCell<FxHashMap<EcoString, Evaluated>>,
    /// The arguments of the calls that are under way, innermost last.
    calls: RefCell<Vec<Object>>,
    budget: Budget,
}

impl Definitions {
    pub(super) fn new(model: &Model, template: &Template) -> Self {
        let declared = template.variables.iter().chain(&template.parameters).filter_map(|entry| {
            let holder = term::json(&Term::object([entry.clone()]));
            let looped = items(holder.get("copy").filter(|_| entry.is_copy())).next();
            let name = looped.map_or(entry.key.as_str(), |each| each.at("name").as_str())?;
            Some((name.into(), holder.clone()))
        });
        let functions = template
            .functions
            .iter()
            .filter_map(|it| Some((it.key.as_str()?, term::json(&it.value))));
        let known = model
            .overrides
            .iter()
            .chain(template.unknowns.iter())
            .map(|(name, value)| (name.clone(), Ok(value.clone())));
        let (declared, functions) = (declared.collect(), functions.collect());
        Self {
            declared,
            functions,
            known: RefCell::new(known.collect()),
            calls: RefCell::default(),
            budget: Budget::default(),
        }
    }

    pub(super) fn evaluate(&self, json: &Value) -> Evaluated {
        Evaluator::new(self, &self.budget).value(&Node::new(json))
    }

    pub(super) fn named(&self, name: &str) -> Evaluated {
        if let Some(known) = self.known.borrow().get(name) {
            return known.clone();
        }
        let holder = self
            .declared
            .get(name)
            .ok_or_else(|| EvalError::new(format!("'{name}' has no value")))?;
        let calls = self.calls.take();
        let result =
            self.evaluate(holder).map(|holder| holder.get(name).cloned().unwrap_or_default());
        self.calls.replace(calls);
        self.known.borrow_mut().insert(name.into(), result.clone());
        result
    }

    fn function(&self, function: &Value, arguments: &[Value]) -> Evaluated {
        let names = items(function.get("parameters")).filter_map(|it| it.at("name").as_str());
        self.calls.borrow_mut().push(names.zip(arguments.iter().cloned()).collect());
        let result = self.evaluate(function.at("output.value"));
        self.calls.borrow_mut().pop();
        result
    }

    /// An expression for ARM to finish, with the file's own names replaced by their values.
    pub(super) fn deferred(&self, term: &Term) -> Evaluated {
        let (mut term, mut failure) = (term.clone(), None);
        term.visit_mut(&mut |part| {
            if let TermKind::Call(function, args) = &part.kind
                && let ("variables" | "parameters", [name]) = (function.as_str(), &args[..])
            {
                match self.named(name.as_str().unwrap_or_default()) {
                    Ok(value) => *part = Term::data(&value),
                    Err(error) => failure = Some(error),
                }
            }
        });
        let text = term
            .as_str()
            .map_or_else(|| eco_format!("[{}]", term::expression(&term)), EcoString::from);
        failure.map_or(Ok(text.into()), Err)
    }

    /// `getSecret(subscription, group, vault, name, version)`.
    pub(super) fn secret(&self, key: &str, args: &[Term], is_deferred: bool) -> Evaluated {
        let [subscription, group, vault, secret @ ..] = args else {
            return Err(EvalError::new(
                "getSecret needs a subscription, a group, a vault and a name",
            ));
        };
        let (subscription, group, vault) = (subscription.clone(), group.clone(), vault.clone());
        if !is_deferred {
            let pattern =
                "/subscriptions/{0}/resourceGroups/{1}/providers/Microsoft.KeyVault/vaults/{2}";
            let id = Term::format(pattern, [subscription, group, vault]);
            return self.evaluate(&term::json(&secret_reference(
                key,
                [id].into_iter().chain(secret.to_vec()),
            )));
        }
        let ty = ["Microsoft.KeyVault", "vaults"].map(Term::literal);
        let id =
            Term::call("resourceId", [subscription, group].into_iter().chain(ty).chain([vault]));
        let parts =
            std::iter::once(&id).chain(secret).map(|part| self.deferred(part).map(Term::verbatim));
        Ok(term::json(&secret_reference(key, parts.collect::<Result<Vec<_>, _>>()?)))
    }
}

impl sinew_arm::Host for Definitions {
    fn call(&self, name: &str, arguments: &[Value]) -> Option<Evaluated> {
        if let Some(function) = self.functions.get(name) {
            return Some(self.function(function, arguments));
        }
        let key = arguments.first()?.as_str()?;
        if name.eq_ignore_ascii_case("parameters") {
            let argument = self.calls.borrow().last().and_then(|call| call.get(key).cloned());
            return Some(argument.map_or_else(|| self.named(key), Ok));
        }
        name.eq_ignore_ascii_case("variables").then(|| self.named(key))
    }
}
