use serde_json::{Value, json};

use super::{Desk, MODULE, list};
use crate::policy::{BARE_SUBNET, needs_a_guard};
use crate::project::{LOSES_A_SUBNET, Project, STORAGE, hub, parameter_file, team};
use crate::terraform;

const NONE: [&str; 0] = [];

impl Desk {
    /// Without the linter's, which most of the shared examples provoke.
    pub(super) fn faults(&mut self, name: &str) -> Vec<String> {
        let mut problems = self.problems(name);
        problems.retain(|it| !it.starts_with("no-") && !it.starts_with("use-"));
        problems
    }

    fn first(&mut self, name: &str, code: &str) -> Value {
        self.diagnostics(name).into_iter().find(|it| it["code"] == code).expect(code)
    }

    fn related(&self, diagnostic: &Value) -> Vec<String> {
        list(&diagnostic["relatedInformation"]).map(|it| self.shown(&it["location"])).collect()
    }
}

#[test]
fn the_second_run_fails_while_the_text_is_unsaved() {
    let mut desk = Desk::with(&[("main.bicep", hub())]);
    desk.open("main.bicep");
    assert_eq!(desk.faults("main.bicep"), NONE);
    desk.type_in("main.bicep", LOSES_A_SUBNET);
    assert_eq!(desk.faults("main.bicep"), ["child-deleted: subnets"]);
    let finding = desk.first("main.bicep", "child-deleted");
    assert!(finding["message"].as_str().unwrap().contains("InUseSubnetCannotBeDeleted"));
    assert_eq!(desk.related(&finding), ["main.bicep:14 nic", "main.bicep:9 data"]);
    desk.close("main.bicep");
    assert_eq!(desk.problems("main.bicep"), NONE);
}

#[test]
fn a_file_that_is_opened_again_at_once_gets_its_findings_again() {
    let mut desk = Desk::with(&[("main.bicep", LOSES_A_SUBNET)]);
    // Only sometimes does the opening come before the server has dealt with the closing.
    for _ in 0..20 {
        desk.open("main.bicep");
        assert_eq!(desk.faults("main.bicep"), ["child-deleted: subnets"]);
        desk.close("main.bicep");
    }
}

#[test]
fn the_compiler_and_the_linter_report_once_at_the_right_place_after_emoji_and_crlf() {
    let mut desk = Desk::with(&[]);
    for start in ["", "\u{feff}"] {
        desk.type_in(
            "main.bicep",
            &format!("{start}/* 😀 */ param unused int\r\noutput o string = '😀é${{oops}}'\r\n"),
        );
        assert_eq!(desk.problems("main.bicep"), ["no-unused-params: unused", "BCP057: oops"]);
    }
    assert_eq!(desk.first("main.bicep", "no-unused-params")["tags"], json!([1]));
    desk.replace("main.bicep", "oops", "unused");
    assert_eq!(desk.problems("main.bicep"), NONE);
}

#[test]
fn an_edit_reaches_the_files_that_use_the_edited_one() {
    let main = "module m 'app.bicep' = { params: { owner: 'me' } }\n";
    let mut desk = Desk::with(&[("main.bicep", main), ("app.bicep", MODULE)]);
    ["main.bicep", "app.bicep"].into_iter().for_each(|name| desk.open(name));
    desk.replace("app.bicep", "owner string", "owner int");
    assert_eq!(desk.problems("main.bicep"), ["BCP036: 'me'"]);
    desk.replace("app.bicep", "owner int", "owner oops");
    let broken = desk.first("main.bicep", "BCP104");
    assert_eq!(desk.related(&broken), ["app.bicep:2 oops", "app.bicep:7 owner"]);
    desk.close("app.bicep");
    assert_eq!(desk.problems("main.bicep"), NONE);
}

