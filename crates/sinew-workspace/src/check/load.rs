//! Turning stacks of files into what a rehearsal takes.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use sinew_check::{Finding, GapCause, Unchecked};
use sinew_compiler::{Compilation, Lack};
use sinew_engine::{Assumed, Observer, Template};
use sinew_source::{Diagnostic, Location, Mapped, ReadError};
use sinew_terraform::Target;

use super::faults::{self, start_of, unreadable};
use super::stack::{Entry, LoadedStack, Recipe};
use super::terraform::{self, is_terraform};
use crate::isolation::isolated;
use crate::links::Links;
use crate::{
    Deployment, DeploymentStack, FileKind, Mode, ParameterSource, ScopeNames, Stack, Workspace,
};

const DEFAULT_GROUP: &str = "rg";
const DEFAULT_LOCATION: &str = "eastus";
pub const DEFAULT_SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000001";
const DEFAULT_TENANT: &str = "00000000-0000-0000-0000-000000000002";
const DEFAULT_MANAGEMENT_GROUP: &str = "mg";

pub(super) struct Loader<'a> {
    pub workspace: &'a Workspace,
    pub recipe: &'a Recipe,
    pub stack: LoadedStack,
}

impl Workspace {
    /// Each of the `shared` parameters goes to the templates that declare it. If none does, it
    /// goes to all, so that a mistyped name is reported.
    pub fn load(&self, stacks: &[Stack], shared: &[ParameterSource]) -> Vec<LoadedStack> {
        let deployments =
            stacks.iter().flat_map(|stack| stack.before.iter().chain(&stack.deployments));
        let mut declared = HashSet::new();
        for Deployment { path, .. } in deployments.filter(|_| !shared.is_empty()) {
            if is_terraform(self.files(), path) {
                let variables = sinew_terraform::variables(self.files(), path);
                declared.extend(variables.iter().map(|name| name.to_lowercase()));
                continue;
            }
            let Ok(file) = self.compile(path) else { continue };
            let template = file.using().unwrap_or(&file).template();
            let parameters = template.and_then(|template| template.get("parameters")?.as_object());
            declared.extend(
                parameters.iter().flat_map(|all| all.keys()).map(|name| str::to_lowercase(name)),
            );
        }
        let (shared, declared) = (Arc::from(shared), Arc::new(declared));
        let recipe = |stack: &Stack| Recipe {
            stack: stack.clone(),
            shared: Arc::clone(&shared),
            declared: declared.clone(),
            links: Default::default(),
            schemas: self.judging_schemas.clone(),
        };
        stacks.par_iter().map(|stack| recipe(stack).load(self)).collect()
    }
}

impl Recipe {
    pub(super) fn load(self, workspace: &Workspace) -> LoadedStack {
        let loader = Loader { workspace, recipe: &self, stack: LoadedStack::default() };
        match isolated(|| loader.load()) {
            Ok(loaded) => LoadedStack { recipe: self, ..loaded },
            Err(bug) => self.stopped_by(&bug),
        }
    }
}

