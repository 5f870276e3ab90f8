//! Frames, data images and video.

use std::f64::consts::PI;

use glam::{DMat3, DMat4, DVec3};
use image::RgbImage;
use serde_json::{Value, json};

use crate::support::{Done, Lab, assert_holds, numbers};

pub fn frame(lab: &Lab, name: &str) -> RgbImage {
    image::load_from_memory(&lab.read(&format!("out/frames/{name}.png"))).unwrap().into_rgb8()
}

pub fn array<T: npyz::Deserialize>(lab: &Lab, name: &str) -> Vec<T> {
    npyz::NpyFile::new(&lab.read(name)[..]).unwrap().into_vec().unwrap()
}

/// The number and the centre of the pixels in which one channel outweighs the others.
pub fn patch(image: &RgbImage, channel: usize) -> (f64, [f64; 2]) {
    let strong = |[r, g, b]: [i32; 3]| 2 * [r, g, b][channel] - (r + g + b) > 30;
    let hits: Vec<_> = image.enumerate_pixels().filter(|(.., pixel)| strong(pixel.0.map(i32::from))).collect();
    let count = hits.len() as f64;
    let sum = hits.iter().fold([0.0; 2], |[sx, sy], &(x, y, _)| [sx + f64::from(x), sy + f64::from(y)]);
    (count, sum.map(|sum| sum / count + 0.5))
}

fn brightness(image: &RgbImage, x: u32, y: u32) -> i32 {
    image.get_pixel(x, y).0.map(i32::from).iter().sum()
}

pub fn ball(name: &str, radius: f64, position: [f64; 3], paint: &str) -> Value {
    json!({"name": name, "shape": {"type": "sphere", "radius": radius}, "position": position, "paint": paint})
}

#[test]
fn a_2d_frame_fits_the_domain_with_exact_paints_and_sections() {
    let lab = Lab::new();
    let scene = json!({
        "dimensions": 2, "steps": 0, "domain": {"min": [-100, 0], "max": [100, 100]},
        "render": {"size": [200, 100], "background": "#101010"},
        "objects": [
            {"name": "bar", "shape": {"type": "rect", "size": [60, 20]}, "position": [-50, 70], "paint": "#07c90b"},
            {"name": "gate", "shape": {"type": "rect", "size": [20, 20]}, "position": [0, 20], "sensor": true, "paint": "#fff"},
        ],
        "particles": [{"name": "disc", "radius": 20, "positions": [[60, 30]], "paint": "#e10305"}],
    });
    lab.run_with_frames(&scene, &[]);
    let image = frame(&lab, "000000");
    let colors = [(160, 70), (50, 30), (0, 0)].map(|(x, y)| image.get_pixel(x, y).0);
    assert_eq!(colors, [[0xe1, 3, 5], [7, 0xc9, 11], [16; 3]]);
    let (area, [x, y]) = patch(&image, 0);
    assert!((area / (400.0 * PI) - 1.0).abs() < 0.05 && (x - 160.0).abs() < 0.2 && (y - 70.0).abs() < 0.2);
    assert_eq!(patch(&image, 1), (1200.0, [50.0, 30.0]));
    // A quarter of white over the background.
    assert!((brightness(&image, 100, 80) - 3 * 76).abs() <= 3);
}

