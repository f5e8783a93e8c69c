//! Bicep and ARM, from their text to the findings of a rehearsal.

use std::path::Path;
use std::sync::Arc;

use sinew_arm::json::{self, JsonMap};
use sinew_arm::{Expr, Value, object};
use sinew_check::{Rehearsal, rehearse};
use sinew_cloud::{Cloud, Purpose};
use sinew_compiler::{Compiler, MemoryHost, Options};
use sinew_engine::{Deployment, Template};
use sinew_source::{MemoryFiles, SourceFile};

use crate::{assert_in_file, is_parameter_file};

const MODULE: &str =
    "param name string = 'a'\n@export()\ntype T = { a: int }\noutput id string = name";

/// A file compiles or has an error, and never both. One with a `using` line is a parameter file.
pub fn bicep(bytes: &[u8]) {
    let entry = if is_parameter_file(bytes) { "entry.bicepparam" } else { "entry.bicep" };
    let files = MemoryFiles::default()
        .with(entry, bytes)
        .with("main.bicep", MODULE)
        .with("data.json", r#"{"a": [1, {"a": "b"}]}"#);
    let options = Options { lenient: bytes.len().is_multiple_of(2) };
    let compiler = Compiler::new(Arc::new(MemoryHost::from(files)), options);
    let compiled = compiler.compile(Path::new(entry)).expect("the entry file exists");
    compiled.diagnostics().iter().for_each(|diagnostic| assert_in_file(&diagnostic.location));
    assert_eq!(compiled.is_ok(), compiled.template().is_some() || compiled.parameters().is_some());
    if let Some(json) = compiled.template().cloned() {
        rehearse_twice(Template { json, map: compiled.source_map() });
    }
}

/// A template is rehearsed. Any other text is taken for an expression, in a template's output.
pub fn arm(bytes: &[u8]) {
    let file = SourceFile::decode("main.json", bytes);
    let json = match json::read(&file) {
        Ok(Value::Object(template)) => template,
        other => {
            other.err().inspect(|error| assert_in_file(&error.location));
            let Ok(expression) = Expr::parse(file.text()) else { return };
            assert_eq!(Expr::parse(&expression.to_string()).as_ref(), Ok(&expression));
            let output = object! { "type" => "object", "value" => format!("[{expression}]") };
            object! {
                "parameters" => object! { "p" => object! { "type" => "string" } },
                "resources" => object! {},
                "outputs" => object! { "it" => output },
            }
        }
    };
    rehearse_twice(Template { json, map: Arc::new(JsonMap::new(file)) });
}

fn rehearse_twice(template: Template) {
    let deployment = Deployment {
        tenant: "tenant".into(),
        management_group: "root".into(),
        subscription: "subscription".into(),
        resource_group: "rg".into(),
        location: "eastus".into(),
        ..Deployment::new("main", template)
    };
    let cloud = Cloud::new(Purpose::Rehearsal, "tenant");
    let report = rehearse(Rehearsal::new(cloud, vec![deployment]));
    for finding in &report.findings {
        assert_in_file(&finding.location);
        finding.related.iter().for_each(|label| assert_in_file(&label.location));
    }
    report.unchecked.iter().for_each(|unchecked| assert_in_file(&unchecked.location));
}
