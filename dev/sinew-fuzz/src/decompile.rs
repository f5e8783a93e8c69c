//! The decompiler, of templates and of parameter files.

use std::collections::HashSet;
use std::path::{Component, Path};

use sinew_arm::Expr;
use sinew_decompile::{Decompiled, Request, decompile_parameters};
use sinew_format::Style;
use sinew_source::{Diagnostic, MemoryFiles, SourceFile};
use sinew_syntax::{Dialect, parse};

use crate::assert_in_file;

/// Uses an expression in each kind of place, among things that it can refer to.
const AROUND_EXPRESSION: &str = r#"{
  "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
  "parameters": {"p": {"type": "string"}, "list": {"type": "array"}},
  "variables": {"v": "[concat(parameters('p'), '-a')]", "it": EXPRESSION},
  "resources": [
    {"type": "A.B/c", "apiVersion": "2024-01-01", "name": "[variables('v')]"},
    {"type": "A.B/c/d", "apiVersion": "2024-01-01", "name": EXPRESSION, "dependsOn": [EXPRESSION],
     "copy": {"name": "loop", "count": "[length(parameters('list'))]"}, "tags": {"a": EXPRESSION}}
  ],
  "outputs": {"it": {"type": "object", "value": EXPRESSION}}
}"#;

const LINKED: &str = r#"{"parameters": {"p": {"type": "string"}}, "resources": [],
  "outputs": {"o": {"type": "string", "value": "[parameters('p')]"}}}"#;

/// JSON is decompiled as a template and as a parameter file. An expression is put in a template.
pub fn decompile(bytes: &[u8]) {
    let mut source = SourceFile::decode("in/main.json", bytes);
    if Expr::parse(source.text()).is_ok() {
        let quoted = serde_json::Value::from(format!("[{}]", source.text())).to_string();
        source = SourceFile::new(source.path(), AROUND_EXPRESSION.replace("EXPRESSION", &quoted));
    }
    let files = MemoryFiles::default().with("in/linked.json", LINKED).with(source.path(), bytes);
    let (target, style) = (Path::new("out/main.bicep"), Style::default());
    let request = Request { source: &source, target, files: &files, schemas: None, style };
    assert_sound(sinew_decompile::decompile(&request), target, Dialect::Bicep);
    let target = Path::new("out/main.bicepparam");
    assert_sound(decompile_parameters(&source, target, None, &style), target, Dialect::Parameters);
}

/// Each file has a place of its own in the target's folder, and parses unless an error says why not.
fn assert_sound(result: Result<Decompiled, Box<Diagnostic>>, target: &Path, dialect: Dialect) {
    let Decompiled { files, diagnostics, .. } = match result {
        Ok(decompiled) => decompiled,
        Err(refusal) => return assert_in_file(&refusal.location),
    };
    diagnostics.iter().for_each(|it| assert_in_file(&it.location));
    assert_eq!(files[0].path(), target);
    let mut paths = HashSet::new();
    for file in files {
        let path = file.path();
        let goes_down = path.components().all(|it| matches!(it, Component::Normal(_)));
        assert!(path.starts_with("out") && goes_down, "{path:?} is outside the folder");
        assert!(
            paths.insert(path.to_string_lossy().to_ascii_lowercase()),
            "{path:?} is there twice"
        );
        if path.extension().is_some_and(|it| it == "json") {
            assert!(sinew_arm::json::read(&file).is_ok(), "{}", file.text());
        } else if !diagnostics.iter().any(Diagnostic::is_error) {
            let tree = parse(file, dialect);
            let fault = tree.diagnostics.iter().find(|it| it.code != "limit-exceeded");
            let fault = fault.map(|it| (&it.message, it.location.start()));
            assert_eq!(fault, None, "{}", tree.file.text());
        }
    }
}
