//! Measures in colour: `render.show`.

use colorous::{Gradient, PLASMA, VIRIDIS};
use image::RgbImage;
use serde_json::{Value, json};

use crate::support::{Done, Lab};

const BACKGROUND: [u8; 3] = [0xf6, 0xf7, 0xf9];

fn frame(lab: &Lab, name: &str) -> RgbImage {
    image::load_from_memory(&lab.read(name)).unwrap().into_rgb8()
}

#[track_caller]
fn assert_shade(image: &RgbImage, [x, y]: [u32; 2], map: Gradient, share: f64) {
    let [found, wanted] = [image.get_pixel(x, y).0, map.eval_continuous(share).into_array()];
    assert!(found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 3), "{found:?}, not {wanted:?}");
}

fn grain(name: &str, radius: f64, position: Value, velocity: Value) -> Value {
    json!({"name": name, "radius": radius, "positions": [position], "velocity": velocity, "paint": "#f00"})
}

fn is_grain([red, green, blue]: [u8; 3]) -> bool {
    red > 80 && green < 40 && blue < 40
}

/// Ten pixels to the metre. One grain flies through a grid, one is struck by a bat, and one strikes the east wall.
fn yard() -> Value {
    json!({
        "dimensions": 2, "dt": 0.05, "steps": 20, "gravity": [0, 0], "domain": {"min": [0, 0], "max": [20, 10]},
        "terrain": {"heights": [1, 1], "size": 20},
        "objects": [{"name": "bat", "shape": {"type": "rect", "size": [1, 4]}, "position": [10, 5], "motion": "steady", "velocity": [2, 0], "paint": "#0f0"}],
        "particles": [
            grain("flier", 0.3, json!([2.5, 8.5]), json!([4, 0])),
            grain("struck", 0.3, json!([11, 5.5]), json!([0, 0])),
            grain("striker", 0.3, json!([19, 3.5]), json!([1, 0])),
        ],
        "measures": [
            {"name": "flow", "type": "grid", "min": [0, 2], "max": [8, 10], "cells": [8, 8]},
            {"name": "ground", "type": "map", "cell": 1},
            {"name": "face", "type": "surface", "of": "bat", "cell": 1.01},
            {"name": "wall", "type": "surface", "of": "domain.x.high", "cell": 1.3},
            {"name": "push", "type": "load", "of": "bat"},
        ],
        "render": {"size": [200, 100], "every": 10, "quality": "draft", "legend": false, "show": [
            {"measure": "flow", "range": [0, 8]},
            {"measure": "ground", "field": "speed", "range": [0, 16]},
            {"measure": "face", "field": "pressure", "range": [0, 1e-3]},
            {"measure": "wall", "field": "pressure", "range": [1e9, 1e12]},
        ]},
    })
}

#[test]
fn in_2d_each_measure_has_its_colour_in_its_place_and_a_resumed_run_the_same_frames() {
    let lab = Lab::new();
    lab.run_with_frames(&yard(), &["--checkpoint-every", "7"]);
    let [first, last] = ["out/frames/000000.png", "out/frames/000002.png"].map(|name| frame(&lab, name));
    assert!(is_grain(first.get_pixel(25, 15).0), "a slice that has nothing to show hides no particle");
    // The flier has ended in the second of these cells.
    assert_shade(&last, [35, 15], VIRIDIS, 0.5);
    assert_shade(&last, [65, 15], VIRIDIS, 0.5);
    assert_eq!([last.get_pixel(75, 15).0, last.get_pixel(35, 25).0], [BACKGROUND; 2]);
    assert_shade(&last, [45, 93], PLASMA, 0.25);
    assert_eq!(last.get_pixel(85, 91), first.get_pixel(85, 91));
    // The bat has moved on by 2 m, and only one facet of its face has been touched.
    assert_shade(&last, [123, 45], PLASMA, 1.0);
    assert_eq!([last.get_pixel(123, 65).0, last.get_pixel(117, 45).0], [[0, 255, 0]; 2]);
    assert_shade(&last, [199, 65], PLASMA, 0.0);
    assert_eq!(last.get_pixel(199, 20).0, BACKGROUND);

    lab.call(&["run", "scene.json", "--resume", "out/checkpoints/000014.scree", "--out", "resumed"]).exits(0);
    assert!(frame(&lab, "resumed/frames/000000.png") == last);
}

