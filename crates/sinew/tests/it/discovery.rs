//! Finding deployments, and `list` and `init`.

use serde_json::json;

use crate::project::{OVERLAPS, Project, STORAGE, arm_template, findings, parameter_file};

fn linking(link: serde_json::Value) -> String {
    arm_template(json!({
        "parameters": { "base": { "type": "string" }, "part": { "type": "string", "defaultValue": "net" } },
        "resources": [{
            "type": "Microsoft.Resources/deployments", "apiVersion": "2022-09-01", "name": "part",
            "properties": { "mode": "Incremental", "templateLink": link },
        }],
    }))
}

#[test]
fn a_link_into_the_repository_is_followed_and_its_file_is_not_checked_alone() {
    for link in [
        json!({ "relativePath": "parts/net.json" }),
        json!({ "uri": "[uri(deployment().properties.templateLink.uri, 'parts/net.json')]" }),
        json!({ "uri": "[concat(parameters('base'), '/parts/', parameters('part'), '.json?sig=1')]" }),
        json!({ "uri": "https://raw.githubusercontent.com/team/shop/main/parts/net.json" }),
    ] {
        let project =
            Project::with(&[("shop/main.json", &linking(link.clone())), (".net.bicep", OVERLAPS)]);
        project.sinew("build .net.bicep --outfile shop/parts/net.json").exits(0);
        let report = project.sinew("check --format json").exits(1).json();
        assert_eq!(report["deployments"].as_array().unwrap().len(), 1, "{link}");
        assert_eq!(report["findings"][0]["file"], "shop/parts/net.json");
    }
}

#[test]
fn a_link_to_another_repository_or_version_is_a_gap() {
    for place in ["team/other/main", "team/shop/v1"] {
        let link =
            json!({ "uri": format!("https://raw.githubusercontent.com/{place}/parts/net.json") });
        let empty = arm_template(json!({ "resources": [] }));
        let project =
            Project::with(&[("shop/main.json", &linking(link)), ("shop/parts/net.json", &empty)]);
        assert_eq!(project.sinew("check --format json").json()["unchecked"][0]["cause"], "link");
    }
}

#[test]
fn azd_drops_undeclared_parameters_of_its_own_folder_only() {
    let values = parameter_file(&json!({ "name": "orders", "retired": "${FLAG}" }));
    let project = Project::with(&[
        ("azure.yaml", "name: shop\ninfra:\n  path: ./deploy\n"),
        ("deploy/main.bicep", STORAGE),
        ("deploy/main.parameters.json", &values),
        ("other/main.bicep", STORAGE),
        ("other/main.parameters.json", &values),
    ]);
    let report = project.sinew("check --format json").json();
    assert_eq!(findings(&report), ["invalid-template error other/main.parameters.json:6"]);
}

#[test]
#[ignore = "needs git"]
fn in_a_repository_only_tracked_hidden_folders_are_searched() {
    let project = Project::with(&[(".deploy/a.bicep", STORAGE)]);
    project.commit();
    project.write(".scratch/b.bicep", STORAGE);
    project.write(".azure/c.bicep", STORAGE);
    project
        .sinew("list")
        .exits(0)
        .says(".deploy/a.bicep")
        .says(".azure/c.bicep")
        .never_says(".scratch");
}

fn two_environments() -> Project {
    Project::with(&[
        ("infra/main.bicep", STORAGE),
        (
            "infra/other.bicep",
            "param size int = 1\nmodule off 'off.bicep' = if (size > 1) { name: 'off' }\n",
        ),
        ("infra/off.bicep", OVERLAPS),
        ("infra/params.a=\"b\".json", &parameter_file(&json!({ "name": "dev" }))),
        ("infra/parameters/prod.json", &parameter_file(&json!({ "name": "prod" }))),
        ("infra/stray.parameters.json", &parameter_file(&json!({ "colour": "red" }))),
    ])
}

#[test]
#[cfg(unix)]
fn list_shows_pairs_idle_modules_and_what_is_left_over() {
    let project = two_environments();
    let run = project.sinew("list").exits(0).says("3 deployments");
    let run = run
        .says("infra/main.bicep with infra/parameters/prod.json")
        .says("checked alone\n  infra/off.bicep");
    run.says("left over, for which no one template was found\n  infra/stray.parameters.json");
    let list = project.sinew("list --format json").json();
    assert_eq!(list["leftOver"], json!(["infra/stray.parameters.json"]));
    project.sinew("check").says("unchecked: infra/stray.parameters.json");
    project.sinew("check infra/parameters/prod.json --format json").says("storageAccounts/prod");
}

#[test]
#[cfg(unix)]
fn init_changes_nothing_until_it_is_corrected() {
    let project = two_environments();
    let check = || project.sinew("check --format json").json();
    let before = check();
    project.sinew("init").exits(0).says("wrote 3 deployments");
    assert_eq!(check(), before);

    let written = project.read("sinew.toml");
    project.sinew("init").exits(2).says("exists already");
    assert_eq!(project.read("sinew.toml"), written);
    project.write("infra/new.bicep", STORAGE);
    project.sinew("init --stdout").exits(0).says("infra/new.bicep").never_says("main.bicep");

    let corrected = "path = \"infra/new.bicep\"\nparameters = [\"infra/parameters";
    project.write("sinew.toml", written.replace(&corrected.replace("new", "main"), corrected));
    project
        .sinew("list")
        .says("new.bicep with infra/parameters")
        .never_says("main.bicep with infra/parameters");
}

#[test]
fn a_distant_pair_can_only_warn_until_it_is_confirmed() {
    let project = Project::with(&[
        ("src/network/main.bicep", &format!("param tier string\n{OVERLAPS}")),
        ("tests/data/network/prod.parameters.json", &parameter_file(&json!({ "tier": "prod" }))),
    ]);
    project.sinew("list").says("which is a guess");
    project
        .sinew("check")
        .exits(0)
        .says("warning[invalid-network]")
        .says("until sinew.toml confirms");
    project.sinew("init").exits(0);
    project.sinew("check").exits(1);
}
