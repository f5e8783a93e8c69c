use crate::support::{compile, errors};

#[test]
fn names_must_be_declared_once_and_be_visible() {
    let text = "param size int\nvar a = sise\nvar b = 1\nvar b = 2\nfunc f() int => size\nparam p size\nvar c = [for x in x: 1]";
    let compiled = compile(&[("m.bicep", text)]);
    let codes = ["2 BCP057", "3 BCP028", "4 BCP028", "5 BCP057", "6 BCP288", "7 BCP057"];
    assert_eq!(errors(&compiled), codes.map(|it| format!("m.bicep:{it}")));
    assert_eq!(compiled.diagnostics()[0].help.as_deref(), Some("did you mean 'size'?"));
}

#[test]
fn a_cycle_shows_its_path_and_says_whether_resources_are_in_it() {
    let text = "var v = v\nresource a 'N.S/a@2020-01-01' = { name: 'a', properties: { id: id } }\nvar id = a.id";
    let compiled = compile(&[("m.bicep", text)]);
    assert_eq!(errors(&compiled), ["m.bicep:1 BCP079", "m.bicep:2 BCP080", "m.bicep:3 BCP080"]);
    let error = compiled.diagnostics().into_iter().find(|it| it.code == "BCP080").unwrap();
    assert_eq!(error.message, "'a' depends on itself: a → id → a");
    assert_eq!(error.related[0].location.start().line, 3);
    let cycles = compiled.deployment_cycles();
    assert_eq!((cycles.len(), cycles[0].len(), &cycles[0][0]), (1, 2, &error.location));
}

#[test]
fn a_broken_file_is_reported_in_itself_and_where_it_is_named() {
    let module = |path| format!("module m '{path}' = {{ name: 'm' }}");
    let [a, b, c] = ["b.bicep", "c.bicep", "b.bicep"].map(module);
    let compiled = compile(&[("a.bicep", &a), ("b.bicep", &b), ("c.bicep", &c)]);
    assert_eq!(errors(&compiled), ["a.bicep:1 BCP104", "b.bicep:1 BCP095"]);
    assert_eq!(errors(&compile(&[("b.bicep", &a)])), ["b.bicep:1 BCP094"]);

    let missing = compile(&[("a.bicep", &a)]);
    assert_eq!(errors(&missing), ["a.bicep:1 BCP091"]);
    assert_eq!(missing.inputs(), ["a.bicep", "b.bicep"]);
}

#[test]
fn a_directive_in_a_module_disables_a_rule_there() {
    let files = [
        ("a.bicep", "module m 'b.bicep' = {}"),
        ("b.bicep", "#disable-next-line my-rule\nvar x = 1"),
    ];
    let compiled = compile(&files);
    let tree = compiled.reached()[1].tree().unwrap();
    assert!(tree.is_disabled("my-rule", 2) && !tree.is_disabled("my-rule", 1));
}
