//! glTF models: those that a scene reads, and the one that a run exports.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3, Quat, Vec3};
use gltf::Gltf;
use gltf::animation::Property;
use gltf::animation::util::ReadOutputs;
use gltf::camera::Projection;
use serde_json::{Value, json};

use crate::mechanics::{rotation, samples, vector};
use crate::support::{Lab, assert_near};

fn level() -> Value {
    let path = json!([{"time": 0, "position": [1, 5, 4]},
        {"time": 1, "position": [9, 5, 4], "rotation": [0, 0, 300], "ease": "smooth"}]);
    json!({"dt": 0.02, "steps": 47, "report": {"every": 10}, "terrain": {"heights": [[0, 1], [2, 3]], "size": [10, 10]},
        "render": {"every": 2, "camera": {"position": [5, -20, 4], "target": [5, 5, 4], "fov": 40, "orbit": 90}},
        "objects": [
            {"name": "boat", "shape": {"type": "box", "size": [1, 1, 1]}, "path": path, "paint": "#ff0000"},
            {"name": "coin", "shape": {"type": "sphere", "radius": 0.3}, "position": [5.6, 5, 4], "collectable": true},
            {"name": "cone", "shape": {"type": "cylinder", "radius_bottom": 0.5, "radius_top": 0, "height": 1},
                "position": [2, 2, 5], "motion": "dynamic", "spin": [9, 2, 0]},
            {"name": "shed", "shape": {"type": "box", "size": [1, 2, 3]}, "position": [8, 1, 6]}]})
}

/// Each time with its value.
type Keys = Vec<(f64, Vec<f32>)>;

/// The keys of each channel, by the name of its node and its property.
fn channels(model: &Gltf) -> BTreeMap<(String, u8), Keys> {
    let channels = model.animations().flat_map(|animation| animation.channels());
    let read = |channel: gltf::animation::Channel| {
        let reader = channel.reader(|_| model.blob.as_deref());
        let values: Vec<Vec<f32>> = match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(keys) | ReadOutputs::Scales(keys) => keys.map(Vec::from).collect(),
            ReadOutputs::Rotations(keys) => keys.into_f32().map(Vec::from).collect(),
            ReadOutputs::MorphTargetWeights(_) => panic!("nothing morphs"),
        };
        let times: Vec<f64> = reader.read_inputs().unwrap().map(f64::from).collect();
        assert!(times.len() == values.len() && times.is_sorted_by(|earlier, later| earlier < later));
        let name = channel.target().node().name().unwrap().to_owned();
        ((name, channel.target().property() as u8), times.into_iter().zip(values).collect())
    };
    channels.map(read).collect()
}

#[test]
fn the_exported_model_moves_as_the_run_did_and_a_resume_gives_the_same_bytes() {
    let lab = Lab::new();
    let report = lab.run(&level(), &["--export", "gltf", "--checkpoint-every", "25"]);
    let bytes = lab.read("out/scene.glb");
    let model = Gltf::from_slice(&bytes).unwrap();
    let channels = channels(&model);
    let keys = |name: &str, property: Property| &channels[&(name.to_owned(), property as u8)];
    let point = |value: &[f32]| Vec3::from_slice(value).as_dvec3();
    let turn = |value: &[f32]| Quat::from_slice(value).as_dquat();
    assert!(channels.keys().all(|(name, _)| name != "shed" && name != "terrain"));

    let states: Vec<&Value> = samples(&report).iter().chain([&report["final"]]).collect();
    assert_eq!(keys("cone", Property::Translation).len(), states.len());
    for (index, state) in states.into_iter().enumerate() {
        let cone = &state["objects"]["cone"];
        assert!(point(&keys("cone", Property::Translation)[index].1).distance(vector(&cone["position"])) < 1e-5);
        assert!(turn(&keys("cone", Property::Rotation)[index].1).dot(rotation(cone)).abs() > 1.0 - 1e-6);
    }
    // What is prescribed has a key at each frame, and at the last step.
    assert_eq!(keys("boat", Property::Translation).len(), 25);
    for (time, place) in keys("boat", Property::Translation) {
        assert!((point(place).x - (1.0 + 8.0 * time * time * (3.0 - 2.0 * time))).abs() < 1e-5);
    }
    let collected = report["events"].as_array().unwrap().iter().find(|event| event["type"] == "collect").unwrap();
    for (time, scale) in keys("coin", Property::Scale) {
        assert_eq!(scale[0] == 1.0, *time < collected["time"].as_f64().unwrap(), "at {time} s");
    }
    let target = DVec3::new(5.0, 5.0, 4.0);
    let camera = [Property::Translation, Property::Rotation].map(|property| keys("camera main", property));
    for ((time, place), (_, facing)) in camera[0].iter().zip(camera[1]) {
        let away = DQuat::from_rotation_z((90.0 * time).to_radians()) * DVec3::NEG_Y;
        assert!(point(place).distance(target + 25.0 * away) < 1e-4);
        assert!((turn(facing) * DVec3::Z).distance(away) < 1e-5 && (turn(facing) * DVec3::Y).distance(DVec3::Z) < 1e-5);
    }
    let camera = model.cameras().next().unwrap();
    let Projection::Perspective(lens) = camera.projection() else { panic!("the camera has no perspective") };
    assert!((lens.yfov().to_degrees() - 40.0).abs() < 1e-4);
    let boat = model.meshes().find(|mesh| mesh.name() == Some("boat")).unwrap().primitives().next().unwrap();
    assert_eq!(boat.material().pbr_metallic_roughness().base_color_factor(), [1.0, 0.0, 0.0, 1.0]);

    let resume = ["--resume", "out/checkpoints/000025.scree", "--out", "other", "--no-frames", "--export", "gltf"];
    lab.call(&[&["run", "scene.json"], &resume[..]].concat()).exits(0).complains(&["report.every=2"]);
    assert!(lab.read("other/scene.glb") == bytes);
}

