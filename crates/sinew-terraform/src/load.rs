//! From HCL to a [`Configuration`]: walks the modules and evaluates what is of interest.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use sinew_check::{Finding, GapCause, Unchecked};
use sinew_source::{Diagnostic, Files, Mapped, SourceFile, Span};

use crate::check::children;
use crate::configuration::{Declared, fields_of};
use crate::eval::{Evaluator, Frame};
use crate::module::Module;
use crate::references::{dotted, in_block, in_expression, key_name};
use crate::syntax::Block;
use crate::{Configuration, Inputs, deployment, gap, provider};

const MAX_MODULE_DEPTH: usize = 24;

struct Loader<'a> {
    evaluator: Evaluator<'a>,
    configuration: Configuration,
    /// Every resource block of every instance of a module.
    resources: Vec<(Rc<Site>, Arc<Block>)>,
    /// The nodes that `import` blocks name.
    imported: FxHashSet<String>,
    /// The prefixes of the modules that are in the graph.
    surveyed: FxHashSet<String>,
    /// The calls of modules, with their callers, that have no instance.
    idle_calls: Vec<(Rc<Module>, Arc<Block>)>,
}

/// One instance of a module.
#[derive(Clone, Default)]
struct Site {
    instance: usize,
    /// What the names of its nodes start with.
    prefix: String,
    calls: Vec<Arc<Block>>,
    /// Places in [`Configuration::providers`], by the name that they have here.
    providers: BTreeMap<String, usize>,
}

pub(crate) fn read(
    files: &dyn Files,
    root: Module,
    inputs: &Inputs,
) -> Result<Configuration, Box<Diagnostic>> {
    inputs.require_declared(&root)?;
    let folder = root.folder.clone();
    let imports = root.of_kind("import").filter_map(|block| dotted(&block.attribute("to")?.value));
    let imported = imports.collect();
    let mut evaluator = Evaluator::new(files, root);
    inputs.supply(&mut evaluator, files, &folder)?;

    let (configuration, resources, surveyed, idle_calls) = Default::default();
    let mut loader = Loader { evaluator, configuration, resources, imported, surveyed, idle_calls };
    loader.walk(Site::default());
    loader.load_resources();
    loader.note_unreached();
    loader.configuration.always_changes = loader.evaluator.used_entropy;
    loader.configuration.unchecked.append(&mut loader.evaluator.gaps);
    Ok(loader.configuration)
}

