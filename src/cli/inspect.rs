//! `scree inspect`.

use std::process::ExitCode;

use glam::DVec3;
use serde_json::{Map, Value, json};

use super::arguments::SceneArgs;
use super::inspect_pairs::{Pair, pairs};
use super::terminal;
use crate::error::Result;
use crate::geometry::{Clump, SPHERE_INERTIA};
use crate::material::{ContactModel, Material};
use crate::particles::estimate_device_bytes;
use crate::prepare::PreparedScene;
use crate::report::Components;
use crate::report::words::{count, short, some_of};
use crate::scene::{Dimensions, Motion, Object, Role, Terrain};
use crate::state::GroupId;
use crate::text::MIB;

const EXAMPLES: &str = "\
Examples:
  scree inspect hill.json                          Check it, and see its size
  scree inspect hill.json --set dt=0.01 --json     See what another step leads to";

/// Check a scene and print what it resolves to, without a device
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Print everything, as JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let scene = PreparedScene::new(args.scene.load()?)?;
    scene.warnings.iter().for_each(terminal::warn);
    terminal::print(if args.json { crate::json::readable(&describe(&scene)) } else { summarise(&scene) })?;
    Ok(ExitCode::SUCCESS)
}

fn describe(scene: &PreparedScene) -> Value {
    let vector = |vector| Components::vector(vector, scene.dimensions);
    let domain = scene.domain.as_ref().map(|domain| {
        let sides = ["x", "y", "z"].into_iter().zip(domain.sides).take(scene.dimensions.count());
        let sides: Map<_, _> = sides.map(|(axis, pair)| (axis.to_owned(), json!(pair))).collect();
        json!({"min": vector(domain.bounds.min), "max": vector(domain.bounds.max), "sides": sides})
    });
    let contact = match scene.contact.model {
        ContactModel::Hertz => json!({"model": "hertz"}),
        ContactModel::Linear { stiffness } => json!({"model": "linear", "stiffness": stiffness}),
    };
    json!({
        "scene": scene.name,
        "dimensions": scene.dimensions.count(),
        "dt": scene.dt,
        "steps": scene.steps,
        "substeps": scene.stepping.substeps,
        "expected_speed": scene.stepping.expected_speed,
        "allowed_speed": scene.stepping.allowed_speed,
        "seed": scene.seed,
        "gravity": vector(scene.gravity),
        "domain": domain,
        "materials": scene.materials.iter().map(describe_material).collect::<Map<_, _>>(),
        "contact": contact,
        "pairs": pairs(scene).iter().map(Pair::describe).collect::<Vec<_>>(),
        "terrain": scene.terrain.as_ref().map(describe_terrain),
        "objects": scene.objects.iter().map(|object| describe_object(scene, object)).collect::<Map<_, _>>(),
        "particles": scene.groups_with_ids().map(|(group, _)| describe_group(scene, group)).collect::<Map<_, _>>(),
        "joints": scene.joints.iter().map(|joint| &joint.name).collect::<Vec<_>>(),
        "bonds": (0..scene.bonds.len()).map(|kind| describe_bonds(scene, kind)).collect::<Map<_, _>>(),
        "fields": scene.fields.len(),
        "changes": scene.changes.list.len(),
        "samples": times_taken(scene, scene.report.every),
        "frames": times_taken(scene, scene.render.every),
        "device_bytes": estimate_device_bytes(scene),
        "warnings": scene.warnings,
    })
}

fn describe_material(material: &Material) -> (String, Value) {
    let figures = json!({
        "density": material.density,
        "youngs_modulus": material.youngs_modulus,
        "poisson_ratio": material.poisson_ratio,
        "friction": material.surface.friction,
        "restitution": material.surface.restitution,
        "rolling_friction": material.surface.rolling_friction,
        "cohesion": material.surface.cohesion,
        "adhesion": material.surface.adhesion,
    });
    (material.name.clone(), figures)
}

