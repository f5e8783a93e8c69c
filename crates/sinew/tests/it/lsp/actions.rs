use serde_json::{Value, json};

use super::{Desk, MODULE, WIDGET, list};
use crate::project::{LOSES_A_SUBNET, Project, hub, team};
use crate::terraform;

impl Desk {
    fn actions(&mut self, name: &str, marked: &str) -> Value {
        let mut params = self.at(name, marked);
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        params["context"] = json!({ "diagnostics": [] });
        self.ask("textDocument/codeAction", params)
    }

    /// Takes the action whose title starts like this, and gives it.
    #[track_caller]
    fn take(&mut self, name: &str, marked: &str, title: &str) -> Value {
        let actions = self.actions(name, marked);
        let found = list(&actions).find(|it| it["title"].as_str().unwrap().starts_with(title));
        let action = found.unwrap_or_else(|| panic!("no `{title}` in {actions:#}")).clone();
        self.apply(&action["edit"]);
        action
    }
}

#[test]
fn a_repair_does_what_fix_does_and_leaves_the_disk_alone() {
    let text = format!("// 😀\n{LOSES_A_SUBNET}").replace('\n', "\r\n");
    let mut desk = Desk::with(&[("main.bicep", "")]);
    desk.open_with("main.bicep", &text);
    assert_eq!(desk.take("main.bicep", "sub§nets:", "Repair: ")["isPreferred"], true);
    assert_eq!(
        (desk.faults("main.bicep"), desk.project.read("main.bicep")),
        (vec![], String::new())
    );
    let fixed = Project::with(&[("main.bicep", &text)]);
    fixed.sinew("check --fix").exits(0);
    assert_eq!(desk.text("main.bicep"), fixed.read("main.bicep"));
}

#[test]
fn a_repair_with_a_risk_says_so() {
    let stack =
        "[[stack]]\nname = 's'\ndeployment = [{ path = 'hub.bicep' }, { path = 'team.bicep' }]\n";
    let mut desk =
        Desk::with(&[("hub.bicep", hub()), ("team.bicep", &team()), ("sinew.toml", stack)]);
    desk.open("hub.bicep");
    let action = desk.take("hub.bicep", "sub§nets:", "Repair: ");
    assert!(
        action["title"].as_str().unwrap().contains("(unsafe: ") && action["isPreferred"] == false
    );
    assert_eq!(desk.faults("hub.bicep"), [""; 0]);
}

#[test]
fn terraform_is_repaired_from_any_of_its_files() {
    let project = terraform::project();
    project.write("sinew.toml", "registered = ['Microsoft.Network']");
    let mut desk = Desk::on(project, json!({}));
    desk.open("main.tf");
    let range = desk.diagnostics("main.tf")[0]["range"].clone();
    let marked = format!("§{}", desk.covered("main.tf", &range));
    desk.take("main.tf", &marked, "Repair: providers are registered");
    assert_eq!(desk.problems("main.tf"), [""; 0]);
}

#[test]
fn the_linters_fixes_are_offered_with_the_unsafe_ones_marked() {
    let mut desk = Desk::with(&[]);
    desk.type_in("main.bicep", "param p string\nparam unused int\noutput o string = '${p}'\n");
    assert_eq!(desk.take("main.bicep", "'§${p}'", "")["isPreferred"], true);
    let removal = desk.take("main.bicep", "un§used", "Remove");
    assert!(
        removal["title"].as_str().unwrap().ends_with("(unsafe)") && removal["isPreferred"] == false
    );
    assert_eq!(desk.text("main.bicep"), "param p string\noutput o string = p\n");
}

#[test]
fn a_line_can_be_excused_from_each_code_that_a_directive_reaches() {
    let mut desk = Desk::with(&[]);
    desk.type_in("main.bicep", &LOSES_A_SUBNET.replace('\n', "\r\n"));
    desk.take("main.bicep", "sub§nets:", "Disable child-deleted for this line");
    assert!(
        desk.text("main.bicep").contains("\r\n    #disable-next-line child-deleted\r\n    subnets")
    );
    assert_eq!(desk.faults("main.bicep"), [""; 0]);

    desk.type_in(
        "main.bicep",
        "#disable-next-line other // why\nparam unused int\noutput o int = oops\n",
    );
    desk.take("main.bicep", "un§used", "Disable no-unused-params");
    assert!(
        desk.text("main.bicep").starts_with("#disable-next-line other no-unused-params // why\n")
    );
    assert_eq!(desk.problems("main.bicep"), ["BCP057: oops"]);
    assert_eq!(desk.actions("main.bicep", "oo§ps"), json!([]));
}

#[test]
fn required_properties_and_parameters_are_added() {
    let mut desk = Desk::with_schemas(&[("app.bicep", MODULE)]);
    desk.type_in(
        "main.bicep",
        &format!("param location string\n{WIDGET} = {{\n\tname: 'a' // kept\n}}\n"),
    );
    desk.take("main.bicep", "resource §w", "Add the required properties");
    let body = "{\n\tname: 'a' // kept\n\tlocation: location\n\tsku: {\n\t\tsize: ''\n\t}\n}\n";
    assert_eq!(desk.text("main.bicep"), format!("param location string\n{WIDGET} = {body}"));

    desk.type_in("main.bicep", "module m 'app.bicep' = {}\n");
    desk.take("main.bicep", "module §m", "Add the required properties");
    assert_eq!(
        desk.text("main.bicep"),
        "module m 'app.bicep' = {\n  params: {\n    owner: ''\n  }\n}\n"
    );
    assert_eq!(desk.problems("main.bicep"), [""; 0]);

    desk.type_in("a.bicepparam", "using 'app.bicep'");
    desk.take("a.bicepparam", "§using", "Add the required parameters");
    assert_eq!(desk.text("a.bicepparam"), "using 'app.bicep'\nparam owner = ''\n");
}