#[test]
fn a_camera_follows_its_path_in_the_model_and_a_changing_lens_is_warned_of() {
    let lab = Lab::new();
    let path = json!([{"time": 0, "position": [0, -20, 0], "target": [0, 0, 0], "fov": 30},
        {"time": 1, "position": [0, -10, 0], "fov": 50}]);
    lab.scene("scene.json", &json!({"dt": 0.125, "steps": 8, "render": {"every": 1, "camera": {"path": path}}}));
    let run = lab.call(&["run", "scene.json", "--out", "out", "--no-frames", "--export", "gltf"]);
    run.exits(0).complains(&["camera \"main\" keeps its first lens"]);
    let channels = channels(&Gltf::from_slice(&lab.read("out/scene.glb")).unwrap());
    let keys = &channels[&("camera main".to_owned(), Property::Translation as u8)];
    assert_eq!(keys.len(), 9);
    for (time, place) in keys {
        assert!((f64::from(place[1]) - (10.0 * time - 20.0)).abs() < 1e-5, "{place:?} at {time} s");
    }
}

#[test]
fn a_node_of_an_exported_model_reads_back_where_it_stood() {
    let lab = Lab::new();
    lab.run(&level(), &["--export", "gltf", "--steps", "0"]);
    let distance = |node: &str, ray: &str| {
        let shape = json!({"type": "mesh", "file": "out/scene.glb", "node": node});
        lab.scene("part.json", &json!({"objects": [{"name": "part", "shape": shape}]}));
        lab.call(&["query", "part.json", "--ray", ray])
    };
    assert_near(&distance("shed", "8,-5,7,0,1,0").exits(0).json()["hits"][0]["distance"], &[5.0], 1e-5);
    assert_near(&distance("terrain", "5,5,10,0,0,-1").exits(0).json()["hits"][0]["distance"], &[8.5], 1e-5);
    distance("shad", "0,0,0,1,0,0").exits(2).complains(&["node", "no node called \"shad\"", "Did you mean \"shed\""]);
}

#[test]
fn the_buffer_beside_a_model_is_part_of_the_scenes_fingerprint() {
    let lab = Lab::new();
    let model = json!({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "my%20sail.bin"}]});
    lab.write("models/sail.gltf", model.to_string());
    let scene = json!({"steps": 1,
        "objects": [{"name": "sail", "shape": {"type": "mesh", "file": "models/sail.gltf", "sheet": true}}]});
    lab.refuses(&scene, &["sail.gltf has no data for buffer 0", "my sail.bin"]);
    lab.scene("scene.json", &scene);
    let fingerprint = |height: f32| {
        let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, height, 0.0];
        lab.write("models/my sail.bin", corners.map(f32::to_le_bytes).as_flattened());
        lab.call(&["accept", "scene.json"]).exits(0);
        lab.json("baselines/scene.json")["fingerprint"].as_str().unwrap().to_owned()
    };
    assert_ne!(fingerprint(2.0), fingerprint(3.0));
}

#[test]
fn an_exported_object_has_the_opacity_that_the_scene_gives_it() {
    let lab = Lab::new();
    let ball =
        |name: &str, x: f64| json!({"name": name, "shape": {"type": "sphere", "radius": 1}, "position": [x, 0, 0]});
    let scene =
        json!({"steps": 1, "objects": [ball("solid", 0.0), ball("glass", 3.0)], "render": {"opacity": {"glass": 0.5}}});
    lab.run(&scene, &["--export", "gltf"]);
    let model = Gltf::from_slice(&lab.read("out/scene.glb")).unwrap();
    let alpha_of = |name: &str| {
        let mesh = model.nodes().find(|node| node.name() == Some(name)).unwrap().mesh().unwrap();
        mesh.primitives().next().unwrap().material().pbr_metallic_roughness().base_color_factor()[3]
    };
    assert_eq!([alpha_of("solid"), alpha_of("glass")], [1.0, 0.5]);
}
