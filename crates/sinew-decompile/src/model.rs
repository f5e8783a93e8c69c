//! One template, on its way to being one Bicep file.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_arm::json::JsonMap;
use sinew_arm::{Object, TargetScope, Value};
use sinew_source::{Location, Pointer, SourceFile, SourceMap};

use crate::read::Comments;
use crate::symbols::Symbol;
use crate::term::{Term, Variables};

/// A JSON file.
pub(crate) struct Source {
    pub file: Arc<SourceFile>,
    pub comments: Comments,
    pub map: JsonMap,
}

/// By their names in lower case.
pub(crate) type Table<T> = FxHashMap<EcoString, T>;

pub(crate) struct Template {
    /// Tells its symbols from those of the templates around it.
    pub number: usize,
    pub source: Rc<Source>,
    pub path: PathBuf,
    pub level: TargetScope,
    pub evaluation: Evaluation,
    /// Whether ARM will know its resources by their symbols, and so read each that is `existing`.
    pub has_symbolic_names: bool,
    pub comments: Vec<String>,
    pub metadata: Vec<(EcoString, Value)>,
    pub types: Vec<Typed>,
    /// What each `$ref` means.
    pub definitions: Table<Symbol>,
    pub functions: Vec<Function>,
    pub parameters: Vec<Typed>,
    pub variables: Vec<Typed>,
    pub resources: Vec<Resource>,
    pub outputs: Vec<Typed>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evaluation {
    Inner,
    /// The template around it evaluates its expressions.
    Outer,
    /// The template around it evaluates its expressions, and is deployed to another scope, of this kind.
    OuterElsewhere(TargetScope),
}

/// What the ids in a template are relative to.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub number: usize,
    pub level: TargetScope,
    pub evaluation: Evaluation,
}

/// A type, parameter, variable or output.
pub(crate) struct Typed {
    pub symbol: Symbol,
    pub pointer: Pointer,
    pub comments: Vec<String>,
    /// As JSON writes types. A variable's has at most `metadata`.
    pub schema: Object,
    pub value: Option<Term>,
}

pub(crate) struct Function {
    /// Its schema is that of the result, and its value is the body.
    pub declared: Typed,
    pub metadata: Object,
    pub parameters: Vec<(Symbol, Object)>,
}

pub(crate) struct Resource {
    pub symbol: Symbol,
    pub pointer: Pointer,
    pub comments: Vec<String>,
    pub description: Option<EcoString>,
    /// Its key, where `resources` is an object.
    pub key: Option<EcoString>,
    /// In full. Empty if it is computed, which has been reported.
    pub resource_type: EcoString,
    pub api_version: EcoString,
    pub is_existing: bool,
    /// Decorators such as `onlyIfNotExists`, each with an array of its arguments.
    pub options: Vec<(EcoString, Term)>,
    pub each: Option<Loop>,
    pub condition: Option<Term>,
    /// With the names of its ancestors, unless it has a `parent`.
    pub name: Term,
    /// What a child that is written inside its parent calls itself.
    pub short_name: Option<Term>,
    pub place: Place,
    pub parent: Option<Term>,
    pub scope: Option<Term>,
    /// The rest of its body. That of a module has `params`.
    pub body: Term,
    /// As it was read, and after linking as resources.
    pub depends_on: Vec<Term>,
    pub module: Option<Rc<Module>>,
}

#[derive(Clone)]
pub(crate) struct Loop {
    pub name: EcoString,
    pub variables: Variables,
    pub over: Term,
    pub batch_size: Option<i64>,
}

/// The properties by which JSON places a resource.
#[derive(Clone, Default)]
pub(crate) struct Place {
    pub subscription: Option<Term>,
    pub group: Option<Term>,
    pub scope: Option<Term>,
}

/// What a caller needs to know of a module.
#[derive(Default)]
pub(crate) struct Module {
    /// A file, unless it is a template spec.
    pub path: Option<PathBuf>,
    pub template_spec: String,
    /// What Bicep calls each.
    pub parameters: Table<EcoString>,
    pub outputs: Table<EcoString>,
    pub has_secure_outputs: bool,
    /// The parameters through which it gets what its caller evaluates.
    pub captured: Vec<(EcoString, Term)>,
}

impl Source {
    pub(crate) fn new(file: &Arc<SourceFile>) -> Rc<Self> {
        let (comments, map) = (Comments::of(file.text()), JsonMap::new(Arc::clone(file)));
        Rc::new(Self { file: Arc::clone(file), comments, map })
    }

    pub(crate) fn locate(&self, pointer: &Pointer) -> Location {
        self.map.locate(pointer).location
    }

    /// Those in and before a part that no other part has taken.
    pub(crate) fn take_comments(&self, pointer: &Pointer) -> Vec<String> {
        self.comments.take(self.file.text(), || self.map.locate(pointer).extent)
    }
}

impl Template {
    pub(crate) fn setting(&self) -> Setting {
        Setting { number: self.number, level: self.level, evaluation: self.evaluation }
    }

    pub(crate) fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let functions = self.functions.iter_mut().map(|it| &mut it.declared);
        let typed = self.parameters.iter_mut().chain(&mut self.variables).chain(functions);
        let resources = self.resources.iter_mut().flat_map(Resource::terms_mut);
        typed.chain(&mut self.outputs).flat_map(|it| &mut it.value).chain(resources)
    }
}

impl Resource {
    pub(crate) fn new(symbol: Symbol, pointer: Pointer, name: Term) -> Self {
        let (comments, description, key, resource_type, api_version, options) = Default::default();
        let (each, condition, short_name, place, parent, scope, module) = Default::default();
        Self {
            symbol,
            pointer,
            comments,
            description,
            key,
            resource_type,
            api_version,
            is_existing: false,
            options,
            each,
            condition,
            name,
            short_name,
            place,
            parent,
            scope,
            body: Term::object([]),
            depends_on: Vec::new(),
            module,
        }
    }

    pub(crate) fn is_type(&self, name: &str) -> bool {
        self.resource_type.eq_ignore_ascii_case(name)
    }

    /// Only a module and an `existing` resource can have another group as their `scope`.
    pub(crate) fn is_placed_by_body(&self) -> bool {
        let Place { subscription, group, scope } = &self.place;
        self.module.is_none()
            && !self.is_existing
            && scope.is_none()
            && (subscription.is_some() || group.is_some())
    }

    pub(crate) fn index(&self) -> Option<Symbol> {
        Some(self.each.as_ref()?.variables.index)
    }

    /// All but `dependsOn`.
    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        let Place { subscription, group, scope } = &self.place;
        let optional = [&self.condition, &self.parent, &self.scope, subscription, group, scope];
        let over = self.each.iter().map(|it| &it.over);
        [&self.name, &self.body].into_iter().chain(optional.into_iter().flatten()).chain(over)
    }

    pub(crate) fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let optional = [&mut self.condition, &mut self.parent, &mut self.scope];
        let over = self.each.iter_mut().map(|it| &mut it.over);
        let terms = [&mut self.name, &mut self.body].into_iter().chain(over);
        terms.chain(optional.into_iter().flatten()).chain(&mut self.depends_on)
    }
}

pub(crate) fn lower(name: &str) -> EcoString {
    name.to_lowercase().into()
}
