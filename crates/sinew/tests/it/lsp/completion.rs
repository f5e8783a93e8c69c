use serde_json::Value;

use super::{Desk, LIBRARY, MODULE, WIDGET, list};

fn desk() -> Desk {
    Desk::with_schemas(&[("parts/app.bicep", MODULE), ("lib.bicep", LIBRARY), ("notes.txt", "")])
}

impl Desk {
    fn complete(&mut self, name: &str, marked: &str) -> Value {
        let place = self.type_in(name, marked);
        self.ask("textDocument/completion", place)["items"].take()
    }

    fn labels_in(&mut self, name: &str, marked: &str) -> Vec<String> {
        let items = self.complete(name, marked);
        list(&items).map(|it| it["label"].as_str().unwrap().to_owned()).collect()
    }

    fn labels(&mut self, marked: &str) -> Vec<String> {
        self.labels_in("main.bicep", marked)
    }

    #[track_caller]
    fn offers(&mut self, marked: &str, wanted: &[&str], unwanted: &[&str]) {
        let labels = self.labels(marked);
        let has = |label: &&str| labels.iter().any(|it| it == label);
        assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "{marked}\n{labels:?}");
    }

    /// The text once an offer is taken.
    #[track_caller]
    fn accepting(&mut self, marked: &str, label: &str) -> String {
        let items = self.complete("main.bicep", marked);
        let item = list(&items).find(|it| it["label"] == label).expect(label);
        self.apply_to("main.bicep", &vec![item["textEdit"].clone()].into());
        self.text("main.bicep")
    }
}

#[test]
fn keywords_and_decorators_fit_their_place() {
    let mut desk = desk();
    desk.offers("§", &["param", "resource", "targetScope"], &["using", "concat"]);
    desk.offers("param a string\nres§\nvar b = 1", &["resource"], &["a"]);
    desk.offers("@description('')\n§\nparam a string", &["param"], &["concat"]);
    desk.offers(&format!("{WIDGET} §"), &["existing"], &["concat"]);
    desk.offers(&format!("{WIDGET} = §"), &["required-properties", "if", "for"], &["concat"]);
    desk.offers(
        "@§\nparam a string",
        &["description", "secure", "allowed"],
        &["batchSize", "export"],
    );
    desk.offers("@sys.de§\nvar a = 1", &["description", "export"], &["secure"]);
    desk.offers("type t = {\n  @§\n  a: int\n}", &["minValue"], &["allowed"]);
    desk.offers("@§", &["batchSize", "secure"], &[]);
    assert_eq!(
        desk.labels("targetScope = '§'"),
        ["resourceGroup", "subscription", "managementGroup", "tenant"]
    );
    assert_eq!(
        desk.accepting("  #dis§\nvar a = 1", "disable-next-line"),
        "  #disable-next-line \nvar a = 1"
    );
    assert_eq!(desk.labels("#disable-next-line §\nvar a = 1"), [""; 0]);
    for silent in
        ["// a §", "param §", "var a = 'text §'", "var a = 1 §", "var a = { b:§", "var a = [for §"]
    {
        assert_eq!(desk.labels(silent), [""; 0], "{silent}");
    }
}

#[test]
fn symbols_and_functions_are_those_in_scope_even_in_broken_code() {
    let mut desk = desk();
    let start =
        "import { greet, pet } from 'lib.bicep'\nparam p string\nvar v = 1\noutput o int = 1\n";
    let mut offers =
        |rest: &str, wanted, unwanted| desk.offers(&format!("{start}{rest}"), wanted, unwanted);
    offers(
        "var x = §",
        &["p", "v", "greet", "concat", "resourceGroup", "true"],
        &["x", "o", "pet", "getSecret"],
    );
    offers("var x = concat(p, §\nvar later = 1", &["p", "later"], &[]);
    offers("var x = {\n  a: [\n    §\nvar later = 1", &["p", "later"], &[]);
    offers("var x = 'a${§", &["p"], &[]);
    offers("var x = 'a${§}b'", &["p"], &[]);
    offers("var x = [for (item, i) in [1]: §]", &["item", "i"], &[]);
    offers("var x = [for item in §", &["p"], &["item"]);
    offers("var x = map([1], n => n + §", &["n", "v"], &[]);
    offers("func f(own int) int => §", &["own", "v"], &["p"]);
    offers("var range = 1\nvar x = §", &["range", "sys.range"], &[]);
    offers("var x = az.§", &["resourceGroup"], &["concat"]);
    offers("param q §", &["string", "pet", "resourceInput"], &["p", "concat"]);
    offers("type t = { a: §", &["int", "pet"], &["p"]);
    offers("func f(a §", &["int", "pet"], &["p"]);
    offers("output q §", &["int", "pet"], &["p"]);
    offers("type t = pet.§", &["name", "friend"], &["int"]);
    offers("param q pet\nvar x = q.friend.?friend.§", &["name", "kind"], &["p"]);
    offers("var x = toUpper(resourceGroup().§", &["location"], &["p"]);
    desk.offers("param p 'a' | 'b' = §  // later", &["'a'"], &[]);
    desk.offers("import * as lib from 'lib.bicep'\nvar x = lib.§", &["greet", "region"], &["pet"]);
    desk.offers("import * as lib from 'lib.bicep'\nparam x lib.§", &["pet"], &["greet"]);
    assert_eq!(desk.labels("import { pet, § } from 'lib.bicep'"), ["greet", "region"]);
    assert_eq!(desk.accepting("var x = toUp§", "toUpper"), "var x = toUpper($0)");
    assert_eq!(desk.accepting("var x = toUp§('a')", "toUpper"), "var x = toUpper('a')");
}

