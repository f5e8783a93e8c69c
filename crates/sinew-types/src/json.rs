//! The shape of a `types.json` file: a list of entries that refer to each other by position.

use std::collections::BTreeMap;

use ecow::EcoString;
use serde::Deserialize;

use crate::{Flags, Scopes};

/// The fields of every kind together, since a tagged enum would buffer each entry.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    #[serde(rename = "$type")]
    pub kind: Kind,
    #[serde(default)]
    pub name: EcoString,
    #[serde(default)]
    pub value: EcoString,
    #[serde(default, alias = "baseProperties")]
    pub properties: BTreeMap<EcoString, Property>,
    pub additional_properties: Option<Reference>,
    pub item_type: Option<Reference>,
    pub elements: Option<Elements>,
    #[serde(default)]
    pub discriminator: EcoString,
    #[serde(alias = "minValue")]
    pub min_length: Option<i64>,
    #[serde(alias = "maxValue")]
    pub max_length: Option<i64>,
    pub pattern: Option<EcoString>,
    pub sensitive: Option<bool>,
    pub body: Option<Reference>,
    pub readable_scopes: Option<Scopes>,
    pub writable_scopes: Option<Scopes>,
    #[serde(default)]
    pub resource_type: EcoString,
    #[serde(default)]
    pub api_version: EcoString,
    pub input: Option<Reference>,
    pub output: Option<Reference>,
    /// Of an extension's resource type.
    pub flags: Option<u32>,
    pub functions: Option<BTreeMap<EcoString, Method>>,
}

#[derive(Deserialize)]
pub(crate) struct Method {
    #[serde(rename = "type")]
    pub entry: Reference,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub(crate) enum Kind {
    #[serde(rename = "NullType")]
    Null,
    #[serde(rename = "BooleanType")]
    Boolean,
    #[serde(rename = "IntegerType")]
    Integer,
    #[serde(rename = "StringType")]
    String,
    #[serde(rename = "StringLiteralType")]
    StringLiteral,
    #[serde(rename = "ArrayType")]
    Array,
    #[serde(rename = "ObjectType")]
    Object,
    #[serde(rename = "DiscriminatedObjectType")]
    Discriminated,
    #[serde(rename = "UnionType")]
    Union,
    #[serde(rename = "ResourceType")]
    Resource,
    #[serde(rename = "ResourceFunctionType")]
    ResourceFunction,
    /// `AnyType`, and kinds that are newer than this code.
    #[serde(other)]
    Any,
}

#[derive(Deserialize)]
pub(crate) struct Property {
    #[serde(rename = "type")]
    pub entry: Reference,
    pub flags: Flags,
    pub description: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Elements {
    Members(Vec<Reference>),
    Variants(BTreeMap<EcoString, Reference>),
}

/// The position of another entry of the same file.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Pointer")]
pub(crate) struct Reference(pub usize);

#[derive(Deserialize)]
pub(crate) struct Pointer {
    #[serde(rename = "$ref")]
    pub text: EcoString,
}

impl TryFrom<Pointer> for Reference {
    type Error = String;

    fn try_from(Pointer { text }: Pointer) -> Result<Self, String> {
        let position = text.strip_prefix("#/").and_then(|digits| digits.parse().ok());
        position.map(Self).ok_or_else(|| format!("{text:?} does not name an entry of this file"))
    }
}
