//! The command line itself.

use std::path::Path;
use std::process::Stdio;

use crate::support::{Done, Lab, ROOT};

#[test]
fn devices_are_listed_for_people_and_for_scripts() {
    let lab = Lab::new();
    let listed = lab.call(&["devices", "--json"]).exits(0).json();
    assert_eq!(listed["devices"][0]["kind"], "software");
    lab.call(&["devices"]).exits(0).prints(&[listed["devices"][0]["name"].as_str().unwrap(), "default"]);
}

#[test]
fn without_a_driver_the_message_says_how_to_get_one() {
    let lab = Lab::new();
    let mut command = lab.command(&["devices"]);
    command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
    Done::of(command.output().unwrap()).exits(3).complains(&["lavapipe"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let lab = Lab::new();
    Done::of(lab.command(&["devices"]).stdout(writer).stderr(Stdio::piped()).output().unwrap()).exits(0);
}

#[test]
fn every_command_has_examples_and_the_manual_names_its_flags() {
    let (lab, manual) = (Lab::new(), include_str!("../../docs/commands.md"));
    let help = lab.call(&["--help"]).exits(0).stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    for command in listed.filter(|&command| command != "help") {
        let help = lab.call(&[command, "--help"]).exits(0).prints(&["Examples:"]).stdout;
        let flags = help.lines().filter_map(|line| line.split_whitespace().take(2).find(|word| word.starts_with("--")));
        for word in flags.filter(|&flag| flag != "--help").chain([&*format!("scree {command}")]) {
            assert!(manual.contains(&format!("`{word}")), "docs/commands.md lacks {word} of {command}");
        }
    }
}

#[test]
fn the_manual_names_every_script() {
    let manual = include_str!("../../docs/commands.md");
    for entry in Path::new(ROOT).join("scripts").read_dir().unwrap().map(Result::unwrap) {
        let name = format!("`scripts/{}", entry.file_name().display());
        let is_named = ["`", " "].iter().any(|end| manual.contains(&(name.clone() + end)));
        assert!(is_named || entry.path().is_dir(), "docs/commands.md lacks {name}`");
    }
}