impl Loader<'_> {
    fn walk(&mut self, mut site: Site) {
        let Some(module) = self.evaluator.instance(site.instance).module.clone() else { return };
        if self.surveyed.insert(site.prefix.clone()) {
            self.survey(&site.prefix, &module);
        }
        for block in module.of_kind("provider").filter(|block| provider::is_configured(block)) {
            let frame = Frame::new(site.instance, &block.head.file);
            let mut declared = self.declared(&site, block, &frame, fields_of(block.label(0)));
            declared.is_adopted = provider::adopts_everything(block);
            let name = block.address().split_off("provider.".len());
            site.providers.insert(name, self.configuration.providers.len());
            self.configuration.providers.push(declared);
        }
        let site = Rc::new(site);
        self.resources
            .extend(module.of_kind("resource").map(|block| (site.clone(), block.clone())));
        for call in module.of_kind("module") {
            match self.obstacle(&site, &module, call) {
                Some(reason) => {
                    let (name, configuration) = (call.label(0), &mut self.configuration);
                    configuration.graph.mark_opaque(format!("{}{}", site.prefix, call.address()));
                    let reason = format!("module '{name}' is not read: {reason}");
                    configuration.unchecked.push(gap(call.head.clone(), reason));
                }
                None => {
                    let instances = self.evaluator.instances_of(site.instance, call);
                    self.idle_calls
                        .extend(instances.is_empty().then(|| (module.clone(), call.clone())));
                    for instance in instances {
                        self.walk(site.inside(call, instance));
                    }
                }
            }
        }
    }

    /// Why a call cannot be followed.
    fn obstacle(&mut self, site: &Site, caller: &Module, call: &Arc<Block>) -> Option<String> {
        let Some(folder) = caller.called_folder(call) else {
            return Some("its source is not a local folder".to_owned());
        };
        if site.calls.iter().any(|outer| Arc::ptr_eq(outer, call)) {
            return Some("it calls itself".to_owned());
        }
        if site.calls.len() == MAX_MODULE_DEPTH {
            return Some(format!("modules are nested more than {MAX_MODULE_DEPTH} levels deep"));
        }
        match self.evaluator.module_in(&folder) {
            Ok(module) => module.is_empty().then(|| "its folder declares nothing".to_owned()),
            Err(error) => Some(error),
        }
    }

    /// Takes in what is the same for all instances of a module.
    fn survey(&mut self, prefix: &str, module: &Module) {
        let configuration = &mut self.configuration;
        configuration.versions.apply_module(module);
        let graph = &mut configuration.graph;
        for (name, local) in &module.locals {
            graph.declare(prefix, &format!("local.{name}"), &in_expression(&local.value));
        }
        for (address, block) in &module.blocks {
            graph.declare(prefix, address, &in_block(block));
            for argument in block.attributes.iter().filter(|_| block.kind == "module") {
                graph.pass(prefix, address, &argument.name, &in_expression(&argument.value));
            }
        }
        for error in &module.errors {
            let message = format!("invalid HCL: {}", error.message);
            let warning = Diagnostic::warning("invalid-hcl", error.location.clone(), message);
            configuration.faults.push(Finding::from_diagnostic(&warning.or_damage(), false));
            configuration.unchecked.push(gap(error.location.clone(), "this block is not read"));
        }
        for path in &module.json_files {
            let start = SourceFile::new(path, "").at(Span::default());
            configuration.unchecked.push(gap(start, "Terraform's JSON syntax is not read"));
        }
        configuration.has_unread_parts |=
            !module.errors.is_empty() || !module.json_files.is_empty();
    }

    fn load_resources(&mut self) {
        let resources = self.resources.clone();
        let lists = children::lists_in(resources.iter().map(|(_, block)| &**block));
        for (site, block) in &resources {
            let fields = [fields_of(block.label(0)), &children::fields_of(block, &lists)].concat();
            if fields.is_empty() {
                continue;
            }
            for index in self.evaluator.instances_of(site.instance, block) {
                let instance = self.evaluator.instance(index);
                let Some((_, frame)) = &instance.declaration else { continue };
                let declared = self.declared(site, block, frame, &fields);
                let provider = site.provider_of(block);
                let is_adopted = self.imported.contains(&declared.node)
                    || provider.is_some_and(|index| self.configuration.providers[index].is_adopted);
                let (address, is_certain) = (instance.address.clone(), instance.is_certain);
                let resource = Declared { address, provider, is_certain, is_adopted, ..declared };
                self.configuration.resources.push(resource);
            }
        }
    }

    /// Lists the template deployments that have no instance, also in modules that have none.
    fn note_unreached(&mut self) {
        let mut blocks = Vec::from_iter(self.resources.iter().map(|(_, block)| block.clone()));
        let mut folders = FxHashSet::default();
        while let Some((caller, call)) = self.idle_calls.pop() {
            let folder = caller.called_folder(&call).filter(|it| folders.insert(it.clone()));
            let Some(Ok(module)) = folder.map(|it| self.evaluator.module_in(&it)) else { continue };
            blocks.extend(module.of_kind("resource").cloned());
            self.idle_calls.extend(module.of_kind("module").map(|it| (module.clone(), it.clone())));
        }
        let mut told =
            FxHashSet::from_iter(self.configuration.resources.iter().map(|it| it.head.clone()));
        for block in blocks.iter().filter(|it| deployment::KINDS.contains(&it.label(0))) {
            if told.insert(block.head.clone()) {
                let reason =
                    "with these variables it has no instance, so its template is not rehearsed";
                let gap =
                    Unchecked::new(GapCause::SwitchedOff, Mapped::at(block.head.clone()), reason);
                self.configuration.unchecked.push(gap);
            }
        }
    }

    fn declared(
        &mut self,
        site: &Site,
        block: &Arc<Block>,
        frame: &Frame,
        fields: &[&str],
    ) -> Declared {
        let field = |&name: &&str| {
            let term = self.evaluator.field(block, name, frame)?;
            (!term.is_null()).then(|| (name.into(), term))
        };
        let node = format!("{}{}", site.prefix, block.address());
        Declared {
            kind: block.label(0).into(),
            address: node.clone(),
            node,
            head: block.head.clone(),
            blocks: [&site.calls[..], std::slice::from_ref(block)].concat(),
            fields: fields.iter().filter_map(field).collect(),
            provider: None,
            is_certain: true,
            is_adopted: false,
        }
    }
}

impl Site {
    fn inside(&self, call: &Arc<Block>, instance: usize) -> Self {
        let mut inner = Self { instance, ..self.clone() };
        inner.prefix.extend([&call.address(), "."]);
        inner.calls.push(call.clone());
        // A module inherits only the providers that have no alias.
        inner.providers.retain(|name, _| !name.contains('.'));
        let passed = call.attribute("providers").and_then(|passed| passed.value.as_object());
        for (name, value) in passed.iter().flat_map(|passed| passed.iter()) {
            let outer = dotted(value.expr()).and_then(|outer| self.providers.get(&outer));
            inner.providers.extend(key_name(name).zip(outer.copied()));
        }
        inner
    }

    fn provider_of(&self, resource: &Block) -> Option<usize> {
        let chosen = resource.attribute("provider").and_then(|chosen| dotted(&chosen.value));
        let implied = resource.label(0).split('_').next()?;
        self.providers.get(chosen.as_deref().unwrap_or(implied)).copied()
    }
}
