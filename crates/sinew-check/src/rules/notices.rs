//! The codes under which sinew speaks of its own work, and of input that it cannot use.

use crate::Rule;
use crate::rule::Origin;

const fn notice(name: &'static str, summary: &'static str, remedy: &'static str) -> Rule {
    Rule {
        name,
        summary,
        explanation: "",
        remedy,
        example: None,
        errors: &[],
        origin: Origin::Notice,
    }
}

pub static REWRITE: Rule = Rule {
    explanation: "\
        `--safe` compiles a template as if its source had been repaired: each child has one \
        owner, a resource's own ids are spelt out, and writes that Azure cannot take at once are \
        ordered. The source stays as it is, and each difference is reported as a note.",
    ..notice(
        "rewrite",
        "A change that `--safe` made to the template",
        "Nothing needs doing. To have the repair in the source itself, use `sinew check --fix`.",
    )
};

pub(crate) static OF_INPUT: &[Rule] = &[
    notice(
        "decompile",
        "A part of an ARM template does not carry over to Bicep as it is",
        "The message says what became of it. Where it is an error, replace the `TODO` in the \
            Bicep. docs/guides/decompile.md lists what Bicep cannot express.",
    ),
    notice(
        "invalid-configuration",
        "sinew.toml cannot be read",
        "Correct the key or value that the message points to. An unknown key or rule is an \
            error, so that a typing mistake cannot turn a check off. docs/reference/configuration.md lists them.",
    ),
    notice(
        "invalid-json",
        "A file is not JSON, even as leniently as Azure reads it",
        "Correct the place that the message points to. Comments, trailing commas, single \
            quotes and line ends in strings are accepted; a missing comma, quote or bracket is not. \
            A file in UTF-16 needs its byte-order mark.",
    ),
    notice(
        "invalid-policy",
        "A file of policies cannot be used",
        "Correct the place that the message points to. A file holds definitions, initiatives, \
        assignments or exemptions, as the REST API or `az policy` prints them.",
    ),
    notice(
        "invalid-state",
        "A state file does not describe resources",
        "Give a file from `sinew pull`, or the JSON that `az resource show` or a command \
            like `az network vnet list` prints. Each resource needs its `id` and its properties.",
    ),
    notice(
        "limit-exceeded",
        "The input is larger, deeper or expands further than sinew allows",
        "The message names the limit, and docs/reference/limits.md lists them all. They are fixed, and \
            lie above what Azure accepts, so look for a mistake: a value or module that uses another \
            twice at each step, a generated file, or a file that is not Bicep.",
    ),
    notice(
        "no-schemas",
        "A type that may hold a secret needs Azure's schemas, which are not installed",
        "Run `sinew types update`. Without the schemas, a `resourceInput<>` or \
            `resourceOutput<>` type would be left open, and its value stored in the deployment's \
            history.",
    ),
    notice(
        "unreadable-schemas",
        "The installed schemas are damaged",
        "Install them again with `sinew types update`, or `sinew types import DIR`.",
    ),
    notice(
        "unsupported",
        "The file uses a feature of Bicep that sinew does not compile",
        "Build this file with the official compiler. `sinew check` still rehearses what it \
            can, and lists the rest as unchecked. docs/reference/compatibility.md lists these features.",
    ),
];
