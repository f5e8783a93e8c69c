//! What commit be706d2 accepted, printed and stored, in `fixtures/version-1`.

use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use serde::Deserialize;
use serde_json::Value;

use crate::project::{Project, Run, SINEW};
use crate::serve::serve;

/// How the paths of members end whose text may change: prose, and what differs between builds
/// or servers.
const FREE_TEXT: [&str; 15] = [
    ".answer",
    ".apiVersion",
    ".caFile",
    ".clientSecret",
    ".driver.version",
    ".etag",
    ".evidence.source",
    ".help",
    ".hiddenPurpose",
    ".markdown",
    ".message",
    ".reason",
    ".templateJson",
    ".text",
    ".url",
];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/version-1").join(name)
}

fn json_at(path: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn first_project() -> Project {
    let (project, root) = (Project::with(&[]), fixture("project"));
    for entry in WalkBuilder::new(&root).build() {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
            project.write(name, fs::read(&path).unwrap());
        }
    }
    project
}

/// It has installed one type, `Example.Shop/widgets@2024-01-01`, with a `name` and a `sku.size`.
pub(crate) fn project_with_first_pack() -> Project {
    let project = Project::with(&[]);
    project.write(".cache/types/azure.pack", fs::read(fixture("azure.pack")).unwrap());
    project
}

/// The word `sinew` among the arguments is this build, for `serve` to run.
fn run(project: &Project, arguments: &str) -> Run {
    let words = arguments.split(' ').map(|word| if word == "sinew" { SINEW } else { word });
    Run::of(project.command(SINEW, "").args(words))
}

/// What `now` has lost of `then`. It may have gained members and items, and a value for a null.
fn losses(then: &Value, now: &Value, path: &str) -> Vec<String> {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            let of_member = |(key, then): (&String, &Value)| match now.get(key) {
                Some(now) => losses(then, now, &format!("{path}.{key}")),
                None => vec![format!("{path}.{key} is gone")],
            };
            then.iter().flat_map(of_member).collect()
        }
        (Value::Array(then), Value::Array(now)) => {
            let of_item = |then| {
                let closest = now.iter().map(|now| losses(then, now, path)).min_by_key(Vec::len);
                closest.unwrap_or_else(|| vec![format!("{path} is empty")])
            };
            then.iter().flat_map(of_item).collect()
        }
        (Value::Null, _) => vec![],
        (Value::String(_), Value::String(_)) if FREE_TEXT.iter().any(|it| path.ends_with(it)) => {
            vec![]
        }
        _ if then == now => vec![],
        _ => vec![format!("{path} was {then}, and is {now}")],
    }
}

#[track_caller]
fn assert_kept(then: &Value, now: &Value, what: &str) {
    let losses = losses(then, now, "");
    assert!(losses.is_empty(), "{what}:\n{}", losses.join("\n"));
}

/// A flag or an argument, as a command's help lists it.
struct Parameter<'a> {
    /// Such as `-p, --parameters`. An argument has none.
    spellings: &'a str,
    /// All that the help lists, or else one that fits. A switch has none.
    values: Vec<&'a str>,
}

fn parameters(help: &str) -> Vec<Parameter<'_>> {
    let mut found: Vec<Parameter> = Vec::new();
    for line in help.lines().map(str::trim) {
        if line.starts_with(['-', '<']) {
            let usage = line.split("  ").next().unwrap();
            let (spellings, placeholder) = usage.split_once('<').unwrap_or((usage, ""));
            let values = match placeholder.split('>').next().unwrap() {
                "" => vec![],
                "N" | "SECONDS" => vec!["1"],
                "ID" => vec!["00000000-0000-0000-0000-000000000001"],
                "ADDRESS" => vec!["127.0.0.1"],
                words if words.starts_with(char::is_lowercase) => words.split('|').collect(),
                _ => vec!["name"],
            };
            found.push(Parameter { spellings: spellings.trim(), values });
        }
        if let Some((_, listed)) = line.split_once("[possible values: ") {
            found.last_mut().unwrap().values = listed.trim_end_matches(']').split(", ").collect();
        }
    }
    found
}

