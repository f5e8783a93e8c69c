//! Documents that would take too long, or recurse too deep.

use sinew_policy::Ruling;

use crate::{admit, definition, given, rulings};

const ALWAYS: &str = "{ value: 1, equals: 1 }";
const DENY: &str = "{ effect: 'deny' }";

fn fault(condition: &str, then: &str) -> String {
    given(&definition("rule", condition, then)).fault().unwrap().message
}

#[test]
fn a_field_has_a_short_path() {
    let alias = format!("N.P/things/a{}", ".a".repeat(20_000));
    let written = format!("{{ field: '{alias}', exists: false }}");
    assert!(fault(&written, DENY).contains("limit of 64 steps"));
    let computed = format!("{{ field: \"[concat('{alias}')]\", exists: false }}");
    let admission = admit(&definition("rule", &computed, DENY), "N.P/things/a", "{}");
    assert_eq!(rulings(&admission), [Ruling::Undecided]);
}

#[test]
fn a_rule_has_few_operations() {
    let operations = "{ field: 'tags.a', value: 1 },".repeat(1001);
    let then = format!("{{ effect: 'append', details: [{operations}] }}");
    assert!(fault(ALWAYS, &then).contains("limit of 1000"));
}

#[test]
fn assignments_and_initiatives_cannot_multiply() {
    let names =
        |kind| format!("{{ policyDefinitionId: '/providers/Microsoft.Authorization/{kind}/a' }},");
    let members = names("policyDefinitions").repeat(1000);
    let assignments = names("policySetDefinitions").repeat(101);
    let all = format!("[{assignments} {{ name: 'a', policyDefinitions: [{members}] }}]");
    let rulebook = given(&all).rulebook();
    assert!(rulebook.lacks[99].reason().contains("was not found"));
    assert!(rulebook.lacks[100].reason().contains("limit of 100000"));
}
