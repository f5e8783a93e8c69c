//! Rows about Azure's answers, from how the recorded ones differ from what the model stores.

mod additions;
mod echoes;
mod patterns;
mod samples;
mod silences;
mod spellings;
mod votes;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use sinew_arm::TypeName;

use super::Drafts;
use samples::Sample;

/// The samples of one type, or of one name of it if that tells different things apart.
struct Group<'a> {
    of: TypeName,
    name: Option<String>,
    samples: Vec<&'a Sample>,
    /// The address of each recording.
    sources: &'a [String],
}

/// The model must have its other rows by now, and none of these.
pub(super) fn add(drafts: &mut Drafts<'_>, folder: &Path) -> Result<()> {
    let (samples, sources) = samples::in_folder(folder)?;
    let mut groups = BTreeMap::new();
    for sample in &samples {
        let (of, name) = (sample.id.resource_type(), sample.fixed_name());
        let empty =
            || Group { of: of.clone(), name: name.clone(), samples: Vec::new(), sources: &sources };
        groups.entry((of.to_lowercase(), name.clone())).or_insert_with(empty).samples.push(sample);
    }
    for group in groups.values() {
        additions::add(drafts, group);
    }
    for of_type in Vec::from_iter(groups.into_values()).chunk_by(|one, other| one.of == other.of) {
        let samples = Vec::from_iter(of_type.iter().flat_map(|it| it.samples.iter().copied()));
        let group = Group { of: of_type[0].of.clone(), name: None, samples, sources: &sources };
        echoes::add(drafts, &group);
        silences::add(drafts, &group);
    }
    let of = sinew_facts::EVERY_TYPE.into();
    echoes::add_tags(
        drafts,
        &Group { of, name: None, samples: samples.iter().collect(), sources: &sources },
    );
    Ok(())
}

impl Group<'_> {
    /// Azure shows much that its schemas lack, and some types that no template can write.
    fn draft(&self, drafts: &mut Drafts<'_>, kind: &str, about: &str, mut keys: Value) {
        let spelt = drafts.known.writable_versions(&self.of).pop().map(|it| it.name.clone());
        if spelt.is_none() {
            keys["unlisted"] = json!(true);
        }
        drafts.insert(kind, &spelt.map_or(self.of.clone(), TypeName::from), about, keys);
    }

    fn evidence(&self, recording: usize, is_settled: bool) -> Value {
        let footing = if is_settled { "recorded" } else { "inferred" };
        json!({ footing: self.sources[recording] })
    }
}

/// Keys that are not words are the user's own, such as ids and the names of tags.
fn is_plain_key(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
        && !key.contains("0000")
        && !key.contains("redacted")
}

fn joined(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}
