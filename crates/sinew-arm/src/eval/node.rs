use std::sync::OnceLock;

use ecow::EcoString;
use sinew_source::Pointer;

use super::{EvalError, Evaluated, Evaluator};
use crate::expr::{Meaning, SyntaxError};
use crate::{Expr, Kind, Object, Value};

/// Azure's limit on any `copy` loop.
pub const MAX_LOOP_COUNT: i64 = 800;

/// A template's JSON, ready to be evaluated many times. Each expression is parsed once, when it
/// is first needed, and what holds none is shared with every result.
#[derive(Debug)]
pub struct Node(Shape);

#[derive(Debug)]
enum Shape {
    Constant(Value),
    Expression(Box<Source>),
    Array(Vec<Node>),
    Object(Vec<Member>),
}

#[derive(Debug)]
struct Source {
    /// With its brackets.
    text: EcoString,
    /// Its place, if it may read from Azure.
    reads_at: Option<Pointer>,
    parsed: OnceLock<Result<Expr, SyntaxError>>,
}

#[derive(Debug)]
enum Member {
    Plain {
        spelling: EcoString,
        key: Node,
        value: Node,
    },
    /// The item at `position` of a `copy` list.
    Loop {
        position: usize,
        name: Node,
        count: Node,
        input: Node,
    },
}

/// Gives the pointer of the JSON at hand. Few expressions need theirs, so it is built on demand.
type Place<'a> = &'a dyn Fn() -> Pointer;

impl Node {
    pub fn new(json: &Value) -> Self {
        Self::placed(json, &Pointer::root)
    }

    /// `place` is where the pointers of its [`super::Reading`]s start.
    pub(crate) fn placed(json: &Value, place: Place<'_>) -> Self {
        Self(match json {
            Value::String(text) => return Self::of_text(text, place),
            Value::Array(items) => {
                let node = |(at, item)| Self::placed(item, &|| place().index(at));
                let nodes: Vec<_> = items.iter().enumerate().map(node).collect();
                match nodes.iter().zip(items).all(|(node, item)| node.is_just(item)) {
                    true => Shape::Constant(json.clone()),
                    false => Shape::Array(nodes),
                }
            }
            Value::Object(object) if object.rest().is_none() => {
                let members = members(object, place);
                let unchanged = members.iter().zip(object.values()).all(|(member, json)| {
                    matches!(member, Member::Plain { spelling, value, .. }
                        if !spelling.starts_with('[') && value.is_just(json))
                });
                if unchanged { Shape::Constant(json.clone()) } else { Shape::Object(members) }
            }
            _ => Shape::Constant(json.clone()),
        })
    }

    fn of_text(text: &EcoString, place: Place<'_>) -> Self {
        Self(match Meaning::of(text) {
            Meaning::Literal(meant) if meant.len() == text.len() => {
                Shape::Constant(text.clone().into())
            }
            Meaning::Literal(meant) => Shape::Constant(meant.into()),
            Meaning::Expression(source) => {
                let lower = source.to_ascii_lowercase();
                let reads_at = (lower.contains("reference") || lower.contains("list")).then(place);
                Shape::Expression(Box::new(Source {
                    text: text.clone(),
                    reads_at,
                    parsed: OnceLock::new(),
                }))
            }
        })
    }

    pub fn is_null(&self) -> bool {
        matches!(self.0, Shape::Constant(Value::Null))
    }

    /// Whether it evaluates to the JSON that it was made from.
    fn is_just(&self, json: &Value) -> bool {
        match (&self.0, json) {
            (Shape::Constant(Value::String(meant)), Value::String(text)) => {
                meant.len() == text.len()
            }
            (shape, _) => matches!(shape, Shape::Constant(_)),
        }
    }

    /// Visits each expression that may read from Azure.
    pub(crate) fn visit_reading(&self, visit: &mut dyn FnMut(&Expr)) {
        match &self.0 {
            Shape::Expression(source) if source.reads_at.is_some() => {
                source.expr().into_iter().for_each(visit)
            }
            Shape::Constant(_) | Shape::Expression(_) => {}
            Shape::Array(items) => items.iter().for_each(|item| item.visit_reading(visit)),
            Shape::Object(members) => {
                for Member::Plain { value, .. } | Member::Loop { input: value, .. } in members {
                    value.visit_reading(visit);
                }
            }
        }
    }
}

impl Source {
    fn expr(&self) -> Result<&Expr, EvalError> {
        let parsed = self.parsed.get_or_init(|| Expr::parse(&self.text[1..self.text.len() - 1]));
        parsed.as_ref().map_err(|error| EvalError::new(error.to_string()))
    }
}

fn members(object: &Object, place: Place<'_>) -> Vec<Member> {
    let mut members = Vec::with_capacity(object.len());
    for (key, value) in object.iter() {
        let place = &|| place().key(key);
        match copy_loops(key, value) {
            Some(copies) => members.extend(loops(copies, place)),
            None => members.push(Member::Plain {
                spelling: key.clone(),
                key: Node::of_text(key, place),
                value: Node::placed(value, place),
            }),
        }
    }
    members
}

