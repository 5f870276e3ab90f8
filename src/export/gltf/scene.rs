//! The nodes of a model, from a scene and its samples.

use std::f64::consts::FRAC_PI_2;
use std::io::{self, Write};

use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use super::animation::{Animation, Timeline, Track};
use super::cameras::Viewpoint;
use super::file::GlbFile;
use super::recording::Recording;
use super::surfaces::Surfaces;
use crate::placement::PlacedScene;
use crate::scene::Dimensions;
use crate::state::{Event, State};

/// The format's numbers have 32 bits. So positions are measured from a multiple of this many metres near the scene.
const ORIGIN_SPACING: f64 = 10_000.0;

/// What a model takes from the pictures. Colours are in linear RGB.
pub struct Appearance<'a> {
    pub terrain_color: [f32; 3],
    /// One for each of the scene's objects.
    pub object_colors: Vec<[f32; 3]>,
    /// The cameras in a state, always in the same order.
    pub viewpoints: &'a dyn Fn(&State) -> Vec<Viewpoint>,
}

/// `samples` need hold only their steps, their times and their objects.
pub fn write(
    out: &mut dyn Write,
    scene: &PlacedScene,
    appearance: &Appearance,
    samples: impl Iterator<Item = State>,
    events: &[Event],
) -> io::Result<()> {
    let origin = origin_of(scene);
    let mut recording = Recording::new(scene, appearance.viewpoints, origin);
    recording.record(samples, events)?;
    let mut file = GlbFile::default();
    let mut surfaces = Surfaces::default();
    let mut animation = Animation::default();
    let mut children = Vec::new();

    let map = scene.terrain.as_ref().map(|terrain| &terrain.heightmap);
    if let Some(mesh) = map.and_then(|map| surfaces.of_terrain(&mut file, map, origin, appearance.terrain_color)) {
        children.push(file.add("nodes", json!({"name": "terrain", "mesh": mesh})));
    }
    let mut add_node = |file: &mut GlbFile, node: Value, track: &Track, timeline: &mut Timeline| {
        let node = file.add("nodes", track.placed(node));
        animation.add(file, node, track, timeline);
        children.push(node);
    };
    for (index, (object, track)) in scene.objects.iter().zip(recording.objects).enumerate() {
        let opacity = scene.render.opacity.get(index).copied().flatten();
        let mesh = surfaces.of_object(&mut file, object, appearance.object_colors[index], opacity);
        let timeline =
            if scene.bodies[object.body].is_dynamic() { &mut recording.samples } else { &mut recording.frames };
        add_node(&mut file, json!({"name": object.name, "mesh": mesh}), &track, timeline);
    }
    for (viewpoint, track) in recording.cameras {
        let camera = file.add("cameras", viewpoint.camera());
        let node = json!({"name": format!("camera {}", viewpoint.name), "camera": camera});
        add_node(&mut file, node, &track, &mut recording.frames);
    }
    animation.finish(&mut file, &scene.name);

    // One outer node turns the scene's up into the format's, so the others keep the numbers of the report.
    let upright = match scene.dimensions {
        Dimensions::Two => DQuat::IDENTITY,
        Dimensions::Three => DQuat::from_rotation_x(-FRAC_PI_2),
    };
    let mut root = json!({"name": "scene", "rotation": upright, "translation": turned_upright(origin, scene)});
    if !children.is_empty() {
        root["children"] = children.into();
    }
    let root = file.add("nodes", root);
    file.add("scenes", json!({"name": scene.name, "nodes": [root]}));
    file.write(out)
}

fn origin_of(scene: &PlacedScene) -> DVec3 {
    let of_terrain = scene.terrain.as_ref().map(|terrain| terrain.heightmap.bounds().center());
    let place = of_terrain.or(scene.objects.first().map(|object| object.start.position)).unwrap_or_default();
    (place / ORIGIN_SPACING).trunc() * ORIGIN_SPACING
}

/// Swapping the axes is exact, where turning by a quaternion is not.
fn turned_upright(point: DVec3, scene: &PlacedScene) -> DVec3 {
    let turned = if scene.dimensions == Dimensions::Two { point } else { DVec3::new(point.x, point.z, -point.y) };
    // Adding 0 turns −0 into 0.
    turned + 0.0
}
