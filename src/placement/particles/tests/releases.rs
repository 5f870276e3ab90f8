//! Independent particles, draped regions, polygons and places on a map.

use glam::DVec3;
use serde_json::{Value, json};

use super::{all, assert_apart, of_group};
use crate::prepare::PreparedScene;
use crate::prepare::testing::{load, load_in, refused};
use crate::random::Random;
use crate::state::GroupId;
use crate::text::damage::assert_refused;

/// A plane that rises by 1 in 2 to the east, from [2600000, 1200000] on the map.
const SURVEY: &str = "ncols 2\nnrows 2\nxllcenter 2600000\nyllcenter 1200000\ncellsize 100\n500 550\n500 550\n";

fn on_survey(group: Value, files: &[(&str, &str)]) -> Result<PreparedScene, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files.iter().chain(&[("dem.asc", SURVEY)]) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    load_in(folder.path(), json!({"terrain": {"file": "dem.asc"}, "particles": [group]}))
}

/// From a centre to the plane of the survey.
fn clearance(position: DVec3) -> f64 {
    (position.z - 500.0 - 0.5 * position.x) / 1.25f64.sqrt()
}

#[test]
fn independent_particles_overlap_each_other_but_no_other_group() {
    let region = json!({"min": [0, 0, 0], "max": [3, 3, 3]});
    let crowd = |name: &str, region: &Value| json!({"name": name, "independent": true, "radius": 0.2, "count": 1500, "fill": region});
    let scene = load(json!({"particles": [
        crowd("first", &json!({"min": [0, 0, 0], "max": [1, 1, 1]})),
        {"name": "given", "independent": true, "radius": 0.2, "positions": [[2, 2, 2]], "repeat": 500},
        {"name": "ordinary", "radius": 0.2, "count": 40, "fill": region},
        crowd("second", &region),
    ]}));
    let particles = all(&scene);
    assert_eq!(particles.len(), 3540);
    assert_apart(&of_group(&scene, 2), &scene);
    for (index, a) in particles.iter().enumerate() {
        assert!(particles[..index].iter().all(|b| a.group == b.group || a.position.distance(b.position) > 0.4));
    }
    let point = json!({"center": [0, 0, 0], "radius": 0});
    refused(json!({"particles": [crowd("a", &point), crowd("b", &point)]}), &["particles.b.fill", "other groups"]);
    refused(
        json!({"particles": [{"name": "a", "radius": 1, "positions": [[0, 0, 0]], "repeat": 2}]}),
        &["independent"],
    );
}

#[test]
fn an_independent_emitter_offers_a_crowd_at_one_point() {
    let emit = json!({"rate": 200_000, "region": {"center": [0, 0, 5], "radius": 0}});
    let scene = load(json!({"particles": [{"name": "g", "independent": true, "radius": 0.5, "emit": emit}]}));
    let offered = scene.particles.emitter_of(GroupId::new(0)).unwrap().candidates(0);
    assert!(offered.len() >= 1000 && offered.position.iter().all(|place| place.distance(5.0 * DVec3::Z) < 1e-3));
}

#[test]
fn a_crowd_of_independent_particles_takes_the_substep_of_one() {
    let stepping = |repeat: u32| {
        let group =
            json!({"name": "g", "independent": true, "radius": 0.01, "positions": [[1, 1, 9]], "repeat": repeat});
        load(json!({"terrain": {"heights": [[0, 0], [0, 0]], "size": [2, 2]}, "particles": [group]})).stepping.clone()
    };
    assert_eq!(stepping(5000), stepping(1));
}

#[test]
fn a_draped_fill_keeps_to_its_heights_over_any_hills() {
    for seed in 0..6 {
        let mut random = Random::new(seed, "drape");
        let (bottom, thickness) = (random.between(0.0, 2.0), random.between(1.2, 2.0));
        let dimensions = 2 + seed as usize % 2;
        let corner = |level: f64, height: f64| [vec![level; dimensions - 1], vec![height]].concat();
        let fill = json!({"min": corner(3.0, bottom), "max": corner(8.0, bottom + thickness), "drape": true});
        let size = vec![12; dimensions - 1];
        let scene = load(json!({
            "seed": seed, "dimensions": dimensions,
            "terrain": {"noise": {"wavelength": 9}, "size": size, "height_range": [-1, 2]},
            "particles": [{"name": "g", "radius": [0.15, 0.2], "volume_fraction": 0.3, "fill": fill}],
        }));
        let (particles, map) = (all(&scene), &scene.terrain.as_ref().unwrap().heightmap);
        assert!(particles.len() > 15);
        assert_apart(&particles, &scene);
        for particle in particles {
            let height = particle.position.dot(map.up()) - map.height_under(particle.position).unwrap();
            let inside = bottom + particle.radius..=bottom + thickness - particle.radius;
            assert!(inside.contains(&height), "seed {seed}: {height} is not in {inside:?}");
            assert!(crate::query::ground_offset(map, particle.position, 0.2).length() >= particle.radius);
        }
    }
}

