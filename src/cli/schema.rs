//! `scree schema`.

use std::process::ExitCode;

use super::terminal;
use crate::error::Result;
use crate::{json, scene};

const EXAMPLES: &str = "\
Examples:
  scree schema > scene.schema.json

An editor then completes and checks a scene that holds \"$schema\": \"./scene.schema.json\".";

/// Print the JSON Schema of scene files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

pub fn execute(Args {}: Args) -> Result<ExitCode> {
    terminal::print(json::readable(&*scene::SCHEMA))?;
    Ok(ExitCode::SUCCESS)
}
