//! Input that is too large, too deep or endless is refused, and stops nothing else.

#[cfg(unix)]
use crate::project::{LOSES_A_SUBNET, STORAGE};
use crate::project::{Project, Run, SINEW};

/// Where the system allows it, sinew gets 1 GiB of address space, and is offered many threads.
fn capped(project: &Project, arguments: &str) -> Run {
    if !cfg!(target_os = "linux") {
        return project.sinew(arguments);
    }
    let mut shell = project.command("sh", "-c");
    shell.arg(format!("ulimit -v 1048576; exec \"$0\" {arguments}")).arg(SINEW);
    Run::of(shell.env("RAYON_NUM_THREADS", "64"))
}

#[track_caller]
fn refusal(name: &str, text: &str) -> Run {
    capped(&Project::with(&[(name, text)]), &format!("check {name} --deny unchecked"))
        .exits(1)
        .says(name)
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
#[cfg(target_os = "linux")]
fn no_room_for_a_stack_is_an_error_and_no_panic() {
    let project = Project::with(&[]);
    let status_with = |mebibytes: usize| {
        let mut shell = project.command("sh", "-c");
        shell.arg(format!("ulimit -v {}; exec \"$0\" explain child-deleted", mebibytes << 10));
        // A heap that does not fit ends it with a signal, and so with no status.
        shell.arg(SINEW).output().unwrap().status.code()
    };
    let statuses = Vec::from_iter((64..=512).step_by(32).filter_map(status_with));
    assert!(statuses.contains(&2) && !statuses.contains(&101), "{statuses:?}");
}

#[test]
fn every_kind_of_nesting_is_bounded() {
    let openings = ["(", "[", "{a:", "'${", "1+", "true?1:", "null??", "map([],x=>", "{..."];
    let values = openings.map(|opening| format!("var a = {}", opening.repeat(5000)));
    let chains = [".a", "[0]", ".f()", "!"].map(|step| format!("var a = b{}", step.repeat(5000)));
    let types = ["[]", ".a"].map(|step| format!("type t = u{}", step.repeat(5000)));
    let opened = |indent| format!("{indent}resource r 'A.B/c@2020-01-01' = {{\n").repeat(5000);
    let resources = [opened(" "), opened("") + &"}\n".repeat(5000)];
    for text in [&values[..], &chains, &types, &resources].concat() {
        refusal("main.bicep", &text).says("nested more than 200 levels deep");
    }
    refusal("main.json", &format!(r#"{{"resources": {}"#, "[".repeat(5000))).says("invalid JSON");
}

#[test]
fn a_file_of_too_many_tokens_is_refused() {
    refusal("main.bicep", &format!("var a = [{}]", "1,".repeat(600_000)))
        .says("more than 1000000 tokens");
    refusal("main.json", &format!("[{}]", "1,".repeat(1_600_000))).says("more than 3000000 tokens");
}

#[test]
fn a_flood_of_errors_is_counted_but_not_listed() {
    let source = lines(3000, |index| format!("var v{index} = u{index}"));
    let run = capped(&Project::with(&[("main.bicep", &source)]), "check --verbose").exits(1);
    assert!(run.stdout.len() < 200_000, "{}", run.stdout.len());
    run.says("500 | var v499 = u499")
        .says("main.bicep:1000:12: 'u999'")
        .says("2000 are not listed");
}

#[test]
fn a_flood_of_warnings_hides_no_error() {
    let warnings = lines(1500, |index| format!("var v{index} = optional.a"));
    let project = Project::with(&[(
        "main.bicep",
        &(warnings + "var last = absent\nparam optional { a: int }?"),
    )]);
    project
        .sinew("build main.bicep")
        .exits(1)
        .says("'absent' is not declared")
        .says("warning[limit-exceeded]");
}

#[test]
fn a_long_cycle_is_not_spelt_out_for_each_member() {
    let variables = lines(200, |index| format!("var v{index} = v{}", (index + 1) % 200));
    refusal("main.bicep", &variables).says("'v0' depends on itself").never_says("→");
    let project = Project::with(&[]);
    for index in 0..200 {
        let module = format!("module m '{}.bicep' = {{ name: 'm' }}", (index + 1) % 200);
        project.write(&format!("{index}.bicep"), module);
    }
    capped(&project, "check").exits(1).says("in a cycle").never_says("→");
}

#[test]
fn a_flood_of_cycles_is_not_repaired() {
    let resource =
        |at| format!("resource r{at} 'A.B/c@2020-01-01' = {{ name: 'r', tags: r{at}.tags }}");
    let project = Project::with(&[("main.bicep", &lines(101, resource))]);
    capped(&project, "check --safe").exits(1).says("more than 100 resources of the file");
}

#[test]
fn a_resource_cannot_have_endless_ancestors() {
    let (kinds, names) = ("/c".repeat(5000), "/a".repeat(4999));
    let resource =
        format!(r#"{{"type": "A.B{kinds}", "name": "a{names}", "apiVersion": "2020-01-01"}}"#);
    refusal("main.json", &format!(r#"{{"resources": [{resource}]}}"#))
        .says("more than 128 segments");
}

#[test]
fn a_message_does_not_repeat_a_huge_name() {
    let run = refusal("main.bicep", &format!("var a = {}", "b".repeat(100_000)));
    assert!(run.stdout.len() < 10_000, "{}", run.stdout.len());
}

#[test]
fn loaded_data_cannot_multiply() {
    let aliases = lines(40, |at| format!("a{0}: &a{0} [*a{at}, *a{at}]", at + 1));
    let project = Project::with(&[
        ("aliases.yaml", &format!("a0: &a0 [x]\n{aliases}")),
        ("deep.json", &("[".repeat(100) + &"]".repeat(100))),
    ]);
    let build = |call: &str| {
        project.write("main.bicep", format!("var a = {call}"));
        capped(&project, "build main.bicep").exits(1)
    };
    build("loadYamlContent('aliases.yaml')").says("BCP340");
    for query in ["..*".repeat(12), "[*,*]".repeat(40), format!("[?{}", "(".repeat(3000))] {
        build(&format!("loadJsonContent('deep.json', '${query}')")).says("limit-exceeded");
    }
}

#[cfg(unix)]
#[test]
fn endless_files_are_refused_and_the_others_are_still_done() {
    let module = |name| format!("module {name} '{name}/main.bicep' = {{ name: '{name}' }}\n");
    let project = Project::with(&[
        ("good.bicep", LOSES_A_SUBNET),
        ("itself.bicep", "module m 'itself.bicep' = { name: 'm' }"),
        ("loads.bicep", "var a = loadTextContent('zero')\nvar b = loadJsonContent('huge.bicep')"),
        ("linked/main.bicep", &(module("a") + &module("b"))),
        ("z.bicep", STORAGE),
    ]);
    std::fs::File::create(project.path("huge.bicep")).unwrap().set_len(1 << 30).unwrap();
    for (target, link) in
        [("/dev/zero", "zero"), ("loop.bicep", "loop.bicep"), (".", "linked/a"), (".", "linked/b")]
    {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    for command in ["check", "build --pattern '**/*.bicep'"] {
        capped(&project, command)
            .exits(1)
            .says("cannot name itself")
            .says("'zero': it is not a regular file")
            .says("larger than the limit of 32 MiB")
            .says("loop.bicep")
            .says("as a loop of links would")
            .says("child-deleted");
    }
    assert!(project.read("z.json").contains("StorageV2"));
}

#[test]
fn a_limit_of_sinews_own_is_a_gap_and_no_error() {
    let doubling = lines(40, |at| format!("var v{} = concat(v{at}, v{at})", at + 1));
    for source in [
        format!("var v0 = [1]\n{doubling}output o array = v40"),
        "var a = ".to_owned() + &"(".repeat(5000),
    ] {
        let project = Project::with(&[("main.bicep", &source)]);
        let report = capped(&project, "check --format json").exits(0).json();
        assert_eq!(report["unchecked"][0]["cause"], "limit");
        assert_eq!(report["deployments"][0]["status"], "not-rehearsed");
    }
}
