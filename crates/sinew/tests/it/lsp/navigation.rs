use serde_json::{Value, json};

use super::{Desk, LIBRARY, MODULE, list};
use crate::project::parameter_file;

const MAIN: &str = "import { greet, pet as animal } from 'lib.bicep'
import * as lib from 'lib.bicep'

// Two lines
// of comment 😀
param tom animal
param spike lib.pet = { name: 'Spike', kind: 'dog' }

module app 'my app.bicep' = {
  params: {
    owner: /* 😀 */ greet(tom.name, 1)
  }
}

resource net 'Microsoft.Network/virtualNetworks@2024-05-01' existing = {
  name: lib.greet(spike.name, 2)
  resource web 'subnets' existing = { name: 'web' }
}

output urls array = [for tom in [net::web.id]: tom == app.outputs.url]
";

fn desk() -> Desk {
    let mut desk = Desk::with(&[
        ("main.bicep", &MAIN.replace('\n', "\r\n")),
        ("lib.bicep", LIBRARY),
        ("my app.bicep", MODULE),
        (
            "prod.bicepparam",
            "using 'my app.bicep'\nparam owner = 'me'\nparam stage = owner == 'me' ? 'dev' : 'prod'\n",
        ),
        ("my app.parameters.json", &parameter_file(&json!({ "owner": "you" }))),
    ]);
    desk.open("main.bicep");
    desk
}

impl Desk {
    fn about_file(&mut self, method: &str) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri("main.bicep") } });
        self.ask(&format!("textDocument/{method}"), params)
    }

    fn references(&mut self, name: &str, marked: &str) -> Vec<String> {
        let mut place = self.at(name, marked);
        place["context"] = json!({ "includeDeclaration": true });
        let found = self.ask("textDocument/references", place);
        list(&found).map(|it| self.shown(it)).collect()
    }

    fn rename(&mut self, name: &str, marked: &str, new: &str) -> Value {
        let mut place = self.at(name, marked);
        place["newName"] = new.into();
        self.request("textDocument/rename", place)
    }
}

#[test]
fn a_definition_is_found_in_whichever_file_has_it() {
    let mut desk = desk();
    for (from, to) in [
        ("greet(t§om", "main.bicep:6 tom"),
        ("]: to§m ==", "main.bicep:20 tom"),
        ("net::§web", "main.bicep:17 web"),
        ("*/ gr§eet", "lib.bicep:11 greet"),
        ("lib.gr§eet", "lib.bicep:11 greet"),
        ("lib.p§et", "lib.bicep:2 pet"),
        ("tom ani§mal", "main.bicep:1 animal"),
        ("tom.na§me", "lib.bicep:4 name"),
        ("ki§nd: 'dog'", "lib.bicep:5 kind"),
        ("ow§ner:", "my app.bicep:2 owner"),
        ("outputs.u§rl", "my app.bicep:7 url"),
        ("'my §app.bicep'", "my app.bicep:1 "),
    ] {
        let place = desk.at("main.bicep", from);
        let found = desk.ask("textDocument/definition", place);
        assert_eq!(desk.shown(&found), to, "{from}");
    }
}

#[test]
fn references_and_highlights_tell_names_apart_that_are_spelt_alike() {
    let mut desk = desk();
    assert_eq!(
        desk.references("main.bicep", "param §tom"),
        ["main.bicep:6 tom", "main.bicep:11 tom"]
    );
    let greet =
        ["lib.bicep:11 greet", "main.bicep:1 greet", "main.bicep:11 greet", "main.bicep:16 greet"];
    assert_eq!(desk.references("lib.bicep", "func §greet"), greet);
    let owner = desk.references("main.bicep", "§owner:");
    let files = Vec::from_iter(owner.iter().map(|it| it.split(':').next().unwrap()));
    let [app, values] = ["my app.bicep", "prod.bicepparam"];
    assert_eq!(files, ["main.bicep", app, app, values, values, "my app.parameters.json"]);

    let place = desk.at("main.bicep", "for §tom");
    let highlights = desk.ask("textDocument/documentHighlight", place);
    let kinds = Vec::from_iter(
        list(&highlights).map(|it| (it["range"]["start"]["line"].clone(), it["kind"].clone())),
    );
    assert_eq!(kinds, [(json!(19), json!(3)), (json!(19), json!(2))]);
}