#[test]
fn a_module_is_rehearsed_under_the_parameters_of_each_deployment() {
    let mut desk = Desk::with(&[
        ("modules/store.bicep", STORAGE),
        (
            "main.bicep",
            "param name string\nmodule store 'modules/store.bicep' = { params: { name: name } }\n",
        ),
        ("main.dev.parameters.json", &parameter_file(&json!({ "name": "fine" }))),
        ("prod.bicepparam", "using 'main.bicep'\nparam name = 'good'\n"),
    ]);
    ["modules/store.bicep", "main.bicep", "prod.bicepparam"]
        .into_iter()
        .for_each(|name| desk.open(name));
    assert_eq!(desk.faults("modules/store.bicep"), NONE);
    desk.replace("prod.bicepparam", "good", "Not-Good");
    assert_eq!(desk.faults("modules/store.bicep"), ["invalid-name: name"]);
    assert_eq!(desk.faults("main.bicep"), ["invalid-name: store"]);
    assert_eq!(desk.faults("prod.bicepparam"), ["invalid-name: using 'main.bicep'"]);
    let finding = desk.first("modules/store.bicep", "invalid-name");
    assert_eq!(desk.related(&finding), ["main.bicep:2 store", "prod.bicepparam:1 "]);

    desk.replace("prod.bicepparam", "Not-Good", "good");
    desk.project.write("main.dev.parameters.json", parameter_file(&json!({ "name": "F!ne" })));
    desk.report_on_disk("main.dev.parameters.json", 2);
    assert_eq!(desk.faults("modules/store.bicep"), ["invalid-name: name"]);
    assert_eq!(desk.faults("prod.bicepparam"), NONE);
    std::fs::remove_file(desk.project.path("main.dev.parameters.json")).unwrap();
    desk.report_on_disk("main.dev.parameters.json", 3);
    assert_eq!(desk.faults("modules/store.bicep"), NONE);
}

#[test]
fn a_module_that_nothing_switches_on_only_warns() {
    let mut desk = Desk::with(&[
        ("main.bicep", "module m 'net.bicep' = if (false) {}\n"),
        ("net.bicep", LOSES_A_SUBNET),
    ]);
    ["net.bicep", "main.bicep"].into_iter().for_each(|name| desk.open(name));
    assert_eq!(desk.first("net.bicep", "child-deleted")["severity"], 2);
    desk.replace("main.bicep", "false", "true");
    assert_eq!(desk.first("net.bicep", "child-deleted")["severity"], 1);
}

#[test]
fn the_settings_bring_stacks_policies_levels_and_the_baseline() {
    let mut desk = Desk::with(&[
        ("hub.bicep", hub()),
        ("team.bicep", &team()),
        ("bare.bicep", BARE_SUBNET),
        ("policy/guard.json", &needs_a_guard().to_string()),
    ]);
    ["hub.bicep", "bare.bicep"].into_iter().for_each(|name| desk.open(name));
    let configure = |desk: &mut Desk, text: &str| {
        desk.project.write("sinew.toml", text);
        desk.report_on_disk("sinew.toml", 2);
        [desk.faults("hub.bicep"), desk.faults("bare.bicep")].concat()
    };
    let stack =
        "[[stack]]\nname = 's'\ndeployment = [{ path = 'hub.bicep' }, { path = 'team.bicep' }]\n";
    assert_eq!(configure(&mut desk, ""), NONE);
    assert_eq!(configure(&mut desk, stack), ["child-deleted: subnets"]);
    assert_eq!(configure(&mut desk, &format!("rules.child-deleted = 'off'\n{stack}")), NONE);
    desk.project.write("sinew.toml", stack);
    desk.project.sinew("check --baseline known.json --update-baseline").exits(0);
    assert_eq!(configure(&mut desk, &format!("baseline = 'known.json'\n{stack}")), NONE);
    let denied = configure(&mut desk, "exclude = ['hub.bicep']\npolicy.paths = ['policy']");
    assert!(denied.len() == 1 && denied[0].starts_with("policy-denied"), "{denied:?}");
    assert!(configure(&mut desk, "oops = 1")[0].starts_with("invalid-configuration"));
    let fault = desk.first("hub.bicep", "invalid-configuration");
    assert_eq!(desk.related(&fault), ["sinew.toml:1 oops"]);
}

#[test]
fn what_safe_builds_repair_is_no_error() {
    let mut desk = Desk::with(&[("main.bicep", LOSES_A_SUBNET), ("sinew.toml", "safe = true")]);
    desk.open("main.bicep");
    assert!(desk.diagnostics("main.bicep").iter().all(|it| it["severity"] != 1));
}

