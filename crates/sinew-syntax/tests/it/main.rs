use sinew_source::SourceFile;
use sinew_syntax::{Dialect, ExprId, ExprKind, Member, Tree, parse};

fn tree(text: &str) -> Tree {
    parse(SourceFile::new("main.bicep", text), Dialect::Bicep)
}

fn errors(text: &str) -> Vec<String> {
    let tree = tree(text);
    tree.diagnostics.iter().map(|it| format!("{}:{}", it.location.start().line, it.code)).collect()
}

/// The value of `var x = …`, with the grouping of its operators spelt out.
fn shape(value: &str) -> String {
    fn show(tree: &Tree, id: ExprId) -> String {
        let mut parts = Vec::new();
        tree[id].kind.for_each_child(|child| parts.push(show(tree, child)));
        match &tree[id].kind {
            ExprKind::Binary { op, .. } => format!("({})", parts.join(op.symbol())),
            ExprKind::Ternary { .. } => format!("if({})", parts.join(",")),
            ExprKind::String(text) => format!("{text:?}"),
            ExprKind::Interpolation { texts, .. } => format!("{texts:?}{}", parts.join(",")),
            _ => tree.text(tree[id].span).into(),
        }
    }
    let tree = tree(&format!("var x = {value}"));
    assert_eq!(tree.diagnostics, []);
    tree[tree.top_level[0]].value().map(|value| show(&tree, value)).unwrap_or_default()
}

#[test]
fn operators_group_by_precedence() {
    assert_eq!(shape("a ?? b || c && d == e + f * g - h"), "(a??(b||(c&&(d==((e+(f*g))-h)))))");
    assert_eq!(shape("a\n  ? b::c\n  : d ? e[?^1] : f.?g!"), "if(a,b::c,if(d,e[?^1],f.?g!))");
    assert_eq!(shape("1 -9223372036854775807"), "(1-9223372036854775807)");
    assert_eq!(shape("-9223372036854775808"), "-9223372036854775808");
}

#[test]
fn strings_are_unescaped_and_split_at_their_holes() {
    assert_eq!(shape(r"'it\'s \${x} $ \u{D801}\u{DC37}'"), r#""it's ${x} $ 𐐷""#);
    assert_eq!(shape("'a${'b${c}'}d'"), r#"["a", "d"]["b", ""]c"#);
    assert_eq!(shape("'''\r\n${a}\\n''''"), r#""${a}\\n'""#);
    assert_eq!(shape("$$'''${a}$$${b}'''"), r#"["${a}$", ""]b"#);
}

#[test]
fn a_resource_has_its_loop_condition_and_children() {
    let tree = tree(
        "resource a 'A/b@1' existing = [\n for (x, i) in y: if (x) {\n resource: 1\n @d()\n \
         resource c 'c' = {}\n}\n]",
    );
    assert_eq!(tree.diagnostics, []);
    let resource = tree[tree.top_level[0]].deployable().unwrap();
    assert!(resource.existing && resource.condition.is_some());
    assert_eq!(tree[resource.header.unwrap().index.unwrap()].text, "i");
    assert!(matches!(tree.members(resource.body), [Member::Property(_), Member::Resource(_)]));
}

#[test]
fn an_error_costs_only_its_own_line() {
    let text = "var a = {\n  b 1\n  c: *\n}\nvar d = f(1\n2)\n\nparam e\nvar f = 'open\nvar g = (";
    let expected = ["2:BCP018", "3:BCP009", "6:BCP018", "8:BCP279", "9:BCP004", "10:BCP009"];
    assert_eq!(errors(text), expected);
    assert_eq!(errors("var a = [\n  1,\n  2, 3,]"), ["2:BCP238"]);
}

#[test]
fn an_unclosed_bracket_ends_at_the_next_declaration() {
    for value in ["{\n  a: {\n}", "{\n  a: [\n    1", "{\n  a: f(1,\n  b: 2\n}", "[1", "f(g(1"] {
        let tree = tree(&format!("var x = {value}\n\n@description('')\nparam y string\n"));
        let names = Vec::from_iter(tree.top_level.iter().map(|id| tree[*id].name.text.as_str()));
        assert_eq!((names, tree.diagnostics.len()), (vec!["x", "y"], 1), "{value}");
    }
    let unindented = tree("resource a 'A/b@1' = {\nresource c 'c' = {}\n}");
    assert_eq!((unindented.top_level.len(), unindented.diagnostics), (1, vec![]));
}

#[test]
fn what_is_not_closed_keeps_what_is_inside_it() {
    for value in ["f(1, a.b", "c[a.b", "(a.b", "'${a.b", "'${a.b} x"] {
        let tree = tree(&format!("var x = {value}"));
        let offset = tree.file.text().find("a.b").unwrap() as u32 + 3;
        let innermost = *tree.nodes_at(offset).last().unwrap();
        assert_eq!(tree.text(tree.span_of(innermost)), "a.b", "{value}");
    }
}

#[test]
fn directives_cover_the_next_line_or_a_range() {
    let tree = tree(
        "#disable-next-line a B // why\nvar x = 1\n#disable-diagnostics c\nvar y = 1\n\
         #restore-diagnostics c\nvar z = 1",
    );
    let lines = |code| (1..=6).filter(|line| tree.is_disabled(code, *line)).collect::<Vec<_>>();
    assert_eq!((lines("b"), lines("c"), lines("why")), (vec![2], vec![4, 5], vec![]));
}

#[test]
fn nesting_is_limited_in_every_direction() {
    for step in ["[", "(", "{a:", "f(", "'${", "a.", "1+", "a?b:", "x=>", "[for a in "] {
        let found = errors(&format!("var x = {}", step.repeat(5000)));
        assert!(found.contains(&"1:limit-exceeded".into()), "{step}: {found:?}");
    }
    for text in ["type t = ".to_owned() + &"[".repeat(5000), " resource a 'b' = {\n".repeat(5000)] {
        assert!(errors(&text).iter().any(|error| error.ends_with("limit-exceeded")));
    }
}

#[test]
fn every_prefix_and_suffix_of_a_file_parses() {
    let text = "import {a as b} from 'é'\n@x(1)\ntype t = {*: ('a' | -1)[]?, b: r<'x'>.*}\n\
                func f(a int,) int => map([...a], (x, i) => {'${x}\\u{1}': $'''${i}'''})\n\
                module m 'p' = [for x in y: if (z) { a: b[^1] }] /* c */";
    assert_eq!(errors(text), [""; 0]);
    for (cut, _) in text.char_indices() {
        for part in [&text[..cut], &text[cut..]] {
            assert!(
                tree(part).diagnostics.iter().all(|it| it.location.span.range().end <= part.len())
            );
        }
    }
}

#[test]
fn a_parameter_may_be_named_like_a_statement_on_a_line_of_its_own() {
    assert!(errors("func f(\n  type string,\n  resource { a: int }\n) int => 1").is_empty());
    assert_eq!(errors("var a = f(\nparam b string\nvar c = 1"), ["1:BCP018"]);
}

#[test]
fn experimental_statements_have_values() {
    let tree = tree("assert a = b == 1\ntest t 't.bicep' = {}");
    let values = tree.top_level.iter().filter_map(|id| tree.experimental_value(*id));
    assert_eq!(Vec::from_iter(values.map(|id| tree.text(tree[id].span))), ["b == 1", "{}"]);
}
