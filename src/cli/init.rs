//! `scree init`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::terminal;
use crate::error::{Error, Result};
use crate::files;

const EXAMPLES: &str = "\
Examples:
  scree init                                Write scene.json
  scree init level.json --template pickups  Start a game level";

/// Write a small scene to start from
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file to write, which must not exist yet. It gets .json if it has no extension
    #[arg(default_value = "scene.json")]
    file: PathBuf,
    /// The kind of scene
    #[arg(long, value_name = "NAME", default_value = "hill")]
    template: Template,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    /// Sand and a few objects dropped on hills
    Hill,
    /// Discs poured over an obstacle into a 2D tank
    Tank,
    /// A boat on a path that collects coins
    Pickups,
    /// Grains that run out of a hopper, and a sink that counts them
    Hopper,
}

impl Template {
    fn text(self) -> &'static str {
        match self {
            Self::Hill => include_str!("templates/hill.json"),
            Self::Tank => include_str!("templates/tank.json"),
            Self::Pickups => include_str!("templates/pickups.json"),
            Self::Hopper => include_str!("templates/hopper.json"),
        }
    }
}

pub fn execute(Args { mut file, template }: Args) -> Result<ExitCode> {
    if file.is_dir() {
        file.push("scene.json");
    } else if file.extension().is_none() {
        file.set_extension("json");
    }
    if file.symlink_metadata().is_ok() {
        return Err(Error::Input(format!("{} exists already. Name another file, or remove it", file.display())));
    }
    files::write_bytes(&file, template.text().as_bytes())?;
    terminal::print(format_args!("Wrote {0}. Run it with: scree run {0}", file.display()))?;
    Ok(ExitCode::SUCCESS)
}
