use sinew_check::{RULES, Rule};

use super::table;

const INTRODUCTION: &str = "\
# Rules

`sinew explain RULE` prints any section of this page, and `sinew explain CODE` leads from an error of Azure's to the rules that predict it.

| Severity | Means |
|---|---|
| error | Documented or recorded behaviour refuses the write, or loses something for good |
| warning | The harm is passing, is inferred, or hangs on a value or condition that is unknown |
| note | Most likely meant, such as a subnet that a new version of its list leaves out, or caused by a value that nobody chose |
";

pub(super) fn page() -> String {
    let index =
        RULES.iter().map(|rule| vec![format!("[`{0}`](#{0})", rule.name), rule.summary.to_owned()]);
    let sections: String = RULES.iter().map(|rule| section(rule)).collect();
    format!("{INTRODUCTION}\n{}{sections}", table(&["Rule", "Finds"], index))
}

fn section(rule: &Rule) -> String {
    let Rule { name, explanation, remedy, example, .. } = rule;
    let code = |title: &str, source: &str| format!("{title}:\n\n```bicep\n{source}```\n\n");
    let mut text = format!("\n## {name}\n\n{explanation}\n\n**Remedy.** {remedy}\n\n");
    if let Some(before) = example.before {
        text += &code("After this was deployed", before);
    }
    let flag = example.registered.map(|names| format!(", with `--registered {}`", names.join(",")));
    text += &code(&format!("Reported{}", flag.unwrap_or_default()), example.bad);
    if example.before != Some(example.good) {
        text += &code("Clean", example.good);
    }
    let codes: Vec<_> = rule.errors.iter().map(|error| format!("`{}`", error.code)).collect();
    if !codes.is_empty() {
        text += &format!("Azure's errors: {}.\n", codes.join(", "));
    }
    text.trim_end().to_owned() + "\n"
}
