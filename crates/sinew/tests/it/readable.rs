//! Reports stay short, and their help is true.

use crate::project::{OVERLAPS, Project, findings};

#[test]
fn a_long_report_is_cut_and_ends_with_counts() {
    let project = Project::with(&[]);
    (0..150).for_each(|team| project.write(&format!("team{team}.bicep"), OVERLAPS));
    let run = project.sinew("check").exits(1).says("… and 30 more, which --verbose shows");
    let run = run
        .says("By rule\n  150 errors  invalid-network\n")
        .says("By deployment\n  1 error, not rehearsed  team0.bicep\n");
    assert!(run.stdout.lines().count() < 400);
    assert_eq!(project.sinew("check --verbose").stdout.matches("-->").count(), 150);
}

#[test]
fn a_files_later_compile_errors_are_counted() {
    let source = String::from_iter((0..10).map(|line| format!("var v{line} = absent\n")));
    let project = Project::with(&[("main.bicep", &source)]);
    for format in ["text", "github", "markdown", "html"] {
        let run =
            project.sinew(&format!("check --format {format}")).says("this file has 7 more errors");
        assert_eq!(run.stdout.matches("BCP057").count(), if format == "github" { 0 } else { 3 });
    }
    assert_eq!(findings(&project.sinew("check --format json").json()).len(), 10);
}

#[test]
fn the_members_of_a_loop_are_one_finding() {
    let source =
        OVERLAPS.replace("' = {", "' = [for i in range(0, 6): {").replace("'net'", "'net${i}'");
    let project = Project::with(&[("main.bicep", &(source.trim_end().to_owned() + "]"))]);
    let report = project.sinew("check --format json").json();
    assert_eq!(findings(&report), ["invalid-network error main.bicep:8"]);
    assert_eq!(report["findings"][0]["repeats"].as_array().unwrap().len(), 5);
    assert_eq!(project.sinew("check --format html").stdout.matches("<article").count(), 1);
}

#[test]
fn a_fault_of_both_runs_is_one_finding_although_its_words_differ() {
    let main = "param stamp string = utcNow()\nparam on bool = false
module part 'part.bicep' = if (on) { name: 'part-${stamp}' }\noutput made int = part.outputs.made\n";
    let project = Project::with(&[("main.bicep", main), ("part.bicep", "output made int = 1\n")]);
    let report = project.sinew("check --format json").json();
    assert_eq!(findings(&report), ["missing-dependency error main.bicep:4"]);
    assert_eq!(report["findings"][0]["repeats"].as_array().unwrap().len(), 0);
}
