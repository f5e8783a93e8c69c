use crate::project::Project;

/// clap lets the comment on a flattened struct replace a command's own description.
#[test]
fn each_command_describes_itself_as_the_list_of_commands_does() {
    let project = Project::with(&[]);
    let all = project.sinew("--help").exits(0).stdout;
    let listed = all.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.trim().split_once(' '));
    let commands = Vec::from_iter(commands.filter(|(name, _)| *name != "help"));
    assert!(commands.iter().any(|(name, _)| *name == "completions"), "{all}");
    for (name, description) in commands {
        let own = project.sinew(&format!("{name} --help")).exits(0).stdout;
        assert_eq!(own.lines().next(), Some(description.trim()), "{name}");
    }
}