#[test]
fn a_thin_draped_region_lays_as_many_on_a_cliff_as_on_level_ground() {
    let fill = json!({"polygon": [[1, 1], [19, 1], [19, 9], [1, 9]], "drape": true});
    let scene = load(json!({
        "terrain": {"heights": [[0, 0, 30], [0, 0, 30]], "size": [20, 10]},
        "particles": [{"name": "g", "independent": true, "radius": 0.5, "count": 4000, "fill": fill}],
    }));
    let on_cliff: Vec<DVec3> = all(&scene).iter().map(|it| it.position).filter(|it| it.x > 10.0).collect();
    assert!(on_cliff.len().abs_diff(2000) < 100, "{}", on_cliff.len());
    assert!(on_cliff.iter().all(|it| ((it.z - 3.0 * (it.x - 10.0)) / 10f64.sqrt() - 0.5).abs() < 1e-3));
}

#[test]
fn polygons_on_the_map_are_filled_evenly_and_their_holes_left_empty() {
    let square = |x: f64, y: f64, side: f64| {
        [[0.0, 0.0], [side, 0.0], [side, side], [0.0, side]]
            .map(|[dx, dy]| [2_600_000.0 + x + dx, 1_200_000.0 + y + dy])
    };
    let polygons = json!([[square(10.0, 10.0, 10.0), square(12.0, 12.0, 5.0)], [square(80.0, 70.0, 5.0)]]);
    let layer = json!({"type": "MultiPolygon", "coordinates": polygons}).to_string();
    let mut group = json!({"name": "g", "radius": 0.25, "volume_fraction": 0.4,
                           "fill": {"polygon": {"file": "zone.geojson"}, "heights": [0, 2], "drape": true}});
    let files = [("zone.geojson", layer.as_str())];
    assert_refused(
        on_survey(group.clone(), &files),
        &["fill.polygon", "[2600047.5, 1200042.5]", "\"coordinates\": \"map\""],
    );
    group["fill"]["coordinates"] = "map".into();
    let scene = on_survey(group, &files).unwrap();
    let particles = all(&scene);
    assert_apart(&particles, &scene);
    let count_in = |x: f64, y: f64, side: f64| {
        let is_within = |value: f64, low: f64| (low - 1e-6..=low + side + 1e-6).contains(&value);
        particles.iter().filter(|it| is_within(it.position.x, x) && is_within(it.position.y, y)).count()
    };
    // The polygons hold 100 m², a quarter of it in the second.
    let wanted = 0.4 * 100.0 * 2.0 / (4.0 / 3.0 * std::f64::consts::PI * 0.25f64.powi(3));
    assert!((particles.len() as f64 / wanted - 1.0).abs() < 0.02);
    assert!((count_in(80.0, 70.0, 5.0) as f64 / wanted - 0.25).abs() < 0.04);
    assert_eq!(
        (count_in(10.0, 10.0, 10.0) + count_in(80.0, 70.0, 5.0), count_in(12.01, 12.01, 4.98)),
        (particles.len(), 0)
    );
    assert!(particles.iter().all(|it| clearance(it.position) >= 0.25));
}

#[test]
fn releases_from_a_table_on_the_map_rest_on_the_ground_or_hang_above_it() {
    let mut group = json!({"name": "g", "radius": 0.5, "file": "rocks.csv", "above_ground": true});
    let placed =
        |group: &Value, table: &str| on_survey(group.clone(), &[("rocks.csv", table)]).map(|scene| all(&scene));
    assert_refused(placed(&group, "X,Y\n2600020,1200030\n"), &["particles.g.file", "\"coordinates\": \"map\""]);
    group["coordinates"] = "map".into();
    let resting = placed(&group, "X,Y\n2600020,1200030\n").unwrap()[0].position;
    assert!(resting.truncate() == [20.0, 30.0].into() && (clearance(resting) - 0.5).abs() < 1e-5);
    assert_eq!(placed(&group, "x,y,z\n2600020,1200030,3\n").unwrap()[0].position, DVec3::new(20.0, 30.0, 513.0));
    assert_refused(placed(&group, "x,y\n1200030,2600020\n"), &["[2600000, 1200000]", "swapped"]);
    assert_refused(placed(&group, "x,y\n2600020,1200030\n2600120,1200030\n"), &["particle 1", "2600120", "no terrain"]);
    refused(
        json!({"particles": [{"name": "g", "radius": 1, "positions": [[0, 0, 0]], "coordinates": "map"}]}),
        &["georeferenced"],
    );
}
