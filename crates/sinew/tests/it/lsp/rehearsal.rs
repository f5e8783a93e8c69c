//! Hover, hints and the graph.

use serde_json::json;
use sinew_probe::offset_of;

use super::{Desk, LIBRARY, MODULE, WIDGET, list};
use crate::project::{LOSES_A_SUBNET, parameter_file};
use crate::released::project_with_first_pack;

const STORES: &str = "param stage string
param stamp string = utcNow('yyyy')
param absent string?
var zones = [1, 2]

resource stores 'Microsoft.Storage/storageAccounts@2023-01-01' = [for zone in zones: {
  name: 'st${stage}${zone}'
  location: resourceGroup().location
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
  tags: { stamp: stamp, absent: absent }
}]

output site string = stores[0].properties.primaryEndpoints.blob
";

impl Desk {
    fn hover(&mut self, name: &str, marked: &str) -> String {
        let place = self.at(name, marked);
        self.ask("textDocument/hover", place)["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    #[track_caller]
    fn hover_says(&mut self, name: &str, marked: &str, parts: &[&str]) {
        let text = self.hover(name, marked);
        assert!(parts.iter().all(|part| text.contains(part)), "{marked}:\n{text}");
    }

    /// Each hint, after the end of the text that it follows.
    fn hints(&mut self, name: &str) -> Vec<String> {
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 999, "character": 0 } });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "range": range });
        let (hints, text) = (self.ask("textDocument/inlayHint", params), self.text(name));
        let before = |hint: &serde_json::Value| {
            text[..offset_of(&text, &hint["position"])].rsplit(' ').next().unwrap()
        };
        list(&hints)
            .map(|hint| format!("{} {}", before(hint), hint["label"].as_str().unwrap()))
            .collect()
    }
}

fn stores() -> Desk {
    let mut desk = Desk::with(&[
        ("stores.bicep", STORES),
        (
            "main.bicep",
            "param stage string\nmodule m 'stores.bicep' = { params: { stage: toLower(stage) } }\n",
        ),
        ("dev.bicepparam", "using 'main.bicep'\nparam stage = 'DEV'\n"),
        ("prod.bicepparam", "using 'main.bicep'\nparam stage = 'PROD'\n"),
    ]);
    desk.open("stores.bicep");
    desk
}

#[test]
fn hover_gives_types_and_documentation() {
    let main = format!(
        "import {{ greet, pet }} from 'lib.bicep'\n@description('See ![x](http://localhost/x).')\nparam tom pet\n\
         module m 'app.bicep' = {{ params: {{ owner: greet(trim(tom.name), 1) }} }}\n\
         {WIDGET} = {{ name: m.outputs.url, sku: {{ size: 'Small' }} }}\noutput o string = w.properties.endpoint\n"
    );
    let mut desk =
        Desk::with_schemas(&[("main.bicep", &main), ("lib.bicep", LIBRARY), ("app.bicep", MODULE)]);
    desk.open("main.bicep");
    for (marked, parts) in [
        ("trim(§tom", &["param tom pet", r"See !\[x\]"][..]),
        ("tom §pet", &["type pet = {", "kind: 'cat' | 'dog'"]),
        ("tom.§name", &["name: string", "What it is called."]),
        ("§greet(", &["func greet(who string, times int) string", "Says hello."]),
        ("§trim(", &["trim(text: string): string", "white space"]),
        ("@§description", &["description(text: string)"]),
        ("§owner:", &["param owner string", "Who owns it."]),
        ("outputs.§url", &["output url string", "Its address."]),
        ("§size:", &["size: string // required", "big"]),
        ("properties.§endpoint", &["endpoint: string", "Where it answers."]),
        ("= §w.", &[WIDGET]),
    ] {
        desk.hover_says("main.bicep", marked, parts);
    }
}

#[test]
fn a_pack_without_descriptions_still_gives_types() {
    let mut desk = Desk::on(project_with_first_pack(), json!({}));
    desk.type_in("main.bicep", &format!("{WIDGET} = {{ name: 'w', sku: {{ size: 'a' }} }}"));
    desk.hover_says("main.bicep", "§size", &["size: string // required"]);
}