fn describe_terrain(terrain: &Terrain) -> Value {
    let map = &terrain.heightmap;
    let (low, high) = map.height_range();
    let axes = if map.is_profile() { 1 } else { 2 };
    json!({
        "columns": map.columns,
        "rows": map.rows,
        "size": map.size.to_array()[..axes],
        "origin": map.origin.to_array()[..axes],
        "cell_size": map.spacing().to_array()[..axes],
        "min_height": low,
        "max_height": high,
        "holes": map.holes(),
        "map": terrain.map,
        "coordinate_system": terrain.coordinate_system,
    })
}

fn describe_object(scene: &PreparedScene, object: &Object) -> (String, Value) {
    let body = &scene.bodies[object.body];
    let figures = json!({
        "kind": kind_of(scene, object),
        "material": scene.materials[object.material].name,
        "position": Components::vector(object.start.position, scene.dimensions),
        "quaternion": object.start.rotation,
        "mass": body.is_dynamic().then_some(body.mass),
    });
    (object.name.clone(), figures)
}

fn kind_of(scene: &PreparedScene, object: &Object) -> &'static str {
    match (object.role, &scene.bodies[object.body].motion) {
        (Role::Sensor, _) => "sensor",
        (Role::Collectable, _) => "collectable",
        (Role::Sink, _) => "sink",
        (Role::Solid, Motion::Fixed) => "fixed",
        (Role::Solid, Motion::Path(_)) => "path",
        (Role::Solid, Motion::Dynamic { .. }) => "dynamic",
    }
}

fn describe_group(scene: &PreparedScene, id: GroupId) -> (String, Value) {
    let group = &scene.groups[id];
    let figures = json!({
        "count": scene.particles.count_of(id),
        "to_emit": scene.due_from(group),
        "radius": group.radius_range,
        "mass": placed_mass(scene, id),
        "material": scene.materials[group.material].name,
        "fixed": group.fixed,
        "shape": group.shape.as_deref().map(describe_clump),
    });
    (group.name.clone(), figures)
}

/// For a grain whose radius and mass are 1.
fn describe_clump(clump: &Clump) -> Value {
    let spheres: Vec<_> = clump.spheres.iter().map(|sphere| sphere.center.extend(sphere.radius)).collect();
    json!({"spheres": spheres, "moments_of_inertia": SPHERE_INERTIA * clump.moments})
}

fn describe_bonds(scene: &PreparedScene, index: usize) -> (String, Value) {
    let kind = &scene.bonds[index];
    let figures = json!({
        "count": bonds_at_start(scene, index),
        "at": scene.time_at(kind.step),
        "gap": kind.gap,
        "youngs_modulus": kind.youngs_modulus,
        "damping": kind.damping_ratio,
    });
    (kind.name.clone(), figures)
}

/// None if they are made later.
fn bonds_at_start(scene: &PreparedScene, kind: usize) -> Option<usize> {
    (scene.bonds[kind].step == 0).then(|| scene.particles.bonds.iter().filter(|bond| bond.kind == kind).count())
}

/// How many samples or frames a run has, with that of step 0.
fn times_taken(scene: &PreparedScene, every: u64) -> u64 {
    scene.steps / every + 1
}

fn placed_mass(scene: &PreparedScene, id: GroupId) -> f64 {
    let group = &scene.groups[id];
    let material = &scene.materials[group.material];
    scene.particles.rows_of(id).fold(0.0, |mass, particle| mass + material.particle_mass(particle.radius))
}