#[test]
fn a_map_keeps_the_hill_shading_and_the_ground_that_nothing_has_reached() {
    let lab = Lab::new();
    let camera = json!({"target": [8, 4, 0], "height": 8, "azimuth": 0, "elevation": 90, "orthographic": true});
    let mut scene = json!({
        "dt": 0.05, "steps": 20, "gravity": [0, 0, 0], "terrain": {"heights": [[0, 5, 0], [0, 5, 0]], "size": [16, 8]},
        "particles": [grain("rock", 0.4, json!([3, 5, 9]), json!([10, 0, 0]))],
        "measures": [{"name": "hazard", "type": "map", "cell": 2}],
        "render": {"size": [160, 80], "every": 20, "quality": "draft", "camera": camera, "particles": false, "legend": false},
    });
    let report = lab.run_with_frames(&scene, &[]);
    let plain = frame(&lab, "out/frames/000001.png");
    assert!(!plain.pixels().any(|pixel| is_grain(pixel.0)));
    scene["render"]["show"] = json!([{"measure": "hazard", "field": "speed"}]);
    assert_eq!(lab.run_with_frames(&scene, &[]), report);
    let draped = frame(&lab, "out/frames/000001.png");
    for (x, y, pixel) in draped.enumerate_pixels() {
        let is_crossed = (20..140).contains(&x) && (20..40).contains(&y);
        assert_eq!(pixel != plain.get_pixel(x, y), is_crossed, "at {x}, {y}");
    }
    // The sun stands in the west, and the greatest value is yellow.
    let [west, east] = [45, 115].map(|x| draped.get_pixel(x, 35).0.map(i32::from));
    assert!(west[0] > east[0] + 15 && east[0] > east[2] + 100, "{west:?}, {east:?}");
}

#[test]
fn a_slice_shows_through_the_grains_and_a_plate_where_it_is_pressed_in_both_builds() {
    let lab = Lab::new();
    let camera = json!({"target": [0, 0, 0], "height": 10, "azimuth": 0, "elevation": 0, "orthographic": true});
    let plate = json!({"name": "plate", "shape": {"type": "box", "size": [4, 0.2, 4]}, "position": [-3, 1, -2], "paint": "#888"});
    let scene = json!({
        "dt": 0.05, "steps": 10, "gravity": [0, 0, 0], "objects": [plate],
        "particles": [
            grain("inside", 0.4, json!([-7.5, 0, 2.5]), json!([0, 0, 0.1])),
            grain("before", 0.9, json!([-7.5, -3, 2.5]), json!([0, 0, 0])),
            grain("behind", 0.9, json!([-3, 3, 2.5]), json!([0, 0, 0])),
            grain("striker", 0.1, json!([-1.4, 0.5, -0.7]), json!([0, 2, 0])),
        ],
        "measures": [
            {"name": "flow", "type": "grid", "min": [-9, -1, 1], "max": [-5, 1, 4], "cells": [4, 1, 3]},
            {"name": "liner", "type": "surface", "of": "plate", "cell": 1},
        ],
        "render": {"size": [400, 100], "every": 10, "quality": "draft", "camera": camera, "opacity": {"plate": 1}, "show": [
            {"measure": "flow", "range": [0, 0.4]}, {"measure": "liner", "field": "pressure"},
        ]},
    });
    lab.run_with_frames(&scene, &[]);
    let image = frame(&lab, "out/frames/000001.png");
    assert_shade(&image, [125, 25], VIRIDIS, 0.25);
    assert_eq!(image.get_pixel(132, 25).0, BACKGROUND);
    assert!(is_grain(image.get_pixel(170, 25).0));
    let is_grey = |x, y| image.get_pixel(x, y).0.iter().all(|part| part.abs_diff(image.get_pixel(x, y)[0]) < 25);
    let colored: Vec<_> =
        (150..190).flat_map(|x| (50..90).map(move |y| (x, y))).filter(|&(x, y)| !is_grey(x, y)).collect();
    assert!((40..=60).contains(&colored.len()) && colored.iter().all(|&(x, y)| x >= 180 && y < 60), "{colored:?}");
    // These are the middles of the two colour bars.
    assert_shade(&image, [332, 26], VIRIDIS, 0.505);
    assert_shade(&image, [332, 65], PLASMA, 0.505);

    let mut on_a_gpu = lab.command(&["run", "scene.json", "--out", "gpu"]);
    Done::of(on_a_gpu.env("SCREE_SHADERS", "gpu").output().unwrap()).exits(0);
    assert!(frame(&lab, "gpu/frames/000001.png") == image);
}

