//! The command line: one file for each command, and a few for what commands share.

mod accept;
mod arguments;
mod check;
mod completions;
mod contacts;
mod devices;
mod diff;
mod exit;
mod init;
mod inspect;
mod inspect_pairs;
mod pictures;
mod progress;
mod query;
mod run;
mod schema;
mod signals;
mod suite;
mod sweep;
mod terminal;
mod value_names;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const AFTER_HELP: &str = "\
Examples:
  scree init hill.json          Write a small scene to start from
  scree run hill.json           Simulate it into out/hill
  scree accept hill.json        Store its result as a baseline
  scree check hill.json         Fail if the result has changed

Exit status: 0 success; 1 a check or expectation failed; 2 bad input or usage;
3 the run could not be carried out; 130 interrupted.";

/// A terminal lab for collisions: particles on a Vulkan compute grid, with objects on a heightmap.
#[derive(Parser)]
#[command(name = "scree", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Each command's help is on its `Args`.
#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Accept(accept::Args),
    Check(check::Args),
    Diff(diff::Args),
    Sweep(sweep::Args),
    View(view::Args),
    Inspect(inspect::Args),
    Init(init::Args),
    Contacts(contacts::Args),
    Query(query::Args),
    Devices(devices::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    main_with(std::env::args_os())
}

/// Runs the command that these arguments name. The first is the program's own name.
pub fn main_with(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let result = match Cli::parse_from(arguments).command {
        Command::Run(args) => run::execute(args),
        Command::Accept(args) => accept::execute(args),
        Command::Check(args) => check::execute(args),
        Command::Diff(args) => diff::execute(args),
        Command::Sweep(args) => sweep::execute(args),
        Command::View(args) => view::execute(args),
        Command::Inspect(args) => inspect::execute(args),
        Command::Init(args) => init::execute(args),
        Command::Contacts(args) => contacts::execute(args),
        Command::Query(args) => query::execute(args),
        Command::Devices(args) => devices::execute(args),
        Command::Schema(args) => schema::execute(args),
        Command::Completions(args) => completions::execute(args, Cli::command()),
    };
    result.unwrap_or_else(|error| {
        terminal::note(format_args!("error: {error}"));
        exit::status_of(&error).into()
    })
}