/// The loops that a member of an object declares. `None` if it is ordinary data.
pub fn copy_loops<'a>(key: &str, value: &'a Value) -> Option<&'a [Value]> {
    let is_loop =
        |item: &Value| ["name", "count", "input"].iter().all(|key| item.get(key).is_some());
    let items = value.as_array().filter(|_| key.eq_ignore_ascii_case("copy"))?;
    (!items.is_empty() && items.iter().all(is_loop)).then_some(items)
}

fn loops(copies: &[Value], place: Place<'_>) -> Vec<Member> {
    let as_loop = |(position, item): (usize, &Value)| {
        let part = |key| Node::placed(item.at(key), &|| place().index(position).key(key));
        Member::Loop { position, name: part("name"), count: part("count"), input: part("input") }
    };
    copies.iter().enumerate().map(as_loop).collect()
}

impl Evaluator<'_> {
    /// Evaluates `node` to a value that is within the limits on size and depth.
    pub fn value(&mut self, node: &Node) -> Evaluated {
        let value = self.node(node)?;
        self.budget.weigh(&value).map(|_| value)
    }

    /// A loop's count: an integer within Azure's limit, or an unknown.
    pub fn count(&mut self, node: &Node) -> Evaluated {
        self.is_counting = true;
        let count = self.node(node);
        self.is_counting = false;
        let count = self.suppose(count?, Kind::Int);
        match count.reveal() {
            Value::Int(0..=MAX_LOOP_COUNT) | Value::Unknown(_) => Ok(count.reveal().clone()),
            _ => Err(EvalError::new(format!(
                "a loop's count must be an integer from 0 to {MAX_LOOP_COUNT}, but is {}",
                count.as_int().map_or(count.kind().described().into(), |count| count.to_string())
            ))),
        }
    }

    /// A resource's or an output's `condition`: a boolean, or an unknown.
    pub fn condition(&mut self, node: &Node) -> Evaluated {
        let condition = self.node(node)?;
        match self.suppose(condition, Kind::Bool).reveal() {
            truth @ (Value::Bool(_) | Value::Unknown(_)) => Ok(truth.clone()),
            other => {
                let found = other.kind().described();
                Err(EvalError::new(format!("a condition must be a boolean, but is {found}")))
            }
        }
    }

    /// The array that the `copy` of a variable or an output makes.
    pub(crate) fn looped(&mut self, name: &str, count: &Node, input: &Node) -> Evaluated {
        let value = self.repeat(name, count, input)?;
        self.budget.weigh(&value).map(|_| value)
    }

    fn repeat(&mut self, name: &str, count: &Node, input: &Node) -> Evaluated {
        let count = self.count(count).map_err(|error| error.under_key("count"))?;
        let item = |this: &mut Self, index| {
            this.property_loops.push((name.into(), index));
            let item = this.node(input).map_err(|error| error.under_key("input"));
            this.property_loops.pop();
            item
        };
        if let Value::Int(count) = count {
            return (0..count).map(|index| item(self, Value::Int(index))).collect();
        }
        let index = self.derive("copyIndex", Kind::Int, std::slice::from_ref(&count))?;
        let sample = self.perhaps(|this| item(this, index))?;
        self.derive("copy", Kind::Array, &[count, sample.unwrap_or_default()])
    }

    fn node(&mut self, node: &Node) -> Evaluated {
        let budget = self.budget;
        let _level = budget.descend()?;
        match &node.0 {
            Shape::Constant(value) => Ok(value.clone()),
            Shape::Expression(source) => {
                if let Some(place) = &source.reads_at {
                    self.reading.at = place.clone();
                }
                self.expr(source.expr()?)
            }
            Shape::Array(items) => self.array(items),
            Shape::Object(members) => self.object(members),
        }
    }

    fn array(&mut self, items: &[Node]) -> Evaluated {
        let item = |(index, item)| self.node(item).map_err(|error| error.under_index(index));
        items.iter().enumerate().map(item).collect()
    }

    fn object(&mut self, members: &[Member]) -> Evaluated {
        self.budget.spend(10 + 2 * members.len())?;
        let mut secret = false;
        let mut evaluated = Vec::with_capacity(members.len());
        for member in members {
            evaluated.push(match member {
                Member::Plain { spelling, key, value } => self
                    .member_key(key, &mut secret)
                    .and_then(|key| Ok((key, self.node(value)?)))
                    .map_err(|error| error.under_key(spelling))?,
                Member::Loop { position, name, count, input } => self
                    .member_key(name, &mut secret)
                    .and_then(|name| Ok((name.clone(), self.repeat(&name, count, input)?)))
                    .map_err(|error| error.under_index(*position).under_key("copy"))?,
            });
        }
        Ok(Value::Object(evaluated.into()).secret_if(secret))
    }

    fn member_key(&mut self, key: &Node, secret: &mut bool) -> Result<EcoString, EvalError> {
        let key = self.node(key)?;
        *secret |= key.is_secret();
        match key.reveal() {
            Value::String(text) | Value::Partial(text) => Ok(text.clone()),
            Value::Unknown(unknown) => Ok(unknown.hole().into()),
            other => {
                let found = other.kind().described();
                Err(EvalError::new(format!("a property's name must be a string, but is {found}")))
            }
        }
    }
}
