//! Half-typed code, random edits and faulty messages.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Desk, LIBRARY, MODULE, editor_on, schemas};
use crate::project::{LOSES_A_SUBNET, Project, SINEW, STORAGE, parameter_file};
use crate::terraform;

const VARIED: &str = "import { greet as hi, pet } from 'lib.bicep'\r
@sys.description('😀')
param p resourceInput<'Example.Shop/widgets@2024-01-01'>.sku?
type t = { *: (pet.kind | 'é')[] }
func f(a int) int => map([...[a]], (x, i) => x)[^1]
#disable-next-line a
resource w 'Example.Shop/widgets@2024-01-01' = if (true) {
  name: '${hi('a', 1)}' /* c */
  resource c 'parts' existing = { name: $'''${f(1)}''' }
}
module m 'app.bicep' = [for x in [1]: { params: { owner: w::c.?id ?? '' } }]
";

impl Desk {
    /// Types the text a character at a time, and asks at each end.
    fn type_out(&mut self, name: &str, text: &str, methods: &[&str]) -> usize {
        let mut answers = 0;
        self.open_with(name, "");
        for (offset, character) in text.char_indices() {
            // No editor can stand between the two halves of a line end.
            let typed = if text[offset..].starts_with("\r\n") {
                "\r\n".into()
            } else {
                character.to_string()
            };
            if self.text(name).len() == offset {
                self.edit(name, offset..offset, &typed);
                let mut place = self.place(name, offset + typed.len());
                place["range"] = json!({ "start": place["position"], "end": place["position"] });
                place["context"] = json!({ "diagnostics": [], "includeDeclaration": true });
                for method in methods {
                    answers += usize::from(
                        !self.ask(&format!("textDocument/{method}"), place.clone()).is_null(),
                    );
                }
            }
        }
        self.close(name);
        answers
    }
}

#[test]
fn every_prefix_of_varied_code_gets_every_answer() {
    let mut desk = Desk::with_schemas(&[("lib.bicep", LIBRARY), ("app.bicep", MODULE)]);
    let methods = "completion hover signatureHelp definition references documentHighlight codeAction \
                   documentSymbol foldingRange semanticTokens/full inlayHint formatting";
    assert!(
        desk.type_out("main.bicep", VARIED, &Vec::from_iter(methods.split(' '))) > VARIED.len()
    );
    assert!(desk.heard.iter().all(|it| it["method"] != "window/showMessage"), "{:?}", desk.heard);
}

#[test]
#[ignore = "needs the corpus"]
fn every_prefix_of_twenty_real_files_gets_completion_and_hover() {
    let samples =
        PathBuf::from(std::env::var_os("SINEW_CORPUS").unwrap()).join("templates/samples");
    let (mut files, _) = sinew_workspace::files_in(&samples);
    files.retain(|it| {
        it.ends_with("main.bicep") && (1500..5000).contains(&it.metadata().unwrap().len())
    });
    let chosen = Vec::from_iter(files.iter().step_by(files.len() / 20).take(20));
    assert_eq!(chosen.len(), 20);
    let project = Project::with(&[]);
    if let Some(pack) = std::env::var_os("SINEW_SCHEMA_PACK") {
        project.write(".cache/types/azure.pack", std::fs::read(pack).unwrap());
    }
    let program = std::env::var("SINEW_OPTIMISED").unwrap_or(SINEW.into());
    let mut desk =
        Desk { editor: editor_on(&project, &program, json!({ "restoreModules": false })), project };
    for file in chosen {
        let text = std::fs::read_to_string(file).unwrap();
        assert!(
            desk.type_out("main.bicep", &text, &["completion", "hover"]) > text.len() / 10,
            "{file:?}"
        );
    }
}

/// Pairs that are swapped for each other. Most keep a file sound, and change what is found.
const SWAPS: [(&str, &str); 14] = [
    ("'store'", "'Not-Good'"),
    ("'good'", "'B@d'"),
    ("\"fine\"", "\"F!ne\""),
    ("if (true)", "if (false)"),
    ("'net.bicep'", "'new.bicep'"),
    ("'main.bicep'", "'store.bicep'"),
    ("'name.txt'", "'other.txt'"),
    ("2023-09-01", "2024-05-01"),
    ("10.0.1.0", "10.0.0.0"),
    ("owner string", "owner int"),
    ("@export()", "// hidden"),
    ("eastus", "éast😀"),
    ("EventGrid/topics", "Network/dnsZones"),
    ("\"warning\"", "\"off\""),
];

const SNIPPETS: [&str; 8] =
    ["{", "}", "'", "(", "\r\n", "😀", "param extra int\n", "module back 'main.bicep' = {}\n"];

fn repository() -> Vec<(&'static str, String)> {
    let main = "import { region } from 'lib.bicep'\nparam name string\n\
                module net 'net.bicep' = if (true) {}\n\
                module store 'store.bicep' = { params: { name: name } }\n\
                module named 'store.bicep' = { params: { name: loadTextContent('name.txt') } }\n\
                module app 'app.bicep' = { params: { owner: region } }\n";
    let linting = r#"{ "analyzers": { "core": { "rules": { "no-hardcoded-location": { "level": "warning" } } } } }"#;
    vec![
        ("main.bicep", main.into()),
        ("net.bicep", LOSES_A_SUBNET.into()),
        ("store.bicep", STORAGE.into()),
        ("app.bicep", MODULE.into()),
        ("lib.bicep", LIBRARY.into()),
        ("prod.bicepparam", "using 'main.bicep'\nparam name = 'good'\n".into()),
        ("dev.parameters.json", parameter_file(&json!({ "name": "fine" }))),
        ("bicepconfig.json", linting.into()),
        ("name.txt", "loaded".into()),
        ("tf/main.tf", format!("{}{}", terraform::PROVIDER, terraform::DEPLOYMENT)),
        ("tf/events.json", terraform::EVENTS.into()),
        ("new.bicep", STORAGE.into()),
    ]
}

