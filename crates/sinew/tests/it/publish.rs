//! `publish`, and restoring modules as `bicepconfig.json` and the environment direct it.

use std::collections::HashMap;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use sinew_probe::mock::{Answer, Mock, Request, answer};
use sinew_probe::{Client, GROUP};
use sinew_server::{Options, Server};

use crate::az::{Az, peers};
use crate::project::{Project, Run, SINEW, arm_template};

const MODULE: &str = "metadata description = 'Greets'\noutput greeting string = 'hello'\n";

/// Manifests by their path, and blobs by their digest.
#[derive(Clone, Default)]
pub(crate) struct Store(Arc<Mutex<HashMap<String, Vec<u8>>>>);

impl Store {
    fn respond(&self, request: &Request) -> Answer {
        let mut held = self.0.lock().unwrap();
        let digest = request.text.split_once("digest=sha256%3A").map(|(_, rest)| &rest[..64]);
        let key = digest.or(request.path.rsplit("sha256:").next()).unwrap();
        match request.text.split(' ').next().unwrap() {
            "POST" => answer(202, "").header("Location", "/upload?state=1"),
            "PUT" => {
                held.insert(key.into(), request.body.clone());
                answer(201, "")
            }
            _ => held.get(key).map_or(answer(404, ""), |found| answer(200, found.clone())),
        }
    }

    pub(crate) fn serve(&self) -> Mock {
        let store = self.clone();
        Mock::start(move |request| store.respond(request))
    }

    fn manifest(&self, repository: &str) -> Value {
        let held = self.0.lock().unwrap();
        serde_json::from_slice(&held[&format!("/v2/{repository}/manifests/v1")]).unwrap()
    }

    fn blob(&self, layer: &Value) -> Vec<u8> {
        self.0.lock().unwrap()[&layer["digest"].as_str().unwrap()["sha256:".len()..]].clone()
    }
}

fn using(reference: &str) -> String {
    format!("module used '{reference}' = {{ name: 'used' }}\n")
}

#[test]
fn a_module_is_published_in_the_official_form_and_restored() {
    let store = Store::default();
    let registry = store.serve();
    let aliases = json!({ "moduleAliases": { "br": { "own": { "registry": registry.address } } } });
    let project = Project::with(&[
        ("module.bicep", MODULE),
        ("main.bicep", &using("br/own:greeter:v1")),
        ("bicepconfig.json", &aliases.to_string()),
    ]);
    let publish = "publish module.bicep --target br/own:greeter:v1";
    project.sinew(&format!("{publish} --documentationUri https://example.com/greeter")).exits(0);
    let manifest = store.manifest("greeter");
    assert_eq!(manifest["artifactType"], "application/vnd.ms.bicep.module.artifact");
    assert_eq!(store.blob(&manifest["config"]), b"{}");
    let annotations = &manifest["annotations"];
    assert_eq!(annotations["org.opencontainers.image.description"], "Greets");
    assert_eq!(
        annotations["org.opencontainers.image.documentation"],
        "https://example.com/greeter"
    );
    project.sinew("build main.bicep --stdout").exits(0).says("hello");

    project.write("module.bicep", MODULE.replace("hello", "changed"));
    project.sinew(publish).exits(2).says("already exists").says("--force");
    assert_eq!(store.manifest("greeter"), manifest);
    project.sinew(&format!("{publish} --force")).exits(0);
    project.sinew("restore main.bicep --force").exits(0);
    project.sinew("build main.bicep --stdout --no-restore").exits(0).says("changed");
}

#[test]
fn an_arm_template_is_published_as_it_is_written() {
    let (store, template) = (Store::default(), arm_template(json!({ "resources": [] })));
    let project = Project::with(&[("module.json", &format!("\u{feff}{template}"))]);
    let publish = format!("publish module.json --target br:{}/arm:v1", store.serve().address);
    project.sinew(&format!("{publish} --with-source")).exits(2).says("needs a .bicep file");
    project.sinew(&publish).exits(0);
    assert_eq!(store.blob(&store.manifest("arm")["layers"][0]), template.as_bytes());
}

#[test]
fn nothing_is_sent_for_a_faulty_module_or_target() {
    let registry = Store::default().serve();
    let project = Project::with(&[
        ("module.bicep", MODULE),
        ("broken.bicep", "output o int = absent\n"),
        ("other.json", "{}"),
    ]);
    let (at, digest) = (&registry.address, "a".repeat(64));
    for (arguments, status, complaint) in [
        (format!("broken.bicep --target br:{at}/a:v1"), 1, "BCP057"),
        (format!("other.json --target br:{at}/a:v1"), 1, "not an ARM template"),
        (format!("module.bicep --target br:{at}/a"), 2, "no tag"),
        (format!("module.bicep --target br:{at}/a@sha256:{digest}"), 2, "not a digest"),
        (format!("module.bicep --target br:{at}/a:v1 --documentation-uri a.md"), 2, "address"),
    ] {
        project.sinew(&format!("publish {arguments}")).exits(status).says(complaint);
    }
    assert_eq!(registry.seen(), "");
}