#[test]
fn a_rename_reaches_every_file_and_leaves_them_as_sound_as_they_were() {
    let mut desk = desk();
    for (name, marked, new) in [
        ("main.bicep", "§owner:", "keeper"),
        ("main.bicep", "outputs.§url", "address"),
        ("lib.bicep", "func §greet", "hail"),
        ("lib.bicep", "type §pet", "beast"),
        ("main.bicep", "tom §animal", "creature"),
        ("main.bicep", "param §tom", "jerry"),
    ] {
        let edit = desk.rename(name, marked, new)["result"].take();
        desk.apply(&edit);
    }
    let main = desk.text("main.bicep");
    assert!(main.starts_with("import { hail, beast as creature }"), "{main}");
    assert!(
        main.contains("keeper: /* 😀 */ hail(jerry.name, 1)\r\n")
            && main.contains("tom == app.outputs.address")
    );
    assert!(desk.text("my app.parameters.json").contains("\"keeper\""));
    for name in
        ["main.bicep", "lib.bicep", "my app.bicep", "prod.bicepparam", "my app.parameters.json"]
    {
        assert!(
            desk.diagnostics(name).iter().all(|it| it["severity"] != 1),
            "{:?}",
            desk.problems(name)
        );
    }
}

#[test]
fn a_rename_that_could_change_a_meaning_is_refused() {
    let mut desk = desk();
    for (marked, new, reason) in [
        ("param §spike", "tom", "already means something in main.bicep, on line 6"),
        ("param §spike", "TOM", "already means something"),
        ("§owner:", "stage", "already means something in my app.bicep"),
        ("{ §greet,", "spike", "already means something in main.bicep"),
        ("param §tom", "true", "cannot be a name"),
        ("param §tom", "a-b", "cannot be a name"),
        ("tom.§name", "title", "part of what is deployed"),
        ("urls §array", "list", "only what Bicep source declares"),
    ] {
        let response = desk.rename("main.bicep", marked, new);
        assert!(
            response["error"]["message"].as_str().is_some_and(|it| it.contains(reason)),
            "{marked}: {response}"
        );
    }
    let place = desk.at("main.bicep", "*/ gre§et");
    let range = desk.ask("textDocument/prepareRename", place);
    assert_eq!(desk.covered("main.bicep", &range), "greet");
}

#[test]
fn symbols_are_listed_for_a_file_and_for_the_workspace() {
    let mut desk = desk();
    let symbols = desk.about_file("documentSymbol");
    assert_eq!(
        Vec::from_iter(list(&symbols).map(|it| &it["name"])),
        ["tom", "spike", "app", "net", "urls"]
    );
    assert_eq!(desk.covered("main.bicep", &symbols[3]["children"][0]["selectionRange"]), "web");
    desk.replace("main.bicep", "output urls", "output unsavedUrls");
    let found = desk.ask("workspace/symbol", json!({ "query": "URL" }));
    let found = Vec::from_iter(list(&found).map(|it| desk.shown(&it["location"])));
    assert_eq!(found, ["my app.bicep:7 url", "main.bicep:20 unsavedUrls"]);
}

#[test]
fn folds_cover_brackets_comments_and_imports() {
    let folds = desk().about_file("foldingRange");
    let folds = Vec::from_iter(
        list(&folds).map(|it| format!("{}-{} {}", it["startLine"], it["endLine"], it["kind"])),
    );
    assert_eq!(
        folds,
        ["0-1 \"imports\"", "3-4 \"comment\"", "8-11 null", "9-10 null", "14-16 null"]
    );
}

#[test]
fn semantic_tokens_colour_by_meaning() {
    let mut desk = desk();
    let data = desk.about_file("semanticTokens/full")["data"].take();
    let numbers = Vec::from_iter(list(&data).map(|it| it.as_u64().unwrap()));
    let (mut line, mut column, mut tokens) = (0, 0, Vec::new());
    for [down, right, length, kind, _] in numbers.as_chunks().0 {
        (line, column) = (line + down, if *down == 0 { column + right } else { *right });
        let [start, end] =
            [column, column + length].map(|at| json!({ "line": line, "character": at }));
        let kind =
            &desk.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][*kind as usize];
        let text = desk.covered("main.bicep", &json!({ "start": start, "end": end }));
        tokens.extend(
            (line == 10 || line == 6).then(|| format!("{text}={}", kind.as_str().unwrap())),
        );
    }
    let expected = "param=keyword spike=parameter lib=namespace pet=type name=property 'Spike'=string \
                    kind=property 'dog'=string owner=property /* 😀 */=comment greet=function \
                    tom=parameter name=property 1=number";
    assert_eq!(tokens.join(" "), expected);
}

#[test]
fn formatting_follows_the_configuration_and_spares_broken_code() {
    let mut desk = Desk::with(&[("bicepconfig.json", r#"{ "formatting": { "indentSize": 4 } }"#)]);
    desk.type_in("main.bicep", "var kept = '😀'\nvar  a={\nb:1\n}");
    let edits = desk.about_file("formatting");
    assert_eq!(edits[0]["range"]["start"]["line"], 1);
    desk.apply_to("main.bicep", &edits);
    assert_eq!(desk.text("main.bicep"), "var kept = '😀'\nvar a = {\n    b: 1\n}\n");
    desk.type_in("main.bicep", "var  a={");
    assert_eq!(desk.about_file("formatting"), Value::Null);
}