#[test]
fn depth_and_ids_agree_with_rays_cast_through_the_cameras_matrices() {
    let grains = [[0.0, 0.0, 1.0], [0.7, 0.5, 1.2], [-2.2, -1.0, 0.6]];
    for orthographic in [false, true] {
        let lab = Lab::new();
        let camera = json!({"position": [1, -5, 3], "target": [0, 0, 1], "height": 4, "orthographic": orthographic});
        let scene = json!({
            "steps": 0, "objects": [ball("rock", 0.8, [1.5, 1.0, 0.5], "#888")],
            "particles": [{"name": "grains", "radius": 0.6, "positions": grains}],
            "render": {"size": [120, 80], "depth": true, "ids": true, "camera": camera},
        });
        lab.run_with_frames(&scene, &[]);
        let (depth, ids) = (array::<f32>(&lab, "out/depth/000000.npy"), array::<i32>(&lab, "out/ids/000000.npy"));
        let camera = lab.json("out/cameras/000000.json");
        let rows = |key: &str| camera[key].as_array().unwrap().iter().flat_map(numbers).collect::<Vec<_>>();
        let from_pixel = DMat3::from_cols_slice(&rows("intrinsics")).transpose().inverse();
        let from_world = DMat4::from_cols_slice(&rows("camera_from_world")).transpose();
        let mut spheres: Vec<_> = grains.iter().zip(0..).map(|(&at, id)| (DVec3::from(at), 0.6, id)).collect();
        spheres.push((DVec3::new(1.5, 1.0, 0.5), 0.8, camera["ids"]["objects"]["rock"].as_i64().unwrap() as i32));
        let (mut wrong, mut hit) = (0, 0);
        for (index, (&depth, &id)) in depth.iter().zip(&ids).enumerate() {
            let place = from_pixel * DVec3::new((index % 120) as f64 + 0.5, (index / 120) as f64 + 0.5, 1.0);
            let (start, ray) =
                if orthographic { (place.with_z(0.0), DVec3::Z) } else { (DVec3::ZERO, place.normalize()) };
            let hits = spheres.iter().filter_map(|&(center, radius, id)| {
                let to_center = from_world.transform_point3(center) - start;
                let inside = radius * radius - to_center.reject_from(ray).length_squared();
                (inside > 0.0).then(|| (ray.z * (to_center.dot(ray) - inside.sqrt()), id))
            });
            let (z, expected) = hits.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::INFINITY, -1));
            // Objects are drawn as facets.
            let within = if expected >= 0 { 2e-3 } else { 0.05 };
            wrong += u32::from(id != expected || (f64::from(depth) - z).abs() > within);
            hit += u32::from(expected != -1);
        }
        assert!(hit > 1500 && wrong < 30, "{wrong} of {hit} pixels are wrong");
    }
}

#[test]
fn a_particle_shades_the_floor_unless_the_quality_is_draft() {
    let scene = json!({
        "steps": 0, "domain": {"min": [-4, -4, 0], "max": [4, 4, 4]},
        "particles": [{"name": "ball", "radius": 0.8, "positions": [[0, 0, 2]], "paint": "#f00"}],
        "render": {"size": [96, 96], "outline_domain": false,
                   "camera": {"azimuth": 0, "elevation": 90, "orthographic": true, "target": [0, 0, 0], "height": 7}},
    });
    let shaded_floor = |quality: &str| {
        let lab = Lab::new();
        lab.run_with_frames(&scene, &["--quality", quality]);
        let image = frame(&lab, "000000");
        let area = image.pixels().filter(|pixel| pixel[2] > pixel[0] && pixel[2] < 208).count() as f64;
        area / patch(&image, 0).0
    };
    // A sphere's shadow is larger than its outline by 1 / sin(the sun's elevation).
    assert_eq!(shaded_floor("draft"), 0.0);
    for quality in ["normal", "high"] {
        assert!((1.0..1.8).contains(&shaded_floor(quality)), "{quality}: {}", shaded_floor(quality));
    }
}

