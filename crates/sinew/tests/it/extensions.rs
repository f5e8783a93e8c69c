//! Extensions from registries and local archives, in a build and in a rehearsal.

use std::io::Write;

use serde_json::{Value, json};
use sinew_probe::mock::{Mock, answer};
use sinew_probe::{Client, GROUP};
use sinew_server::{Options, Server};
use sinew_workspace::sha256;

use crate::project::{OVERLAPS, Project, Run, SINEW, findings};

const LAYER: &str = "application/vnd.ms.bicep.provider.layer.v1.tar+gzip";

/// On lines 2 to 6 after an `extension` statement.
const APPS: &str = "resource app 'Directory/apps@v1' = { title: 'a' }
resource old 'Directory/apps@v1' existing = { title: 'b' }
resource many 'Directory/apps@v1' = [for i in range(0, 3): { title: '${old.id}${i}' }]
resource zone 'Microsoft.Network/dnsZones@2018-05-01' = { name: 'a.example', location: 'global' }
resource text 'Microsoft.Network/dnsZones/TXT@2018-05-01' = { parent: zone, name: 'id', properties: { TTL: 60, TXTRecords: [{ value: [app.id, many[1].id, app.describe()] }] } }
";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn header(size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_size(size);
    header
}

pub(crate) fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        tar.append_data(&mut header(bytes.len() as u64), path, *bytes).unwrap();
    }
    gzip(&tar.into_inner().unwrap())
}

fn types() -> Vec<u8> {
    let index = json!({
        "resources": { "Directory/apps@v1": { "$ref": "v1/types.json#/2" } },
        "settings": { "name": "Directory", "version": "1.4.0" },
    });
    let property = |flags| json!({ "type": { "$ref": "#/0" }, "flags": flags });
    let types = json!([
        { "$type": "StringType" },
        { "$type": "ObjectType", "name": "app", "properties": { "title": property(17), "id": property(2) } },
        { "$type": "ResourceType", "name": "Directory/apps@v1", "body": { "$ref": "#/1" },
          "functions": { "describe": { "type": { "$ref": "#/3" } } } },
        { "$type": "FunctionType", "output": { "$ref": "#/0" } },
    ]);
    let (index, types) = (format!("\u{feff}{index}"), types.to_string());
    archive(&[("./index.json", index.as_bytes()), ("v1/types.json", types.as_bytes())])
}

/// Announces [`types`] as a layer of the given kind, and serves `blob` for it.
fn registry(kind: &str, blob: Vec<u8>) -> Mock {
    let layer = json!({ "mediaType": kind, "digest": format!("sha256:{}", sha256(&types())) });
    let manifest = json!({ "schemaVersion": 2, "layers": [layer] }).to_string();
    Mock::start(move |request| match request.path.contains("/manifests/") {
        true => answer(200, manifest.clone()),
        false => answer(200, blob.clone()),
    })
}

fn configured(registry: &Mock, main: &str) -> Project {
    let config = json!({
        "moduleAliases": { "br": { "own": { "registry": registry.address } } },
        "extensions": { "directory": "br/own:tools/directory:1.4" },
    });
    Project::with(&[("bicepconfig.json", &config.to_string()), ("main.bicep", main)])
}

fn with_archive(main: &str) -> Project {
    let project = Project::with(&[("main.bicep", &format!("extension 'directory.tgz'\n{main}"))]);
    project.write("directory.tgz", archive(&[("types.tgz", &types())]));
    project
}

/// The lines that a JSON report lists as unchecked because of an extension.
fn unchecked(report: &Value) -> Vec<u64> {
    let all = report["unchecked"].as_array().unwrap().iter();
    let all = all.filter(|it| it["cause"] == "extension");
    let mut all = Vec::from_iter(all.map(|it| it["line"].as_u64().unwrap()));
    all.sort();
    all
}

#[test]
fn an_extension_is_restored_into_the_official_cache() {
    let registry = registry(LAYER, types());
    let project = configured(&registry, &format!("extension directory\n{APPS}"));
    project.sinew("build main.bicep --no-restore").exits(1).says("BCP190").never_says("BCP029");

    let template = project.sinew("build main.bicep --stdout").exits(0).json();
    assert_eq!(
        template["imports"],
        json!({ "directory": { "provider": "Directory", "version": "1.4.0" } })
    );
    assert_eq!(
        template["resources"]["app"],
        json!({ "import": "directory", "type": "Directory/apps@v1", "properties": { "title": "a" } })
    );
    let folder =
        format!(".home/.bicep/br/{}/tools$directory/1.4$", registry.address.replace(':', "$"));
    let cached = format!("{folder}/types.tgz");
    assert_eq!(std::fs::read(project.path(&cached)).unwrap(), types());
    assert!(project.read(&format!("{folder}/metadata")).contains("manifestDigest"));

    project.write(&cached, "damaged");
    project.sinew("build main.bicep --no-restore").exits(1).says("BCP396").says("restore --force");
    project.sinew("restore main.bicep --force").exits(0);
    project.sinew("build main.bicep --no-restore").exits(0);
}