/// A `--help` at the end stops sinew once it has parsed what comes before, so nothing is run.
#[test]
fn every_command_flag_and_value_of_the_first_release_is_accepted() {
    let project = Project::with(&[]);
    project.sinew("check --unheard-of --help").exits(2);
    project.sinew("check --format unheard-of --help").exits(2);

    let transcript = fs::read_to_string(fixture("help.txt")).unwrap();
    let mut tried = 0;
    for section in transcript.split("$ sinew ").skip(1) {
        let (command, help) = section.split_once(" -h").unwrap();
        let today = project.sinew(&format!("{command} -h")).exits(0).stdout;
        for Parameter { spellings, values } in parameters(help) {
            assert!(today.contains(spellings), "`{command}` no longer lists `{spellings}`");
            let values = if values.is_empty() { vec![""] } else { values };
            for spelling in spellings.split(", ") {
                for value in &values {
                    project.sinew(&format!("{command} {spelling} {value} --help")).exits(0);
                    tried += 1;
                }
            }
        }
    }
    assert_eq!(tried, 214, "the help is not read in full");
}

#[test]
fn runs_of_the_first_release_keep_their_status_and_their_json() {
    #[derive(Deserialize)]
    struct Recorded {
        arguments: String,
        status: i32,
        output: Option<Value>,
    }
    for name in ["build", "check", "live", "providers"] {
        let runs = json_at(&fixture(&format!("runs/{name}.json")));
        for Recorded { arguments, status, output } in Vec::deserialize(runs).unwrap() {
            let now = run(&first_project(), &arguments);
            assert_eq!(now.status, status, "{arguments}:\n{}{}", now.stdout, now.stderr);
            if let Some(then) = output {
                assert_kept(&then, &now.json(), &arguments);
            }
        }
    }
}

#[test]
fn a_baseline_is_written_as_the_first_release_wrote_it() {
    let project = first_project();
    let registered = "--registered Microsoft.Network,Microsoft.Storage,Microsoft.Compute";
    let update = "--baseline faults/new.json --update-baseline";
    project.sinew(&format!("check faults --no-restore {registered} {update}")).exits(0);
    let [then, now] = ["faults/baseline.json", "faults/new.json"].map(|it| project.path(it));
    assert_kept(&json_at(&then), &json_at(&now), "the baseline");
}

#[test]
fn a_state_file_of_the_first_release_is_served_and_pulled_again() {
    let project = first_project();
    let as_then = "--registered Microsoft.Network,Microsoft.Storage \
        --forbid Microsoft.Storage/storageAccounts/blobServices/read";
    let arguments = format!("serve --state live/state.json {as_then} -- sinew pull -g rg logs");
    let pulled = run(&project, &arguments).exits(0).json();
    assert_kept(&json_at(&project.path("live/state.json")), &pulled, "the state");
}

#[test]
fn a_connection_file_of_the_first_release_is_written_and_read() {
    let project = first_project();
    let _serving = serve(&project, "--state live/state.json");
    let mut then = json_at(&fixture("connection.json"));
    let now = json_at(&project.path("served/connection.json"));
    assert_kept(&then, &now, "connection.json");

    for member in ["url", "caFile", "clientSecret"] {
        then[member] = now[member].clone();
    }
    project.write("first.json", then.to_string());
    project.sinew("pull -g rg --connection first.json").exits(0).says("virtualNetworks/hub");
}

#[test]
fn a_pack_of_the_first_release_serves_a_build() {
    let project = project_with_first_pack();
    project.write(
        "main.bicep",
        "resource w 'example.shop/WIDGETS@2024-01-01' = { name: 'w', sku: { size: 1 } }\n",
    );
    let built = project.sinew("build main.bicep --stdout").exits(0).says("BCP036");
    assert_eq!(built.json()["resources"][0]["type"], "Example.Shop/widgets");
}
