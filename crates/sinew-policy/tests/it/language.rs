use sinew_policy::Ruling;

use crate::{admit, definition, given, rulings};

const BODY: &str = "{ location: 'West Europe', kind: 'Big', sku: { name: 'S1' }, tags: { 'a.b': 'c', empty: '' },
  properties: { on: true, size: 5, when: '2026-03-01T10:00:00+02:00', open: '?', link: '/a/?/b', word: '!hush',
    words: ['a', 'b'], vague: ['a', '?'],
    rules: [{ name: 'one', properties: { port: '22', from: ['x', 'y'] } }, { name: 'two', properties: { port: '80' } }] } }";

/// Each line is `yes`, `no`, `open` or `fails`, and a condition. `~` starts an alias of the type.
const CASES: &str = r#"
yes   { field: 'type', equals: 'n.p/THINGS/parts' }
yes   { field: 'name', equals: 'part-7' }
yes   { field: 'fullName', equals: 'thing/part-7' }
yes   { field: 'id', contains: '/RESOURCEGROUPS/shop/' }
yes   { field: 'location', in: ['westeurope'] }
yes   { field: 'location', equals: 'WEST EUROPE' }
yes   { field: "tags['a.b']", equals: 'c' }
yes   { field: 'tags[a.b]', equals: 'c' }
yes   { field: "[concat('tags[', 'none', ']')]", exists: 'false' }
yes   { field: 'tags', containsKey: 'A.B' }
no    { field: 'tags', notContainsKey: 'empty' }
yes   { field: '~sku.name', equals: 's1' }
yes   { field: '~on', equals: 'True' }
yes   { field: '~size', in: ['5'] }
no    { field: '~none', equals: '' }
yes   { field: '~none', notEquals: 'x' }
yes   { field: '~none', notLike: '*' }
no    { field: '~none', less: 3 }
yes   { field: 'name', like: 'PART*' }
no    { field: 'name', like: 'part?7' }
yes   { field: 'name', match: '????.#' }
no    { field: 'name', match: 'PART-#' }
yes   { field: 'name', matchInsensitively: 'PART-#' }
yes   { field: 'name', notMatch: 'part-##' }
yes   { field: '~size', greater: 4 }
no    { field: '~size', greaterOrEquals: 10 }
yes   { field: '~size', lessOrEquals: 5 }
yes   { field: '~when', less: '2026-03-01T09:00:00Z' }
yes   { field: '~when', greater: '[addDays(utcNow(), 30)]' }
yes   { field: '~words[*]', in: ['a', 'b'] }
no    { field: '~words[*]', equals: 'a' }
yes   { field: '~none[*]', equals: 'a' }
no    { not: { field: '~none[*].x', notEquals: 'a' } }
yes   { field: '~rules[*].port', in: ['22', '80'] }
yes   { count: { field: '~rules[*].from[*]' }, equals: 2 }
yes   { count: { field: '~rules[*]', where: { allOf: [{ field: '~rules[*].name', equals: 'one' }, { field: '~rules[*].port', equals: 22 }] } }, equals: 1 }
no    { count: { field: '~rules[*]', where: { allOf: [{ field: '~rules[*].name', equals: 'two' }, { field: '~rules[*].port', equals: 22 }] } }, greater: 0 }
yes   { count: { field: '~rules[*]', where: { count: { field: '~rules[*].from[*]' }, equals: 0 } }, equals: 1 }
yes   { count: { field: '~rules[*]', where: { value: "[current('~rules[*].port')]", equals: '80' } }, equals: 1 }
yes   { count: { field: '~words[*]', where: { value: '[current()]', equals: 'b' } }, equals: 1 }
yes   { count: { field: '~words[*]', where: { value: "[length(field('~words[*]'))]", equals: 1 } }, equals: 2 }
yes   { count: { value: ['p*', 'q*'], name: 'form', where: { field: 'name', like: "[current('form')]" } }, equals: 1 }
yes   { value: "[field('~none')]", equals: '' }
yes   { value: "[field('~rules[*].port')]", equals: ['22', '80'] }
yes   { value: '[resourceGroup().tags.owner]', equals: 'sales' }
yes   { value: '[subscription().id]', equals: '/subscriptions/s' }
yes   { value: '[requestContext().apiVersion]', greaterOrEquals: '2023-05-01-preview' }
yes   { value: '[policy().assignmentId]', like: '*/rule' }
yes   { value: "[ipRangeContains('10.0.0.0/16', '10.0.1.5-10.0.255.255')]", equals: true }
no    { value: "[ipRangeContains('10.0.0.0/16', '10.0.0.0/8')]", equals: true }
fails { value: "[ipRangeContains('10.0.0.0/16', '::1')]", equals: true }
fails { value: "[substring(field('name'), 0, 30)]", equals: 'a' }
yes   { value: '[[a]', equals: "[concat('[', 'a]')]" }
yes   { field: '~word', equals: 'hush' }
open  { field: '~open', equals: 'a' }
open  { field: '~open', exists: true }
open  { field: '~open.inner', notEquals: 'a' }
open  { field: '~open[*].inner', equals: 'a' }
yes   { field: '~link', like: '/a/*' }
no    { field: '~link', like: '/c/*' }
open  { field: '~link', like: '/a/x*' }
open  { field: '~link', contains: 'x' }
no    { field: '~link', equals: '/b' }
yes   { anyOf: [{ field: '~open', equals: 'a' }, { field: '~on', equals: true }] }
no    { allOf: [{ field: '~open', equals: 'a' }, { field: '~on', equals: false }] }
yes   { count: { field: '~vague[*]', where: { field: '~vague[*]', equals: 'a' } }, greater: 0 }
open  { count: { field: '~vague[*]', where: { field: '~vague[*]', equals: 'a' } }, equals: 1 }
open  { count: { field: '~open[*]' }, equals: 0 }
yes   { count: { field: '~open[*]' }, greaterOrEquals: 0 }
open  { field: 'name', equals: "[parameters('undeclared')]" }
no    { field: 'N.P/others/on', equals: true }
open  { field: 'N.P/others/on', notEquals: true }
"#;

