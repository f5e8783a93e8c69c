//! Evaluating HCL on demand: only what a deployment or a provider needs is ever worked out.

mod functions;
mod instances;
mod names;
mod operators;
mod template;
mod types;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use ecow::EcoString;
use hcl_edit::expr::{Expression, ForExpr, Object, ObjectKey};
use rustc_hash::FxHashMap;
use sinew_arm::Kind;
use sinew_check::Unchecked;
use sinew_source::{Files, Location, SourceFile};

pub(crate) use instances::Instance;

use crate::gap;
use crate::module::Module;
use crate::module::file_name;
use crate::syntax::{Attribute, span_of};
use crate::term::{Data, Map, NODE_BYTES, Term};
use crate::text::Origin;

/// Expressions, locals, variables and template files that may be in progress at once.
const MAX_DEPTH: usize = 400;
/// One step is one expression, or [`NODE_BYTES`] of a value that is built or searched.
const MAX_STEPS: usize = 8_000_000;
/// Twice what Azure accepts as a template.
const MAX_VALUE_BYTES: usize = 8 << 20;
const MAX_VALUE_DEPTH: usize = sinew_arm::json::MAX_DEPTH;
/// Larger whole numbers are not exact as floats.
const MAX_NUMBER: f64 = (1u64 << 53) as f64;

pub(crate) struct Evaluator<'a> {
    files: &'a dyn Files,
    root: PathBuf,
    /// The values that root variables are given from outside.
    pub inputs: FxHashMap<String, Input>,
    modules: FxHashMap<PathBuf, Result<Rc<Module>, String>>,
    /// The root module is the first.
    instances: Vec<Rc<Instance>>,
    /// What has been worked out, by instance and name; `None` while it is in progress.
    memo: FxHashMap<(usize, String), Option<Term>>,
    pub gaps: Vec<Unchecked>,
    /// Whether a function was called that gives another result in each apply.
    pub used_entropy: bool,
    /// Whether `try` or `can` is waiting to catch an error.
    is_trying: bool,
    depth: usize,
    steps: usize,
}

#[derive(Clone)]
pub(crate) enum Input {
    Value(Term),
    /// From the command line or the environment, to be read as the variable's type.
    Text(String),
}

/// What the names in an expression mean.
#[derive(Clone)]
pub(crate) struct Frame {
    /// The instance of the module that it is in.
    module: usize,
    file: Arc<SourceFile>,
    bindings: Option<Rc<Binding>>,
}

struct Binding {
    names: Term,
    outer: Option<Rc<Binding>>,
}

enum Failure {
    /// Something that it needs is known only at apply.
    Unknown,
    /// Terraform fails here too, unless `try` catches it.
    Invalid(String),
    /// What Terraform makes of it is not known here.
    Unsupported(String),
}

type Outcome<T = Term> = Result<T, Failure>;

impl Frame {
    pub(crate) fn new(module: usize, file: &Arc<SourceFile>) -> Self {
        Self { module, file: file.clone(), bindings: None }
    }

    /// Adds the members of a map as names.
    fn with(&self, names: Term) -> Self {
        let bindings = Some(Rc::new(Binding { names, outer: self.bindings.clone() }));
        Self { bindings, ..self.clone() }
    }

    fn with_loop(&self, names: (Option<&str>, &str), (key, value): (Term, Term)) -> Self {
        let key = names.0.map(|name| (name.into(), key));
        self.with(key.into_iter().chain([(EcoString::from(names.1), value)]).collect())
    }

    fn bound(&self, name: &str) -> Option<&Term> {
        std::iter::successors(self.bindings.as_deref(), |binding| binding.outer.as_deref())
            .find_map(|binding| binding.names.get(name))
    }

    fn at(&self, node: &impl hcl_edit::Span) -> Location {
        self.file.at(span_of(node))
    }
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(files: &'a dyn Files, root: Module) -> Self {
        let root = Rc::new(root);
        Self {
            files,
            root: root.folder.clone(),
            inputs: FxHashMap::default(),
            modules: FxHashMap::from_iter([(root.folder.clone(), Ok(root.clone()))]),
            instances: vec![Rc::new(Instance::root(root))],
            memo: FxHashMap::default(),
            gaps: Vec::new(),
            used_entropy: false,
            is_trying: false,
            depth: 0,
            steps: 0,
        }
    }

