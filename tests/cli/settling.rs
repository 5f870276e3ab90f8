//! Scattered shapes that lie on a stable side.

use serde_json::{Value, json};

use crate::mechanics::samples;
use crate::support::{Lab, numbers};

/// How many of some scattered shapes move once they are let go.
fn movers(mut scene: Value, kinds: &[&str], settled: bool) -> usize {
    scene["steps"] = 10.into();
    scene["dt"] = 0.02.into();
    scene["materials"] = json!({"default": {"friction": 1}});
    scene["scatter"] = json!([{"name": "rock", "count": 24, "kinds": kinds, "size": [0.4, 1], "motion": "dynamic",
        "settled": settled}]);
    let report = Lab::new().run(&scene, &[]);
    let objects = samples(&report)[0]["objects"].as_object().unwrap();
    let moves = |&(name, start): &(&String, &Value)| {
        let end = &report["final"]["objects"][name];
        let [before, after] =
            [start, end].map(|state| [numbers(&state["position"]), numbers(&state["quaternion"])].concat());
        before.into_iter().zip(after).any(|(before, after)| (after - before).abs() > 1e-3)
    };
    objects.iter().filter(moves).count()
}

#[test]
fn settled_shapes_stay_where_they_lie_on_a_slope_and_others_topple() {
    let slope = json!({"terrain": {"heights": [[0, 8], [3, 11]], "size": [30, 30]}});
    let profile = json!({"dimensions": 2, "terrain": {"heights": [0, 25], "size": 100}});
    for (scene, kinds) in [(slope, &["rock", "rock", "box", "cylinder", "cone"][..]), (profile, &["rock", "rect"])] {
        assert_eq!(movers(scene.clone(), kinds, true), 0);
        assert!(movers(scene, kinds, false) > 20);
    }
}

#[test]
fn shapes_that_would_tip_over_everywhere_are_refused() {
    let scatter = json!({"name": "crate", "count": 1, "shape": {"type": "box", "size": [1, 1, 1]}, "settled": true});
    let cliff = json!({"terrain": {"heights": [[0, 50], [0, 50]], "size": [10, 10]}, "scatter": [scatter]});
    Lab::new().refuses(&cliff, &["only 0 found room", "tip over"]);
}
