//! Cameras that move, and what frames choose by themselves.

use glam::{DMat4, DVec3};
use serde_json::{Value, json};

use crate::pictures::{array, ball, frame};
use crate::support::{Lab, numbers};

/// Where the camera of a frame stands, the direction in which it looks, and its focal length.
fn camera_of(lab: &Lab, name: &str) -> (DVec3, DVec3, f64) {
    let camera = lab.json(&format!("out/cameras/{name}.json"));
    let rows: Vec<f64> = camera["camera_from_world"].as_array().unwrap().iter().flat_map(numbers).collect();
    let world_from_camera = DMat4::from_cols_slice(&rows).transpose().inverse();
    (world_from_camera.w_axis.truncate(), world_from_camera.z_axis.truncate(), numbers(&camera["intrinsics"][0])[0])
}

#[test]
fn a_camera_goes_from_key_to_key_and_carries_values_over() {
    let lab = Lab::new();
    let flight = json!([
        {"time": 1, "position": [0, -20, 0]},
        {"time": 3, "position": [0, -10, 4], "target": [2, 0, 0]},
        {"time": 7, "position": [16, -10, 4], "fov": 62, "ease": "smooth"},
    ]);
    let turn = json!([{"time": 0, "azimuth": 0}, {"time": 8, "azimuth": 360}]);
    let scene = json!({
        "dt": 1, "steps": 8, "objects": [ball("ball", 1.0, [0.0; 3], "#f00")],
        "render": {"size": [32, 32], "every": 1, "depth": true, "cameras": [
            {"target": [0, 0, 0], "path": flight},
            {"name": "turn", "target": [0, 0, 0], "elevation": 0, "fov": 90, "height": 10, "path": turn},
        ]},
    });
    lab.run_with_frames(&scene, &[]);
    // A quarter of the way through its time, a smooth leg has gone 3/16 − 2/64 = 5/32 of its way.
    for (name, position, target, fov) in [
        ("000000", [0.0, -20.0, 0.0], 0.0, 30.0_f64),
        ("000002", [0.0, -15.0, 2.0], 1.0, 30.0),
        ("000004", [2.5, -10.0, 4.0], 2.0, 35.0),
        ("000008", [16.0, -10.0, 4.0], 2.0, 62.0),
        ("turn/000002", [5.0, 0.0, 0.0], 0.0, 90.0),
        ("turn/000004", [0.0, 5.0, 0.0], 0.0, 90.0),
    ] {
        let (eye, ahead, focal) = camera_of(&lab, name);
        assert!(eye.distance(position.into()) < 1e-6, "{name} is taken from {eye}");
        assert!(ahead.distance((target * DVec3::X - eye).normalize()) < 1e-6, "{name} looks along {ahead}");
        assert!((focal - 16.0 / (0.5 * fov).to_radians().tan()).abs() < 1e-6, "{name} has the focal length {focal}");
    }
}

#[test]
fn a_frame_of_a_zoom_does_not_depend_on_the_frames_before_it() {
    let [all, some] = [1, 2].map(|every| {
        let lab = Lab::new();
        let path = json!([{"time": 0, "height": 60}, {"time": 2, "height": 3}]);
        let scene = json!({
            "dt": 1, "steps": 2, "terrain": {"noise": {}, "samples": [420, 420], "size": [40, 40], "height_range": [0, 4]},
            "render": {"size": [32, 32], "every": every, "camera": {"target": [20, 20, 2], "path": path}},
        });
        lab.run_with_frames(&scene, &[]);
        frame(&lab, &format!("{:06}", 2 / every))
    });
    assert!(all == some);
}

#[test]
fn wrong_keys_of_a_camera_are_refused_by_name() {
    for (path, words) in [
        (json!([]), ["path", "0 keys"]),
        (json!([{"time": 1}, {"time": 1}]), ["time", "after the key before"]),
        (json!([{"time": 0}, {"time": 1, "position": [1, 2, 3]}]), ["position", "first key"]),
        (json!([{"time": 0, "position": [1, 2, 3]}, {"time": 1, "azimuth": 5}]), ["azimuth", "position"]),
        (json!([{"time": 0, "position": [1, 2, 3]}, {"time": 1, "target": [1, 2, 3]}]), ["target", "same point"]),
    ] {
        Lab::new().refuses(&json!({"render": {"camera": {"path": path}}}), &words);
    }
}

