//! Works out the type, schema and parent of each resource.

use std::sync::Arc;

use sinew_syntax::{DeclId, DeclKind};

use crate::context::{Context, Lack, Unavailable};
use crate::model::{Model, NamedType, Origin, Reference, Resource};

pub(super) fn describe(model: &mut Model, context: &mut Context) {
    let tree = Arc::clone(&model.tree);
    let mut pending: Vec<_> = tree.top_level.iter().map(|id| (*id, None::<DeclId>)).collect();
    while let Some((decl, nested_in)) = pending.pop() {
        let DeclKind::Resource(resource) = &tree[decl].kind else { continue };
        let outer = nested_in.and_then(|outer| model.resource(outer));
        let named = tree.string(resource.target).and_then(|text| match outer {
            None => Some(model.named_type(text, context.host.schemas())),
            Some(Resource { origin: Origin::Extension(ty), .. }) => {
                Some(model.nested_type(ty, text))
            }
            Some(Resource { origin: Origin::Unknown, .. }) => Some(Ok(NamedType::Unknown)),
            Some(outer) => Some(Ok(NamedType::Azure(outer.ty.as_ref()?.child(text)?))),
        });
        let (mut ty, origin) = match named {
            None => (None, Origin::Azure),
            Some(Ok(NamedType::Azure(ty))) => (Some(ty), Origin::Azure),
            Some(Ok(NamedType::Extension(ty))) => (None, Origin::Extension(ty)),
            Some(Ok(NamedType::Unknown)) => (None, Origin::Unknown),
            Some(Err(fault)) => (None, Origin::Refused(fault)),
        };
        let found = ty
            .as_ref()
            .and_then(|ty| Some(context.host.schemas()?.resource(&ty.name, &ty.api_version)));
        let schema = found.and_then(|found| {
            let report = |error| {
                context.report(model.error(
                    "unreadable-schemas",
                    tree[resource.target].span,
                    format!("{error}"),
                ))
            };
            found.map_err(report).ok().flatten()
        });
        if let (Some(ty), Some(schema)) = (&mut ty, &schema) {
            ty.name = schema.name.clone();
        }
        let location = || tree.at(tree[decl].name.span);
        match origin {
            Origin::Unknown if context.options.lenient => {
                let reason = "it belongs to an extension that is not at hand".into();
                let (lack, location) = (Lack::Extension, location());
                context.found.unavailable.push(Unavailable { lack, location, reason });
            }
            // No published template shows its form there. A rehearsal needs none.
            Origin::Extension(_) if model.takes_extension_configs && !context.options.lenient => {
                let feature =
                    "an extension's resource under the experimental `moduleExtensionConfigs`";
                context.unsupported(location(), feature);
            }
            _ => {}
        }
        let parent = match nested_in {
            Some(decl) => Some(Reference { decl, indexed: None }),
            None if matches!(origin, Origin::Extension(_)) => None,
            None => tree.property(resource.body, "parent").and_then(|it| model.reference(it.value)),
        };
        model.decl_mut(decl).resource = Some(Resource { ty, origin, nested_in, parent, schema });
        pending.extend(tree.nested_resources(decl).map(|child| (child, Some(decl))));
    }
}