#[test]
fn the_automatic_camera_shows_a_fall_and_a_small_thing_in_a_large_domain() {
    let lab = Lab::new();
    let mut dropped = ball("dropped", 0.3, [40.0, -20.0, 3.0], "#f00");
    dropped["motion"] = "dynamic".into();
    let scene = json!({
        "dt": 0.02, "steps": 60, "domain": {"min": [-100, -100, 0], "max": [100, 100, 50]}, "objects": [dropped],
        "render": {"size": [128, 96], "every": 60, "quality": "draft"},
    });
    lab.run_with_frames(&scene, &[]);
    let [(first, [_, top]), (last, [_, bottom])] = ["000000", "000001"].map(|name| patch(&frame(&lab, name), 0));
    assert!(first > 80.0 && last > 80.0 && bottom - top > 40.0, "{first} pixels at {top}, then {last} at {bottom}");
    lab.run_with_frames(&json!({"steps": 0, "render": {"size": [1, 1]}}), &[]);
    assert_eq!(frame(&lab, "000000").dimensions(), (1, 1));
}

#[test]
fn cameras_follow_orbit_and_write_to_their_own_folders() {
    let lab = Lab::new();
    let path = json!([{"time": 0, "position": [0, 0, 0]}, {"time": 1, "position": [30, 0, 0]}]);
    let scene = json!({
        "dt": 0.1, "steps": 10,
        "objects": [
            {"name": "boat", "shape": {"type": "sphere", "radius": 1}, "path": path, "paint": "#f00"},
            ball("buoy", 1.0, [4.0, 0.0, 0.0], "#00f"),
        ],
        "render": {"size": [64, 48], "every": 10, "quality": "draft", "cameras": [
            {"follow": "boat"},
            {"name": "round", "position": [0, -20, 0], "target": [0, 0, 0], "orbit": 180},
        ]},
    });
    lab.run_with_frames(&scene, &[]);
    for name in ["000000", "000001"] {
        let (_, [x, y]) = patch(&frame(&lab, name), 0);
        assert!((x - 32.0).abs() < 0.6 && (y - 24.0).abs() < 0.6, "the boat is at {x}, {y}");
    }
    let [before, after] = ["round/000000", "round/000001"].map(|name| patch(&frame(&lab, name), 2).1[0] - 32.0);
    let expected = 4.0 / 20.0 * 24.0 / 15f64.to_radians().tan();
    assert!(
        (before - expected).abs() < 0.6 && (after + expected).abs() < 0.6,
        "the buoy goes from {before} to {after}"
    );
    lab.call(&["run", "scene.json", "--camera", "rund"]).exits(2).complains(&["rund", "round", "follow:"]);
    lab.call(&["run", "scene.json", "--size", "0x9"]).exits(2).complains(&["8192"]);
}

#[test]
fn a_vessel_shows_its_contents_as_glass_or_when_cut_open() {
    let red_pixels = |render: Value| {
        let lab = Lab::new();
        let scene = json!({
            "steps": 0, "gravity": [0, 0, 0], "render": render,
            "objects": [{"name": "cup", "shape": {"type": "tube", "radius": 1, "height": 6, "wall": 0.1}, "paint": "#888"}],
            "particles": [{"name": "ball", "radius": 0.7, "positions": [[0, 0.1, -1]], "paint": "#f00"}],
        });
        lab.run_with_frames(&scene, &["--size", "64x64"]);
        patch(&frame(&lab, "000000"), 0).0
    };
    assert_eq!(red_pixels(json!({"opacity": {"cup": 1}})), 0.0);
    assert!(red_pixels(json!({})) > 60.0);
    assert!(red_pixels(json!({"camera": {"cut": {"point": [0, 0, 0], "normal": [0, -1, 0]}}})) > 60.0);
}

