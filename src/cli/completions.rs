//! `scree completions`.

use std::process::ExitCode;

use clap_complete::Shell;

use super::terminal;
use crate::error::Result;

const EXAMPLES: &str = "\
Examples:
  scree completions bash > ~/.local/share/bash-completion/completions/scree
  scree completions zsh > ~/.zfunc/_scree
  scree completions fish > ~/.config/fish/completions/scree.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn execute(args: Args, mut command_line: clap::Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command_line, "scree", &mut script);
    terminal::print(String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}
