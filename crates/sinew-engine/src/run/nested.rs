//! Nested and linked deployments.

use sinew_arm::template::{Missing, Scope};
use sinew_arm::{EvalError, Object, Value, parameters};
use sinew_cloud::Purpose;
use sinew_source::Pointer;

use super::{Attempt, Engine, Place, Progress};
use crate::plan::Instance;
use crate::{GapCause, Link, Outcome, Site};

/// Stops a linked template that links to itself.
const MAX_NESTING: usize = 48;

impl Engine<'_> {
    pub(super) fn deploy_nested(
        &mut self,
        progress: &Progress<'_>,
        instance: &Instance<'_>,
        at: usize,
        body: &Value,
        inline: &Value,
    ) -> Attempt<Outcome> {
        let location = body.get("location").filter(|location| !location.is_null());
        self.need_secrets(at, body);
        let site = progress.site(instance);
        let link = body.at("properties.templateLink");
        let found = match inline {
            Value::Unknown(_) | Value::Secret(_) => {
                Err((GapCause::UnknownValue, "the nested template is not known".to_owned()))
            }
            Value::Null if !link.is_null() => {
                self.follow(link, &site).map_err(|reason| (GapCause::Link, reason))
            }
            _ => Ok((inline.clone(), site.join(&Pointer::parse("/properties/template")))),
        };
        let (json, template_site) = match found {
            Ok(found) => found,
            Err((cause, reason)) => {
                self.leave_unchecked(site, cause, reason);
                return Ok(Outcome::Unchecked);
            }
        };
        let depth = progress.place.depth + 1;
        let place =
            Place { site: template_site, parent: Some(at), guards: instance.guards.clone(), depth };

        let id = &self.trace.operations[at].id;
        let location = location.unwrap_or(&progress.scope.context().location).clone();
        let mut context = self.context(id.container().ok_or(Outcome::Failed)?, id.name(), location);
        // `newGuid()` differs even between two runs of one name.
        let reruns = self.started.entry(id.clone()).and_modify(|it| *it += 1).or_default();
        context.moment.entropy ^= *reruns << 32;
        context.link = Some(link.clone()).filter(|link| !link.is_null());
        self.trace.templates.extend(json.as_object().cloned());
        let given = arguments(body, depth).map_err(|error| {
            let fault = self.fault_of(&error, &site);
            self.fail(at, fault)
        })?;
        let (templates, budget) = (&self.deployment.templates, self.budget);
        let mut recover = |error| match self.recovers_from(&error) {
            true => {
                self.invalid_nested(error, at, &place);
                Ok(())
            }
            false => Err(error),
        };
        let scope = templates.get(&json).and_then(|template| {
            Scope::new(template, context, given, Missing::Refused, budget, &mut recover)
        });
        let scope = scope.map_err(|error| self.invalid_nested(error, at, &place))?;
        if self.cloud.purpose() == Purpose::Emulation {
            self.trace.operations[at].parameters = scope.parameters().unwrap_or_default();
        }
        self.trace.operations[at].outputs = Some(self.deploy_template(&scope, &place)?);
        Ok(Outcome::Done)
    }

    /// Blames the caller for a value that it gives, and the template at `place` for the rest.
    fn invalid_nested(&mut self, mut error: EvalError, at: usize, place: &Place) -> Outcome {
        let site = match &error.argument {
            Some(name) => {
                error.pointer = Pointer::parse("/properties/parameters").key(name);
                self.trace.operations[at].site.clone()
            }
            None => place.site.clone(),
        };
        let fault = self.fault_of(&error, &site);
        self.fail(at, fault)
    }

    /// Notes the vaults from which the deployment's parameters are read.
    fn need_secrets(&mut self, at: usize, body: &Value) {
        let entries = body.at("properties.parameters").as_object();
        for (name, entry) in entries.into_iter().flat_map(Object::iter) {
            let place = Pointer::parse("/properties/parameters").key(name);
            let operation = &mut self.trace.operations[at];
            operation.effects.extend(self.cloud.fetch_secret(
                &operation.id,
                entry.at("reference"),
                place,
            ));
        }
    }

    /// The linked template and its place, or why it is left unchecked.
    fn follow(&mut self, link: &Value, site: &Site) -> Result<(Value, Site), String> {
        let (from, link) = (site.locate().location, link.reveal());
        let text = |key| link.at(key).reveal().as_text().map(Into::into);
        let file = text("relativePath").map(Link::RelativePath).or(text("uri").map(Link::Uri));
        let template = match (file, &self.deployment.linked) {
            (Some(link), Some(host)) => {
                let key = (from.file.path().to_owned(), link.clone());
                self.linked.entry(key).or_insert_with(|| host.load(&from, &link)).clone()?
            }
            _ if self.cloud.purpose() == Purpose::Emulation => {
                crate::stored_template(self.cloud, link, from.file.path())?
            }
            _ => return Err("the linked template is not fetched".to_owned()),
        };
        Ok((template.json.into(), Site { map: template.map, pointer: Pointer::root() }))
    }
}

/// The values that a deployment's body gives its template.
fn arguments(body: &Value, depth: usize) -> Result<Object, EvalError> {
    if depth > MAX_NESTING {
        return Err(EvalError::exhausted(format!(
            "deployments nest deeper than the limit of {MAX_NESTING}"
        )));
    }
    if let link @ Value::Object(_) = body.at("properties.parametersLink") {
        let unknown =
            sinew_arm::Unknown::new(sinew_arm::Kind::Object, "parametersLink", link.to_string());
        return Ok(Object::new().with_rest(unknown));
    }
    parameters::from_entries(body.at("properties.parameters"))
        .map_err(|error| error.under_key("parameters").under_key("properties"))
}
