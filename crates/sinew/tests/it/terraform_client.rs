//! What sinew writes and reads, tried with the real Terraform and azurerm in `$SINEW_PEERS`.

use crate::az::peers;
use crate::project::{Project, Run, SINEW, STORAGE, findings};
use crate::terraform::{DEPLOYMENT, EVENTS, PROVIDER, REGISTRATION, project};

/// Under `sinew serve`, in a subscription where no template can register a provider.
fn terraform(project: &Project, arguments: &str) -> Run {
    let mirrors =
        ["terraform", "terraform-external"].map(|peer| peers().join(peer).join("plugins"));
    let mirrors = mirrors.map(|path| format!("filesystem_mirror {{ path = {path:?} }}\n")).concat();
    project.write(".terraformrc", format!("provider_installation {{\n{mirrors}}}\n"));
    let inherited = std::env::var_os("PATH").unwrap();
    let own = std::path::Path::new(SINEW).with_file_name("");
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&inherited)));

    let mut command = project.command(SINEW, "serve --no-auto-register --");
    command.arg(peers().join("bin/terraform")).args(arguments.split(' '));
    command.env("TF_CLI_CONFIG_FILE", project.path(".terraformrc")).env("CHECKPOINT_DISABLE", "1");
    Run::of(command.env("PATH", path.unwrap()))
}

#[track_caller]
fn assert_accepted(project: &Project) {
    terraform(project, "fmt -check -diff -recursive").exits(0);
    terraform(project, "init").exits(0);
    terraform(project, "validate -no-color").exits(0);
}

#[test]
#[ignore = "needs Terraform"]
fn the_terraform_format_is_accepted() {
    let far =
        "module far 'storage.bicep' = { name: 'far', scope: resourceGroup('\"\\${far}', 'rg') }";
    for constraint in ["~> 4.0", "~> 3.0"] {
        let source = project();
        let pinned =
            format!("terraform {{\n required_providers {{ azurerm = \"{constraint}\" }}\n}}");
        source.write(
            "provider.tf",
            pinned + "\nprovider \"azurerm\" { skip_provider_registration = true }",
        );
        source.write("far.bicep", far);
        source.write("storage.bicep", STORAGE);
        let written = source.sinew("providers --format terraform").exits(0).says("alias").stdout;
        assert_eq!(written.contains("resource \""), constraint == "~> 3.0");
        assert_accepted(&Project::with(&[("main.tf", &written)]));
    }
}

#[test]
#[ignore = "needs Terraform"]
fn every_kind_of_fix_is_accepted() {
    let provider = |lines: &str| format!("provider \"azurerm\" {{\n  features {{}}\n{lines}\n}}\n");
    let listing = |list: &str| provider(&format!("  resource_providers_to_register = {list}"));
    let waiting = DEPLOYMENT
        .replace("\n}\n\nresource", "\n}\n\nresource \"terraform_data\" \"it\" {}\n\nresource");
    let waiting =
        waiting.replace("name })\n", "name })\n  depends_on          = [terraform_data.it]\n");
    let call = "module \"events\" { source = \"../events\" }\n";
    let old = provider("  skip_provider_registration = true");
    let aliased = DEPLOYMENT
        .replace("  deployment_mode", "  provider            = azurerm.hub\n  deployment_mode");
    let roots = [
        ("5", PROVIDER.to_owned() + DEPLOYMENT),
        ("5", listing("[\"Microsoft.Web\"]") + DEPLOYMENT),
        ("5", listing("[\n    \"Microsoft.Web\"\n  ]") + DEPLOYMENT),
        ("5", listing("toset([\n    \"Microsoft.Web\",\n  ])") + DEPLOYMENT),
        ("5", [PROVIDER, REGISTRATION, DEPLOYMENT].concat()),
        ("5", [PROVIDER, REGISTRATION, &waiting].concat()),
        ("5", [PROVIDER, REGISTRATION, call].concat()),
        ("3", old.clone() + call),
        ("3", old.replace("  skip", "  alias                      = \"hub\"\n  skip") + &aliased),
    ];
    let project = Project::with(&[("events/main.tf", DEPLOYMENT), ("events/events.json", EVENTS)]);
    let mut calls = String::new();
    for (index, (major, main)) in roots.iter().enumerate() {
        let file = |name| format!("root{index}/{name}");
        let lock = format!("provider \"hashicorp/azurerm\" {{ version = \"{major}.0.0\" }}");
        project.write(&file("main.tf"), main);
        project.write(&file("events.json"), EVENTS);
        project.write(&file(".terraform.lock.hcl"), lock);
        let check = format!("check {} --registered Microsoft.Web", file("main.tf"));
        project.sinew(&check).exits(1);
        project.sinew(&format!("{check} --fix")).exits(0);
        assert_ne!(&project.read(&file("main.tf")), main);
        calls += &format!("module \"root{index}\" {{ source = \"./root{index}\" }}\n");
    }
    // As modules of one root, they are all validated at once, and by the azurerm that is installed.
    project.write("main.tf", calls);
    assert_accepted(&project);
}

#[test]
#[ignore = "needs Terraform"]
fn a_real_plan_is_read() {
    let project = Project::with(&[("events/main.tf", DEPLOYMENT), ("events/events.json", EVENTS)]);
    let waiting = "depends_on = [azurerm_resource_provider_registration.events]";
    for (registration, lines, expected) in [
        ("", "", &["provider-not-registered error plan.json:1"][..]),
        (REGISTRATION, "", &["missing-dependency error plan.json:1"]),
        (REGISTRATION, waiting, &[]),
    ] {
        let call =
            format!("module \"events\" {{\n source = \"./events\"\n count = 1\n {lines}\n}}\n");
        project.write("main.tf", [PROVIDER, registration, &call].concat());
        terraform(&project, "init").exits(0);
        terraform(&project, "plan -out plan").exits(0);
        project.write("plan.json", terraform(&project, "show -json plan").exits(0).stdout);
        let report =
            project.sinew("check plan.json --format json --registered Microsoft.Web").json();
        assert_eq!(findings(&report), expected);
        assert_eq!(report["resources"].as_array().unwrap().len(), 1);
    }
}

#[test]
#[ignore = "needs Terraform"]
fn the_documented_recipe_registers_what_a_template_needs() {
    let manual = include_str!("../../../../docs/guides/providers.md");
    let recipe = manual.split("```hcl\n").nth(1).unwrap().split("```").next().unwrap();
    let group = "resource \"azurerm_resource_group\" \"it\" {\n  name     = \"rg\"\n  location = \"eastus\"\n}\n";
    let project = project();
    project
        .write("main.tf", DEPLOYMENT.replace("\"rg\"", "azurerm_resource_group.it.name") + group);
    terraform(&project, "init").exits(0);
    terraform(&project, "apply -auto-approve").exits(1).says("MissingSubscriptionRegistration");

    std::fs::remove_file(project.path("terraform.tfstate")).unwrap();
    project.write("provider.tf", recipe);
    assert_accepted(&project);
    terraform(&project, "apply -auto-approve").exits(0).says("2 added");
}
