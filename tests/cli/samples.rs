//! Small scenes that several tests share.

use serde_json::{Value, json};

/// A boat whose bow reaches a coin on its course after 0.74 s, and a coin with `coin_y` over 0.8 never.
pub fn harbour(coin_y: f64) -> Value {
    json!({
        "dt": 0.01, "steps": 200, "render": {"size": [96, 54], "every": 50},
        "objects": [
            {"name": "boat", "shape": {"type": "box", "size": [2, 1, 1]},
             "path": [{"time": 0, "position": [0, 0, 0]}, {"time": 2, "position": [10, 0, 0]}]},
            {"name": "gold <&> coin", "shape": {"type": "sphere", "radius": 0.3}, "position": [5, coin_y, 0],
             "collectable": true, "tags": ["coins"]},
            {"name": "gate", "shape": {"type": "box", "size": [1, 4, 4]}, "position": [7.5, 0, 0], "sensor": true},
            {"name": "reef", "shape": {"type": "sphere", "radius": 1}, "position": [5, -3, 0]}
        ]
    })
}

/// A little of everything that has state: friction history, an emitter, a sensor, a sink, and a coupled object.
pub fn slope() -> Value {
    json!({
        "dt": 0.01, "steps": 60, "report": {"every": 10}, "render": {"size": [64, 36], "every": 10},
        "materials": {"default": {"youngs_modulus": 2e6, "rolling_friction": 0.1}},
        "domain": {"min": [0, 0, -1], "max": [2, 1, 2], "sides": {"y": "periodic"}},
        "terrain": {"heights": [[0.4, 0.1, 0], [0.4, 0.1, 0]], "size": [2, 1]},
        "objects": [
            {"name": "bucket", "shape": {"type": "cylinder", "radius_bottom": 0.15, "radius_top": 0.2, "height": 0.2},
             "position": [0.8, 0.5, 0.35], "motion": "dynamic"},
            {"name": "zone", "shape": {"type": "box", "size": [2, 1, 0.1]}, "position": [1, 0.5, 0.6], "sensor": true},
            {"name": "drain", "shape": {"type": "sphere", "radius": 0.2}, "position": [1.3, 0.5, 0.1], "sink": true}
        ],
        "particles": [
            {"name": "sand", "radius": [0.04, 0.06], "count": 90, "fill": {"min": [0.1, 0, 0.5], "max": [1.5, 1, 0.9]}},
            {"name": "rain", "radius": 0.05, "emit": {"region": {"min": [0.2, 0.2, 1], "max": [1, 0.8, 1.3]}, "rate": 40}}
        ]
    })
}

/// `scene` with these top-level keys added or replaced.
pub fn with(mut scene: Value, more: Value) -> Value {
    scene.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    scene
}
