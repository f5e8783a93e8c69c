//! Inputs that once broke a property.

const INITIALIZE: &str = "{\"id\": 0, \"method\": \"initialize\"}\n";

#[test]
fn a_request_with_a_malformed_id_or_method_is_answered() {
    for request in
        [r#""id": 1.5, "method": "a""#, r#""id": [], "method": "exit""#, r#""id": 1, "method": 2"#]
    {
        sinew_fuzz::lsp(format!("{INITIALIZE}{{{request}}}").as_bytes());
    }
}

#[test]
fn a_malformed_type_is_not_decompiled_to_broken_text() {
    for schema in [
        r#"{"type": "object", "discriminator": {"propertyName": "k", "mapping": {}}}"#,
        r##"{"$ref": "#/definitions/t/prefixItems/a b"}"##,
        r#"{"type": "object", "metadata": {"__bicep_resource_derived_type!": "A.B/c@1#prefixItems/)"}}"#,
    ] {
        let sections = format!(r#""resources": {{}}, "definitions": {{"t": {schema}}}"#);
        sinew_fuzz::decompile(format!(r#"{{"languageVersion": "2.0", {sections}}}"#).as_bytes());
    }
}

#[test]
fn a_constant_with_arguments_is_not_decompiled_to_a_call() {
    for expression in ["true(1)", "not(False('a', 2))", "null(1).a"] {
        sinew_fuzz::decompile(expression.as_bytes());
    }
}
