//! Values that nobody chose.

use serde_json::json;

use crate::project::{OVERLAPS, Project, arm_template, findings, parameter_file};

/// It cannot run unless `vault` is a resource id, and has room for four letters of `code`.
const TEMPLATE: &str = "param vault string
@maxLength(4)
param code string = 'ok'
param extra string = ''
resource one 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: 'id-${split(vault, '/')[4]}'
  location: 'eastus'
}
resource two 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = if (!empty(extra)) {
  name: 'extra'
  location: 'eastus'
}
";

fn with_vault(file: &str, value: &str) -> Project {
    Project::with(&[("main.bicep", TEMPLATE), (file, &parameter_file(&json!({ "vault": value })))])
}

#[test]
fn a_fault_of_a_placeholder_or_a_blank_is_a_note_that_names_it() {
    for value in ["<VAULT>", "__vault__", "{{ .vault }}", "#_vault_#", "$(vault)", "CHANGE_ME", ""]
    {
        let project = with_vault("main.parameters.json", value);
        let report = project.sinew("check --format json --deny warnings,unchecked").exits(0).json();
        assert_eq!(findings(&report), ["placeholder-value note main.parameters.json:3"]);
        let message = report["findings"][0]["message"].as_str().unwrap();
        assert!(
            message.contains("'vault' in main.parameters.json") && message.contains(value),
            "{message}"
        );
        // The blank that does no harm still switches its resource off.
        assert_eq!(report["resources"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn an_ordinary_value_is_real_unless_its_file_is_an_example() {
    with_vault("main.parameters.json", "the vault").sinew("check").exits(1);
    with_vault("main.parameters.sample.json", "the vault")
        .sinew("check")
        .exits(0)
        .says("is an example");
}

#[test]
fn what_is_typed_is_real() {
    let project = Project::with(&[("main.bicep", TEMPLATE)]);
    for typed in ["vault=<VAULT>", "vault=", r#"{"vault":{"value":"${VAULT}"}}"#] {
        project.sinew(&format!("check -p {typed}")).exits(1).says("index 4");
    }
}

#[test]
fn a_placeholder_excuses_only_its_own_fault() {
    let project = with_vault("main.parameters.json", "<VAULT>");
    project.write(
        "main.bicep",
        format!("{TEMPLATE}{}", OVERLAPS.replace("' = {", "' = if (empty(extra)) {")),
    );
    let expected =
        ["invalid-network error main.bicep:20", "placeholder-value note main.parameters.json:3"];
    assert_eq!(findings(&project.sinew("check --format json").json()), expected);
}

#[test]
fn the_compiler_does_not_hold_a_placeholder_to_its_type() {
    let assignments = "using 'main.bicep'\nparam vault = '/a/b/c/d'\nparam code = '__code__'\n";
    let project = Project::with(&[("main.bicep", TEMPLATE), ("main.bicepparam", assignments)]);
    project.sinew("check").exits(0).says("`__code__`").says("1 resource");
    project.sinew("build-params main.bicepparam").exits(1);
}

#[test]
fn a_secret_that_looks_like_a_placeholder_is_not_quoted() {
    let project = with_vault("main.parameters.json", "p<hunter>2");
    project.write("main.bicep", format!("@secure()\n{TEMPLATE}"));
    project.sinew("check").exits(0).says("holds a placeholder").never_says("hunter");
}

#[test]
fn a_text_template_is_one_gap() {
    let json =
        "{\"parameters\": {\n\"vault\": {\"value\": {{ vault }}},\n\"code\": {\"value\": $CODE}}}";
    let bicep =
        "using 'main.bicep'\nparam code = '{{ .too.long }}'\nparam vault = {{ index . \"a\" }}\n";
    for file in [("main.parameters.json", json), ("main.tmpl.bicepparam", bicep)] {
        let report = Project::with(&[("main.bicep", TEMPLATE), file])
            .sinew("check --format json")
            .exits(0)
            .json();
        assert_eq!(findings(&report), [""; 0]);
        assert_eq!(report["unchecked"].as_array().unwrap().len(), 1);
        assert_eq!(report["unchecked"][0]["cause"], "text-template");
        assert_eq!(report["resources"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn one_placeholder_stands_for_each_member_of_a_list() {
    let main =
        "param names array\nresource all 'A.B/c@2020-01-01' = [for name in names: { name: name }]";
    let check = |name: &str| {
        let values = parameter_file(&json!({ "names": [name, name] }));
        Project::with(&[("main.bicep", main), ("main.parameters.json", &values)]).sinew("check")
    };
    check("xxxx-xxxx").exits(0).says("2 resources");
    check("orders").exits(1).says("declared twice");
}

#[test]
fn a_fault_that_an_unknown_only_hides_has_not_gone_away() {
    let main = arm_template(json!({
        "parameters": { "suffix": { "type": "string", "defaultValue": "" } },
        "resources": [{
            "type": "Microsoft.Resources/deployments", "apiVersion": "2022-09-01", "name": "part",
            "properties": { "templateLink": { "relativePath": "[concat('net', parameters('suffix'), '.json')]" } },
        }],
    }));
    let project = Project::with(&[("main.json", &main), ("net.bicep", OVERLAPS)]);
    project.sinew("build net.bicep").exits(0);
    project.sinew("check main.json").exits(1).says("error[invalid-network]").never_says("blank");
}

#[test]
fn defaults_that_only_a_caller_can_make_whole_are_not_real() {
    let template = |gathered| {
        arm_template(json!({
            "parameters": {
                "all": { "type": "object", "defaultValue": { "name": gathered } },
                "name": { "type": "string", "defaultValue": "[parameters('all').name]" },
            },
            "resources": [{ "type": "A.B/c", "apiVersion": "2020-01-01", "name": "[toLower(parameters('name'))]" }],
        }))
    };
    for gathered in [json!(null), json!("[parameters('name')]")] {
        let project = Project::with(&[("main.json", &template(gathered))]);
        project.sinew("check").exits(0).says("the default of 'all'").says("1 resource");
    }
}

#[test]
fn a_large_deployment_is_searched_in_parts_with_the_same_result() {
    let main = "param first string = ''
param second string = ''
param unused string = ''
param size int
module crowd 'crowd.bicep' = { name: 'crowd', params: { size: size, tag: unused } }
module early 'user.bicep' = { name: 'early', params: { vault: first }, dependsOn: [crowd] }
module late 'user.bicep' = { name: 'late', params: { vault: second }, dependsOn: [early] }
resource wrong 'Microsoft.Storage/storageAccounts@2023-01-01' = {
  name: 'Bad_Name'
  location: 'eastus'
  sku: { name: 'Standard_LRS' }
  kind: 'StorageV2'
}
";
    let crowd = "param size int
param tag string
resource all 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = [for i in range(0, size): {
  name: 'crowd-${i}${tag}'
  location: 'eastus'
}]
";
    let project =
        Project::with(&[("main.bicep", main), ("crowd.bicep", crowd), ("user.bicep", TEMPLATE)]);
    for size in [1, 400] {
        let command = format!("check main.bicep -p size={size} --format json");
        let report = project.sinew(&command).exits(1).json();
        let mut found = findings(&report);
        found.sort();
        let expected = [
            "invalid-name error main.bicep:9",
            "placeholder-value note main.bicep:1",
            "placeholder-value note main.bicep:2",
        ];
        assert_eq!(found, expected, "{size}");
        assert_eq!(report["resources"].as_array().unwrap().len(), size + 3);
    }
}
