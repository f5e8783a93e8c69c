//! From a rule's JSON to its tree.

use sinew_arm::expr::Meaning;
use sinew_arm::{Expr, Node, Object, Value, suggestion};
use sinew_source::Pointer;

use super::{
    Condition, Effect, Field, Name, Operation, Operator, Rule, Subject, Term, Test, Verb, field,
    functions,
};
use crate::Malformed;

/// Azure's limit for an `if`.
const MAX_CONDITIONS: usize = 4096;
/// Each is held against every other, in case two disagree.
const MAX_OPERATIONS: usize = 1_000;

type Result<T> = std::result::Result<T, Malformed>;

#[derive(Default)]
struct Reader {
    conditions: usize,
    unsupported: Vec<String>,
}

impl Rule {
    pub(crate) fn read(json: &Value, at: Pointer) -> Result<Self> {
        let mut reader = Reader::default();
        let condition = reader.condition(required(json, "if", &at)?, &at.key("if"))?;
        let unsupported = std::mem::take(&mut reader).unsupported;

        let (then, at) = (required(json, "then", &at)?, at.key("then"));
        let effect = reader.term(required(then, "effect", &at)?, &at.key("effect"))?;
        let is_effect = |it: &Value| it.as_str().and_then(Effect::named).is_some();
        if effect.node.is_none() && effect.json.is_known() && !is_effect(&effect.json) {
            return Err(Malformed::new(at.key("effect"), format!("{} is no effect", effect.json)));
        }
        let (details, at) = (then.at("details"), at.key("details"));
        let existence = match details.get("existenceCondition").filter(|it| !it.is_null()) {
            Some(json) => Some(reader.condition(json, &at.key("existenceCondition"))?),
            None => None,
        };
        let (operations, at) = match details.get("operations") {
            Some(operations) => (operations, at.key("operations")),
            None => (details, at),
        };
        let operations = operations.as_array().unwrap_or_default().iter().enumerate();
        if operations.len() > MAX_OPERATIONS {
            let message = format!("its operations are over the limit of {MAX_OPERATIONS}");
            return Err(Malformed::new(at, message));
        }
        let operations = operations.map(|(index, it)| reader.operation(it, &at.index(index)));
        let operations = operations.collect::<Result<_>>()?;
        Ok(Self { condition, effect, existence, operations, details: details.clone(), unsupported })
    }
}

impl Reader {
    fn condition(&mut self, json: &Value, at: &Pointer) -> Result<Condition> {
        let Some(object) = json.as_object() else {
            return match json.is_known() {
                true => Err(Malformed::new(at.clone(), "expected a condition here")),
                false => Ok(self.unsupported("a condition that is not known")),
            };
        };
        self.conditions += 1;
        if self.conditions > MAX_CONDITIONS {
            let message =
                format!("it has more than {MAX_CONDITIONS} conditions, which is Azure's limit");
            return Err(Malformed::new(at.clone(), message));
        }
        // Some clients print every member that a condition could have, most of them null.
        let mut members = Vec::from_iter(object.iter().filter(|(_, value)| !value.is_null()));
        if let [(key, value)] = members[..] {
            match key.to_ascii_lowercase().as_str() {
                "not" => return Ok(Condition::Not(Box::new(self.condition(value, &at.key(key))?))),
                "allof" => return self.conditions(value, &at.key(key)).map(Condition::All),
                "anyof" => return self.conditions(value, &at.key(key)).map(Condition::Any),
                _ => {}
            }
        }
        let is_subject =
            |key: &str| ["field", "value", "count", "source"].contains(&&*key.to_lowercase());
        let subjects = Vec::from_iter(members.extract_if(.., |(key, _)| is_subject(key)));
        let ([(subject, json)], [(name, operand)]) = (&subjects[..], &members[..]) else {
            let message = "a condition has one of `allOf`, `anyOf` and `not`, or else one of \
                `field`, `value` and `count` with one operator";
            return Err(Malformed::new(at.clone(), message));
        };
        let operator = Operator::named(name).ok_or_else(|| {
            let hint = suggestion(name, Operator::names());
            Malformed::new(at.key(name), format!("'{name}' is no operator{hint}"))
        })?;
        let known = self.unsupported.len();
        let operand = self.term(operand, &at.key(name))?;
        if operator.takes_list()
            && operand.node.is_none()
            && operand.json.as_array().is_none()
            && operand.json.is_known()
        {
            return Err(Malformed::new(at.key(name), format!("'{name}' takes a list")));
        }
        let at = at.key(subject);
        let subject = match subject.to_ascii_lowercase().as_str() {
            "field" => Subject::Field(self.name(json, &at)?),
            "value" => Subject::Value(self.term(json, &at)?),
            "count" => self.count(json.as_object().unwrap_or(&Object::new()), &at)?,
            _ => return Ok(self.unsupported("`source`, which Azure has withdrawn")),
        };
        Ok(match self.unsupported.get(known) {
            Some(what) => Condition::Unsupported(what.clone()),
            None => Condition::Test(Box::new(Test { subject, operator, operand })),
        })
    }

