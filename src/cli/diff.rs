//! `scree diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::exit::FAILED;
use super::terminal;
use crate::error::Result;
use crate::scene::Scene;
use crate::{check, json};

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
    let scene = args.tolerances.map(|file| Scene::load_with(&file, &[])).transpose()?;
    let tolerances = scene.map(|scene| scene.check.tolerances).unwrap_or_default();
    let comparison = check::diff(&args.old, &args.new, &tolerances)?;
    terminal::print(if args.json { json::readable(&comparison) } else { comparison.to_string() })?;
    Ok(if comparison.is_same() { ExitCode::SUCCESS } else { FAILED.into() })
}