#[test]
fn the_source_is_packed_without_the_paths_of_this_machine() {
    let store = Store::default();
    let at = store.serve().address;
    let main =
        using("../shared/part.bicep") + &using(&format!("br:{at}/part:v1")).replace("used", "b");
    let project = Project::with(&[("shared/part.bicep", MODULE), ("module/main.bicep", &main)]);
    for (file, name) in [("shared/part", "part"), ("module/main", "main")] {
        let publish = format!("publish {file}.bicep --target br:{at}/{name}:v1 --with-source");
        project.sinew(&publish).exits(0);
    }
    project.write("source.tgz", store.blob(&store.manifest("main")["layers"][1]));
    let unpack = |name| Run::of(&mut project.command("tar", &format!("xzOf source.tgz {name}")));
    assert_eq!(unpack("files/_root2_/part.bicep").stdout, MODULE);
    let metadata = unpack("__metadata.json").json();
    assert_eq!(metadata["entryPoint"], "main.bicep");
    let links = &metadata["documentLinks"]["main.bicep"];
    assert_eq!(links[0], json!({ "range": "[0:12]-[0:34]", "target": "<root2>/part.bicep" }));
    assert_eq!(
        links[1]["target"],
        format!("<cache>/br/{}/part/v1$/main.json", at.replace(':', "$"))
    );
    let mut files = metadata["sourceFiles"].as_array().unwrap().iter();
    assert!(files.any(|file| file["sourceArtifactId"] == format!("br:{at}/part:v1")));
}