    fn conditions(&mut self, json: &Value, at: &Pointer) -> Result<Vec<Condition>> {
        match json {
            Value::Array(parts) => parts
                .iter()
                .enumerate()
                .map(|(index, it)| self.condition(it, &at.index(index)))
                .collect(),
            _ if json.is_known() => Err(Malformed::new(at.clone(), "expected a list here")),
            _ => Ok(vec![self.condition(json, at)?]),
        }
    }

    fn count(&mut self, count: &Object, at: &Pointer) -> Result<Subject> {
        let stated = |key| count.get(key).filter(|it| !it.is_null());
        let filter = stated("where").map(|it| self.condition(it, &at.key("where"))).transpose()?;
        match (stated("field"), stated("value")) {
            (Some(field), None) => {
                Ok(Subject::FieldCount(self.name(field, &at.key("field"))?, filter))
            }
            (None, Some(list)) => {
                let name = stated("name").and_then(Value::as_str).unwrap_or("default");
                Ok(Subject::ValueCount(self.term(list, &at.key("value"))?, name.into(), filter))
            }
            _ => Err(Malformed::new(at.clone(), "a count has either a `field` or a `value`")),
        }
    }

    fn operation(&mut self, json: &Value, at: &Pointer) -> Result<Operation> {
        let verb = match json.at("operation").as_str().map(str::to_ascii_lowercase).as_deref() {
            None => Verb::Append,
            Some("add") => Verb::Add,
            Some("addorreplace") => Verb::Replace,
            Some("remove") => Verb::Remove,
            Some(_) => {
                let message = "the operations are add, addOrReplace and remove";
                return Err(Malformed::new(at.key("operation"), message));
            }
        };
        let condition = json.get("condition").filter(|it| !it.is_null());
        Ok(Operation {
            verb,
            field: self.name(required(json, "field", at)?, &at.key("field"))?,
            value: self.term(json.at("value"), &at.key("value"))?,
            condition: condition.map(|it| self.term(it, &at.key("condition"))).transpose()?,
        })
    }

    fn name(&mut self, json: &Value, at: &Pointer) -> Result<Name> {
        let term = self.term(json, at)?;
        if term.node.is_some() || !json.is_known() {
            return Ok(Name::Computed(term));
        }
        if json.as_str().is_some_and(field::is_too_deep) {
            let message =
                format!("the field's path is over the limit of {} steps", field::MAX_STEPS);
            return Err(Malformed::new(at.clone(), message));
        }
        let field = json.as_str().and_then(Field::parse).ok_or_else(|| {
            Malformed::new(at.clone(), format!("{json} is neither a field nor an alias"))
        })?;
        if !field.is_resolvable() {
            self.unsupported.push(format!("the alias {json}, whose path is not known"));
        }
        Ok(Name::Fixed(field))
    }

    fn term(&mut self, json: &Value, at: &Pointer) -> Result<Term> {
        let node = self.has_expressions(json, at)?.then(|| Node::new(json));
        Ok(Term { json: json.clone(), node })
    }

    /// Escaped text counts too, since it must lose a bracket.
    fn has_expressions(&mut self, json: &Value, at: &Pointer) -> Result<bool> {
        match json {
            Value::String(text) => {
                if let Meaning::Expression(source) = Meaning::of(text) {
                    let parsed = Expr::parse(source);
                    self.note_functions(
                        &parsed.map_err(|it| Malformed::new(at.clone(), it.to_string()))?,
                    );
                }
                Ok(text.starts_with('['))
            }
            Value::Array(items) => {
                items.iter().enumerate().try_fold(false, |has, (index, item)| {
                    Ok(self.has_expressions(item, &at.index(index))? || has)
                })
            }
            Value::Object(members) => members.iter().try_fold(false, |has, (key, member)| {
                Ok(self.has_expressions(member, &at.key(key))? || has || key.starts_with('['))
            }),
            _ => Ok(false),
        }
    }

    fn note_functions(&mut self, expression: &Expr) {
        match expression {
            Expr::Call(name, arguments) => {
                if !functions::exists(name) {
                    self.unsupported.push(format!("the function '{name}'"));
                }
                arguments.iter().for_each(|it| self.note_functions(it));
            }
            Expr::Member(object, name)
                if object.as_call("requestContext").is_some()
                    && !name.eq_ignore_ascii_case("apiVersion") =>
            {
                self.unsupported.push(format!("`requestContext().{name}`"));
            }
            Expr::Member(object, _) => self.note_functions(object),
            Expr::Index(container, key) => {
                [container, key].into_iter().for_each(|it| self.note_functions(it))
            }
            Expr::String(_) | Expr::Int(_) => {}
        }
    }

    fn unsupported(&mut self, what: &str) -> Condition {
        self.unsupported.push(what.to_owned());
        Condition::Unsupported(what.to_owned())
    }
}

fn required<'a>(holder: &'a Value, key: &str, at: &Pointer) -> Result<&'a Value> {
    let value = Some(holder.at(key)).filter(|it| !it.is_null());
    value.ok_or_else(|| Malformed::new(at.clone(), format!("`{key}` is missing here")))
}
