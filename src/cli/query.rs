//! `scree query`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::arguments::{DeviceArgs, SceneArgs, steps_from};
use super::progress::Progress;
use super::terminal;
use crate::error::{Error, Result};
use crate::formats::table::{Subject, read_table};
use crate::geometry::Ray;
use crate::gpu::{Gpu, Needs};
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::query::rays::{RayCaster, RayHit, checked_ray};
use crate::report::Components;
use crate::run::{self, Watcher};
use crate::scene::Dimensions;
use crate::simulation::Simulation;
use crate::state::{Detail, ObjectState};

const MAX_RAYS: usize = 5_000_000;

const EXAMPLES: &str = "\
Examples:
  scree query level.json --ray 5,5,20,0,0,-1
  scree query level.json --ray 0,0,1,1,0,0 --ray 0,0,1,-1,0,0 --steps 60
  scree query level.json --rays sight-lines.csv";

/// Print what each of some rays hits first, as JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("device", |device| device.requires("steps")))]
#[command(group(clap::ArgGroup::new("source").required(true)))]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Where a ray starts, in metres, and its direction; X,Y,DX,DY in 2D. May be repeated
    #[arg(long, value_name = "X,Y,Z,DX,DY,DZ", group = "source", value_parser = numbers, allow_hyphen_values = true)]
    ray: Vec<RayNumbers>,
    /// A CSV table with a row for each ray, and the columns x, y, z, dx, dy and dz
    #[arg(long, value_name = "TABLE", group = "source")]
    rays: Option<PathBuf>,
    /// Simulate N steps first
    #[arg(long, value_name = "N", value_parser = steps_from(0))]
    steps: Option<u64>,
    #[command(flatten)]
    device: DeviceArgs,
}

/// Four or six of them.
#[derive(Clone)]
struct RayNumbers(Vec<f64>);

#[derive(Serialize)]
struct Listing<'a> {
    hits: Vec<Option<ListedHit<'a>>>,
}

#[derive(Serialize)]
struct ListedHit<'a> {
    name: &'a str,
    distance: f64,
    point: Components,
    normal: Components,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let scene = args.scene.load()?;
    let rays = match &args.rays {
        Some(table) => rays_in(table, scene.dimensions),
        None => args.ray.iter().map(|numbers| numbers.ray(scene.dimensions)).collect(),
    };
    let rays = rays.map_err(Error::Input)?;
    if let Some(steps) = args.steps.filter(|&steps| steps > 0) {
        let gpu = args.device.open(Needs::COMPUTE)?;
        let scene = Arc::new(run::prepare(&gpu, scene)?);
        return print_hits(&scene, Some(&objects_after(steps, &gpu, &scene)?), &rays);
    }
    let scene = PlacedScene::new(scene)?;
    scene.file_warnings.iter().chain(&scene.setting_warnings).for_each(terminal::warn);
    print_hits(&scene, None, &rays)
}

fn objects_after(steps: u64, gpu: &Gpu, scene: &Arc<PreparedScene>) -> Result<Vec<ObjectState>> {
    scene.warnings.iter().for_each(terminal::warn);
    let mut progress = Progress::new(&scene.name, steps);
    let mut simulation = Simulation::new(gpu, scene.clone())?;
    for step in 1..=steps {
        simulation.advance(false)?;
        simulation.take_warnings().into_iter().for_each(|warning| progress.warning(warning));
        progress.progress(step);
    }
    Ok(simulation.state(Detail::Sums)?.objects)
}

/// Without `states`, the objects are where they start.
fn print_hits(scene: &PlacedScene, states: Option<&[ObjectState]>, rays: &[Ray]) -> Result<ExitCode> {
    let mut caster = RayCaster::new(scene, &scene.objects);
    if let Some(states) = states {
        caster.move_to(states);
    }
    let listed = |RayHit { party, distance, point, normal }| {
        let [point, normal] = [point, normal].map(|v| Components::vector(v.map(terminal::tidy), scene.dimensions));
        ListedHit { name: scene.name_of(party), distance: terminal::tidy(distance), point, normal }
    };
    let hits = rays.par_iter().map(|&ray| caster.cast(ray).map(listed)).collect();
    terminal::print(crate::json::readable(&Listing { hits }))?;
    Ok(ExitCode::SUCCESS)
}

fn rays_in(path: &Path, dimensions: Dimensions) -> Result<Vec<Ray>, String> {
    let name = path.display();
    let table = read_table(path, Subject::Ray, MAX_RAYS)?;
    if dimensions == Dimensions::Three && !(table.has_z && table.has_dz) {
        let lacking = if table.has_z { "dz" } else { "z" };
        return Err(format!("{name} has no {lacking} column, which a ray in a 3D scene needs. Add one"));
    }
    table.warnings.iter().for_each(terminal::warn);
    let rays = table.rows.iter().zip(&table.extras).map(|(row, extras)| {
        let ray = checked_ray(row.position, extras.direction, dimensions);
        ray.map_err(|why| format!("{name}, line {}: the ray {why}", row.line))
    });
    rays.collect()
}

fn numbers(text: &str) -> Result<RayNumbers, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let numbers = numbers.filter(|numbers| [4, 6].contains(&numbers.len()));
    numbers.map(RayNumbers).ok_or("it must be six numbers with commas between them, or four in a 2D scene")
}

impl RayNumbers {
    fn ray(&self, dimensions: Dimensions) -> Result<Ray, String> {
        let ray = match (&self.0[..], dimensions) {
            (&[x, y, z, dx, dy, dz], _) => checked_ray(DVec3::new(x, y, z), DVec3::new(dx, dy, dz), dimensions),
            (&[x, y, dx, dy], Dimensions::Two) => {
                checked_ray(DVec3::new(x, y, 0.0), DVec3::new(dx, dy, 0.0), dimensions)
            }
            _ => Err("needs six numbers in a 3D scene: X,Y,Z,DX,DY,DZ".to_owned()),
        };
        let written: Vec<String> = self.0.iter().map(f64::to_string).collect();
        ray.map_err(|why| format!("--ray {}: the ray {why}", written.join(",")))
    }
}