#[test]
fn what_cannot_be_shown_is_refused_with_its_mend() {
    let lab = Lab::new();
    let refuses = |show: Value, words: &[&str]| {
        let mut scene = yard();
        scene["render"]["show"] = show;
        lab.refuses(&scene, words);
    };
    refuses(json!([{"measure": "flwo"}]), &["render.show", "Did you mean \"flow\"?"]);
    refuses(json!([{"measure": "push"}]), &["only figures", "a surface, a map or a grid"]);
    refuses(json!([{"measure": "face", "field": "speed"}]), &["field", "Use one of: wear, pressure"]);
    refuses(json!([{"measure": "face", "field": "waer"}]), &["field", "wear"]);
    refuses(json!([{"measure": "flow", "range": [1, 1]}]), &["range", "low below high"]);
    refuses(json!([{"measure": "flow", "range": [0, 1], "scale": "log"}]), &["range", "above 0"]);
    refuses(json!([{"measure": "flow", "axis": "x"}]), &["axis", "3D"]);
    refuses(json!([{"measure": "ground"}, {"measure": "ground", "field": "energy"}]), &["the same place"]);
    let outside = json!({
        "steps": 0, "particles": [grain("one", 0.1, json!([0, 0, 0]), json!([0, 0, 0]))],
        "measures": [{"name": "flow", "type": "grid", "min": [0, 0, 0], "max": [1, 2, 3], "cells": [2, 2, 2]}],
        "render": {"show": [{"measure": "flow", "axis": "y", "at": 2.5}]},
    });
    lab.refuses(&outside, &["at", "from 0 to 2"]);
}

#[test]
fn a_run_that_stops_at_rest_prints_and_draws_its_finished_map() {
    let lab = Lab::new();
    let rock =
        json!({"name": "rock", "shape": {"type": "sphere", "radius": 0.5}, "position": [5, 5, 1], "motion": "dynamic"});
    let mut scene = json!({
        "dt": 0.05, "steps": 900, "stop_at_rest": true, "terrain": {"heights": [[0, 0], [0, 0]], "size": [10, 10]},
        "objects": [rock], "measures": [{"name": "hazard", "type": "map", "cell": 2}],
        "render": {"size": [32, 32], "every": 900, "quality": "draft"},
    });
    lab.run_with_frames(&scene, &[]);
    assert_eq!(lab.list("out/frames").len(), 1);
    scene["render"]["show"] = json!([{"measure": "hazard", "field": "deposit"}]);
    lab.scene("scene.json", &scene);
    lab.call(&["run", "scene.json", "--out", "out"]).exits(0).prints(&["at rest", "hazard: ", "on_map 1,"]);
    assert_eq!(lab.list("out/frames").len(), 2);
}