#[test]
fn resource_types_and_versions_come_from_the_schemas() {
    let mut desk = desk();
    let widgets = "Example.Shop/widgets";
    assert_eq!(desk.labels("resource w 'widg§'"), [widgets, "Example.Shop/widgets/parts"]);
    for typed in ["resource w §", "resource w 'wid§", "resource w '§'"] {
        assert_eq!(desk.accepting(typed, widgets), WIDGET);
    }
    assert_eq!(
        desk.accepting("resource w 'Ex§a/b@1' = {}", widgets),
        format!("resource w '{widgets}@1' = {{}}")
    );
    let versions = desk.labels("resource w 'example.shop/widgets@§' = {}");
    assert_eq!(versions, ["2025-01-01-preview", "2024-01-01", "2023-01-01"]);
    assert_eq!(desk.labels(&format!("{WIDGET} = {{\n  resource p '§'\n}}")), ["parts"]);
    desk.offers("param p resourceInput<'scr§'>", &["Example.Shop/scripts"], &[widgets]);
    Desk::with(&[]).offers("resource v 'virtualNet§'", &["Microsoft.Network/virtualNetworks"], &[]);
}

#[test]
fn properties_and_their_values_come_with_their_descriptions() {
    let mut desk = desk();
    let mut offers =
        |body: &str, wanted, unwanted| desk.offers(&format!("{WIDGET} = {body}"), wanted, unwanted);
    offers(
        "{\n  name: 'a'\n  §\n}",
        &["location", "sku", "dependsOn"],
        &["name", "id", "parent", "concat"],
    );
    offers("{\n  name: oops(\n  sku: { si§ }\n}", &["size"], &["concat"]);
    offers(
        "{\n  name: \n  properties: {\n    §\n\nparam p int",
        &["enabled"],
        &["endpoint", "sku"],
    );
    offers("[for i in [1]: { properties: { spares: [{ §", &["size"], &["enabled"]);
    offers("{ properties: true ? { en§ } : null }", &["enabled"], &[]);
    offers("{ properties: { enabled: § } }", &["true", "concat"], &[]);
    offers("{ sku: { size: § } }", &["'Small'", "'Large'"], &[]);
    offers("{ name: 'a' }\nvar x = w.§", &["id", "properties", "listKeys"], &["dependsOn"]);
    offers("{ name: oops }\nvar x = '${w.properties.§}'", &["endpoint"], &["id"]);
    offers("{ name: 'a' }\nvar x = w.listKeys().§", &["size"], &[]);
    offers("{\n  resource p 'parts' = {}\n}\nvar x = w::§", &["p"], &["id"]);
    desk.offers(&format!("{WIDGET} existing = {{ § }}"), &["name", "scope"], &["sku"]);
    let script = "resource s 'Example.Shop/scripts@2024-01-01' = {";
    desk.offers(&format!("{script} §"), &["kind", "name"], &["shell"]);
    desk.offers(&format!("{script} kind: '§'"), &["Shell"], &[]);
    desk.offers(&format!("{script} kind: 'Shell', sh§ }}"), &["shell"], &["kind"]);
    desk.offers(
        "resource r 'No.Schema/here@2020-01-01' = { § }",
        &["name", "location", "properties"],
        &[],
    );

    let items = desk.complete("main.bicep", &format!("{WIDGET} = {{ sku: {{ § }} }}"));
    assert_eq!(items[0]["detail"], "string (required)");
    assert_eq!(items[0]["documentation"]["value"], r"How \*big\* it is.");
    let accepted = desk.accepting(&format!("{WIDGET} = {{ sku: {{ size: 'S§x' }} }}"), "Small");
    assert!(accepted.ends_with("size: 'Small' } }"), "{accepted}");
    assert!(
        desk.accepting(&format!("{WIDGET} = {{ loc§ }}"), "location").ends_with("{ location:  }")
    );
}

