//! `scree check`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::suite::{self, SuiteArgs};
use crate::error::Result;
use crate::{check, files, json};

const EXAMPLES: &str = "\
Examples:
  scree check hill.json
  scree check . --junit out/junit.xml --summary out/check.json";

/// Run scenes, and compare each with its baseline and its expectations
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    suite: SuiteArgs,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let (suite, cases) = suite::work_through(&args.suite, check::check)?;
    if let Some(path) = &args.junit {
        files::write_bytes(path, check::junit(&suite, &cases).as_bytes())?;
    }
    if let Some(path) = &args.summary {
        json::write(path, &check::json_summary(&suite, &cases))?;
    }
    Ok(suite::exit_status(&suite, &cases))
}
