//! Output that cannot be written is a clean error, and leaves no half-written file. Output that
//! nobody reads is no error.

use crate::project::{LOSES_A_SUBNET, Project, Run, SINEW};

const PRINTING: [&str; 10] = [
    "build main.bicep --stdout",
    "build-params main.bicepparam --stdout",
    "check",
    "check --diff",
    "check --format html",
    "check --format json",
    "completions bash",
    "explain",
    "lint main.bicep --diagnostics-format sarif",
    "providers main.bicep",
];

fn project() -> Project {
    Project::with(&[("main.bicep", LOSES_A_SUBNET), ("main.bicepparam", "using 'main.bicep'\n")])
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_standard_error() {
    let project = project();
    for arguments in PRINTING {
        let read = project.sinew(arguments);
        let (_, writer) = std::io::pipe().unwrap();
        let unread = Run::of(project.command(SINEW, arguments).stdout(writer));
        assert_eq!((unread.status, unread.stderr), (read.status, read.stderr), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_ends_a_watch() {
    let (_, writer) = std::io::pipe().unwrap();
    let run = Run::of(project().command(SINEW, "check --watch").stdout(writer)).exits(1);
    assert_eq!(run.stderr, "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_standard_output_is_a_clean_error() {
    let project = project();
    for arguments in PRINTING {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Run::of(project.command(SINEW, arguments).stdout(full))
            .exits(2)
            .says("cannot write to standard output");
    }
}

#[test]
fn a_closed_standard_error_does_not_change_the_outcome() {
    let project = project();
    let (_, writer) = std::io::pipe().unwrap();
    Run::of(project.command(SINEW, "build main.bicep").stderr(writer)).exits(0);
    assert!(project.read("main.json").contains("virtualNetworks"));
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file() {
    const BASELINE: &str = "check --baseline main.json --update-baseline";
    for arguments in ["build main.bicep", "build-params main.bicepparam", "check --fix", BASELINE] {
        let project = project();
        // Any output may replace a blank file.
        project.write("main.json", "\n");
        let mut shell = project.command("sh", "-c");
        shell.arg(format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}")).arg(SINEW);
        Run::of(&mut shell).exits(2).says("error: cannot").says("File too large");
        assert_eq!([project.read("main.json"), project.read("main.bicep")], ["\n", LOSES_A_SUBNET]);
        assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 3, "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_is_a_clean_error() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let project = project();
    // Permissions do not bind root, and another user may not reach the folder that sinew is in.
    let is_root = project.path("").metadata().unwrap().uid() == 0;
    std::fs::copy(SINEW, project.path("sinew")).unwrap();
    set_permissions(project.path(""), Permissions::from_mode(0o555)).unwrap();
    let mut shell = project.command("sh", "-c");
    if is_root {
        shell.uid(65534);
    }
    let run = Run::of(shell.arg("./sinew build main.bicep"));
    set_permissions(project.path(""), Permissions::from_mode(0o755)).unwrap();
    run.exits(2).says("cannot write main.json").says("ermission denied");
}