#[test]
fn modules_offer_their_paths_parameters_and_outputs() {
    let mut desk = desk();
    assert_eq!(desk.labels("module m '§'"), ["lib.bicep", "parts/", "../"]);
    assert_eq!(
        desk.accepting("module m './parts/§' = {}", "app.bicep"),
        "module m './parts/app.bicep' = {}"
    );
    assert_eq!(
        desk.accepting("import * as a from §", "lib.bicep"),
        "import * as a from 'lib.bicep'"
    );
    desk.offers("var t = loadTextContent('§')", &["notes.txt"], &[]);
    let module = "module m 'parts/app.bicep' = {";
    for broken in ["", "var oops = "] {
        desk.type_in("parts/app.bicep", &format!("{MODULE}{broken}"));
        assert_eq!(desk.labels(&format!("{module}\n  params: {{\n    §")), ["owner", "stage"]);
        assert_eq!(desk.labels(&format!("{module} params: {{ stage: '§' }} }}")), ["dev", "prod"]);
        assert_eq!(desk.labels(&format!("{module}}}\nvar u = m.outputs.§")), ["url"]);
    }
}

#[test]
fn registry_modules_are_offered_from_the_cache() {
    let config = r#"{ "cacheRootDirectory": "held",
        "moduleAliases": { "br": { "team": { "registry": "localhost:5000", "modulePath": "ours" } } } }"#;
    let mut desk = Desk::with(&[
        ("bicepconfig.json", config),
        ("held/br/localhost$5000/ours$web/0.9.0$/main.json", "{}"),
        ("held/br/localhost$5000/ours$web/0.10.0$/main.json", "{}"),
        ("held/br/localhost$5000/ours$web/0.11.0$/lock", ""),
        ("held/br/localhost$5000/theirs/V1$1/main.json", "{}"),
    ]);
    assert_eq!(desk.labels("module m 'br/§'"), ["br/team:web:0.10.0", "br/team:web:0.9.0"]);
    assert_eq!(
        desk.accepting("import * as a from 'br:loc§", "br:localhost:5000/theirs:V1"),
        "import * as a from 'br:localhost:5000/theirs:V1'"
    );
}

#[test]
fn a_parameter_file_offers_what_its_template_takes() {
    let mut desk = desk();
    let mut labels =
        |rest: &str| desk.labels_in("a.bicepparam", &format!("using 'parts/app.bicep'\n{rest}"));
    assert_eq!(labels("param §"), ["owner", "stage"]);
    assert_eq!(labels("param owner = 'me'\nparam st§"), ["stage"]);
    assert_eq!(labels("param stage = '§'"), ["dev", "prod"]);
    assert_eq!(labels("§")[..3], ["owner", "stage", "param"]);
    assert!(labels("param owner = §").contains(&"readEnvironmentVariable".into()));
    assert_eq!(desk.labels_in("a.bicepparam", "using 'parts/§'"), ["app.bicep"]);
}

#[test]
fn signature_help_follows_the_argument() {
    let mut desk = desk();
    let mut active = |marked: &str| {
        let place =
            desk.type_in("main.bicep", &format!("import {{ greet }} from 'lib.bicep'\n{marked}"));
        let help = desk.ask("textDocument/signatureHelp", place);
        let signature = &help["signatures"][help["activeSignature"].as_u64()? as usize];
        let parameter =
            &signature["parameters"][help["activeParameter"].as_u64()? as usize]["label"];
        let [start, end] = [0, 1].map(|at| parameter[at].as_u64().unwrap() as usize);
        Some(signature["label"].as_str()?[start..end].to_owned())
    };
    assert_eq!(active("var x = substring(§").unwrap(), "text: string");
    assert_eq!(active("var x = substring(concat('a', 'b'), §)").unwrap(), "start: int");
    assert_eq!(active("var x = guid('a', 'b', §\nvar y = 1").unwrap(), "...parts: string");
    assert_eq!(active("var x = resourceGroup('a', §)").unwrap(), "name: string");
    assert_eq!(active("var x = greet('a', §").unwrap(), "times int");
    assert_eq!(active("@minLength(§)\nparam p string").unwrap(), "length: int");
    assert_eq!(active("var x = trim('a')§"), None);
}
