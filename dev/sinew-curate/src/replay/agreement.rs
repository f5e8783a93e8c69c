//! `check` and `serve` are one model: from the same state, a rehearsal of a write has an error
//! wherever the server refuses it.

use std::path::Path;

use anyhow::Result;
use sinew_arm::{Object, ResourceId};
use sinew_check::Rehearsal;
use sinew_cloud::Cloud;
use sinew_source::Severity;

use super::{Share, deployment, is_a_deployment};
use crate::recordings::{self, Line};

/// Prints the figures, and returns each write that only the server refuses.
pub(crate) fn run(folder: &Path) -> Result<Vec<String>> {
    let (mut refused, mut faults) = (Share::default(), Vec::new());
    for file in recordings::files(folder)? {
        let mut server = recordings::server();
        for (number, line) in
            (1..).zip(recordings::lines(&file)?).filter(|(_, line)| !line.is_accident)
        {
            // A refusal leaves the server as it was.
            let is_refused = line.send_to(&mut server).is_some_and(|status| status >= 400);
            let id =
                line.id().filter(|id| is_refused && line.method == "PUT" && !is_a_deployment(id));
            if id.is_some_and(|id| !refused.note(has_error(server.cloud(), &id, &line))) {
                faults.push(format!("{}:{number}: only the server refuses it", file.display()));
            }
        }
    }
    faults.extend(refused.held_to("refusals of the server that a rehearsal makes too", 1.0));
    Ok(faults)
}

fn has_error(served: &Cloud, id: &ResourceId, line: &Line) -> bool {
    let body = line.request.as_object().cloned().unwrap_or_else(Object::new);
    let deployments = vec![deployment(id, line.version(), &body)];
    let report = sinew_check::rehearse(Rehearsal::new(served.for_rehearsal(), deployments));
    report.findings.iter().any(|it| it.severity == Severity::Error && it.run != Some(2))
}
