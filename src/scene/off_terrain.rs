//! Warnings about positions and gravity that do not seem to be in the terrain's coordinates.

use glam::{DVec2, DVec3};

use super::coordinates::meant_on_map;
use super::objects::ObjectList;
use super::particles::{Group, Source};
use super::terrain::Terrain;
use crate::geometry::Bounds;
use crate::terrain::Heightmap;

/// Something is far off if it lies this many of the terrain's lengths beside it.
const FAR: f64 = 10.0;

/// Gravity may be tilted to make a slope. Its part along the terrain's heights is then more than this share of it.
const MIN_DOWNWARD_SHARE: f64 = 0.1;

pub fn warnings(terrain: &Terrain, gravity: DVec3, listed: &ObjectList, groups: &[Group]) -> Vec<String> {
    let objects = listed.objects.iter().map(|object| ("object", &object.name, object.shape.bounds(object.start)));
    let groups = groups.iter().map(|group| ("particles", &group.name, start_of(group)));
    let mut strays = objects
        .chain(groups)
        .filter_map(|(kind, name, bounds)| Some(format!("{kind} \"{name}\": {}", misplacement(terrain, bounds)?)));
    let stray = strays.next().map(|first| match strays.count() {
        0 => first,
        others => format!("{first}. The same goes for {others} more"),
    });
    stray.into_iter().chain(sideways_gravity(&terrain.heightmap, gravity)).collect()
}

fn start_of(group: &Group) -> Bounds {
    match &group.source {
        Source::Given(given) => Bounds::of_points(given.particles.position.iter().copied()),
        Source::Fill(fill) => fill.region.bounds,
        Source::Emit(emitter) => emitter.region.bounds,
    }
}

fn misplacement(terrain: &Terrain, bounds: Bounds) -> Option<String> {
    let ground = &*terrain.heightmap;
    if let Some(DVec2 { x, y }) = terrain.map.as_ref().and_then(|map| meant_on_map(ground, map, bounds)) {
        let place = if ground.is_profile() { format!("x = {x:.2}") } else { format!("x = {x:.2}, y = {y:.2}") };
        return Some(format!(
            "its position seems to be in the map's coordinates, but a scene's are metres from the terrain's corner. \
             That place on the map is at {place}. Particles and copies can have \"coordinates\": \"map\""
        ));
    }
    let distance = ground.distance_beside(bounds);
    (distance > FAR * ground.size.max_element())
        .then(|| format!("it lies {distance:.0} m beside the terrain. `scree inspect` shows where the terrain is"))
}

fn sideways_gravity(ground: &Heightmap, gravity: DVec3) -> Option<String> {
    let downward = -gravity.dot(ground.up());
    let (axis, usual) = if ground.is_profile() { ("y", "[0, -9.81]") } else { ("z", "[0, 0, -9.81]") };
    (downward < MIN_DOWNWARD_SHARE * gravity.length()).then(|| {
        format!("`gravity` does not pull toward the terrain, whose heights rise along {axis}. The usual one is {usual}")
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::scene::testing::{load, load_in};

    const SURVEY: &str = "xllcenter 2600000\nyllcenter 1200000\ncellsize 100";

    /// The warnings of a scene on a grid of one cell.
    fn warnings_on(place: &str, units: &str, mut scene: Value) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("dem.asc"), format!("ncols 2\nnrows 2\n{place}\n0 0\n0 0\n")).unwrap();
        scene["terrain"] = json!({"file": "dem.asc", "map_units": units});
        load_in(folder.path(), scene).unwrap().file_warnings
    }

    fn rock_at(x: f64, y: f64) -> Value {
        json!({"objects": [{"name": "rock", "shape": {"type": "sphere", "radius": 1}, "position": [x, y, 5]}]})
    }

    #[test]
    fn map_coordinates_are_recognised_and_translated() {
        let mut scene = rock_at(2_600_030.0, 1_200_040.0);
        scene["particles"] = json!([{"name": "dust", "radius": 1, "positions": [[2_600_050, 1_200_050, 9]]}]);
        let warning = &warnings_on(SURVEY, "m", scene)[0];
        assert!(["object \"rock\"", "x = 30.00, y = 40.00", "1 more"].iter().all(|part| warning.contains(part)));
        let warning = &warnings_on("xllcenter 7\nyllcenter 46\ncellsize 0.01", "degrees", rock_at(7.005, 46.005))[0];
        assert!(warning.contains("map's coordinates"), "{warning}");
    }

    #[test]
    fn only_what_is_far_beside_the_terrain_gets_a_warning() {
        assert!(warnings_on(SURVEY, "m", rock_at(500_000.0, 50.0))[0].contains("499899 m beside the terrain"));
        for [x, y] in [[30.0, 40.0], [-300.0, 500.0]] {
            assert_eq!(warnings_on(SURVEY, "m", rock_at(x, y)), [""; 0]);
        }
    }

    #[test]
    fn gravity_may_be_tilted_or_off_but_not_sideways_or_upward() {
        let is_doubted = |gravity: [f64; 3]| {
            let scene = load(json!({"gravity": gravity, "terrain": {"heights": [[0, 0], [0, 0]], "size": [1, 1]}}));
            scene.file_warnings.iter().any(|warning| warning.contains("`gravity`"))
        };
        assert_eq!([[0.0, -9.81, 0.0], [0.0, 0.0, 9.81]].map(is_doubted), [true; 2]);
        assert_eq!([[8.0, 0.0, -5.0], [0.0; 3]].map(is_doubted), [false; 2]);
        let profile = load(json!({"dimensions": 2, "terrain": {"heights": [0, 0], "size": 1}}));
        assert_eq!(profile.file_warnings, [""; 0]);
    }
}