const PART: &str = "N.P/things/thing/parts/part-7";

fn denying(condition: &str) -> String {
    definition("rule", &condition.replace('~', "N.P/things/parts/"), "{ effect: 'Deny' }")
}

#[test]
fn each_condition_has_its_answer() {
    let wrong = CASES.trim().lines().filter(|line| {
        let (answer, condition) = line.split_once(' ').unwrap();
        let expected = match answer {
            "yes" => vec![Ruling::Denied],
            "open" => vec![Ruling::Undecided],
            "fails" => vec![Ruling::Failed],
            _ => Vec::new(),
        };
        rulings(&admit(&denying(condition), PART, BODY)) != expected
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[test]
fn a_verdict_names_the_member_that_matched_and_withholds_a_secret() {
    let verdict = |condition| admit(&denying(condition), PART, BODY).verdicts.remove(0);
    let counted = verdict(
        "{ count: { field: '~rules[*]', where: { field: '~rules[*].port', equals: '80' } }, greater: 0 }",
    );
    assert_eq!(counted.at.as_str(), "/properties/rules/1/properties/port");
    assert_eq!(counted.reason, r#"`rules.port` is "80", which meets `equals: "80"`"#);
    for condition in [
        "{ field: '~word', notEquals: 'x' }",
        "{ value: \"[toUpper(field('~word'))]\", notEquals: 'x' }",
    ] {
        assert!(verdict(condition).reason.contains(r#"is "<secret>""#), "{condition}");
    }
}

#[test]
fn the_facts_have_the_aliases_that_are_no_path() {
    let (set, config) = ("Microsoft.Compute/virtualMachineScaleSets", "Microsoft.Web/sites/config");
    let image = "{ properties: { virtualMachineProfile: { storageProfile: { imageReference: { offer: 'x' } }, osProfile: { adminUsername: 'x' } } } }";
    for (alias, path, body) in [
        ("Microsoft.Compute/imageOffer".to_owned(), format!("{set}/a"), image),
        (format!("{set}/osProfile.adminUsername"), format!("{set}/a"), image),
        (
            format!("{config}/web.minTlsVersion"),
            "Microsoft.Web/sites/a/config/web".to_owned(),
            "{ properties: { minTlsVersion: 'x' } }",
        ),
    ] {
        let admission =
            admit(&denying(&format!("{{ field: '{alias}', equals: 'x' }}")), &path, body);
        assert_eq!(rulings(&admission), [Ruling::Denied], "{alias}");
    }
}

#[test]
fn what_is_not_modelled_decides_nothing() {
    for condition in
        ["{ value: '[mystery()]', equals: 1 }", "{ field: 'N.P/nowhere', exists: false }"]
    {
        assert_eq!(rulings(&admit(&denying(condition), PART, BODY)), [Ruling::Unsupported]);
    }
}

#[test]
fn a_malformed_rule_is_refused_at_its_place() {
    let crowded = format!("{{ allOf: [{}] }}", "{ value: 1, equals: 1 },".repeat(4096));
    for (condition, place, words) in [
        ("{ field: 'name', equal: 'a' }", "equal", "did you mean 'equals'"),
        ("{ field: 'name', in: 'a' }", "in", "takes a list"),
        ("{ field: 'size', equals: 'a' }", "field", "neither a field nor an alias"),
        ("{ value: '[concat(]', equals: 'a' }", "value", "malformed"),
        ("{ not: { field: 'name' } }", "not", "with one operator"),
        (&crowded, "{", "more than 4096"),
    ] {
        let fault = given(&denying(condition)).fault().unwrap();
        assert!(
            fault.location.text().starts_with(place) && fault.message.contains(words),
            "{fault:?}"
        );
    }
}

#[test]
fn a_definition_that_is_escaped_for_a_template_means_the_same() {
    let escaped = "{ mode: 'All', parameters: { effect: { defaultValue: 'Deny' } },
      policyRule: { if: { value: \"[[field('name')]\", like: 'part*' }, then: { effect: \"[[parameters('effect')]\" } } }";
    assert_eq!(rulings(&admit(escaped, PART, BODY)), [Ruling::Denied]);
}