#[test]
fn speeds_take_the_ends_of_viridis_and_overlays_leave_the_rest_alone() {
    let lab = Lab::new();
    let mut scene = json!({
        "dimensions": 2, "steps": 0, "domain": {"min": [0, 0], "max": [32, 18]},
        "objects": [{"name": "crate", "shape": {"type": "rect", "size": [3, 3]}, "position": [16, 1.5], "motion": "dynamic"}],
        "particles": [
            {"name": "slow", "radius": 1, "positions": [[4, 2]]},
            {"name": "fast", "radius": 1, "positions": [[28, 2]], "velocity": [0, 3]},
        ],
        "render": {"size": [320, 180], "color_by": "speed", "color_range": [0, 3], "legend": false},
    });
    lab.run_with_frames(&scene, &[]);
    let plain = frame(&lab, "000000");
    assert_eq!([40, 280].map(|x| plain.get_pixel(x, 160).0), [[0x44, 0x01, 0x54], [0xfd, 0xe7, 0x25]]);
    scene["render"]["legend"] = true.into();
    scene["render"]["overlays"] = json!(["time", "names", "vertices", "contacts", "particle_contacts"]);
    lab.run_with_frames(&scene, &[]);
    let noted = frame(&lab, "000000");
    let changed = |[left, right]: [u32; 2], [top, bottom]: [u32; 2]| {
        (left..right).any(|x| (top..bottom).any(|y| noted.get_pixel(x, y) != plain.get_pixel(x, y)))
    };
    assert!(changed([0, 100], [0, 30]) && changed([200, 320], [0, 50]), "no time or no legend");
    assert!(changed([140, 180], [135, 146]) && changed([143, 147], [160, 170]), "no name or no samples");
    assert!(!changed([0, 320], [60, 120]));
}

#[test]
fn the_overlay_of_joints_follows_a_rope() {
    let lab = Lab::new();
    let mut scene = json!({
        "dimensions": 2, "dt": 0.1, "steps": 10, "gravity": [0, 0], "domain": {"min": [0, 0], "max": [32, 18]},
        "objects": [{"name": "bob", "shape": {"type": "circle", "radius": 1}, "position": [6, 9], "velocity": [10, 0], "motion": "dynamic"}],
        "joints": [{"name": "tie", "type": "rope", "a": "bob", "anchor_b": [26, 9]}],
        "render": {"size": [320, 180], "every": 10},
    });
    lab.run_with_frames(&scene, &[]);
    let plain = frame(&lab, "000001");
    scene["render"]["overlays"] = json!(["joints"]);
    lab.run_with_frames(&scene, &[]);
    let noted = frame(&lab, "000001");
    let is_marked = |x: u32| (88..92).any(|y| noted.get_pixel(x, y) != plain.get_pixel(x, y));
    assert_eq!([100, 170, 250, 280].map(is_marked), [false, true, true, false]);
}

#[test]
fn a_frame_depends_on_its_state_and_not_on_the_frames_before_it() {
    let last_frame = |every: u32| {
        let lab = Lab::new();
        let mut gate = ball("gate", 1.0, [2.0, 2.0, 2.0], "#00f");
        gate["vanish_at"] = 0.012.into();
        let scene = json!({
            "steps": 4, "objects": [gate], "terrain": {"noise": {}, "samples": [40, 40], "size": [6, 6], "height_range": [0, 1]},
            "particles": [{"name": "sand", "radius": 0.1, "count": 200, "fill": {"min": [3, 3, 2], "max": [5, 5, 3]}}],
            "render": {"size": [96, 64], "every": every},
        });
        lab.run_with_frames(&scene, &[]);
        let [first, last] = [0, 4 / every].map(|number| patch(&frame(&lab, &format!("{number:06}")), 2).0);
        assert!(first > 50.0 && last == 0.0, "the gate should vanish");
        lab.read(&format!("out/frames/{:06}.png", 4 / every))
    };
    assert!(last_frame(1) == last_frame(4));
}

