//! `scree run`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexMap;
use indicatif::{HumanBytes, HumanCount};
use serde_json::Value;

use super::arguments::{DeviceArgs, SceneArgs, steps_from};
use super::exit::{FAILED, INTERRUPTED};
use super::pictures::PictureArgs;
use super::progress::Progress;
use super::{signals, terminal};
use crate::error::Result;
use crate::export::ExportFormat;
use crate::gpu::Needs;
use crate::prepare::PreparedScene;
use crate::render::PictureOptions;
use crate::report::words::{count, short};
use crate::report::{Stopped, numbers_of};
use crate::run::{self, Options, Outcome, RunFigures};
use crate::scene::Scene;
use crate::state::EventKind;
use crate::viewer;

const EXAMPLES: &str = "\
Examples:
  scree run hill.json
  scree run hill.json --camera orbit --size 1920x1080 --video hill.mp4
  scree run hill.json --steps 100 --no-frames --export csv
  scree run hill.json --set materials.default.friction=0.3 --out out/slippery
  scree run hill.json --checkpoint-every 100 --keep-checkpoints 3
  scree run hill.json --resume out/hill/checkpoints/000100.scree --steps 300";

/// Simulate a scene, and write its frames and its report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// The output folder [default: out/<scene name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run up to this step instead of the scene's last
    #[arg(long, value_name = "N", value_parser = steps_from(0))]
    steps: Option<u64>,
    /// Draw nothing
    #[arg(long, conflicts_with = "video")]
    no_frames: bool,
    /// Also write each sample in this format. May be repeated
    #[arg(long = "export", value_name = "FORMAT", value_delimiter = ',')]
    exports: Vec<ExportFormat>,
    #[command(flatten)]
    device: DeviceArgs,
    /// Write a checkpoint every N steps, and at the last
    #[arg(long, value_name = "N", value_parser = steps_from(1))]
    checkpoint_every: Option<u64>,
    /// Keep only the newest N checkpoints, and remove the older ones as the run goes
    #[arg(long, value_name = "N", requires = "checkpoint_every")]
    keep_checkpoints: Option<NonZero<usize>>,
    /// Go on from a checkpoint of this scene
    #[arg(long, value_name = "CHECKPOINT")]
    resume: Option<PathBuf>,
    /// Print the device's time in each stage of the particle pipeline, and the host's in each phase of the objects' step
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    pictures: PictureArgs,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let started = Instant::now();
    let needs = Needs { frames: !args.no_frames, timestamps: args.profile };
    // Starting the driver and reading the scene each take a while, and neither needs the other.
    let (scene, gpu) = std::thread::scope(|scope| {
        let gpu = scope.spawn(|| args.device.open_alone(needs));
        (load(&args), gpu.join())
    });
    let scene = scene?;
    let gpu = match gpu.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
        Ok(gpu) => gpu,
        // A mistake in the scene is the same on every machine, so it is told first.
        Err(no_device) => return PreparedScene::new(scene).and(Err(no_device)),
    };
    let scene = Arc::new(run::prepare(&gpu, scene)?);
    let options = Options {
        frames: !args.no_frames,
        pictures: args.pictures.into(),
        exports: args.exports,
        checkpoint_every: args.checkpoint_every,
        keep_checkpoints: args.keep_checkpoints,
        resume: args.resume,
        profile: args.profile,
        started,
        ..Options::report_only(args.out.unwrap_or_else(|| Path::new("out").join(&scene.name)))
    };
    signals::catch();
    let outcome = run::run(&gpu, &scene, &options, &mut Progress::new(&scene.name, scene.steps))?;
    if outcome.was_interrupted() {
        let step = outcome.report.end.step;
        let checkpoint = run::checkpoint_path(&options.out, step);
        terminal::note(format_args!(
            "{}: interrupted at step {step} of {}. To go on, repeat the command with --resume {}",
            scene.name,
            scene.steps,
            checkpoint.display()
        ));
        return Ok(INTERRUPTED.into());
    }
    terminal::print(summary(&scene, &options, &outcome).join("\n  "))?;
    if options.profile {
        terminal::print(profile(&outcome.figures).join("\n"))?;
    }
    for failure in &outcome.verdict.failures {
        terminal::print(format_args!("FAILED: {failure}"))?;
    }
    Ok(if outcome.verdict.failures.is_empty() { ExitCode::SUCCESS } else { FAILED.into() })
}

