//! The JSON plan: the report of `check`, with more members. Scripts rely on it, so members may be
//! added, but never changed.

use serde_json::{Value, json};
use sinew_arm::show_holes;
use sinew_deploy::Review;
use sinew_plan::{Action, Change, OnUnlisted};

use crate::report::json::{at, document};

pub(crate) fn report(review: &Review) -> String {
    let fate = match review.unlisted {
        OnUnlisted::Undecided => "undecided",
        OnUnlisted::Kept => "keep",
        OnUnlisted::Pruned => "prune",
    };
    let unlisted = review.losses.iter().map(|loss| {
        let members =
            json!({ "resource": loss.resource.to_string(), "name": loss.name, "fate": fate, "certain": loss.is_certain() });
        at(&loss.site().locate().location, members)
    });
    let providers = review.providers.iter().map(|need| {
        json!({ "namespace": need.namespace, "subscription": need.subscription.as_deref(), "required": need.surely_fails() })
    });
    let mut report = document(&review.summary);
    report["deployment"] = json!(review.deployment.as_ref().map(ToString::to_string));
    report["changes"] = review.changes.iter().map(change).collect();
    report["unchanged"] = json!(review.unchanged);
    report["partial"] = json!(review.is_partial);
    report["unlisted"] = unlisted.collect();
    report["providers"] = providers.collect();
    report["caveats"] = json!(review.caveats);
    // The same JSON, without what a pipeline would obey in its log.
    format!("{report:#}\n").replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")
}

fn change(Change { id, action, properties, site }: &Change) -> Value {
    let action = match action {
        Action::Create => "create",
        Action::Update => "change",
        Action::Replace => "replace",
        Action::Delete => "delete",
        Action::Detach => "detach",
        Action::Unknown => "unknown",
    };
    let properties = properties.iter().map(|it| {
        json!({ "path": show_holes(&it.path), "before": it.before, "after": it.after, "certain": it.is_certain })
    });
    let members = json!({ "resource": id.to_string(), "action": action, "properties": properties.collect::<Value>() });
    at(&site.locate().location, members)
}
