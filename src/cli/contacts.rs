//! `scree contacts`.

use std::process::ExitCode;

use clap::value_parser;
use serde::Serialize;

use super::arguments::{DeviceArgs, SceneArgs};
use super::terminal::{self, tidy};
use crate::error::Result;
use crate::geometry::{MAX_SAMPLE_LEVEL, Separation};
use crate::gpu::Needs;
use crate::placement::PlacedScene;
use crate::query::survey::{near_pairs, vertex_hits};
use crate::query::vertex_test::Target;
use crate::report::Components;

const EXAMPLES: &str = "\
Examples:
  scree contacts level.json
  scree contacts level.json --within 0.5
  scree contacts level.json --vertices 2 --set objects.crate.position.2=0.4";

/// Print the pairs of objects that touch at the start, as JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("device", |device| device.requires("vertices")))]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Also list the pairs that are nearer than D metres
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = distance, allow_negative_numbers = true)]
    within: f64,
    /// Add the vertex test's verdict. Level 0 samples only corners, and each level up to 8 halves the spacing
    #[arg(long, value_name = "LEVEL", value_parser = value_parser!(u32).range(..=i64::from(MAX_SAMPLE_LEVEL)))]
    vertices: Option<u32>,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Serialize)]
struct Listing<'a> {
    contacts: Vec<ListedPair<'a>>,
}

#[derive(Serialize)]
struct ListedPair<'a> {
    a: &'a str,
    b: &'a str,
    distance: f64,
    normal: Components,
    point_a: Components,
    point_b: Components,
    #[serde(skip_serializing_if = "Option::is_none")]
    vertex_hit: Option<bool>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let scene = PlacedScene::new(args.scene.load()?)?;
    scene.file_warnings.iter().chain(&scene.setting_warnings).for_each(terminal::warn);
    let pairs = near_pairs(&scene, &scene.objects, args.within);
    let hits = args
        .vertices
        .map(|level| vertex_hits(&scene, &scene.objects, &args.device.open(Needs::COMPUTE)?, &pairs, level));
    let hits = hits.transpose()?;
    let entries = pairs.iter().enumerate().map(|(index, pair)| {
        let Separation { distance, normal, point_a, point_b } = pair.separation;
        let [normal, point_a, point_b] =
            [normal, point_a, point_b].map(|v| Components::vector(v.map(tidy), scene.dimensions));
        let b = match pair.b {
            Target::Object(object, _) => &scene.objects[object].name,
            Target::Terrain => "terrain",
            Target::Domain => "domain",
        };
        let vertex_hit = hits.as_ref().map(|hits| hits[index]);
        ListedPair { a: &scene.objects[pair.a].name, b, distance: tidy(distance), normal, point_a, point_b, vertex_hit }
    });
    let mut contacts: Vec<ListedPair> = entries.collect();
    contacts.sort_by_key(|entry| (entry.a, entry.b));
    terminal::print(crate::json::readable(&Listing { contacts }))?;
    Ok(ExitCode::SUCCESS)
}

fn distance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&distance| distance >= 0.0).ok_or("it must be a distance in metres, 0 or more")
}