fn load(args: &Args) -> Result<Scene> {
    let scene = args.scene.load()?;
    let steps = args.steps.unwrap_or(scene.steps);
    let scene = scene.with_steps(steps);
    PictureOptions::from(args.pictures.clone()).check(&scene)?;
    Ok(scene)
}

fn summary(scene: &Scene, options: &Options, Outcome { report, figures, verdict, .. }: &Outcome) -> Vec<String> {
    let end = &report.end;
    let at_rest = if report.heading.stopped == Some(Stopped::AtRest) { "at rest after " } else { "" };
    let mut lines = vec![format!(
        "{}: {at_rest}{} ({} s) in {:.1} s on {}",
        scene.name,
        count(end.step, "step"),
        short(end.time),
        figures.wall_seconds,
        figures.device
    )];
    let and_gone = |number: u64, how: &str| if number > 0 { format!(" left ({number} {how})") } else { String::new() };
    let mut contents = Vec::new();
    if !scene.groups.is_empty() {
        let removed: u64 = end.particles.values().map(|group| group.removed).sum();
        contents.push(count(end.particle_count(), "particle") + &and_gone(removed, "removed"));
    }
    let collected = report.events.iter().filter(|event| event.kind == EventKind::Collect).count();
    let objects = count(end.objects.len() as u64, "object") + &and_gone(collected as u64, "collected");
    contents.extend([objects, count(report.events.len() as u64, "event")]);
    lines.push(contents.join(", "));
    lines.extend(end.measures.iter().map(|(name, figures)| format!("{name}: {}", measured(figures))));
    if !scene.expect.list.is_empty() {
        let undecided = match verdict.undecided {
            0 => String::new(),
            undecided => format!(", {undecided} left open by the shorter run"),
        };
        lines.push(format!(
            "{} of {} met{undecided}",
            verdict.met,
            count(scene.expect.list.len() as u64, "expectation")
        ));
    }
    lines.push(format!("report: {}", options.out.join(run::REPORT).display()));
    lines.push(format!("page:   {}", options.out.join(viewer::PAGE).display()));
    lines.extend(options.pictures.video.iter().map(|video| format!("video:  {}", video.display())));
    lines
}

/// A measure's numbers and vectors. Its tensors and its figures by group would not fit on a line.
fn measured(figures: &IndexMap<String, Value>) -> String {
    let shown = |(key, figure): (&String, &Value)| {
        let numbers: Vec<String> = numbers_of(figure)?.into_iter().map(short).collect();
        Some(match figure {
            Value::Array(_) => format!("{key} [{}]", numbers.join(", ")),
            _ if figure.is_u64() => format!("{key} {figure}"),
            _ => format!("{key} {}", numbers[0]),
        })
    };
    figures.iter().filter_map(shown).collect::<Vec<_>>().join(", ")
}

fn profile(figures: &RunFigures) -> Vec<String> {
    let total: f64 = figures.profile.values().sum();
    let width = figures.profile.keys().map(|stage| stage.len()).fold("stage".len(), usize::max);
    let row = |stage: &str, seconds: f64| {
        format!("{stage:width$}  {seconds:9.3}  {:5.1}%", 100.0 * seconds / total.max(f64::MIN_POSITIVE))
    };
    let mut lines = vec![format!("\n{:width$}  {:>9}  {:>6}", "stage", "seconds", "share")];
    lines.extend(figures.profile.iter().map(|(stage, &seconds)| row(stage, seconds)));
    lines.push(row("total", total));
    lines.push(format!(
        "\nsimulating {:.3} s, drawing {:.3} s, {} particle steps a second, {} on the device",
        figures.simulate_seconds,
        figures.render_seconds,
        HumanCount(figures.particle_steps_per_second as u64),
        HumanBytes(figures.device_bytes)
    ));
    lines
}