#[test]
fn a_push_signs_in_only_to_a_registry_that_the_environment_trusts() {
    let authority = Mock::start(|_| answer(200, r#"{"access_token": "IDENTITY"}"#));
    let store = Store::default();
    // Anybody may pull, so the sign-in is asked for only at the first upload.
    let registry = Mock::start(move |request| match request.path.as_str() {
        "/oauth2/exchange" => answer(200, r#"{"refresh_token": "REFRESH"}"#),
        "/oauth2/token" if request.text.contains("pull%2Cpush") => {
            answer(200, r#"{"access_token": "PUSH"}"#)
        }
        _ if request.text.starts_with("GET") || request.text.contains("Bearer PUSH") => {
            store.respond(request)
        }
        _ => answer(401, ""),
    });
    let trust = json!({ "security": { "trustedRegistries": [registry.address] } }).to_string();
    let project = Project::with(&[("module.bicep", MODULE), ("bicepconfig.json", &trust)]);
    let publish = format!("publish module.bicep --target br:{}/a:v1", registry.address);
    let mut command = project.command(SINEW, &publish);
    command.envs(["TENANT_ID", "CLIENT_ID", "CLIENT_SECRET"].map(|it| (format!("AZURE_{it}"), it)));
    command.env("AZURE_AUTHORITY_HOST", format!("http://{}", authority.address));
    Run::of(&mut command).exits(2).says("BICEP_TRUSTED_REGISTRIES");
    assert_eq!(authority.seen(), "");
    command.env("BICEP_TRUSTED_REGISTRIES", format!("*.example.test; {}", registry.address));
    Run::of(&mut command).exits(0).never_says("IDENTITY");
}

#[test]
fn an_upload_does_not_leave_the_registry() {
    let other = Mock::start(|_| answer(201, ""));
    let elsewhere = format!("http://{}/upload", other.address);
    let registry = Mock::start(move |_| answer(202, "").header("Location", &elsewhere));
    let publish = format!("publish module.bicep --force --target br:{}/a:v1", registry.address);
    Project::with(&[("module.bicep", MODULE)]).sinew(&publish).exits(2).says("another server");
    assert_eq!(other.seen(), "");
}

#[test]
fn a_mirror_holds_public_modules_under_bicep_or_else_at_its_root() {
    let at = Store::default().serve().address;
    let aliases = json!({ "moduleAliases": { "br": { "public": { "registry": at } } } });
    let project = Project::with(&[("bicepconfig.json", &aliases.to_string())]);
    for repository in ["bicep/both", "both", "bare"] {
        project.write("module.bicep", MODULE.replace("hello", &format!("from {repository}")));
        project.sinew(&format!("publish module.bicep --target br:{at}/{repository}:v1")).exits(0);
    }
    for (name, status, told) in
        [("both", 0, "from bicep/both"), ("bare", 0, "from bare"), ("none", 1, "bicep/none:v1")]
    {
        project.write("main.bicep", using(&format!("br/public:{name}:v1")));
        project.sinew("build main.bicep --stdout").exits(status).says(told);
        project.sinew("build main.bicep --stdout --no-restore").exits(status).says(told);
    }
}

#[test]
fn a_mocked_alias_leads_to_local_files() {
    let mocks = json!({ "own": { "mapToFilePath": "../modules" }, "empty": {} });
    let project = Project::with(&[
        ("config/base.json", &json!({ "moduleAliasesMock": { "br": mocks } }).to_string()),
        ("app/bicepconfig.json", r#"{ "extends": "../config/base.json" }"#),
        ("modules/text/greeter.bicep", MODULE),
    ]);
    for (reference, status, told) in [
        ("br/own:text/greeter:v7", 0, "hello"),
        ("br/own:absent:v1", 1, "BCP091"),
        ("br/empty:a:v1", 1, "has no 'mapToFilePath'"),
    ] {
        project.write("app/main.bicep", using(reference));
        project.sinew("build app/main.bicep --stdout").exits(status).says(told);
    }
}

#[test]
fn a_template_spec_is_restored_from_resource_manager() {
    let server = Server::start(Options::default()).unwrap();
    let azure = Client::new(server.connection_file());
    let spec = format!("{GROUP}/providers/Microsoft.Resources/templateSpecs/Greeter");
    let store = |output: &str| {
        let outputs = json!({ output: { "type": "int", "value": 1 } });
        let template = arm_template(json!({ "resources": [], "outputs": outputs }));
        let properties =
            json!({ "mainTemplate": serde_json::from_str::<Value>(&template).unwrap() });
        let version = json!({ "location": "westeurope", "properties": properties });
        assert!(azure.put(&format!("{spec}/versions/1"), version).status < 300);
    };
    for container in [GROUP, &spec] {
        azure.put(container, json!({ "location": "westeurope" })).is(201);
    }
    store("first");
    let subscription = azure.field("subscriptionId");
    let main =
        using(&format!("ts:{subscription}/rg/Greeter:1")) + "output o int = used.outputs.first\n";
    let project =
        Project::with(&[("main.bicep", &main), ("absent.bicep", &main.replace(":1", ":2"))]);
    let sinew = |arguments| {
        Run::of(project.command(SINEW, arguments).env("SINEW_CONNECTION", server.connection_file()))
    };
    sinew("build main.bicep --no-restore").exits(1).says("BCP190");
    sinew("build main.bicep --stdout").exits(0).says(&format!("{spec}/versions/1"));
    sinew("restore absent.bicep").exits(1).says("no such template spec or version");

    let cached = format!(".home/.bicep/ts/{subscription}/rg/greeter/1/main.json");
    store("second");
    sinew("restore main.bicep --force").exits(0);
    assert!(project.read(&cached).contains("second"));
    azure.delete(&format!("{spec}/versions/1"));
    sinew("restore main.bicep --force").exits(0).says("its cached copy stays");
    assert!(project.read(&cached).contains("second"));
}

/// `docker-registry` on loopback, until it is dropped.
struct RealRegistry(Child, String);

impl RealRegistry {
    fn start(project: &Project) -> Self {
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let config =
            format!("version: 0.1\nstorage: {{inmemory: {{}}}}\nhttp: {{addr: '{address}'}}");
        project.write("registry.yml", config);
        let mut command = project.command("docker-registry", "serve registry.yml");
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let registry = Self(process, address.to_string());
        let is_up = |_| {
            std::thread::sleep(Duration::from_millis(100));
            std::net::TcpStream::connect(address).is_ok()
        };
        assert!((0..300).any(is_up), "the registry did not start");
        registry
    }
}

impl Drop for RealRegistry {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "needs docker-registry, the Azure CLI and the official compiler; .ci/run runs it"]
fn az_publishes_to_a_real_registry_and_both_compilers_use_the_module() {
    let project = Project::with(&[("module.bicep", MODULE)]);
    let registry = RealRegistry::start(&project);
    let target = format!("br:{}/text/greeter:v1", registry.1);
    let publish = format!("publish --file module.bicep --target {target} --with-source");
    let publish = format!("bicep {publish} --documentation-uri https://example.com/greeter");
    Az::in_project(&project).run(&publish).exits(0);
    let again = format!("publish module.bicep --target {target}");
    project.sinew(&again).exits(2).says("already exists");
    project.sinew(&format!("{again} --force")).exits(0);

    project.write("main.bicep", using(&target));
    project.sinew("build main.bicep --stdout").exits(0).says("hello");
    let mut official =
        project.command(peers().join("bin/bicep"), "build main.bicep --stdout --no-restore");
    Run::of(&mut official).exits(0).says("hello");
}
