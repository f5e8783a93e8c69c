#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::Path;

use serde_json::{Value, json};
use sinew_types::{Flags, ImportError, Importer, Node, PackError, Schemas, Scopes};

fn to(entry: usize) -> Value {
    json!({"$ref": format!("#/{entry}")})
}

/// A type whose `next` property has its own body, with one function.
fn widgets(name: &str, version: &str) -> Value {
    json!([
        {"$type": "StringType"},
        {"$type": "StringLiteralType", "value": "Basic"},
        {"$type": "UnionType", "elements": [to(1), to(0)]},
        {"$type": "ObjectType", "name": "Widget", "properties": {
            "tier": {"type": to(2), "flags": 1, "description": "What it costs."},
            "next": {"type": to(3), "flags": 2}}},
        {"$type": "ResourceType", "name": format!("{name}@{version}"), "body": to(3),
         "readableScopes": 12, "writableScopes": 8},
        {"$type": "ResourceFunctionType", "name": "listKeys", "resourceType": name,
         "apiVersion": version, "output": to(0)},
    ])
}

fn pack(files: &[(&str, Value)]) -> Result<Vec<u8>, ImportError> {
    let mut importer = Importer::default();
    for (path, entries) in files {
        importer.add(Path::new(path), &entries.to_string())?;
    }
    Ok(importer.finish()?.pack)
}

fn two_versions() -> Vec<u8> {
    let file = |version| (version, widgets("My.Rp/widgets", version));
    pack(&[file("2024-01-01"), file("2020-01-01-preview")]).unwrap()
}

fn tier_and_next(
    schemas: &Schemas,
    version: &str,
) -> Result<Vec<sinew_types::Property>, PackError> {
    let resource = schemas.resource("my.rp/WIDGETS", version)?.unwrap();
    let Node::Object(body) = &*schemas.node(resource.body)? else { panic!("not an object") };
    Ok(body.properties.iter().rev().cloned().collect())
}

#[test]
fn a_type_is_found_in_any_case_with_its_spelling_scopes_and_functions() {
    let schemas = Schemas::open(two_versions()).unwrap();
    let widget = schemas.resource("my.rp/WIDGETS", "2020-01-01-PREVIEW").unwrap().unwrap();
    assert_eq!((&*widget.name, &*widget.api_version), ("My.Rp/widgets", "2020-01-01-preview"));
    assert!(widget.readable.has(Scopes::SUBSCRIPTION));
    assert_eq!(widget.writable, Scopes::RESOURCE_GROUP);
    assert_eq!(widget.functions[0].name, "listKeys");
    assert_eq!(schemas.versions("My.Rp/widgets").unwrap(), ["2020-01-01-preview", "2024-01-01"]);
    assert_eq!(schemas.resource("My.Rp/widgets", "1999-01-01"), Ok(None));
    assert_eq!(schemas.resource("My.Rp/gadgets", "2024-01-01"), Ok(None));
}

#[test]
fn cycles_are_kept_and_equal_types_are_shared() {
    let schemas = Schemas::open(two_versions()).unwrap();
    let new = tier_and_next(&schemas, "2024-01-01").unwrap();
    let old = tier_and_next(&schemas, "2020-01-01-preview").unwrap();
    assert_eq!((new[0].node, new[0].flags), (old[0].node, Flags::REQUIRED));
    let tier = Node::Enum { values: vec!["Basic".into()], open: true };
    assert_eq!(*schemas.node(new[0].node).unwrap(), tier);
    assert_eq!(new[1].node, schemas.resource("My.Rp/widgets", "2024-01-01").unwrap().unwrap().body);
}

#[test]
fn a_description_is_found_by_the_position_of_its_property() {
    let schemas = Schemas::open(two_versions()).unwrap();
    let body = schemas.resource("My.Rp/widgets", "2024-01-01").unwrap().unwrap().body;
    let descriptions = [0, 1, 2].map(|position| schemas.description(body, position));
    assert_eq!(descriptions, [None, Some("What it costs.".into()), None]);
}

#[test]
fn the_order_of_files_does_not_choose_between_duplicates() {
    let (a, b) = (("a", widgets("My.Rp/widgets", "1")), ("b", widgets("my.rp/Widgets", "1")));
    for files in [[a.clone(), b.clone()], [b, a]] {
        let schemas = Schemas::open(pack(&files).unwrap()).unwrap();
        let widget = schemas.resource("My.Rp/widgets", "1").unwrap().unwrap();
        assert_eq!((&*widget.name, widget.functions.len()), ("My.Rp/widgets", 1));
    }
}

#[test]
fn deep_nesting_is_imported_whole() {
    const DEPTH: usize = 20_000;
    let mut entries: Vec<Value> =
        (1..=DEPTH).map(|next| json!({"$type": "ArrayType", "itemType": to(next)})).collect();
    entries.push(json!({"$type": "BooleanType"}));
    entries.push(json!({"$type": "ResourceType", "name": "A.B/c@1", "body": to(0)}));
    let schemas = Schemas::open(pack(&[("deep", entries.into())]).unwrap()).unwrap();
    let mut id = schemas.resource("A.B/c", "1").unwrap().unwrap().body;
    let mut depth = 0;
    while let Node::Array { item, .. } = *schemas.node(id).unwrap() {
        (id, depth) = (item, depth + 1);
    }
    assert_eq!((depth, &*schemas.node(id).unwrap()), (DEPTH, &Node::Bool));
}

#[test]
fn bad_input_names_its_file_and_cause() {
    let dangling = json!([{"$type": "ResourceType", "name": "A.B/c@1", "body": to(7)}]);
    let error = pack(&[("x/types.json", dangling)]).unwrap_err().to_string();
    assert_eq!(error, "x/types.json is not a list of Bicep types: it has no entry 7");
    assert!(matches!(pack(&[("x", json!({}))]), Err(ImportError::Malformed { .. })));
    assert!(matches!(pack(&[("x", json!([]))]), Err(ImportError::Empty)));
}

#[test]
fn another_format_and_a_short_file_are_refused_on_opening() {
    let good = two_versions();
    let mut newer = good.clone();
    newer[8] = 9;
    assert_eq!(Schemas::open(newer).unwrap_err(), PackError::OtherVersion(9));
    assert_eq!(Schemas::open(good[..good.len() - 1].to_vec()).unwrap_err(), PackError::Damaged);
    assert_eq!(Schemas::open(vec![b'x'; 99]).unwrap_err(), PackError::NotAPack);
}

#[test]
fn a_changed_byte_gives_an_error_or_the_right_answer() {
    let good = two_versions();
    let read = |pack| tier_and_next(&Schemas::open(pack)?, "2024-01-01");
    let right = read(good.clone()).unwrap();
    let mut noticed = 0;
    for at in 0..good.len() {
        let mut damaged = good.clone();
        damaged[at] ^= 0x81;
        match read(damaged) {
            Ok(answer) => assert_eq!(answer, right),
            Err(_) => noticed += 1,
        }
    }
    assert!(noticed > 100, "{noticed}");
}
