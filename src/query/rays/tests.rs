//! The searches through trees, against asking every object and every triangle.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use serde_json::json;

use super::ground::Ground;
use super::{RayCaster, checked_ray};
use crate::geometry::testing::Maker;
use crate::placement::PlacedScene;
use crate::scene::{Dimensions, testing};
use crate::state::Party;
use crate::terrain::Heightmap;

/// Of any shape, with holes. Every fourth is a profile.
fn any_map(maker: &mut Maker, case: usize) -> Heightmap {
    let columns = 2 + maker.random.index(20);
    let rows = if case % 8 < 2 { 1 } else { 2 + maker.random.index(20) };
    let mut height = || if maker.random.index(15) == 0 { f32::NAN } else { maker.number(0.0, 2.0) as f32 };
    let heights = (0..columns * rows).map(|_| height()).collect();
    let size = 0.5 * DVec2::new((columns - 1) as f64, (rows - 1) as f64);
    Heightmap { columns, rows, heights, origin: DVec2::new(-3.0, -2.0), size }
}

#[test]
fn a_ray_meets_the_ground_at_its_height_and_changes_sides_nowhere_before() {
    let mut hits = 0;
    for case in 0..80 {
        let mut maker = Maker::new(case, "rays on the ground");
        let map = Arc::new(any_map(&mut maker, case));
        let ground = Ground::new(map.clone());
        let (dimensions, kept) = if map.is_profile() {
            (Dimensions::Two, DVec3::new(1.0, 1.0, 0.0))
        } else {
            (Dimensions::Three, DVec3::ONE)
        };
        for _ in 0..60 {
            let origin = maker.vector(-4.0, 6.0) * kept;
            let Ok(ray) = checked_ray(origin, maker.vector(-1.0, 2.0) * kept - origin, dimensions) else { continue };
            let height_at = |distance: f64| Some(ray.at(distance).dot(map.up()) - map.height_under(ray.at(distance))?);
            let crossing = ground.first_crossing(ray, f64::INFINITY);
            if let Some(crossing) = crossing {
                hits += 1;
                assert!(height_at(crossing.distance).is_some_and(|height| height.abs() < 1e-9), "{case}: {ray:?}");
                assert!(crossing.normal.dot(map.up()) > 0.0);
            }
            // Halving a stretch that changes sides ends on the ground, unless the change was through a hole.
            let stride = crossing.map_or(20.0, |crossing| crossing.distance - 1e-6).max(0.0) / 200.0;
            for step in 0..200 {
                let mut ends = [f64::from(step) * stride, f64::from(step + 1) * stride];
                let changes = |[a, b]: [f64; 2]| height_at(a).zip(height_at(b)).is_some_and(|(a, b)| a * b < -1e-30);
                for _ in 0..20 {
                    if !changes(ends) {
                        break;
                    }
                    let middle = ends[0].midpoint(ends[1]);
                    ends = if changes([ends[0], middle]) { [ends[0], middle] } else { [middle, ends[1]] };
                }
                let is_clear = |distance| height_at(distance).is_some_and(|height| height.abs() > 1e-12);
                assert!(!(changes(ends) && ends.into_iter().all(is_clear)), "{case}: {ray:?} crosses at {ends:?}");
            }
        }
    }
    assert!(hits > 1000, "{hits}");
}

#[test]
fn the_tree_finds_the_object_that_asking_all_of_them_finds() {
    let kinds = ["sphere", "box", "capsule", "cylinder", "cone", "rock"];
    let scatter = json!({"name": "thing", "count": 300, "kinds": kinds, "min": [-6, -6], "max": [6, 6], "height": [0, 6],
        "tumbled": true, "independent": true});
    let scene = PlacedScene::new(testing::load(json!({"scatter": [scatter]}))).unwrap();
    let caster = RayCaster::new(&scene, &scene.objects);
    let mut maker = Maker::new(0, "rays among objects");
    let mut hits = 0;
    for _ in 0..600 {
        let ray = checked_ray(maker.vector(-6.0, 6.0), maker.vector(-1.0, 1.0), Dimensions::Three).unwrap();
        let crossings = scene.objects.iter().filter_map(|object| {
            Some((object.shape.first_crossing(ray.to_local(object.start))?.distance, object.name.as_str()))
        });
        let found = caster.cast(ray).map(|hit| match hit.party {
            Party::Object(id) => (hit.distance, scene.objects[id].name.as_str()),
            other => panic!("{other:?} is not in the scene"),
        });
        assert_eq!(found, crossings.min_by(|a, b| a.0.total_cmp(&b.0)));
        hits += usize::from(found.is_some());
    }
    assert!(hits > 100, "{hits}");
}
