use std::sync::Arc;

use sinew_engine::{FaultKind, Link, LinkedTemplates, Template};
use sinew_source::Location;

use crate::{cloud, deployment, faults, ids, output, run, run_on, steps, template};

const ECHO: &str = r#"{parameters: {p: {type: "string"}}, resources: [],
    outputs: {o: {type: "string", value: "[concat(parameters('p'), '@', resourceGroup().location)]"}}}"#;

#[test]
fn a_module_runs_in_its_own_group_and_returns_outputs() {
    let trace = run(&format!(
        r#"{{"$schema": "subscriptionDeploymentTemplate.json#", resources: [
        {{type: "Microsoft.Resources/resourceGroups", apiVersion: "1", name: "new", location: "westus"}},
        {{MODULE, name: "m", resourceGroup: "new",
          dependsOn: ["[subscriptionResourceId('Microsoft.Resources/resourceGroups', 'new')]"],
          properties: {{INNER, parameters: {{p: {{value: "x"}}}}, template: {ECHO}}}}}],
        outputs: {{o: {{type: "string", value: "[reference('m').outputs.o.value]"}}}}}}"#
    ));
    assert_eq!(steps(&trace), ["new Done", "m Done new"]);
    assert_eq!(output(&trace, "o"), r#""x@westus""#);
}

#[test]
fn an_outer_template_is_evaluated_by_its_parent_and_then_by_itself() {
    let trace = run(
        r#"{variables: {v: "outer"}, resources: [{MODULE, name: "m", resourceGroup: "h", properties: {template: {
        variables: {v: "inner"}, resources: [{THING, name: "[variables('v')]"}, {THING, name: "[[variables('v')]"}]}}}]}"#,
    );
    let things = "/subscriptions/s/resourceGroups/h/providers/N.S/things";
    assert_eq!(ids(&trace)[1..], [format!("{things}/outer"), format!("{things}/inner")]);
}

#[test]
fn a_bad_argument_is_reported_where_it_is_given() {
    let call = |parameters| {
        faults(&run(&format!(
            r#"{{resources: [{{MODULE, name: "m", properties: {{INNER, parameters: {parameters}, template: {ECHO}}}}}]}}"#
        )))
    };
    let place = "/resources/0/properties/parameters/p: parameter 'p'";
    assert_eq!(call("{}"), [format!("{place} needs a value")]);
    assert_eq!(call("{p: {value: 1}}"), [format!("{place} must be a string, but is an integer")]);
}

#[test]
fn a_skipped_modules_outputs_cannot_be_read_unless_that_is_in_doubt() {
    let read = |expression| {
        run(&format!(
            r#"{{parameters: {{b: {{type: "bool"}}}},
            resources: [{{MODULE, name: "m", condition: false, properties: {{INNER, template: {ECHO}}}}}],
            outputs: {{o: {{type: "string", value: "[{expression}]"}}}}}}"#
        ))
    };
    let certain = read("reference('m').outputs.o.value");
    assert!(matches!(certain.faults[0].kind, FaultKind::SkippedOutputs(_)));
    let doubtful = read("if(parameters('b'), reference('m').outputs.o.value, 'none')");
    assert_eq!(output(&doubtful, "o"), r#""none""#);
}

struct Always(String);

impl LinkedTemplates for Always {
    fn load(&self, _: &Location, _: &Link) -> Result<Template, String> {
        Ok(template(&self.0))
    }
}

const LINKING: &str = r#"{resources: [{MODULE, name: "m", properties: {templateLink: {relativePath: "x.json"}}}],
    outputs: {o: {type: "int", value: "[reference('m').outputs.o.value]"}}}"#;

fn run_linked_to(text: &str) -> sinew_engine::Trace {
    let mut deployment = deployment(LINKING);
    deployment.linked = Some(Arc::new(Always(text.into())));
    run_on(&mut cloud(), &deployment)
}

#[test]
fn a_linked_template_is_followed_if_it_can_be_had() {
    let followed = run_linked_to(r#"{resources: [], outputs: {o: {type: "int", value: 1}}}"#);
    assert_eq!(output(&followed, "o"), "1");
    let unfollowed = run(LINKING);
    assert_eq!(
        (output(&unfollowed, "o").as_str(), unfollowed.unchecked.len()),
        (r#""<m.properties.outputs.o.value>""#, 1)
    );
}

#[test]
fn endless_nesting_and_loops_in_loops_are_refused() {
    assert!(faults(&run_linked_to(LINKING))[0].contains("nest deeper than the limit"));
    let looped = |inside: &str| {
        format!(
            r#"{{resources: [{{MODULE, name: "[string(copyIndex())]", copy: {{name: "l", count: 800}},
            properties: {{INNER, template: {inside}}}}}]}}"#
        )
    };
    let faults = faults(&run(&looped(&looped(&looped("{resources: []}")))));
    assert!(matches!(&faults[..], [only] if only.contains("more than the limit")), "{faults:?}");
}
