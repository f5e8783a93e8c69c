use sinew_arm::json;
use sinew_policy::Ruling;

use crate::{admit, definition, rulings};

const THING: &str = "N.P/things/a";
const ALWAYS: &str = "{ field: 'name', exists: true }";

fn modify(name: &str, operation: &str, more: &str) -> String {
    let operation = operation.replace('~', "N.P/things/");
    definition(
        name,
        ALWAYS,
        &format!("{{ effect: 'modify', details: {{ operations: [{operation}], {more} }} }}"),
    )
}

#[test]
fn operations_change_the_request() {
    let rules = "{ properties: { rules: [{ name: 'a', properties: {} }] } }";
    for (operation, before, after) in [
        (
            "operation: 'add', field: 'tags.owner', value: '[resourceGroup().tags.owner]'",
            "{}",
            "{ tags: { owner: 'sales' } }",
        ),
        ("operation: 'add', field: 'tags.a', value: 'new'", "{ tags: { a: 'old' } }", ""),
        (
            "operation: 'addOrReplace', field: 'tags.a', value: 'new'",
            "{ tags: { a: 'old' } }",
            "{ tags: { a: 'new' } }",
        ),
        ("operation: 'remove', field: 'tags.a'", "{ tags: { a: 'old' } }", "{ tags: {} }"),
        ("operation: 'remove', field: 'tags.a'", "{}", ""),
        ("operation: 'add', field: '~on', value: true, condition: '[less(2, 1)]'", "{}", ""),
        (
            "operation: 'add', field: '~list[*]', value: 2",
            "{ properties: { list: [1] } }",
            "{ properties: { list: [1, 2] } }",
        ),
        (
            "operation: 'addOrReplace', field: '~list[*]', value: 2",
            "{ properties: { list: [1] } }",
            "{ properties: { list: [2] } }",
        ),
        (
            "operation: 'add', field: '~rules[*].on', value: true",
            rules,
            "{ properties: { rules: [{ name: 'a', properties: { on: true } }] } }",
        ),
        ("operation: 'add', field: 'N.P/others/on', value: true", "{}", ""),
    ] {
        let admission = admit(&modify("m", &format!("{{ {operation} }}"), ""), THING, before);
        assert_eq!(admission.body.map(Into::into), json::parse(after).ok(), "{operation}");
    }
}

#[test]
fn a_change_comes_before_a_denial_and_one_in_doubt_leaves_that_in_doubt() {
    let deny = definition("a", "{ field: 'tags.owner', exists: false }", "{ effect: 'deny' }");
    let tag = modify("b", "{ operation: 'add', field: 'tags.owner', value: 'x' }", "")
        .replace(ALWAYS, "{ field: 'kind', equals: 'shop' }");
    let ruled = |body| rulings(&admit(&format!("[{deny}, {tag}]"), THING, body));
    assert_eq!(ruled("{ kind: 'shop' }"), []);
    assert_eq!(ruled("{ kind: 'other' }"), [Ruling::Denied]);
    assert_eq!(ruled("{ kind: '?' }"), [Ruling::Undecided]);
}

#[test]
fn an_append_makes_what_is_missing_and_denies_another_value() {
    let append = definition(
        "a",
        ALWAYS,
        "{ effect: 'append', details: [{ field: 'N.P/things/acl.default', value: 'Deny' }] }",
    );
    assert_eq!(
        format!("{:?}", admit(&append, THING, "{}").body.unwrap()),
        r#"{"properties":{"acl":{"default":"Deny"}}}"#
    );
    let ruled = |value| {
        rulings(&admit(
            &append,
            THING,
            &format!("{{ properties: {{ acl: {{ default: '{value}' }} }} }}"),
        ))
    };
    assert_eq!(
        [ruled("deny"), ruled("?"), ruled("Allow")],
        [vec![], vec![], vec![Ruling::Conflict]]
    );
}

#[test]
fn two_changes_of_one_field_follow_their_conflict_effects() {
    let outcome = |effects: [&str; 2]| {
        let set = |name, effect| {
            modify(
                name,
                &format!("{{ operation: 'addOrReplace', field: 'tags.a', value: '{name}' }}"),
                &format!("conflictEffect: '{effect}'"),
            )
        };
        let admission =
            admit(&format!("[{}, {}]", set("x", effects[0]), set("y", effects[1])), THING, "{}");
        (rulings(&admission), admission.body.map(|it| format!("{it:?}")))
    };
    assert_eq!(outcome(["deny", "deny"]), (vec![Ruling::Conflict], None));
    assert_eq!(outcome(["audit", "audit"]), (vec![], None));
    assert_eq!(outcome(["audit", "deny"]), (vec![], Some(r#"{"tags":{"a":"y"}}"#.to_owned())));
}

#[test]
fn what_is_denied_is_not_audited_and_some_types_are_never_judged() {
    let [audit, deny] =
        ["audit", "deny"].map(|it| definition(it, ALWAYS, &format!("{{ effect: '{it}' }}")));
    assert_eq!(rulings(&admit(&audit, THING, "{}")), [Ruling::Audited]);
    assert_eq!(rulings(&admit(&format!("[{audit}, {deny}]"), THING, "{}")), [Ruling::Denied]);
    for exempt in ["Microsoft.Resources/deployments/a", "Microsoft.KeyVault/vaults/a/secrets/b"] {
        assert_eq!(rulings(&admit(&deny, exempt, "{}")), [], "{exempt}");
    }
}

#[test]
fn a_mode_chooses_what_is_judged() {
    let judges = |mode: &str, path, body| {
        !admit(&definition("a", ALWAYS, "{ effect: 'deny' }").replace("'All'", mode), path, body)
            .verdicts
            .is_empty()
    };
    let located = "{ location: 'global' }";
    assert!(judges("'Indexed'", THING, located) && judges("null", THING, located));
    assert!(!judges("'Indexed'", THING, "{}"));
    assert!(!judges("'Indexed'", "Microsoft.Network/virtualNetworks/a/subnets/b", located));
    assert!(!judges("'Microsoft.Kubernetes.Data'", THING, located));
}
