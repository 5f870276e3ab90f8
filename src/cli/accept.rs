//! `scree accept`.

use std::process::ExitCode;

use super::suite::{self, SuiteArgs};
use crate::check;
use crate::error::Result;

const EXAMPLES: &str = "\
Examples:
  scree accept hill.json
  scree accept . --steps 50";

/// Run scenes, and store each result beside its scene as baselines/<scene name>.json
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    suite: SuiteArgs,
    /// Run at most this many steps. The baseline remembers it, so that `scree check` does the same
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let (suite, cases) = suite::work_through(&args.suite, |gpu, target| check::accept(gpu, target, args.steps))?;
    Ok(suite::exit_status(&suite, &cases))
}