fn summarise(scene: &PreparedScene) -> String {
    let mut lines = vec![format!("{}: a valid {}D scene", scene.name, scene.dimensions.count())];
    let mut add = |label: &str, text: String| lines.push(format!("  {label:<10} {text}"));
    let steps = count(scene.steps, "step");
    let duration = short(scene.time_at(scene.steps));
    add("time", format!("{steps} of {} s, {duration} s in all", short(scene.dt)));
    if !scene.groups.is_empty() {
        let substeps = scene.stepping.substeps;
        let speed = short(scene.stepping.allowed_speed);
        add("substeps", format!("{substeps} in each step, for particle speeds up to {speed} m/s"));
    }
    let corner = |corner| show_vector(corner, scene.dimensions);
    let bounds = scene.domain.as_ref().map(|domain| domain.bounds);
    add("domain", bounds.map_or("unbounded".to_owned(), |it| format!("{} to {} m", corner(it.min), corner(it.max))));
    if let Some(terrain) = &scene.terrain {
        add("terrain", summarise_terrain(terrain));
    }
    if let Some(map) = scene.terrain.as_ref().and_then(|terrain| terrain.map.as_ref()) {
        let system = map.crs.as_ref().map_or(String::new(), |crs| format!(" of {crs}"));
        add("map", format!("x = y = 0 lies at {:?} in {}{system}", map.origin, map.units));
    }
    for kind in ["fixed", "path", "dynamic", "sensor", "collectable", "sink"] {
        let objects = scene.objects.iter().filter(|object| kind_of(scene, object) == kind);
        let names: Vec<&str> = objects.map(|object| object.name.as_str()).collect();
        if !names.is_empty() {
            add("objects", format!("{} {kind}: {}", names.len(), some_of(&names)));
        }
    }
    if !scene.joints.is_empty() {
        let names: Vec<&str> = scene.joints.iter().map(|joint| joint.name.as_str()).collect();
        add("joints", format!("{}: {}", names.len(), some_of(&names)));
    }
    scene.groups_with_ids().for_each(|(group, _)| add("particles", summarise_group(scene, group)));
    for (index, kind) in scene.bonds.iter().enumerate() {
        let later = || format!("made at {} s", short(scene.time_at(kind.step)));
        let amount = bonds_at_start(scene, index).map_or_else(later, |count| format!("{count} made"));
        add("bonds", format!("{}: {amount}, across gaps of up to {} m", kind.name, short(kind.gap)));
    }
    pairs(scene).iter().for_each(|pair| add("contact", pair.summarise()));
    let samples = count(times_taken(scene, scene.report.every), "sample");
    let frames = count(times_taken(scene, scene.render.every), "frame");
    let [width, height] = scene.render.size;
    add("output", format!("{samples}, {frames} of {width} by {height}"));
    if !scene.groups.is_empty() {
        add("memory", format!("about {} MiB on the device", estimate_device_bytes(scene).div_ceil(MIB)));
    }
    lines.join("\n")
}

fn show_vector(vector: DVec3, dimensions: Dimensions) -> String {
    format!("[{}]", vector.to_array().map(short)[..dimensions.count()].join(", "))
}

fn summarise_terrain(terrain: &Terrain) -> String {
    let map = &terrain.heightmap;
    let extent = match map.is_profile() {
        true => format!("{} samples over {} m", map.columns, short(map.size.x)),
        false => {
            format!("{} by {} samples over {} by {} m", map.columns, map.rows, short(map.size.x), short(map.size.y))
        }
    };
    let (low, high) = map.height_range();
    format!("{extent}, heights {} to {} m, {}", short(low), short(high), count(map.holes() as u64, "hole"))
}

fn summarise_group(scene: &PreparedScene, id: GroupId) -> String {
    let group = &scene.groups[id];
    let amount = match group.emitter() {
        Some(_) => format!("{} to emit", scene.due_from(group)),
        None => format!("{} placed, {} kg", scene.particles.count_of(id), short(placed_mass(scene, id))),
    };
    let (low, high) = group.radius_range;
    let radius = if low == high { short(low) } else { format!("{} to {}", short(low), short(high)) };
    let shape = group.shape.as_ref().map_or(String::new(), |clump| format!(", {} spheres each", clump.spheres.len()));
    format!("{}: {amount}, radius {radius} m{shape}{}", group.name, if group.fixed { ", fixed" } else { "" })
}
