use crate::project::{Project, Run, SINEW};

#[test]
fn a_rule_is_explained_with_an_example() {
    let project = Project::with(&[]);
    project
        .sinew("explain child-deleted")
        .exits(0)
        .says("InUseSubnetCannotBeDeleted")
        .says("resource ");
    project.sinew("explain").exits(0).says("child-deleted").says("unstable-name");
    project.sinew("explain child-delted").exits(2).says("did you mean child-deleted?");
}

#[test]
fn a_code_is_found_in_what_a_pipeline_printed() {
    let pasted = r#"{"code":"DeploymentFailed","details":[{"message":"{\r\n \"code\": \"InUseSubnetCannotBeDeleted\""}]}"#;
    let project = Project::with(&[("log", pasted)]);
    project.sinew("explain inusesubnetcannotbedeleted").exits(0).says("child-deleted");
    Run::of(project.command(SINEW, "explain").arg(pasted)).exits(0).says("child-deleted");
    let log = std::fs::File::open(project.path("log")).unwrap();
    Run::of(project.command(SINEW, "explain -").stdin(log)).exits(0).says("child-deleted");
    project.sinew("explain NoSuchThing").exits(2);
}

#[test]
fn the_code_that_a_diagnostic_points_to_is_known() {
    let project = Project::with(&[("main.bicep", &format!("var a = {}", "[".repeat(300)))]);
    let line = project.sinew("build main.bicep --diagnostics-format default").exits(1);
    let line = line.says("[sinew explain limit-exceeded]").stderr;
    Run::of(project.command(SINEW, "explain").arg(line)).exits(0).says("docs/reference/limits.md");
    for code in ["unsupported", "no-schemas", "unreadable-schemas", "invalid-json"] {
        project.sinew(&format!("explain {code}")).exits(0).says(code).says("Remedy");
    }
    project.sinew("explain this is unsupported").exits(2);
}

#[test]
fn a_type_is_explained_by_its_facts() {
    let project = Project::with(&[]);
    let vault = project.sinew("explain 'microsoft.keyvault/VAULTS@2023-07-01'").exits(0);
    vault.says("VaultNameNotValid").says("https://").says("Microsoft.KeyVault/vaults/secrets");
    project.sinew("explain Microsoft.KeyVault").exits(0).says("Microsoft.KeyVault/vaults");
    project.sinew("explain Example.Things/things").exits(0).says("no facts");
    project.sinew("explain Microsoft.KeyVault/vault").exits(2).says("did you mean");
}

#[test]
fn a_code_says_whether_it_can_be_foreseen() {
    let project = Project::with(&[]);
    for code in ["QuotaExceeded", "SkuNotAvailable"] {
        project.sinew(&format!("explain {code}")).exits(0).says("No offline check can foresee it");
    }
    let run = project.sinew("explain AccountNameInvalid").exits(0).never_says("No offline check");
    run.says("invalid-name").says("Microsoft.Storage/storageAccounts");
}
