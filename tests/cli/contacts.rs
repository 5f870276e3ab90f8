//! `scree contacts`, the shapes that it reads, and the vertex test.

use serde_json::{Value, json};

use crate::support::{Done, Lab, assert_near, numbers};

// A unit cube about the origin, an overlapping one that is shifted along x, and the faces of either.
const CUBE: &str =
    "v -.5 -.5 -.5\nv .5 -.5 -.5\nv .5 .5 -.5\nv -.5 .5 -.5\nv -.5 -.5 .5\nv .5 -.5 .5\nv .5 .5 .5\nv -.5 .5 .5\n";
const SHIFTED: &str =
    "v 0 -.5 -.5\nv 1 -.5 -.5\nv 1 .5 -.5\nv 0 .5 -.5\nv 0 -.5 .5\nv 1 -.5 .5\nv 1 .5 .5\nv 0 .5 .5\n";
const FACES: &str = "f -5 -6 -7 -8\nf -4 -3 -2 -1\nf -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 -1\n";

fn object(name: &str, shape: Value, position: &[f64]) -> Value {
    json!({"name": name, "shape": shape, "position": position})
}

fn ball(radius: f64) -> Value {
    json!({"type": "sphere", "radius": radius})
}

fn block(size: &[f64]) -> Value {
    json!({"type": "box", "size": size})
}

fn contacts(lab: &Lab, scene: &Value, args: &[&str]) -> Vec<Value> {
    lab.scene("scene.json", scene);
    lab.call(&[&["contacts", "scene.json"], args].concat()).exits(0).json()["contacts"].as_array().unwrap().clone()
}

fn names(contacts: &[Value]) -> Vec<String> {
    let name = |value: &Value| value.as_str().unwrap().to_owned();
    contacts.iter().map(|contact| format!("{} {}", name(&contact["a"]), name(&contact["b"]))).collect()
}

fn hits(contacts: &[Value]) -> Vec<bool> {
    contacts.iter().map(|contact| contact["vertex_hit"].as_bool().unwrap()).collect()
}