/// Balls of radius 1 that start in a row on a plane of 4 km a side, which falls to the east from `top` to 0.
fn large_map(top: f64, balls: u32, seconds: u32) -> Value {
    let rolling = |index: u32| {
        let mut rolling =
            ball(&format!("ball-{index}"), 1.0, [400.0, f64::from(2000 + 4 * index), 0.9 * top + 1.1], "#f00");
        rolling["motion"] = "dynamic".into();
        rolling
    };
    json!({
        "dt": 0.1, "steps": 10 * seconds, "terrain": {"heights": [[top, 0], [top, 0]], "size": [4000, 4000]},
        "objects": (0..balls).map(rolling).collect::<Vec<_>>(),
        "render": {"size": [160, 120], "every": 10 * seconds, "quality": "draft", "ids": true},
    })
}

/// How many pixels show the first object, in the first frame and in the last.
fn areas_of_first_object(scene: &Value) -> [usize; 2] {
    let lab = Lab::new();
    lab.run_with_frames(scene, &[]);
    [0, 1].map(|number| array::<i32>(&lab, &format!("out/ids/{number:06}.npy")).iter().filter(|&&id| id == -4).count())
}

#[test]
fn on_a_large_map_the_automatic_camera_shows_what_moves() {
    // In 4 s these roll 13 m, and a fixed post stands kilometres away.
    let mut far_post = large_map(1000.0, 2, 4);
    far_post["objects"].as_array_mut().unwrap().push(ball("post", 2.0, [4000.0, 4000.0, 0.0], "#888"));
    // These roll 40 m down a slope on which a box would stay put.
    let gentle_slope = large_map(200.0, 2, 15);
    // This one rolls 1.3 km.
    let lone_ball = large_map(1000.0, 1, 40);
    // These roll along a valley, whose sides are too steep to be seen over from the usual height.
    let mut valley = large_map(200.0, 2, 15);
    valley["terrain"]["heights"] = json!([[4200, 4000], [200, 0], [4200, 4000]]);
    valley["objects"][0]["position"] = json!([400, 2000, 182.3]);
    valley["objects"][1]["position"] = json!([396, 2000, 182.5]);
    for (scene, least) in [(far_post, 40), (gentle_slope, 5), (lone_ball, 40), (valley, 5)] {
        let areas = areas_of_first_object(&scene);
        assert!(areas.iter().all(|&area| area >= least), "{areas:?} pixels in {}", scene["objects"]);
    }
}

#[test]
fn an_automatic_scale_is_widened_for_a_frame_that_would_saturate_it() {
    let lab = Lab::new();
    // The estimate knows nothing of the change, which takes the discs from 1 and 2 m/s to 10 and 10.15 m/s.
    let disc = |name: &str, x: f64, speed: f64| json!({"name": name, "radius": 2, "positions": [[x, 4]], "velocity": [speed, 0]});
    let mut scene = json!({
        "dimensions": 2, "dt": 0.1, "steps": 11, "gravity": [0, 0], "domain": {"min": [0, 0], "max": [32, 18]},
        "particles": [disc("slow", 4.0, 1.0), disc("fast", 20.0, 2.0)],
        "changes": [{"at": 0.1, "set": {"gravity": [0, 9.95]}}],
        "render": {"size": [160, 90], "every": 11, "color_by": "speed", "legend": false},
    });
    lab.run_with_frames(&scene, &[]);
    let slow_disc =
        |name: &str, [x, y]: [f64; 2]| frame(&lab, name).get_pixel((5.0 * x) as u32, (90.0 - 5.0 * y) as u32).0;
    let shade = |share: f64| colorous::VIRIDIS.eval_rational((256.0 * share.sqrt()) as usize, 256).into_array();
    assert_eq!(slow_disc("000000", [4.0, 4.0]), shade(1.0 / 2.0));
    // The scale is saturated at 3 m/s, which is doubled to 12 and then rounded up.
    assert_eq!(slow_disc("000001", [5.1, 9.0]), shade(10.0 / 20.0));

    scene["render"]["color_range"] = json!([0, 2]);
    lab.run_with_frames(&scene, &[]);
    assert_eq!(slow_disc("000001", [5.1, 9.0]), [0xfd, 0xe7, 0x25]);
}