impl Loader<'_> {
    fn load(mut self) -> LoadedStack {
        let stack = &self.recipe.stack;
        self.load_all(&stack.before);
        let mut before = std::mem::take(&mut self.stack.deployments);
        self.stack.configurations.clear();
        self.stack.entries.clear();
        self.load_all(&stack.deployments);
        let mut names = HashSet::new();
        for (index, deployment) in self.stack.deployments.iter_mut().enumerate() {
            if !names.insert(deployment.name.clone()) {
                deployment.name = format!("{}-{}", deployment.name, index + 1).into();
            }
        }
        // An older version of a deployment is that deployment, whatever its file was called.
        for (old, new) in before.iter_mut().zip(&self.stack.deployments) {
            old.name = new.name.clone();
            old.stack.clone_from(&new.stack);
        }
        LoadedStack { before, registered: stack.registered.clone(), ..self.stack }
    }

    fn load_all(&mut self, wanted: &[Deployment]) {
        for (position, deployment) in wanted.iter().enumerate() {
            let (faults, gaps) = (self.stack.faults.len(), self.stack.unchecked.len());
            let mut entry = self.entry(deployment);
            let made = match is_terraform(self.workspace.files(), &deployment.path) {
                true => self.configuration(deployment, &mut entry),
                false => self.deployment(deployment, &mut entry).map(|it| vec![it]),
            };
            match made {
                Some(made) => self.stack.deployments.extend(made),
                None if self.stack.faults.len() > faults => {
                    self.stack.unchecked.push(faults::stopped(&deployment.path))
                }
                None if self.stack.unchecked.len() > gaps => {}
                None => {
                    let reason = "not rehearsed, because its `using` leads to no template";
                    self.skip(GapCause::Unpaired, start_of(&deployment.path), reason);
                }
            }
            entry.made.end = self.stack.deployments.len();
            self.stack.entries.push(entry);
            self.stack.faults[faults..].iter_mut().for_each(|it| it.deployment = Some(position));
            self.stack.unchecked[gaps..].iter_mut().for_each(|it| it.deployment = Some(position));
        }
    }

    fn entry(
        &self,
        Deployment { path, parameters, is_idle_module, is_guess, .. }: &Deployment,
    ) -> Entry {
        let own = Some(path).filter(|it| FileKind::of(it) == Some(FileKind::BicepParameters));
        let given = parameters.iter().chain(&*self.recipe.shared).filter_map(ParameterSource::file);
        let first = self.stack.deployments.len();
        Entry {
            path: path.clone(),
            template: path.clone(),
            parameter_files: own.into_iter().chain(given).cloned().collect(),
            is_idle_module: *is_idle_module,
            is_guess: *is_guess,
            made: first..first,
            configuration: None,
        }
    }

    fn configuration(
        &mut self,
        wanted: &Deployment,
        entry: &mut Entry,
    ) -> Option<Vec<sinew_engine::Deployment>> {
        let (files, Recipe { shared, declared, .. }) = (self.workspace.files(), self.recipe);
        let is_for_it = |source: &&ParameterSource| match source {
            ParameterSource::Assignment { name, .. } => {
                sinew_terraform::variables(files, &wanted.path).contains(name)
                    || !declared.contains(&name.to_lowercase())
            }
            _ => true,
        };
        let sources = wanted.parameters.iter().chain(shared.iter().filter(is_for_it));
        let inputs = terraform::inputs(sources, target(&wanted.scope));
        let (configuration, read) = terraform::read(files, &wanted.path, &inputs);
        self.stack.terraform_files.extend(read);
        let configuration = configuration.map_err(|error| self.fail(&error)).ok()?;
        let deployments = configuration.deployments().cloned().collect();
        entry.configuration = Some(self.stack.configurations.len());
        self.stack.configurations.push(configuration);
        Some(deployments)
    }

    fn deployment(
        &mut self,
        wanted: &Deployment,
        entry: &mut Entry,
    ) -> Option<sinew_engine::Deployment> {
        let (given, mut errors) = self.compile(&wanted.path)?;
        let file = given.using().unwrap_or(&given);
        entry.template = file.file().path().to_owned();
        let Some(json) = file.template().cloned() else {
            self.drop_errors_of_text_template(&given, &mut errors);
            self.report(&given, &errors);
            return None;
        };
        let template = Template { json, map: file.source_map() };
        let own = self.assigned(&given, errors, &template)?;
        let arguments = self.all_arguments(own, wanted, &entry.template, &template)?;
        let Target { tenant, management_group, subscription, resource_group, location } =
            target(&wanted.scope);
        let links = Links {
            compiler: self.workspace.compiler.clone(),
            entry: entry.template.clone(),
            visited: self.recipe.links.clone(),
        };
        Some(sinew_engine::Deployment {
            name: entry.template.file_stem().unwrap_or_default().to_string_lossy().as_ref().into(),
            template,
            arguments,
            tenant,
            management_group,
            subscription,
            resource_group,
            location,
            assumed: Assumed {
                location: wanted.scope.location.is_none(),
                resource_group: wanted.scope.resource_group.is_none(),
                management_group: wanted.scope.management_group.is_none(),
                files: true,
                defaults: wanted.is_idle_module,
            },
            environment: Default::default(),
            mode: match wanted.mode {
                Some(Mode::Complete) => sinew_engine::Mode::Complete,
                Some(Mode::Incremental) | None => sinew_engine::Mode::Incremental,
            },
            stack: wanted.deployment_stack.as_ref().map(DeploymentStack::settings),
            linked: Some(Arc::new(links)),
            templates: self.workspace.templates.clone(),
            observer: Observer { has_left: self.workspace.has_left.clone(), ..Default::default() },
        })
    }

    /// With its errors, which are for the caller to report.
    pub(super) fn compile(&mut self, path: &Path) -> Option<(Arc<Compilation>, Vec<Diagnostic>)> {
        let file =
            self.workspace.compile(path).map_err(|error| self.cannot_read(path, &error)).ok()?;
        self.stack.sources.push(file.clone());
        for missing in file.unavailable() {
            let cause = match missing.lack {
                Lack::Module => GapCause::MissingModule,
                Lack::Extension => GapCause::Extension,
                Lack::EnvironmentVariable => GapCause::EnvironmentVariable,
            };
            self.skip(cause, missing.location.clone(), &missing.reason);
        }
        let mut errors = self.workspace.diagnostics(&file);
        errors.retain(Diagnostic::is_error);
        Some((file, errors))
    }

    pub(super) fn report(&mut self, file: &Compilation, errors: &[Diagnostic]) {
        let limits = errors.iter().filter(|it| self.is_gap(it));
        let limits = Vec::from_iter(limits.map(|it| (&it.location, &it.message)));
        for finding in faults::findings(file, errors) {
            match limits.contains(&(&finding.location, &finding.message)) {
                true => self.skip(GapCause::Limit, finding.location, &finding.message),
                false => self.stack.faults.push(finding),
            }
        }
    }

    pub(super) fn fail(&mut self, error: &Diagnostic) {
        match self.is_gap(error) {
            true => self.skip(GapCause::Limit, error.location.clone(), &error.message),
            false => self.stack.faults.push(Finding::from_diagnostic(error, false)),
        }
    }

    pub(super) fn cannot_read(&mut self, path: &Path, cause: &ReadError) {
        let mut error = unreadable(path, cause);
        if matches!(cause, ReadError::TooLarge | ReadError::PastLimit(_)) {
            error.code = faults::PAST_LIMIT.into();
        }
        self.fail(&error);
    }

    /// One of sinew's own limits says nothing against the template, but keeps it from being built.
    fn is_gap(&self, error: &Diagnostic) -> bool {
        error.code == faults::PAST_LIMIT && self.workspace.is_lenient()
    }

    pub(super) fn skip(&mut self, cause: GapCause, location: Location, reason: &str) {
        self.stack.unchecked.push(Unchecked::new(cause, Mapped::at(location), reason));
    }
}

fn target(scope: &ScopeNames) -> Target {
    let or = |given: &Option<String>, default| given.as_deref().unwrap_or(default).into();
    Target {
        tenant: or(&scope.tenant, DEFAULT_TENANT),
        management_group: or(&scope.management_group, DEFAULT_MANAGEMENT_GROUP),
        subscription: or(&scope.subscription, DEFAULT_SUBSCRIPTION),
        resource_group: or(&scope.resource_group, DEFAULT_GROUP),
        location: or(&scope.location, DEFAULT_LOCATION),
    }
}