#[test]
fn both_builds_of_the_shaders_draw_the_same_frames_of_a_pour_into_a_sink() {
    let scene = json!({
        "steps": 30, "domain": {"min": [0, 0, 0], "max": [1, 1, 1]},
        "objects": [{"name": "drain", "shape": {"type": "box", "size": [0.4, 1, 0.2]}, "position": [0.2, 0.5, 0.1], "sink": true}],
        "particles": [{"name": "sand", "radius": [0.03, 0.04], "count": 400, "fill": {"min": [0, 0, 0.2], "max": [1, 1, 0.7]}}],
        "render": {"size": [96, 64], "every": 30, "color_by": "speed", "legend": false, "depth": true, "ids": true},
    });
    let [software, gpu] = ["software", "gpu"].map(|build| {
        let lab = Lab::new();
        lab.scene("scene.json", &scene);
        let mut run = lab.command(&["run", "scene.json", "--out", "out"]);
        Done::of(run.env("SCREE_SHADERS", build).output().unwrap()).exits(0);
        assert!(array::<i32>(&lab, "out/ids/000001.npy").iter().filter(|&&id| id >= 0).count() > 200);
        ["frames/000001.png", "depth/000001.npy", "ids/000001.npy"].map(|name| lab.read(&format!("out/{name}")))
    });
    assert!(software == gpu);
}

#[test]
fn videos_hold_every_frame_and_a_missing_ffmpeg_is_found_before_the_run() {
    let lab = Lab::new();
    let render = json!({"size": [65, 49], "every": 1, "quality": "draft", "fps": 50});
    lab.scene("scene.json", &json!({"steps": 4, "render": render}));
    for video in ["50% of: it.mp4", "clip.gif"] {
        lab.call(&["run", "scene.json", "--out", "out %d", "--video", video]).exits(0);
        let mut probe = std::process::Command::new("ffprobe");
        probe.args(["-v", "error", "-count_frames", "-show_entries", "stream=nb_read_frames"]).arg(lab.path(video));
        assert_holds(&Done::of(probe.output().expect("ffprobe comes with ffmpeg")).stdout, &["nb_read_frames=5"]);
    }
    assert_eq!(lab.list("out %d/frames").len(), 5);
    let mut without = lab.command(&["run", "scene.json", "--out", "none", "--video", "clip.mp4"]);
    Done::of(without.env("PATH", "").output().unwrap()).exits(3).complains(&["ffmpeg", "install"]);
    assert!(lab.list("none").is_empty());
    lab.call(&["run", "scene.json", "--video", "clip.txt"]).exits(2).complains(&[".mp4"]);
}

#[test]
fn a_fast_gif_keeps_its_speed_with_no_frame_too_short_for_a_browser() {
    let lab = Lab::new();
    for fps in [51, 60, 120] {
        let render = json!({"size": [16, 16], "every": 1, "quality": "draft", "fps": fps});
        lab.run_with_frames(&json!({"steps": 29, "render": render}), &["--video", "clip.gif"]);
        // A frame's graphic control extension is these three bytes, one of flags, and its time in hundredths.
        let gif = lab.read("clip.gif");
        let controls = gif.windows(8).filter(|bytes| bytes.starts_with(&[0x21, 0xf9, 4]) && bytes[7] == 0);
        let delays: Vec<u16> = controls.map(|bytes| u16::from_le_bytes([bytes[4], bytes[5]])).collect();
        let seconds = f64::from(delays.iter().sum::<u16>()) / 100.0;
        let keeps_speed = (seconds - 30.0 / f64::from(fps)).abs() <= 0.02;
        assert!(keeps_speed && delays.iter().all(|&delay| delay >= 2), "at {fps}: {delays:?}");
    }
}

#[test]
fn wrong_render_settings_are_refused_by_name() {
    for (render, words) in [
        (json!({"size": [200_000, 10]}), ["size", "8192"]),
        (json!({"every": 0}), ["every", "--no-frames"]),
        (json!({"opacity": {"rok": 0.5}}), ["rok", "rock"]),
        (json!({"cameras": [{}, {}]}), ["second", "name"]),
        (json!({"camera": {"name": "../up"}}), ["name", "folder"]),
        (json!({"camera": {"position": [1, 1, 1], "azimuth": 3}}), ["azimuth", "position"]),
    ] {
        Lab::new().refuses(&json!({"objects": [ball("rock", 1.0, [0.0; 3], "#888")], "render": render}), &words);
    }
}
