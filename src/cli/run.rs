//! `scree run`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use super::progress::Progress;
use super::terminal;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::run::{self, Options};
use crate::scene::Scene;

/// Simulate a scene, and write its frames and its report
#[derive(clap::Args)]
pub struct Args {
    /// The scene's JSON file
    scene: PathBuf,
    /// The output folder [default: out/<scene name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run up to this step instead of the scene's last
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Replace a value in the scene; list items go by name or index. May be repeated
    #[arg(long = "set", value_name = "PATH=VALUE")]
    settings: Vec<String>,
    /// Draw nothing
    #[arg(long)]
    no_frames: bool,
    /// The Vulkan device, by part of its name or its index in `scree devices`
    #[arg(long, value_name = "NAME|INDEX")]
    device: Option<String>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let started = Instant::now();
    let mut scene = Scene::load_with(&args.scene, &args.settings)?;
    scene.steps = args.steps.unwrap_or(scene.steps);
    let scene = Arc::new(scene);
    let gpu = Gpu::open(args.device.as_deref())?;
    let out = args.out.unwrap_or_else(|| Path::new("out").join(&scene.name));
    let options = Options { frames: !args.no_frames, started, ..Options::report_only(out) };
    let outcome = run::run(&gpu, &scene, &options, &mut Progress::new(&scene.name, scene.steps))?;
    terminal::print(format_args!("{}: {} steps into {}", scene.name, outcome.report.end.step, options.out.display()))?;
    Ok(ExitCode::SUCCESS)
}