#[test]
fn the_linter_follows_its_configuration_as_it_is_typed() {
    let mut desk = Desk::with(&[("main.bicep", "param unused int\n"), ("bicepconfig.json", "{}")]);
    desk.open("main.bicep");
    assert_eq!(desk.problems("main.bicep"), ["no-unused-params: unused"]);
    desk.type_in("bicepconfig.json", r#"{ "analyzers": { "core": { "enabled": false } } }"#);
    assert_eq!(desk.problems("main.bicep"), NONE);
    desk.type_in("bicepconfig.json", "{ oops");
    assert_eq!(desk.problems("main.bicep"), ["BCP271: "]);
}

#[test]
fn arm_templates_and_terraform_get_the_rehearsals_findings() {
    let built =
        Project::with(&[("main.bicep", LOSES_A_SUBNET)]).sinew("build main.bicep --stdout").stdout;
    let mut desk = Desk::with(&[
        ("arm/net.json", &built),
        ("package.json", "{ not JSON"),
        ("tf/provider.tf", terraform::PROVIDER),
        ("tf/main.tf", terraform::DEPLOYMENT),
        ("tf/events.json", terraform::EVENTS),
        ("sinew.toml", "registered = ['Microsoft.Network']"),
    ]);
    ["arm/net.json", "package.json", "tf/main.tf", "tf/events.json"]
        .into_iter()
        .for_each(|name| desk.open(name));
    assert_eq!(desk.problems("arm/net.json"), ["child-deleted: \"subnets\""]);
    assert_eq!(desk.problems("package.json"), NONE);
    for name in ["tf/main.tf", "tf/events.json"] {
        assert_eq!(desk.diagnostics(name)[0]["code"], "provider-not-registered");
    }
    desk.replace("tf/events.json", "Microsoft.EventGrid/topics", "Microsoft.Network/dnsZones");
    assert!(
        desk.diagnostics("tf/main.tf").iter().all(|it| it["code"] != "provider-not-registered")
    );
}

#[test]
fn a_file_outside_the_workspace_or_never_saved_is_rehearsed_too() {
    let mut desk = Desk::with(&[
        (".gitignore", "ignored"),
        ("ignored/main.bicep", STORAGE),
        ("ignored/main.parameters.json", &parameter_file(&json!({ "name": "Not-Good" }))),
    ]);
    desk.open("ignored/main.bicep");
    assert_eq!(desk.faults("ignored/main.bicep"), ["invalid-name: name"]);
    desk.open_with("untitled:Untitled-1", LOSES_A_SUBNET);
    assert_eq!(desk.faults("untitled:Untitled-1"), ["child-deleted: subnets"]);
}

#[test]
fn beside_another_server_only_the_rehearsal_speaks() {
    let project = Project::with(&[("main.bicep", &format!("{LOSES_A_SUBNET}param unused int\n"))]);
    let mut desk = Desk::on(project, json!({ "onlyFindings": true }));
    desk.open("main.bicep");
    assert_eq!(desk.problems("main.bicep"), ["child-deleted: subnets"]);
    desk.replace("main.bicep", "unused int", "unused oops");
    assert_eq!(desk.problems("main.bicep"), NONE);
    assert!(
        desk.capabilities.get("completionProvider").is_none()
            && desk.capabilities["hoverProvider"] == true
    );
    assert!(desk.heard.iter().all(|it| it["method"] != "window/showMessageRequest"));
}

#[test]
fn a_module_of_a_large_deployment_is_answered_first_with_its_neighbours_and_then_with_all() {
    let guards = "resource g 'Microsoft.Network/networkSecurityGroups@2023-09-01' = [for i in range(0, 320): {\n  \
                  name: 'guard-${i}'\n  location: 'eastus'\n}]\n";
    let main = "module hub 'hub.bicep' = {}\nmodule team 'team.bicep' = { dependsOn: [hub] }\n\
                module other 'other.bicep' = { dependsOn: [hub] }\nmodule guards 'guards.bicep' = {}\n";
    let other = team()
        .replace("name: 'hub'", "name: 'spare'")
        .replace("'data'", "'late'")
        .replace("'nic'", "'card'");
    let mut desk = Desk::with(&[
        ("main.bicep", main),
        ("hub.bicep", hub()),
        ("team.bicep", &team()),
        ("other.bicep", &other),
        ("guards.bicep", guards),
    ]);
    let lost = |all: Vec<Value>| {
        let messages =
            all.iter().filter(|it| it["code"] == "child-deleted").map(|it| &it["message"]);
        Vec::from_iter(
            messages.map(|it| it.as_str().unwrap().split('\'').nth(1).unwrap().to_owned()),
        )
    };
    ["main.bicep", "hub.bicep"].into_iter().for_each(|name| desk.open(name));
    assert_eq!(lost(desk.diagnostics("hub.bicep")), ["data"]);
    desk.replace("hub.bicep", "10.0.0.0/24", "10.0.2.0/24");
    assert_eq!(lost(desk.await_diagnostics("hub.bicep")), ["data"]);
    desk.replace("hub.bicep", "name: 'hub'", "name: 'spare'");
    assert_eq!(lost(desk.await_diagnostics("hub.bicep")), NONE);
    while lost(desk.await_diagnostics("main.bicep")) != ["late"] {
        desk.receive();
    }
    assert_eq!(lost(desk.diagnostics("hub.bicep")), ["late"]);
}
