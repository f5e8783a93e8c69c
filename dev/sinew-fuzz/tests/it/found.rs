//! Inputs that once broke a property.

const INITIALIZE: &str = "{\"id\": 0, \"method\": \"initialize\"}\n";

#[test]
fn a_request_with_a_malformed_id_or_method_is_answered() {
    for request in [r#""id": 1.5, "method": "a""#, r#""id": [], "method": "exit""#, r#""id": 1, "method": 2"#] {
        sinew_fuzz::lsp(format!("{INITIALIZE}{{{request}}}").as_bytes());
    }
}
