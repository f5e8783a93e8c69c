//! Reports stay short, and their help is true.

use crate::project::{OVERLAPS, Project, findings, hub};

#[test]
fn a_long_report_is_cut_and_ends_with_counts() {
    let project = Project::with(&[]);
    (0..150).for_each(|team| project.write(&format!("team{team}.bicep"), OVERLAPS));
    let run = project.sinew("check").exits(1).says("… and 30 more, which --verbose shows");
    let run = run
        .says("By rule\n  150 errors  invalid-network\n")
        .says("By deployment\n  1 error, not rehearsed  team0.bicep\n");
    assert!(run.stdout.lines().count() < 400);
    assert_eq!(project.sinew("check --verbose").stdout.matches("-->").count(), 150);
}

#[test]
fn a_files_later_compile_errors_are_counted() {
    let source = String::from_iter((0..10).map(|line| format!("var v{line} = absent\n")));
    let project = Project::with(&[("main.bicep", &source)]);
    for format in ["text", "github", "markdown", "html"] {
        let run =
            project.sinew(&format!("check --format {format}")).says("this file has 7 more errors");
        assert_eq!(run.stdout.matches("BCP057").count(), if format == "github" { 0 } else { 3 });
    }
    assert_eq!(findings(&project.sinew("check --format json").json()).len(), 10);
}

#[test]
fn the_members_of_a_loop_are_one_finding() {
    let source =
        OVERLAPS.replace("' = {", "' = [for i in range(0, 6): {").replace("'net'", "'net${i}'");
    let project = Project::with(&[("main.bicep", &(source.trim_end().to_owned() + "]"))]);
    let report = project.sinew("check --format json").json();
    assert_eq!(findings(&report), ["invalid-network error main.bicep:8"]);
    assert_eq!(report["findings"][0]["repeats"].as_array().unwrap().len(), 5);
    assert_eq!(project.sinew("check --format html").stdout.matches("<article").count(), 1);
}

#[test]
fn a_fault_of_both_runs_is_one_finding_although_its_words_differ() {
    let main = "param stamp string = utcNow()\nparam on bool = false
module part 'part.bicep' = if (on) { name: 'part-${stamp}' }\noutput made int = part.outputs.made\n";
    let project = Project::with(&[("main.bicep", main), ("part.bicep", "output made int = 1\n")]);
    let report = project.sinew("check --format json").json();
    assert_eq!(findings(&report), ["missing-dependency error main.bicep:4"]);
    assert_eq!(report["findings"][0]["repeats"].as_array().unwrap().len(), 0);
}

#[test]
fn help_does_not_ask_for_what_is_there_already() {
    let grant = |seed: &str| {
        format!(
            "param stamp string = utcNow()
resource grant 'Microsoft.Authorization/roleAssignments@2022-04-01' = {{
  name: guid({seed})
  properties: {{ principalId: 'p', principalType: 'User', roleDefinitionId: '/providers/A.B/roleDefinitions/r' }}
}}"
        )
    };
    let project = Project::with(&[
        ("a.bicep", &grant("'a'")),
        ("b.bicep", &grant("'b'")),
        ("c.bicep", &grant("stamp")),
    ]);
    project
        .sinew("check --after a.bicep b.bicep")
        .exits(1)
        .says("keep the name")
        .never_says("`guid()`");
    project.sinew("check c.bicep").exits(1).says("no `utcNow()`").never_says("`guid()`");
}

#[test]
fn only_a_module_from_a_registry_is_blamed_on_one() {
    let race = format!(
        "{}{}",
        hub(),
        "resource part 'Microsoft.Network/virtualNetworks/subnets@2023-09-01' = {\n  name: 'hub/data'\n}\n"
    );
    let call = |path: &str| format!("module net '{path}' = {{ name: 'net' }}\n");
    let project =
        Project::with(&[("net.bicep", &race), ("main.bicep", &call("br:localhost/net:v1"))]);
    let cached = ".home/.bicep/br/localhost/net/v1$/main.json";
    project.sinew(&format!("build net.bicep --outfile {cached}")).exits(0);
    project
        .sinew("check --no-restore main.bicep")
        .says("the cause is inside this module")
        .never_says("dependsOn: [net]");

    project.write("local.json", project.read(cached));
    project.write("main.bicep", call("local.json"));
    project.sinew("check main.bicep").says("to the `dependsOn` of").never_says("registry");
}