fn changed(
    text: &str,
    original: &str,
    random: &mut fastrand::Rng,
) -> (std::ops::Range<usize>, String) {
    let is_place = |at: &usize| text.is_char_boundary(*at) && !text[..*at].ends_with('\r');
    let places = Vec::from_iter((0..=text.len()).filter(is_place));
    let start = random.usize(..places.len());
    let swaps = SWAPS.iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    let swaps =
        Vec::from_iter(swaps.filter_map(|(old, new)| Some((text.find(old)?, old.len(), new))));
    match (random.u8(..10), random.choice(swaps)) {
        (0..6, Some((at, length, new))) => (at..at + length, new.to_string()),
        (6, _) => (
            places[start]..places[(start + random.usize(..9)).min(places.len() - 1)],
            String::new(),
        ),
        (7, _) => (places[start]..places[start], random.choice(SNIPPETS).unwrap().into()),
        _ => (0..text.len(), original.into()),
    }
}

#[test]
fn after_any_edits_the_diagnostics_are_those_of_a_fresh_server() {
    let seeds = std::env::var("SINEW_SEEDS").map_or(6, |it| it.parse().unwrap());
    let (files, mut codes) = (repository(), std::collections::BTreeSet::new());
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = Project::with(&[(
            "sinew.toml",
            "registered = ['Microsoft.Network', 'Microsoft.Storage']",
        )]);
        files[..files.len() - 1].iter().for_each(|(name, text)| project.write(name, text));
        project.write(".generated/types.json", schemas());
        if seed % 2 == 1 {
            project.sinew("types import .generated").exits(0);
        }
        let mut desk = Desk::on(project, json!({ "restoreModules": false }));
        for step in 1..=60 {
            let (name, original) = random.choice(&files).unwrap();
            let exists = desk.project.path(name).exists();
            match (desk.is_open(name), random.u8(..10)) {
                (true, 0) => desk.close(name),
                (true, 1) => {
                    desk.save(name);
                    desk.report_on_disk(name, if exists { 2 } else { 1 });
                }
                (true, _) => {
                    let (range, new) = changed(&desk.text(name), original, &mut random);
                    desk.edit(name, range, &new);
                }
                (false, 0) if exists => {
                    std::fs::remove_file(desk.project.path(name)).unwrap();
                    desk.report_on_disk(name, 3);
                }
                (false, 1..3) => {
                    let mut text = if exists { desk.text(name) } else { original.clone() };
                    let (range, new) = changed(&text, original, &mut random);
                    text.replace_range(range, &new);
                    desk.project.write(name, text);
                    desk.report_on_disk(name, if exists { 2 } else { 1 });
                }
                (false, _) if exists => desk.open(name),
                (false, _) => desk.open_with(name, original),
            }
            // Otherwise the next edit comes while this one is being checked.
            if random.bool() {
                desk.diagnostics(name);
            }
            if step % 10 == 0 {
                let mut fresh = editor_on(&desk.project, SINEW, json!({ "restoreModules": false }));
                let open = files.iter().filter(|(name, _)| desk.is_open(name));
                open.for_each(|(name, _)| fresh.open_with(name, &desk.text(name)));
                for (name, _) in &files {
                    let found = desk.diagnostics(name);
                    assert_eq!(
                        found,
                        fresh.diagnostics(name),
                        "{name}, with seed {seed} at step {step}"
                    );
                    codes.extend(found.iter().map(|it| it["code"].as_str().unwrap().to_owned()));
                }
            }
        }
    }
    for code in [
        "child-deleted",
        "invalid-name",
        "provider-not-registered",
        "BCP104",
        "no-hardcoded-location",
    ] {
        assert!(codes.contains(code), "the edits never led to {code}: {codes:?}");
    }
}

#[test]
fn a_faulty_message_costs_only_itself() {
    let mut desk = Desk::with(&[]);
    desk.send_bytes(b"{ \"password\": hunter2");
    desk.notify("textDocument/didChange", json!({ "textDocument": 1 }));
    desk.notify("$/unheardOf", Value::Null);
    desk.notify("$/cancelRequest", json!({ "id": 999 }));
    assert_eq!(desk.request("unheard/of", Value::Null)["error"]["code"], -32601);
    assert_eq!(
        desk.request("textDocument/hover", json!({ "position": 1 }))["error"]["code"],
        -32602
    );
    let told = Vec::from_iter(desk.heard.iter().filter(|it| it["method"] == "window/showMessage"));
    assert!(told.len() == 2 && !format!("{told:?}").contains("hunter2"), "{told:?}");

    let mut place = desk.type_in("main.bicep", "var a = 1");
    place["position"] = json!({ "line": 4_000_000_000_u32, "character": 99 });
    assert_eq!(desk.ask("textDocument/definition", place.clone()), Value::Null);
    place["textDocument"]["uri"] = desk.uri("absent.bicep").into();
    assert_eq!(desk.ask("textDocument/hover", place), Value::Null);
    assert_eq!(desk.problems("main.bicep"), ["no-unused-vars: a"]);
    assert_eq!(desk.finish(), Some(0));
}

#[test]
fn the_server_ends_with_its_editor() {
    let mut desk = Desk::with(&[]);
    drop(desk.server.stdin.take());
    assert_eq!(desk.server.wait().unwrap().code(), Some(1));
}
