use crate::project::{Project, Run, SINEW, STORAGE};

const COUNTED: &str = "param count int
resource groups 'Microsoft.Network/networkSecurityGroups@2023-09-01' = [for i in range(0, count): {
  name: 'group${i}'
  location: 'eastus'
}]
";

#[test]
fn every_form_that_az_takes_gives_a_value() {
    let wrapped = r#"{"$schema": "", /* note */ "Parameters": {"COUNT": {"Value": 3},}}"#;
    let project = Project::with(&[
        ("main.bicep", COUNTED),
        ("main.parameters.json", wrapped),
        ("bare.json", r#"{"count": {"value": 3}}"#),
        ("three.bicepparam", "using 'main.bicep'\nparam count = 1 + 2\n"),
        ("three.txt", "3"),
    ]);
    let utf16 =
        format!("\u{feff}{wrapped}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    project.write("powershell.json", utf16);
    for arguments in [
        "main.bicep -p count=3",
        "main.bicep -p count=@three.txt",
        "main.bicep -p @bare.json",
        "main.bicep -p powershell.json",
        "main.bicep -p three.bicepparam",
        r#"main.bicep -p {"count":{"value":3}}"#,
        "main.bicep -p count=1 -p bare.json",
        "main.parameters.json",
        "three.bicepparam",
    ] {
        project
            .sinew(&format!("check {arguments}"))
            .exits(0)
            .says("3 resources, nothing left unchecked");
    }
    project.sinew("check three.bicepparam -p count=2").exits(0).says("2 resources");
}

#[test]
fn what_is_filled_in_later_stays_unknown() {
    let project = Project::with(&[("main.bicep", COUNTED)]);
    project.sinew("check main.bicep").exits(0).says("unchecked: main.bicep:");
    for entry in
        [r#"{"value": "${COUNT=2}"}"#, r##"{"value": "#{count}#"}"##, r#"{"reference": {}}"#]
    {
        project.write("p.json", format!(r#"{{"parameters": {{"count": {entry}}}}}"#));
        project.sinew("check main.bicep -p p.json").exits(0).says("unchecked: main.bicep:");
    }
}

#[test]
fn an_unset_environment_variable_stays_unknown() {
    let parameters =
        "using 'main.bicep'\nparam count = int(readEnvironmentVariable('SINEW_TEST_COUNT'))\n";
    let project = Project::with(&[("main.bicep", COUNTED), ("main.bicepparam", parameters)]);
    project.sinew("check").exits(0).says("unchecked: main.bicep:");
    Run::of(project.command(SINEW, "check").env("SINEW_TEST_COUNT", "2"))
        .exits(0)
        .says("2 resources");
}

#[test]
fn a_wrong_name_type_or_shape_is_an_error_at_its_line() {
    let project = Project::with(&[("main.bicep", COUNTED)]);
    for (entry, cause) in [
        (r#""cuont": {"value": 1}"#, "cuont"),
        (r#""count": {"value": []}"#, "count"),
        (r#""count": 1"#, "value"),
    ] {
        project.write("p.json", format!("{{\n{entry}}}"));
        project.sinew("check main.bicep -p p.json").exits(1).says("p.json:2:1").says(cause);
    }
    project.sinew("check main.bicep -p count=many").exits(1).says("main.bicep:1:");
    project.sinew("check main.bicep -p absent.json").exits(2).says("absent.json");
}

#[test]
fn a_shared_value_goes_to_the_templates_that_declare_it() {
    let project = Project::with(&[("a.bicep", COUNTED), ("b.bicep", STORAGE)]);
    project.sinew("check -p count=2").exits(0).says("3 resources");
    project.sinew("check -p cuont=2").exits(1).says("cuont");
}

#[test]
fn parameters_for_no_template_are_unchecked() {
    let project = Project::with(&[("base.bicepparam", "using none\nparam count = 1\n")]);
    project.sinew("check").exits(0).says("its `using` leads to no template");
}

#[test]
fn costly_variables_follow_each_deployments_own_values() {
    let template = "param prefix string
var names = [for i in range(0, 800): '${prefix}${i}']
resource account 'Microsoft.Storage/storageAccounts@2023-01-01' = {
  name: names[799]
  location: 'eastus'
  sku: { name: 'Standard_LRS' }
  kind: 'StorageV2'
}
";
    let with = |prefix| format!("using 'main.bicep'\nparam prefix = '{prefix}'\n");
    let project = Project::with(&[
        ("main.bicep", template),
        ("a.bicepparam", &with("good")),
        ("b.bicepparam", &with("BAD")),
        ("c.bicepparam", &with("fine")),
    ]);
    let report = project.sinew("check --format json").exits(1).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    for name in ["good799", "BAD799", "fine799"] {
        assert!(report["resources"].to_string().contains(name), "{name}");
    }
}
