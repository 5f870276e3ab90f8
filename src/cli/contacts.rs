//! `scree contacts`.

use std::process::ExitCode;
use std::sync::Arc;

use clap::value_parser;
use rayon::prelude::*;
use serde::Serialize;

use super::arguments::{DeviceArgs, SceneArgs};
use super::terminal;
use crate::error::Result;
use crate::geometry::{Bounds, MAX_SAMPLE_LEVEL, Separation, build_tree, overlapping};
use crate::gpu::Gpu;
use crate::objects::proximity;
use crate::objects::vertex_test::{Probe, Target, VertexTest};
use crate::report::Numbers;
use crate::scene::{Role, Scene};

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

struct Pair {
    a: usize,
    b: Target,
    separation: Separation,
}

#[derive(Serialize)]
struct Listing<'a> {
    contacts: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    a: &'a str,
    b: &'a str,
    distance: f64,
    normal: Numbers,
    point_a: Numbers,
    point_b: Numbers,
    #[serde(skip_serializing_if = "Option::is_none")]
    vertex_hit: Option<bool>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let scene = Arc::new(args.scene.load()?);
    scene.warnings.iter().for_each(terminal::warn);
    let pairs = near_pairs(&scene, args.within);
    let hits = args.vertices.map(|level| vertex_hits(&scene, &args.device.open()?, &pairs, level));
    let hits = hits.transpose()?;
    let entries = pairs.iter().enumerate().map(|(index, pair)| {
        let Separation { distance, normal, point_a, point_b } = pair.separation;
        // Twelve decimals are finer than the search, and spare the reader such numbers as 6e-17.
        let tidy = |number: f64| (number * 1e12).round() / 1e12 + 0.0;
        let [normal, point_a, point_b] =
            [normal, point_a, point_b].map(|v| Numbers::vector(v.map(tidy), scene.dimensions));
        let b = match pair.b {
            Target::Object(object, _) => &scene.objects[object].name,
            Target::Terrain => "terrain",
            Target::Domain => "domain",
        };
        let vertex_hit = hits.as_ref().map(|hits| hits[index]);
        Entry { a: &scene.objects[pair.a].name, b, distance: tidy(distance), normal, point_a, point_b, vertex_hit }
    });
    let mut contacts: Vec<Entry> = entries.collect();
    contacts.sort_by_key(|entry| (entry.a, entry.b));
    terminal::print(crate::json::readable(&Listing { contacts }))?;
    Ok(ExitCode::SUCCESS)
}

fn distance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&distance| distance >= 0.0).ok_or("it must be a distance in metres, 0 or more")
}

fn near_pairs(scene: &Scene, within: f64) -> Vec<Pair> {
    let objects = &scene.objects;
    // A hair wider, so that rounding cannot part the boxes of things that just touch.
    let widened = |bounds: Bounds| bounds.grown(1e-8 * bounds.min.abs().max(bounds.max.abs()).max_element());
    let boxes: Vec<Bounds> = objects.iter().map(|object| widened(object.shape.bounds(object.start))).collect();
    let tree = build_tree(&boxes);
    // As in events: a sensor comes first, and otherwise the first by name.
    let rank = |index: usize| (objects[index].role == Role::Solid, &objects[index].name);
    let pairs_of = |a: usize| {
        let (shape, pose) = (&objects[a].shape, objects[a].start);
        let others =
            overlapping(&tree, boxes[a].grown(within)).filter(|&b| objects[b].starts_present && rank(a) < rank(b));
        let to_others = others.map(|b| {
            let other = &objects[b];
            (
                Target::Object(b, other.start),
                proximity::between(scene.dimensions, shape, pose, &other.shape, other.start, within),
            )
        });
        let terrain =
            scene.terrain.as_ref().and_then(|terrain| proximity::to_terrain(shape, pose, &terrain.heightmap, within));
        let domain = scene.domain.as_ref().and_then(|domain| proximity::to_domain(shape, pose, domain, within));
        let all = to_others.chain([(Target::Terrain, terrain), (Target::Domain, domain)]);
        all.filter_map(|(b, separation)| Some(Pair { a, b, separation: separation? })).collect::<Vec<_>>()
    };
    (0..objects.len()).into_par_iter().filter(|&a| objects[a].starts_present).flat_map_iter(pairs_of).collect()
}

/// For each pair, whether a sample of either lies inside the other.
fn vertex_hits(scene: &Arc<Scene>, gpu: &Gpu, pairs: &[Pair], level: u32) -> Result<Vec<bool>> {
    let (mut probes, mut askers) = (Vec::new(), Vec::new());
    for (index, pair) in pairs.iter().enumerate().filter(|(_, pair)| pair.separation.distance <= 0.0) {
        let pose_a = scene.objects[pair.a].start;
        probes.push(Probe { visitor: pair.a, visitor_pose: pose_a, target: pair.b, level });
        if let Target::Object(visitor, visitor_pose) = pair.b {
            probes.push(Probe { visitor, visitor_pose, target: Target::Object(pair.a, pose_a), level });
        }
        askers.resize(probes.len(), index);
    }
    let mut hits = vec![false; pairs.len()];
    for (hit, pair) in VertexTest::new(scene, gpu).run(&probes)?.into_iter().zip(askers) {
        hits[pair] |= hit;
    }
    Ok(hits)
}