#[test]
fn what_is_altered_or_no_extension_is_not_cached() {
    let module = "application/vnd.ms.bicep.module.layer.v1+json";
    for (kind, blob, reason) in
        [(LAYER, archive(&[]), "was altered"), (module, types(), "not a Bicep extension")]
    {
        let registry = registry(kind, blob);
        let project = configured(&registry, "extension directory\n");
        project.sinew("build main.bicep").exits(1).says("BCP192").says(reason);
        assert!(!project.path(".home/.bicep/br").exists());
    }
}

#[test]
fn a_local_archive_is_found_from_the_file_that_names_it() {
    let project = with_archive(APPS);
    let template = project.sinew("build main.bicep --no-restore --stdout").exits(0).json();
    assert_eq!(template["resources"]["app"]["import"], "Directory");

    project.write("bare.tgz", types());
    project.write(
        "bicepconfig.json",
        r#"{ "extensions": { "own": "./bare.tgz" }, "implicitExtensions": ["az", "own"] }"#,
    );
    project.write("deep/main.bicep", APPS);
    let template = project.sinew("build deep/main.bicep --stdout").exits(0).json();
    assert_eq!(template["resources"]["app"]["import"], "own");
}

#[test]
fn a_bad_archive_is_refused() {
    let mut huge = header(1 << 40);
    huge.set_path("index.json").unwrap();
    huge.set_cksum();
    let dangling = br#"{ "resources": { "a": { "$ref": "../t.json#/0" } }, "settings": { "name": "a", "version": "1" } }"#;
    let project = with_archive("");
    for (bytes, reason) in [
        (b"plain text".to_vec(), "holds no extension's types"),
        (archive(&[("notes.txt", b"")]), "no index.json"),
        (archive(&[("index.json", dangling)]), "no ../t.json"),
        (gzip(huge.as_bytes()), "more than 256 MiB"),
    ] {
        project.write("directory.tgz", bytes);
        project
            .sinew("build main.bicep --diagnostics-format default")
            .exits(1)
            .says("BCP396")
            .says(reason);
    }
    std::fs::remove_file(project.path("directory.tgz")).unwrap();
    project.sinew("build main.bicep").exits(1).says("BCP091");
}

#[test]
fn a_rehearsal_lists_its_resources_and_checks_those_beside_them() {
    let project = with_archive(&format!("{APPS}{OVERLAPS}"));
    let report = project.sinew("check main.bicep --format json").exits(1).json();
    assert_eq!(unchecked(&report), [2, 3, 4]);
    let found = findings(&report);
    assert!(matches!(&found[..], [only] if only.ends_with("error main.bicep:14")), "{found:?}");

    std::fs::remove_file(project.path("directory.tgz")).unwrap();
    let report = project.sinew("check main.bicep --format json").exits(1).json();
    assert_eq!(unchecked(&report), [1, 2, 3, 4]);
    assert_eq!(findings(&report), found);
}

#[test]
fn azure_is_rehearsed_when_it_is_declared_as_an_extension() {
    let project = Project::with(&[("main.bicep", &format!("extension az\n{OVERLAPS}"))]);
    let report = project.sinew("check main.bicep --format json").exits(1).json();
    assert_eq!((unchecked(&report).len(), findings(&report).len()), (0, 1));
}

#[test]
fn a_plan_names_its_resources_and_a_deployment_sends_them() {
    let server = Server::start(Options::default()).unwrap();
    Client::new(server.connection_file()).put(GROUP, json!({ "location": "westeurope" })).is(201);
    let project = with_archive(APPS);
    let live = |arguments| {
        Run::of(project.command(SINEW, arguments).env("SINEW_CONNECTION", server.connection_file()))
    };
    let plan = live("plan main.bicep -g rg").exits(0).says("2 to create, and perhaps more");
    assert_eq!(plan.stdout.matches("the extension 'Directory' deploys it").count(), 3);

    // Azure would change nothing here. The endpoint cannot run an extension, and says what it got.
    project.write(
        "main.bicep",
        format!("extension 'directory.tgz'\n{}", APPS.lines().next().unwrap()),
    );
    live("deploy main.bicep -g rg --yes")
        .exits(1)
        .says("cannot deploy the resource (at /resources/app)");
}