    /// The module in `folder`, which is read once.
    pub(crate) fn module_in(&mut self, folder: &Path) -> Result<Rc<Module>, String> {
        let files = self.files;
        let read = || Module::read(files, folder).map(Rc::new).map_err(|error| error.to_string());
        self.modules.entry(folder.to_owned()).or_insert_with(read).clone()
    }

    /// What cannot be evaluated becomes an unknown, as small a part as possible, and a gap.
    pub(crate) fn attribute(&mut self, attribute: &Attribute, frame: &Frame) -> Term {
        let frame = Frame { file: attribute.key.file.clone(), ..frame.clone() };
        let was_trying = std::mem::replace(&mut self.is_trying, false);
        let term = self.evaluate(&attribute.value, &frame).unwrap_or_default();
        self.is_trying = was_trying;
        term.at(Origin::Computed(attribute.key.clone()))
    }

    /// Fails only with [`Failure::Invalid`], and only while trying.
    fn evaluate(&mut self, expression: &Expression, frame: &Frame) -> Outcome {
        let outcome = self.deeper(|this| this.compute(expression, frame));
        match outcome.and_then(within_limits) {
            Err(Failure::Invalid(reason)) if self.is_trying => Err(Failure::Invalid(reason)),
            Err(failure) => Ok(self.give_up(failure, frame.at(expression))),
            term => term,
        }
    }

    fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.spend(0)?;
        if self.depth == MAX_DEPTH {
            return Err(unsupported(format!("it is nested more than {MAX_DEPTH} levels deep")));
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    fn give_up(&mut self, failure: Failure, location: Location) -> Term {
        self.steps += 1;
        let label = format!("line {}", location.start().line);
        if let Failure::Invalid(reason) | Failure::Unsupported(reason) = failure {
            // The reason could quote a secret.
            let is_variable = file_name(location.file.path()).ends_with(".tfvars");
            let reason = if is_variable { "it is not a constant".into() } else { reason };
            self.gaps.push(gap(location, format!("this is not evaluated: {reason}")));
        }
        Term::unknown(Kind::Any, &label, self.steps)
    }

    fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.steps = self.steps.saturating_add(1 + bytes / NODE_BYTES);
        match self.steps > MAX_STEPS {
            true => Err(unsupported(format!("the configuration takes over {MAX_STEPS} steps"))),
            false => Ok(()),
        }
    }

