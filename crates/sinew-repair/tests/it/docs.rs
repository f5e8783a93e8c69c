//! The manual's examples are what the code does.

use sinew_workspace::Settings;

use crate::project::{Project, described};

const MANUAL: &str = include_str!("../../../../docs/guides/repair.md");
const HUB: &str = include_str!("../../../../examples/hub/main.bicep");

#[test]
fn each_diff_in_the_manual_is_what_fix_makes() {
    let manual = MANUAL.replace('\r', "");
    let diffs = Vec::from_iter(
        manual.split("```diff\n").skip(1).filter_map(|rest| rest.split("```").next()),
    );
    assert!(diffs.len() >= 7);
    for diff in diffs {
        let side = |other: char| {
            String::from_iter(
                diff.lines()
                    .filter(|line| !line.starts_with(other))
                    .map(|line| format!("{}\n", line.get(1..).unwrap_or_default())),
            )
        };
        let project = Project::of(&side('+'));
        assert_eq!(described(&project.safe_findings()), "");
        assert_eq!(project.fix(true)[0].1, side('-'));
        assert_eq!(described(&project.findings()), "");
    }
}

#[test]
fn the_hub_needs_safe_and_nothing_else() {
    let project = Project::of(HUB);
    assert!(project.findings().iter().any(|finding| finding.rule.name == "child-deleted"));
    assert_eq!(described(&project.safe_findings()), "");
    let resources = project.safe_form().rehearse(&Settings::default()).report.resources;
    for wanted in [
        "/subnets/web",
        "/routes/default",
        "/securityRules/allow-443",
        "/probes/tcp-443",
        "/loadBalancingRules/tcp-80",
    ] {
        assert!(resources.iter().any(|id| id.as_str().ends_with(wanted)), "{wanted}");
    }
}
