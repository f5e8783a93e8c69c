use sinew_policy::Ruling::{self, Audited, Denied, DeniedByOtherVersion, Undecided};

use crate::{admit, given, rulings};

const DOCUMENTS: &str = r#"
  { name: 'kinds', version: '2.1.0', mode: 'All', parameters: { effect: { defaultValue: 'Deny' }, kinds: { defaultValue: [] } },
    policyRule: { if: { field: 'kind', in: "[parameters('kinds')]" }, then: { effect: "[parameters('effect')]" } } },
  { name: 'set', parameters: { kind: { defaultValue: 'big' } }, policyDefinitions: [{ policyDefinitionReferenceId: 'member',
    policyDefinitionId: '/providers/Microsoft.Authorization/policyDefinitions/kinds',
    parameters: { kinds: { value: ["[parameters('kind')]"] } } }] }"#;
const ASSIGNMENT: &str =
    "/subscriptions/s/providers/Microsoft.Authorization/policyAssignments/guard";
const GROUPS: &str = "/providers/Microsoft.Management/managementGroups";

fn documents(assignment: &str, others: &str) -> String {
    let assigned =
        "policyDefinitionId: '/providers/Microsoft.Authorization/policySetDefinitions/set'";
    format!("[{DOCUMENTS}, {{ name: 'guard', {assigned}, {assignment} }}, {others}]")
}

fn ruled(assignment: &str, others: &str) -> Vec<Ruling> {
    rulings(&admit(
        &documents(assignment, others),
        "N.P/things/a",
        "{ kind: 'big', location: 'West Europe' }",
    ))
}

#[test]
fn an_assignment_holds_where_and_how_it_says() {
    let selector = |test: &str| format!("resourceSelectors: [{{ selectors: [{{ {test} }}] }}]");
    let overriding = |test: &str| {
        format!(
            "overrides: [{{ kind: 'policyEffect', value: 'Audit', selectors: [{{ {test} }}] }}]"
        )
    };
    let cases: [(String, &[Ruling]); 17] = [
        (String::new(), &[Denied]),
        ("parameters: { kind: { value: 'small' } }".into(), &[]),
        ("enforcementMode: 'DoNotEnforce'".into(), &[]),
        ("scope: '/subscriptions/S'".into(), &[Denied]),
        ("scope: '/subscriptions/s/resourceGroups/sho'".into(), &[]),
        (format!("scope: '{GROUPS}/corp'"), &[Denied]),
        (format!("scope: '{GROUPS}/sandbox'"), &[]),
        (format!("scope: '{GROUPS}/unheard-of'"), &[Undecided]),
        ("notScopes: ['/subscriptions/s/resourceGroups/shop']".into(), &[]),
        (format!("notScopes: ['{GROUPS}/sandbox']"), &[Denied]),
        (format!("notScopes: ['{GROUPS}/corp']"), &[]),
        (selector("kind: 'resourceLocation', in: ['westeurope']"), &[Denied]),
        (selector("kind: 'resourceType', notIn: ['N.P/things']"), &[]),
        (selector("kind: 'resourceWithoutLocation', in: ['subscriptionLevelResources']"), &[]),
        (overriding("kind: 'policyDefinitionReferenceId', in: ['member']"), &[Audited]),
        (overriding("kind: 'policyDefinitionReferenceId', in: ['other']"), &[Denied]),
        (overriding("kind: 'resourceLocation', notIn: ['eastus']"), &[Audited]),
    ];
    for (assignment, expected) in cases {
        assert_eq!(ruled(&assignment, ""), expected, "{assignment}");
    }
}

#[test]
fn an_exemption_lifts_what_it_names_until_it_expires() {
    let exempt = |scope: &str, more: &str| {
        let id = format!(
            "/subscriptions/s/resourceGroups/{scope}/providers/Microsoft.Authorization/policyExemptions/e"
        );
        ruled(
            &format!("id: '{ASSIGNMENT}'"),
            &format!("{{ id: '{id}', policyAssignmentId: '{ASSIGNMENT}', {more} }}"),
        )
        .is_empty()
    };
    assert!(exempt("shop", "") && !exempt("other", ""));
    assert!(exempt("shop", "policyDefinitionReferenceIds: ['MEMBER']"));
    assert!(!exempt("shop", "policyDefinitionReferenceIds: ['other']"));
    assert!(exempt("shop", "expiresOn: '2026-01-02T00:00:00Z'"));
    assert!(!exempt("shop", "expiresOn: '2025-12-31T00:00:00Z'"));
}

#[test]
fn another_version_than_the_assigned_one_is_no_proof() {
    let pinned = |version: &str| {
        let documents = documents("", "").replace(
            "policyDefinitionReferenceId:",
            &format!("definitionVersion: '{version}', policyDefinitionReferenceId:"),
        );
        rulings(&admit(&documents, "N.P/things/a", "{ kind: 'big' }"))
    };
    assert_eq!([pinned("2.*.*"), pinned("1.*.*")], [[Denied], [DeniedByOtherVersion]]);
}

#[test]
fn a_definition_that_is_not_found_is_a_lack() {
    let rulebook =
        given(&documents("", "").replace("Definitions/kinds", "Definitions/lost")).rulebook();
    assert!(rulebook.lacks[0].reason().ends_with("policyDefinitions/lost was not found"));
}