#[test]
fn pairs_are_named_and_ordered_as_events_are_without_a_device() {
    let lab = Lab::new();
    let scene = json!({
    "domain": {"min": [0, 0, -1], "max": [9, 9, 9]}, "terrain": {"heights": [[0, 0], [0, 0]], "size": [9, 9]},
    "objects": [
        object("crate", block(&[1.0, 1.0, 1.0]), &[0.4, 3.0, 0.5]),
        object("ball", ball(0.5), &[1.7, 3.0, 0.9]),
        {"name": "zone", "shape": ball(1.0), "position": [2.95, 3, 0.9], "sensor": true},
        {"name": "later", "shape": ball(1.0), "position": [1, 3, 1], "appear_at": 1},
    ]});
    lab.scene("scene.json", &scene);
    let mut command = lab.command(&["contacts", "scene.json"]);
    let listing = Done::of(command.env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none").output().unwrap());
    let touching = listing.exits(0).json()["contacts"].as_array().unwrap().clone();
    assert_eq!(names(&touching), ["crate domain", "crate terrain", "zone ball", "zone terrain"]);
    assert_eq!(touching[1]["distance"], 0.0);
    let wanted = json!({"a": "zone", "b": "ball", "distance": -0.25, "normal": [-1.0, 0.0, 0.0],
                        "point_a": [1.95, 3.0, 0.9], "point_b": [2.2, 3.0, 0.9]});
    assert_eq!(touching[2], wanted);
    let near = contacts(&lab, &scene, &["--within", "0.35"]);
    assert_eq!((near.len(), names(&near)[0].as_str(), &near[0]["distance"]), (5, "ball crate", &json!(0.3)));
    lab.call(&["contacts", "scene.json", "--within", "-1"]).exits(2).complains(&["--within", "0 or more"]);
}

#[test]
fn a_2d_scene_has_two_numbers_and_moves_in_the_plane() {
    let scene = json!({"dimensions": 2, "terrain": {"heights": [[0, 0]], "size": [20]}, "objects": [
        object("a", json!({"type": "rect", "size": [4, 2], "thickness": 0.01}), &[5.0, 3.0]),
        object("b", json!({"type": "circle", "radius": 0.25}), &[5.5, 3.5]),
        object("c", json!({"type": "hull", "points": [[0, -1], [1, 1], [-1, 1], [0, 0]]}), &[10.0, 0.9]),
        object("d", json!({"type": "tube", "radius": 1, "wall": 0.1}), &[15.0, 3.0]),
        object("e", json!({"type": "rect", "size": [1.6, 1.4]}), &[15.0, 3.0]),
    ]});
    let found = contacts(&Lab::new(), &scene, &["--vertices", "0"]);
    assert_eq!((names(&found), hits(&found)), (["a b", "c terrain", "d e"].map(String::from).into(), vec![true; 3]));
    assert_near(&found[0]["normal"], &[0.0, 1.0], 0.0);
    assert_near(&found[1]["point_a"], &[10.0, -0.1], 1e-9);
    for (contact, wanted) in found.iter().zip([-0.75, -0.1, 1.0 - 1.13f64.sqrt()]) {
        assert_near(&contact["distance"], &[wanted], 1e-7);
    }
}

#[test]
fn a_model_is_turned_upright_scaled_and_centred() {
    let lab = Lab::new();
    lab.write("models/spike.OBJ", "v 0 0 0\nv 100 0 0\nv 0 0 100\nv 0 400 0\nf 1 2 3\nf 1 2 4\nf 2 3 4\nf 1 3 4\n");
    for (keys, tip) in [
        (json!({"type": "mesh", "scale": 0.01, "up": "y"}), [0.0, 0.0, 4.0]),
        (json!({"type": "hull", "scale": [0.01, 0.01, 0.02], "up": "y"}), [0.0, 0.0, 8.0]),
        (json!({"type": "mesh", "scale": 0.01, "centered": true}), [-0.5, -2.0, 0.5]),
    ] {
        let mut shape = keys;
        shape["file"] = "models/spike.OBJ".into();
        let roof = object("roof", block(&[99.0, 99.0, 2.0]), &[0.0, 0.0, 11.0]);
        let found = contacts(&lab, &json!({"objects": [object("model", shape, &[0.0; 3]), roof]}), &["--within", "20"]);
        assert_near(&found[0]["point_a"], &tip, 1e-9);
    }
}

#[test]
fn a_wrong_shape_is_refused_with_its_key_and_the_mend() {
    let lab = Lab::new();
    lab.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    lab.write("cube.obj", [CUBE, FACES].concat());
    lab.write("cloud.obj", CUBE);
    for (shape, words) in [
        (json!({"type": "sphere", "radius": 1, "height": 2}), &["shape.height", "takes `radius`"][..]),
        (json!({"type": "sphere", "radius": -1}), &["shape.radius", "above 0"]),
        (json!({"type": "capsule", "radius": 1}), &["needs `height`"]),
        (json!({"type": "cylinder", "radius_bottom": 0, "radius_top": 0, "height": 1}), &["radius_top", "above 0"]),
        (json!({"type": "cylinder", "radius": 1, "radius_top": 2, "height": 1}), &["shape.radius", "beside"]),
        (json!({"type": "box", "size": [1, 0, 1]}), &["shape.size", "above 0"]),
        (json!({"type": "rect", "size": [1, 1]}), &["2D shape", "\"box\""]),
        (json!({"type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]}), &["points", "one plane"]),
        (json!({"type": "mesh", "file": "bad.obj"}), &["shape.file", "bad.obj line 2"]),
        (json!({"type": "mesh", "file": "gone.stl"}), &["gone.stl", "no such file"]),
        (json!({"type": "mesh", "file": "model.fbx"}), &[".obj, .stl, .ply, .glb or .gltf"]),
        (json!({"type": "mesh", "file": "cloud.obj"}), &["no face", "hull"]),
        (json!({"type": "mesh", "file": "cube.obj", "scale": 1e300}), &["`scale`"]),
    ] {
        lab.scene("scene.json", &json!({"objects": [object("thing", shape, &[0.0; 3])]}));
        lab.call(&["contacts", "scene.json"]).exits(2).complains(&["scene.json"]).complains(words);
    }
}

#[test]
fn an_open_mesh_is_a_sheet_with_a_warning_unless_it_is_meant() {
    let lab = Lab::new();
    lab.write("cube.obj", [CUBE, FACES].concat());
    lab.write("cup.obj", [CUBE, &FACES.replace("f -4 -3 -2 -1\n", "")].concat());
    let scene = |file: &str, sheet: Value| {
        let shape = json!({"type": "mesh", "file": file, "sheet": sheet});
        let (first, second) = (object("a", shape.clone(), &[0.0; 3]), object("b", shape, &[5.0, 0.0, 0.0]));
        json!({"objects": [first, second, object("pea", ball(0.1), &[0.0; 3])]})
    };
    for (file, sheet, touches, warnings) in [
        ("cube.obj", Value::Null, 1, 0),
        ("cube.obj", true.into(), 0, 0),
        ("cup.obj", true.into(), 0, 0),
        ("cup.obj", Value::Null, 0, 1),
    ] {
        assert_eq!(contacts(&lab, &scene(file, sheet), &[]).len(), touches, "{file}");
        let found = lab.call(&["inspect", "scene.json", "--json"]).exits(0).json();
        assert_eq!(found["warnings"].as_array().unwrap().len(), warnings, "{file}");
    }
    lab.call(&["inspect", "scene.json"]).complains(&["cup.obj has an open edge at", ", 0.5]", "\"sheet\": true"]);
    lab.refuses(&scene("cup.obj", false.into()), &["shape.sheet", "open edge"]);
}

/// A speck is hit exactly if the exact query, which runs on the host, finds it inside.
#[test]
fn the_device_agrees_with_the_exact_query_on_every_shape_and_the_ground() {
    let lab = Lab::new();
    lab.write("twins.obj", [CUBE, FACES, SHIFTED, FACES].concat());
    let shapes = [
        ball(0.8),
        block(&[1.0, 1.5, 0.7]),
        json!({"type": "capsule", "radius": 0.5, "height": 0.8}),
        json!({"type": "cylinder", "radius_bottom": 0.9, "radius_top": 0.2, "height": 1.4}),
        json!({"type": "tube", "radius_bottom": 0.2, "radius_top": 0.6, "height": 1.4, "wall": 0.3}),
        json!({"type": "hull", "points": [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]}),
        json!({"type": "mesh", "file": "twins.obj"}),
    ];
    let mut objects = Vec::new();
    for (index, shape) in shapes.into_iter().map(Some).chain([None]).enumerate() {
        let center = [5000.0 + 4.0 * index as f64, 2.0, if shape.is_some() { 9.0 } else { 0.0 }];
        objects.extend(shape.map(|shape| {
            json!({"name": format!("target{index}"), "shape": shape, "position": center, "rotation": [20, 30, 40]})
        }));
        for speck in 0..216 {
            let place = [0, 1, 2].map(|axis| center[axis] + 0.31 * f64::from(speck / [1, 6, 36][axis] % 6) - 0.78);
            objects.push(object(&format!("speck{index}-{speck}"), ball(1e-5), &place));
        }
    }
    let terrain = json!({"heights": [[0.5, -1, 0.3], [-0.4, 0.6, -0.2]], "size": [4, 4], "origin": [5026, 0]});
    let found = contacts(&lab, &json!({"terrain": terrain, "objects": objects}), &["--vertices", "0"]);
    for target in (0..7).map(|index| format!("target{index}")).chain(["terrain".to_owned()]) {
        let inside: Vec<Value> = found.iter().filter(|contact| contact["b"] == target.as_str()).cloned().collect();
        assert!((20..190).contains(&inside.len()), "{target} holds {}", inside.len());
        assert!(hits(&inside).iter().all(|&hit| hit), "{target}");
    }
}

/// Each ball dips into its target between its six corners, which all lie outside.
#[test]
fn a_graze_between_samples_is_missed_until_the_level_is_raised() {
    let lab = Lab::new();
    lab.write("cube.obj", [CUBE, FACES].concat());
    let turned = |name: &str, position: [f64; 3]| json!({"name": name, "shape": ball(1.0), "position": position, "rotation": [45, 35, 0]});
    let scene = json!({
    "domain": {"min": [0, 0, -9], "max": [60, 20, 20.9]}, "terrain": {"heights": [[0, 0], [0, 0]], "size": [60, 20]},
    "objects": [
        turned("a", [3.0, 3.0, 0.9]), turned("b", [3.0, 3.0, 20.0]),
        turned("c", [10.0, 10.0, 12.9]), object("c-box", block(&[4.0, 4.0, 4.0]), &[10.0, 10.0, 10.0]),
        turned("d", [20.0, 10.0, 12.9]), object("d-mesh", json!({"type": "mesh", "file": "cube.obj", "scale": 4}), &[20.0, 10.0, 10.0]),
        turned("e", [30.0, 10.0, 12.9]), object("e-can", json!({"type": "cylinder", "radius": 2, "height": 4}), &[30.0, 10.0, 10.0]),
        turned("f", [40.0, 10.0, 1.1]),
    ]});
    let coarse = contacts(&lab, &scene, &["--vertices", "0", "--within", "0.2"]);
    assert_eq!(names(&coarse), ["a terrain", "b domain", "c c-box", "d d-mesh", "e e-can", "f terrain"]);
    assert_eq!(hits(&coarse), [false; 6]);
    assert!(coarse[..5].iter().all(|contact| (numbers(&contact["distance"])[0] + 0.1).abs() < 1e-9));
    assert_eq!(
        hits(&contacts(&lab, &scene, &["--vertices", "3", "--within", "0.2"])),
        [true, true, true, true, true, false]
    );
}

#[test]
fn more_samples_than_one_dispatch_takes_keep_their_pairs() {
    // Every other pair of bars overlaps by a sliver that falls between the finest samples.
    let pairs = (0..7).flat_map(|pair| {
        let (x, width) = (10.0 * f64::from(pair), if pair % 2 == 0 { 0.5 } else { 0.002 });
        let across = object(&format!("{pair}b"), block(&[width, 4.0, 0.5]), &[x + 0.0078, 0.0078, 0.1]);
        [object(&format!("{pair}a"), block(&[4.0, width, 0.5]), &[x, 0.0, 0.0]), across]
    });
    let found = contacts(&Lab::new(), &json!({"objects": pairs.collect::<Vec<_>>()}), &["--vertices", "8"]);
    assert_eq!(hits(&found), [true, false, true, false, true, false, true]);
}

#[test]
fn commands_that_need_no_particles_place_none() {
    // Only the attempt to place these particles shows that they do not fit.
    let sand = json!({"name": "sand", "radius": 0.2, "count": 100, "fill": {"min": [0, 0, 0], "max": [1, 1, 1]}});
    let balls = [object("a", ball(1.0), &[5.0, 0.0, 0.0]), object("b", ball(1.0), &[6.0, 0.0, 0.0])];
    let lab = Lab::new();
    let listed = contacts(&lab, &json!({"objects": balls, "particles": [sand]}), &[]);
    assert_eq!(names(&listed), ["a b"]);
    lab.call(&["inspect", "scene.json"]).exits(2).complains(&["particles.sand.count", "do not fit"]);

    let run = ["run", "scene.json", "--set", "particles=[]", "--steps", "0", "--no-frames", "--out", "empty"];
    lab.call(&run).exits(0);
    lab.call(&["diff", "empty", "empty", "--tolerances", "scene.json"]).exits(0);
}
