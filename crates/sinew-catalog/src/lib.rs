//! What Azure's providers do: the rows of `facts/`, which the build packs into the binary, and
//! the few lists and constants that are about no one type.

pub mod collections;
pub mod errors;
pub mod lists;
pub mod namespaces;
pub mod network;
pub mod providers;
pub mod reference;
pub mod regions;
pub mod secret_names;
pub mod sources;
pub mod types;
pub mod write_only;

use std::sync::{LazyLock, OnceLock};

pub use errors::AzureError;
pub use sinew_facts::{
    Condition, Depth, Evidence, Fact, Footing, Json, Kind, Naming, OpenGates, TypeFacts, condition,
    is_at_least, kinds,
};
use sinew_facts::{EVERY_TYPE, Pack};

static PACK: OnceLock<Pack> = OnceLock::new();

fn pack() -> &'static Pack {
    PACK.get_or_init(|| Pack::open(include_bytes!(concat!(env!("OUT_DIR"), "/facts.pack"))))
}

/// Has this process use other facts than those of its build, so that drafts can be tried. It
/// returns whether that was in time, which is before any look-up.
#[must_use]
pub fn install(pack: Vec<u8>) -> bool {
    PACK.set(Pack::open(pack.leak())).is_ok()
}

/// The facts of a type, in any case.
pub fn of(resource_type: &str) -> &'static TypeFacts {
    static NONE: LazyLock<TypeFacts> = LazyLock::new(TypeFacts::default);
    pack().get(resource_type).unwrap_or(&NONE)
}

/// The facts that hold for every type, beside its own.
pub fn of_every_type() -> &'static TypeFacts {
    static FACTS: LazyLock<&TypeFacts> = LazyLock::new(|| of(EVERY_TYPE));
    &FACTS
}

/// The rows of a kind, whatever their types.
pub fn all<K: Kind>() -> impl Iterator<Item = &'static Fact<K>> {
    having::<K>().flat_map(TypeFacts::rows)
}

/// The types and namespaces that have rows of a kind.
pub fn having<K: Kind>() -> impl Iterator<Item = &'static TypeFacts> {
    pack().having::<K>()
}

/// Everything that rows are filed under: types, namespaces and error codes.
pub fn subjects() -> impl Iterator<Item = &'static TypeFacts> {
    pack().types()
}