    fn compute(&mut self, expression: &Expression, frame: &Frame) -> Outcome {
        match expression {
            Expression::Null(_) => Ok(Term::default()),
            Expression::Bool(flag) => Ok((**flag).into()),
            Expression::Number(number) => Ok(number.as_f64().unwrap_or(f64::INFINITY).into()),
            Expression::String(text) => self.spend(text.len()).map(|()| text.as_str().into()),
            Expression::Array(items) => items.iter().map(|item| self.part(item, frame)).collect(),
            Expression::Object(object) => self.object(object, frame),
            Expression::StringTemplate(template) => self.template(template, frame),
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template, frame),
            Expression::Parenthesis(inner) => self.evaluate(inner.inner(), frame),
            Expression::Variable(name) => self.reference(name, &[], frame),
            Expression::Traversal(traversal) => self.traversal(traversal, frame),
            Expression::FuncCall(call) => self.call(call, frame),
            Expression::UnaryOp(operation) => self.unary(operation, frame),
            Expression::BinaryOp(operation) => self.binary(operation, frame),
            Expression::ForExpr(each) => self.comprehension(each, frame),
            Expression::Conditional(choice) => match self.condition(&choice.cond_expr, frame)? {
                true => self.evaluate(&choice.true_expr, frame),
                false => self.evaluate(&choice.false_expr, frame),
            },
        }
    }

    fn condition(&mut self, expression: &Expression, frame: &Frame) -> Outcome<bool> {
        let term = self.evaluate(expression, frame)?;
        term.to_bool().ok_or_else(|| mismatch(&term, "a bool"))
    }

    /// An item of a collection, which points to where it was declared or else to `expression`.
    fn part(&mut self, expression: &Expression, frame: &Frame) -> Outcome {
        let mut term = self.evaluate(expression, frame)?;
        term.origin.get_or_insert_with(|| Origin::Computed(frame.at(expression)));
        Ok(term)
    }

    fn key(&mut self, expression: &Expression, frame: &Frame) -> Outcome<EcoString> {
        let key = self.evaluate(expression, frame)?;
        Ok(key.to_text().ok_or_else(|| mismatch(&key, "a key"))?.as_str().into())
    }

    fn object(&mut self, object: &Object, frame: &Frame) -> Outcome {
        let mut map = Map::new();
        for (key, value) in object.iter() {
            let (name, location) = match key {
                ObjectKey::Ident(_) => {
                    (frame.at(key).text().trim_matches('"').into(), frame.at(key))
                }
                ObjectKey::Expression(key) => (self.key(key, frame)?, frame.at(key)),
            };
            map.insert(name, self.evaluate(value.expr(), frame)?.at(Origin::Computed(location)));
        }
        Ok(map.into())
    }

    fn comprehension(&mut self, each: &ForExpr, frame: &Frame) -> Outcome {
        let names = (each.intro.key_var.as_ref().map(|key| key.as_str()), &each.intro.value_var);
        let mut results = Vec::new();
        for entry in entries(&self.evaluate(&each.intro.collection_expr, frame)?)? {
            self.spend(0)?;
            let frame = frame.with_loop((names.0, names.1.as_str()), entry);
            if each.cond.as_ref().map_or(Ok(true), |only| self.condition(&only.expr, &frame))? {
                let key = each.key_expr.as_ref().map(|key| self.key(key, &frame)).transpose()?;
                results.push((key.unwrap_or_default(), self.part(&each.value_expr, &frame)?));
            }
        }
        if each.key_expr.is_none() {
            return Ok(results.into_iter().map(|(_, value)| value).collect());
        }
        let mut groups = std::collections::BTreeMap::<EcoString, Vec<Term>>::new();
        results.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
        let members = groups.into_iter().map(|(key, values)| match (each.grouping, &values[..]) {
            (true, _) => Ok((key, values.into())),
            (false, [value]) => Ok((key, value.clone())),
            (false, _) => Err(invalid("two items have the same key")),
        });
        members.collect()
    }
}

/// The keys and values that a `for` visits.
fn entries(collection: &Term) -> Outcome<Vec<(Term, Term)>> {
    Ok(match collection.data() {
        Data::List(items) => (0..items.len()).map(Term::from).zip(items.iter().cloned()).collect(),
        Data::Set(items) => items.iter().map(|item| (item.clone(), item.clone())).collect(),
        Data::Map(map) => map.iter().map(|(key, v)| (key.as_str().into(), v.clone())).collect(),
        _ => return Err(mismatch(collection, "a collection")),
    })
}

fn within_limits(term: Term) -> Outcome {
    fits(term.size())?;
    if term.depth() > MAX_VALUE_DEPTH {
        return Err(unsupported(format!("its value is over {MAX_VALUE_DEPTH} levels deep")));
    }
    match term.data() {
        Data::Number(number) if !number.is_finite() || number.abs() >= MAX_NUMBER => {
            Err(unsupported("the number is too large"))
        }
        _ => Ok(term),
    }
}

fn fits(bytes: usize) -> Outcome<()> {
    match bytes > MAX_VALUE_BYTES {
        true => Err(unsupported(format!("its value is over {} MiB", MAX_VALUE_BYTES >> 20))),
        false => Ok(()),
    }
}

/// Why `term` cannot be used where `wanted` is needed.
fn mismatch(term: &Term, wanted: &str) -> Failure {
    match term.data() {
        Data::Unknown(_) | Data::Instance(..) => Failure::Unknown,
        Data::Text(_) if !term.is_known() => Failure::Unknown,
        _ => invalid(format!("{wanted} is needed")),
    }
}

fn invalid(reason: impl Into<String>) -> Failure {
    Failure::Invalid(reason.into())
}

fn unsupported(reason: impl Into<String>) -> Failure {
    Failure::Unsupported(reason.into())
}
