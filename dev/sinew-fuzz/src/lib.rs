//! What must hold for any input. Each function takes arbitrary bytes, and panics only on a bug.
//!
//! The fuzzers in `fuzz/` and this crate's mutation tests call the same functions.

mod decompile;
mod facts;
mod format;
mod lsp;
mod policy;
mod samples;
mod templates;

use sinew_arm::ResourceId;
use sinew_cloud::{Cloud, Purpose};
use sinew_server::{InProcess, Options};
use sinew_source::{Location, SourceFile};
use sinew_state::State;

pub use decompile::decompile;
pub use facts::facts;
pub use format::format;
pub use lsp::lsp;
pub use policy::policy;
pub use templates::{arm, bicep};

/// As much as the binary gives each of its threads.
pub const STACK_BYTES: usize = 64 << 20;

/// An id is a fixed point of parsing, and lies inside each of its ancestors.
pub fn resource_id(bytes: &[u8]) {
    let Ok(id) = ResourceId::parse(&String::from_utf8_lossy(bytes)) else { return };
    let again = ResourceId::parse(id.as_str()).expect("an id's own text parses");
    assert_eq!((&again, again.resource_type()), (&id, id.resource_type()));
    assert_eq!(ResourceId::parse(&id.as_str().to_ascii_uppercase()).ok().as_ref(), Some(&id));
    assert!(id.full_name().ends_with(id.name()), "{id:?}");
    assert!(id.resource_type().starts_with(id.namespace()), "{id:?}");
    assert!(id.relative().is_none_or(|relative| id.as_str().ends_with(relative)), "{id:?}");
    assert!(id.resource_group_name().is_none() || id.subscription_id().is_some(), "{id:?}");
    for outer in [id.parent(), id.container()].into_iter().flatten() {
        assert!(outer.contains(&id) && !id.contains(&outer), "{outer:?} and {id:?}");
    }
}

/// A state file is refused at a place in it, or seeds a cloud and can be saved and read back.
pub fn state(bytes: &[u8]) {
    let state = match State::read(&SourceFile::decode("state.json", bytes)) {
        Ok(state) => state,
        Err(error) => return assert_in_file(&error.location),
    };
    state.seed(&mut Cloud::new(Purpose::Rehearsal, "tenant"));
    let saved = SourceFile::new("saved.json", state.to_json());
    match State::read(&saved) {
        Ok(again) => assert!(again.resources.keys().eq(state.resources.keys())),
        // Saving adds two levels around a lone resource.
        Err(error) => assert!(error.message.contains("levels deep"), "{}", error.message),
    }
}

/// Each line is a request, `METHOD PATH BODY`, and none makes the server fail. A path that starts
/// with `~` is in a resource group that exists.
pub fn server(bytes: &[u8]) {
    let options = Options::default();
    let group = format!("/subscriptions/{}/resourceGroups/rg", options.subscription);
    let mut server = InProcess::new(&options);
    let mut send = |method: &str, path: &str, body: &str| {
        let path = path.strip_prefix('~').map_or(path.into(), |rest| format!("{group}{rest}"));
        let joint = if path.contains('?') { '&' } else { '?' };
        server.send(method, &format!("{path}{joint}api-version=2023-09-01"), body.as_bytes())
    };
    assert_eq!(send("PUT", "~", r#"{"location": "eastus"}"#), Some(201));
    for line in String::from_utf8_lossy(bytes).lines() {
        let mut parts = line.splitn(3, ' ');
        let [method, path, body] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        assert_ne!(send(method, path, body), Some(500), "{line}");
    }
}

fn is_parameter_file(bicep: &[u8]) -> bool {
    bicep.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"using"))
}

/// Reports cut files at spans, so each must lie between two characters of its file.
#[track_caller]
fn assert_in_file(location: &Location) {
    let span = location.span;
    assert!(location.file.text().get(span.range()).is_some(), "{span:?} is not in its file");
}