#[test]
fn hover_gives_the_value_in_each_deployment_and_each_run() {
    let mut desk = stores();
    for (marked, parts) in [
        (
            "param §stage",
            &[
                "In dev.bicepparam:\n\n```bicep\n'dev'\n",
                "In prod.bicepparam:\n\n```bicep\n'prod'\n",
            ][..],
        ),
        ("'§st${stage}", &["[\n  'stdev1'\n  'stdev2'\n]", "'stprod2'"]),
        ("${§zone}", &["In dev.bicepparam, prod.bicepparam:\n\n```bicep\n[\n  1\n  2\n]"]),
        ("().§location", &["```bicep\n'eastus'\n"]),
        ("stamp: §stamp", &["'2026'", "the second run of dev.bicepparam", "'2027'"]),
        ("§tags:", &["  stamp: '2026'\n  absent: null\n"]),
        ("output §site", &["'https://stdev1.blob.core.windows.net/'"]),
    ] {
        desk.hover_says("stores.bicep", marked, parts);
    }
    desk.type_in("alone.bicep", "param team string\noutput o string = 'of-${team}'\n");
    desk.hover_says("alone.bicep", "output §o", &["'of-<team>'"]);
}

#[test]
fn hover_on_a_resource_gives_both_runs_and_the_facts() {
    let mut desk = Desk::with(&[]);
    desk.type_in(
        "main.bicep",
        &format!(
            "{LOSES_A_SUBNET}resource off 'A.B/c@2020-01-01' = if (false) {{ name: 'off' }}\n"
        ),
    );
    desk.hover_says(
        "main.bicep",
        "resource §hub",
        &[
            "- vnet 'hub': created in the first run, refused in the second",
            "- subnet 'data': left alone in the first run, its deletion is refused in the second",
            "`sinew explain Microsoft.Network/virtualNetworks`",
        ],
    );
    desk.hover_says(
        "main.bicep",
        "id: §data",
        &["subnet 'data': created in the first run, not started in the second"],
    );
    desk.hover_says(
        "main.bicep",
        "resource §off",
        &["No rehearsed deployment writes it.", "no facts about this type"],
    );
}

#[test]
fn a_hint_gives_each_computed_name() {
    let mut desk = stores();
    assert_eq!(
        desk.hints("stores.bicep"),
        ["'st${stage}${zone}' = 'stdev1', 'stdev2', 'stprod1' and 1 more"]
    );
    desk.type_in("net.bicep", LOSES_A_SUBNET);
    assert_eq!(desk.hints("net.bicep"), [""; 0]);
}

#[test]
fn no_secret_is_shown() {
    let main = "@secure()\nparam hidden string\nparam adminPassword string\nparam settings object\n\
                var joined = 'x${hidden}'\nvar passed = adminPassword\nvar loaded = loadJsonContent('data.json')\n\
                var apiKey = loadTextContent('key.txt')\nvar copied = toLower(apiKey)\n\
                resource id 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {\n  name: 'id-${hidden}'\n  \
                location: 'eastus'\n  tags: { a: joined, b: passed, c: settings.token, d: loaded.password, e: copied }\n}\n\
                resource other 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {\n  name: passed\n  location: 'eastus'\n}\n\
                module m 'inner.bicep' = { params: { sealed: loaded.plain } }\n";
    let values = json!({ "hidden": "hunter2", "adminPassword": "hunter2", "settings": { "token": "hunter2", "size": "visible" } });
    let mut desk = Desk::with(&[
        ("main.bicep", main),
        ("inner.bicep", "@secure()\nparam sealed string\noutput o int = length(sealed)\n"),
        ("main.parameters.json", &parameter_file(&values)),
        (
            "a.bicepparam",
            "using 'inner.bicep'\nvar text = loadTextContent('key.txt')\nparam sealed = text\n",
        ),
        ("data.json", r#"{ "password": "hunter2", "plain": "visible" }"#),
        ("key.txt", "hunter2"),
    ]);
    let mut seen = String::new();
    for name in ["main.bicep", "inner.bicep", "a.bicepparam"] {
        desk.open(name);
        for (offset, _) in desk.text(name).match_indices([' ', '.', '{', '(']) {
            for method in ["textDocument/hover", "textDocument/completion"] {
                let place = desk.place(name, offset + 1);
                seen += &desk.ask(method, place).to_string();
            }
        }
        seen += &format!("{:?}{:?}", desk.hints(name), desk.diagnostics(name));
    }
    assert!(seen.contains("<secret>") && seen.contains("visible"));
    assert_eq!(seen.find("hunter2").map(|at| &seen[at.saturating_sub(300)..at + 7]), None);
}

#[test]
fn the_graph_is_the_html_report_of_the_deployments_that_use_a_file() {
    let mut desk = stores();
    let params = json!({ "textDocument": { "uri": desk.uri("stores.bicep") } });
    let html = desk.ask("sinew/graph", params)["html"].as_str().unwrap().to_owned();
    assert!(
        html.contains("<svg")
            && html.contains("stprod2")
            && html.contains("href=\"stores.bicep#L6\"")
    );
}
