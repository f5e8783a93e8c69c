//! What built-in functions return.

use sinew_arm::TargetScope;
use sinew_syntax::{ExprId, ExprKind, Name};

use crate::builtins::functions::Returns;
use crate::types::{Kinds, ObjectType, Property, Rest, Role, Type};
use crate::typing::Checker;

/// What `loadTextContent`, `loadJsonContent` and `loadYamlContent` accept.
const ENCODINGS: [&str; 5] = ["iso-8859-1", "us-ascii", "utf-16", "utf-16BE", "utf-8"];

impl Checker<'_> {
    pub(super) fn result(
        &mut self,
        call: ExprId,
        returns: Returns,
        name: &Name,
        args: &[ExprId],
    ) -> Type {
        let first_item =
            || args.first().map_or(Type::Any, |&first| widened(self.type_of(first).item()));
        match returns {
            Returns::String if name.text == "nameof" => self.name_of(args[0]),
            Returns::Object if name.text == "providers" => {
                self.warn("BCP241", name.span, "`providers` is deprecated");
                Type::any_object()
            }
            Returns::Any => Type::Any,
            Returns::Bool => Type::Bool,
            Returns::Int => Type::INT,
            Returns::String => Type::STRING,
            Returns::Secret => Type::SECRET,
            Returns::Array => Type::any_array(),
            Returns::Ints => Type::array_of(Type::INT),
            Returns::Strings => Type::array_of(Type::STRING),
            Returns::Object => Type::any_object(),
            Returns::Items => Type::array_of(first_item()),
            Returns::Item => first_item(),
            Returns::Mapped => Type::array_of(widened(self.type_of(args[1]).clone())),
            Returns::Entries => {
                Type::array_of(record("object", &["key"], [("value", Type::Any)]).into())
            }
            Returns::Loaded => self.loaded(call, name, args),
            Returns::Scope(kind) => self.scope_object(kind, name, args.len()),
            Returns::Deployment => {
                let has_location = self.model.target_scope != TargetScope::ResourceGroup;
                let texts = &["name", "location"][..=usize::from(has_location)];
                record("deployment", texts, [("properties", Type::any_object())]).into()
            }
            Returns::Environment => environment(),
        }
    }

    fn name_of(&mut self, arg: ExprId) -> Type {
        match self.tree[self.tree.unwrap(arg)].kind {
            ExprKind::Name(_)
            | ExprKind::Property { .. }
            | ExprKind::Index { .. }
            | ExprKind::Child { .. } => Type::STRING,
            _ => self.fail("BCP408", self.span(arg), "`nameof` needs a name or a property"),
        }
    }

    fn loaded(&mut self, call: ExprId, name: &Name, args: &[ExprId]) -> Type {
        let encoding = match name.text.as_str() {
            "loadTextContent" => args.get(1),
            "loadJsonContent" | "loadYamlContent" => args.get(2),
            _ => None,
        };
        if let Some(&encoding) = encoding
            && self.type_of(encoding).as_str().is_some_and(|it| !ENCODINGS.contains(&it.as_str()))
        {
            let message = format!("the encoding must be one of {}", ENCODINGS.join(", "));
            return self.fail("BCP070", self.span(encoding), message);
        }
        self.model.loaded.get(&call).map_or(Type::Error, Type::of_value)
    }

    /// Without arguments, a scope function means the deployment's own, which must then exist.
    fn scope_object(&mut self, kind: TargetScope, name: &Name, given: usize) -> Type {
        use TargetScope::{ManagementGroup, ResourceGroup, Subscription, Tenant};
        let here = self.model.target_scope;
        let least = match (kind, here) {
            (Tenant, _) | (Subscription, ResourceGroup) => 0,
            _ if kind == here => 0,
            (ResourceGroup, Tenant | ManagementGroup) => 2,
            _ => 1,
        };
        if given < least {
            self.wrong_count(
                &name.text,
                &(least..=if kind == ResourceGroup { 2 } else { 1 }),
                given,
                name.span,
            );
            self.help(format!("the file's `targetScope` is '{}'", here.function()));
            return Type::Error;
        }
        let open =
            |names: &'static [&'static str]| names.iter().map(|name| (*name, Type::any_object()));
        let object = match kind {
            _ if given > 0 => record(&name.text, &[], []),
            Tenant => {
                record("tenant", &["country", "countryCode", "displayName", "id", "tenantId"], [])
            }
            ManagementGroup => {
                record("managementGroup", &["id", "name", "type"], open(&["properties"]))
            }
            Subscription => {
                record("subscription", &["displayName", "id", "subscriptionId", "tenantId"], [])
            }
            ResourceGroup => record(
                "resourceGroup",
                &["id", "location", "managedBy", "name", "type"],
                open(&["properties", "tags"]),
            ),
        };
        object.with_role(Role::Scope).into()
    }
}

/// Which of an array's items a function keeps is not followed, so their literals are forgotten.
fn widened(item: Type) -> Type {
    match item.kinds() {
        _ if item.is_from_schema() => item,
        Kinds::STRING => Type::STRING,
        Kinds::INT => Type::INT,
        Kinds::BOOL => Type::Bool,
        _ if matches!(item, Type::Object(_) | Type::Discriminated(_)) => item,
        _ => Type::Any,
    }
}

fn environment() -> Type {
    const URLS: &[&str] = &[
        "activeDirectoryDataLake",
        "batch",
        "gallery",
        "graph",
        "graphAudience",
        "media",
        "name",
        "portal",
        "resourceManager",
        "sqlManagement",
        "vmImageAliasDoc",
    ];
    const SUFFIXES: &[&str] = &[
        "acrLoginServer",
        "azureDatalakeAnalyticsCatalogAndJob",
        "azureDatalakeStoreFileSystem",
        "azureFrontDoorEndpointSuffix",
        "keyvaultDns",
        "sqlServerHostname",
        "storage",
    ];
    let audiences = [("audiences", Type::array_of(Type::STRING))];
    let authentication =
        record("authentication", &["identityProvider", "loginEndpoint", "tenant"], audiences);
    let suffixes = record("suffixes", SUFFIXES, []);
    record(
        "environment",
        URLS,
        [("authentication", authentication.into()), ("suffixes", suffixes.into())],
    )
    .into()
}

/// An object with exactly these string properties and these others.
fn record(
    name: &str,
    texts: &[&'static str],
    others: impl IntoIterator<Item = (&'static str, Type)>,
) -> ObjectType {
    let all = texts.iter().map(|name| (*name, Type::STRING)).chain(others);
    ObjectType::new(name, all.map(|(name, ty)| Property::required(name, ty)), Rest::Refused)
}
