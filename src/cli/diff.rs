//! `scree diff`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::exit::FAILED;
use super::terminal;
use crate::check::{compare_results, read_report_or_baseline};
use crate::error::Result;
use crate::scene::Scene;
use crate::{json, run};

const EXAMPLES: &str = "\
Examples:
  scree diff out/hill/report.json out/slippery/report.json
  scree diff baselines/hill.json out/hill --tolerances hill.json";

/// Compare two reports, and say what has changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The old report, baseline or output folder
    #[arg(value_name = "A")]
    old: PathBuf,
    /// The new one
    #[arg(value_name = "B")]
    new: PathBuf,
    /// Allow what this scene's `check.tolerances` allows [default: compare exactly]
    #[arg(long, value_name = "SCENE")]
    tolerances: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let read = |path: &Path| {
        let file = if path.is_dir() { path.join(run::REPORT) } else { path.to_owned() };
        read_report_or_baseline(&file)
    };
    let scene = args.tolerances.map(|file| Scene::load_with(&file, &[])).transpose()?;
    let tolerances = scene.map(|scene| scene.check.tolerances).unwrap_or_default();
    let comparison = compare_results(&read(&args.old)?, &read(&args.new)?, &tolerances);
    terminal::print(if args.json { json::readable(&comparison) } else { comparison.to_string() })?;
    Ok(if comparison.is_same() { ExitCode::SUCCESS } else { FAILED.into() })
}
