//! Azure Policy, from a file of documents to its verdicts on a resource.

use std::sync::Arc;

use sinew_arm::json::{self, JsonMap};
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_policy::{Admission, Document, Given, Resource, Rulebook, Ruling, World};
use sinew_source::{Pointer, SourceFile, SourceMap};

use crate::assert_in_file;
use crate::samples::{Knowledge, SECRET, storage_account};

const GROUP: &str = "/subscriptions/s/resourceGroups/rg";

/// Documents are refused at a place in their file, or judge a resource. No verdict shows a secret,
/// and none on a body with unknown values is overturned once they are known.
pub fn policy(bytes: &[u8]) {
    let file = SourceFile::decode("policy.json", bytes);
    let json = match json::read(&file) {
        Ok(json) => json,
        Err(error) => return assert_in_file(&error.location),
    };
    let may_show_secret = file.text().contains(SECRET);
    let map: Arc<dyn SourceMap> = Arc::new(JsonMap::new(file));
    let mut documents = Document::all_in(&json, &map, Pointer::root(), "policy");
    documents.extend(Document::of_bare_rule(&json, &map, "policy"));
    let documents = documents.into_iter().map(Arc::new).collect();
    let given = Given::new(documents, &[], Default::default(), Around.now());
    // A deployed document may be malformed too, so a fault does not end the trial.
    given.fault().inspect(|fault| assert_in_file(&fault.location));
    let rulebook = given.rulebook();
    assert!(rulebook.lacks.iter().all(|lack| !lack.reason().is_empty()));

    let [whole, vague] = [Knowledge::Whole, Knowledge::Partial].map(|it| judged(&rulebook, it));
    for verdict in whole.verdicts.iter().chain(&vague.verdicts) {
        assert!(may_show_secret || !verdict.reason.contains(SECRET), "{verdict:?}");
    }
    for (one, other) in [(&whole, &vague), (&vague, &whole)] {
        let is_unchanged = one.body.is_none() && other.body.is_none();
        for denial in one.verdicts.iter().filter(|it| is_unchanged && it.ruling == Ruling::Denied) {
            let is_its = other.verdicts.iter().any(|it| Arc::ptr_eq(&it.policy, &denial.policy));
            assert!(is_its, "with more or less known, nothing is left of {denial:?}");
        }
    }
}

fn judged(rulebook: &Rulebook, knowledge: Knowledge) -> Admission {
    let id = parsed(&format!("{GROUP}/providers/Microsoft.Storage/storageAccounts/shopdata"));
    let body = storage_account(knowledge);
    let resource = Resource { id: &id, api_version: "2024-01-01", body: &body };
    let admission = rulebook.admit(resource, &Around);
    assert_eq!(admission.body.is_none(), admission.changed.is_empty());
    let has = |ruling| admission.verdicts.iter().any(|it| it.ruling == ruling);
    assert!(!(has(Ruling::Denied) && has(Ruling::Audited)));
    admission.later.iter().for_each(|policy| drop(policy.follow_up(resource, &Around)));
    let [alone, with_group] =
        [false, true].map(|it| rulebook.admit_deletion(resource, it, &Around));
    assert!(with_group.len() <= alone.len());
    admission
}

fn parsed(id: &str) -> ResourceId {
    ResourceId::parse(id).expect("the sample's id is valid")
}

/// A subscription beneath `corp`, in which every resource has a related one of each type.
struct Around;

impl World for Around {
    fn is_exact(&self) -> bool {
        false
    }

    fn now(&self) -> Option<i64> {
        Some(1_767_225_600)
    }

    fn scope(&self, id: &ResourceId) -> Value {
        let tags = object! { "team" => "sales" };
        object! { "id" => id.to_value(), "name" => id.name(), "tags" => tags }.into()
    }

    fn is_beneath(&self, _: &str, group: &ResourceId) -> Option<bool> {
        (group.name() == "corp").then_some(true)
    }

    fn assumes_inheritance(&self) -> bool {
        false
    }

    fn target(&self) -> ResourceId {
        parsed(GROUP)
    }

    fn stored(&self, scope: &ResourceId, resource_type: &str) -> Vec<(ResourceId, Object)> {
        let id = scope.resource(resource_type, "default").ok();
        Vec::from_iter(id.map(|id| (id, storage_account(Knowledge::Partial))))
    }
}
