//! `scree query`, against distances that follow from plane geometry.

use serde_json::{Value, json};

use crate::support::{Lab, assert_near};

fn hits(lab: &Lab, scene: &Value, args: &[&str]) -> Vec<Value> {
    lab.scene("scene.json", scene);
    lab.call(&[&["query", "scene.json"], args].concat()).exits(0).json()["hits"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_hit(hit: &Value, name: &str, distance: f64, normal: &[f64]) {
    assert_eq!(hit["name"], name, "{hit}");
    assert_near(&hit["distance"], &[distance], 1e-9);
    assert_near(&hit["normal"], normal, 1e-9);
}

#[test]
fn rays_pass_sensors_holes_and_bores_and_stop_at_solids_the_ground_and_walls() {
    let lab = Lab::new();
    lab.write("ground.asc", "ncols 3\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 8\nnodata_value -9\n0 6 -9\n0 6 6\n");
    let scene = json!({"terrain": {"file": "ground.asc"}, "domain": {"min": [0, 0, -5], "max": [16, 8, 30]},
        "objects": [
            {"name": "pipe", "shape": {"type": "tube", "radius": 1, "wall": 0.5, "height": 2}, "position": [4, 4, 10]},
            {"name": "zone", "shape": {"type": "box", "size": [8, 8, 1]}, "position": [4, 4, 15], "sensor": true},
            {"name": "later", "shape": {"type": "box", "size": [8, 8, 1]}, "position": [4, 4, 17], "appear_at": 1}]});
    lab.write(
        "rays.csv",
        "x,y,z,dx,dy,dz\n4,4,20,0,0,-3\n5.25,4,20,0,0,-1\n4,4,10,1,0,0\n5.25,4,10,1,0,0\n\
        12,4,20,0,0,-1\n-9,4,25,1,0,0\n-9,4,25,-1,0,0\n4,4,-1,0,0,1\n",
    );
    let found = hits(&lab, &scene, &["--rays", "rays.csv"]);
    assert_hit(&found[0], "terrain", 17.0, &[-0.6, 0.0, 0.8]);
    assert_near(&found[0]["point"], &[4.0, 4.0, 3.0], 1e-9);
    assert_hit(&found[1], "pipe", 9.0, &[0.0, 0.0, 1.0]);
    assert_hit(&found[2], "pipe", 1.0, &[-1.0, 0.0, 0.0]);
    // From inside the pipe's wall, through the hole, and from outside the domain.
    assert_hit(&found[3], "pipe", 0.25, &[1.0, 0.0, 0.0]);
    assert_hit(&found[4], "domain", 25.0, &[0.0, 0.0, 1.0]);
    assert_hit(&found[5], "domain", 25.0, &[-1.0, 0.0, 0.0]);
    assert_eq!(found[6], Value::Null);
    assert_hit(&found[7], "terrain", 4.0, &[-0.6, 0.0, 0.8]);
}

#[test]
fn rays_in_the_plane_meet_outlines_of_any_mesh() {
    let lab = Lab::new();
    lab.write("flat.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    let faces = "f 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\nf 4 3 2 1\n";
    lab.write("pyramid.obj", format!("v -2 -2 -1\nv 2 -2 -1\nv 2 2 -1\nv -2 2 -1\nv 0 0 1\n{faces}"));
    let shapes = [
        json!({"type": "rect", "size": [2, 2]}),
        json!({"type": "hull", "points": [[-1, -1], [1, -1], [1, 1], [-1, 1]]}),
        json!({"type": "mesh", "file": "flat.obj", "sheet": true}),
        json!({"type": "mesh", "file": "pyramid.obj"}),
    ];
    for shape in shapes {
        let scene = json!({"dimensions": 2, "terrain": {"heights": [0, 6], "size": 8},
            "objects": [{"name": "square", "shape": shape, "position": [-4, 9], "rotation": 45}]});
        let rays = ["-3.5,20,0,-1", "-4.25,9.5,0,-1", "4,9,0,-1", "-4,20,0,-1"].map(|ray| ["--ray", ray]);
        let found = hits(&lab, &scene, rays.as_flattened());
        let (corner, slant) = (2f64.sqrt(), 0.5f64.sqrt());
        assert_hit(&found[0], "square", 11.5 - corner, &[slant, slant]);
        assert_hit(&found[1], "square", 0.25 + corner, &[-slant, -slant]);
        assert_hit(&found[2], "terrain", 6.0, &[-0.6, 0.8]);
        assert_near(&found[3]["distance"], &[11.0 - corner], 1e-9);
    }
}

#[test]
fn after_some_steps_a_ray_finds_a_ball_where_it_has_fallen_to() {
    let lab = Lab::new();
    let scene = json!({"dt": 0.1, "gravity": [0, 0, -10],
        "objects": [{"name": "ball", "shape": {"type": "sphere", "radius": 1}, "motion": "dynamic"}]});
    let found = hits(&lab, &scene, &["--ray", "0.6,0,5,0,0,-1", "--steps", "10"]);
    assert_hit(&found[0], "ball", 5.0 + 5.0 - 0.8, &[0.6, 0.0, 0.8]);
}

#[test]
fn a_faulty_ray_is_refused_with_its_place() {
    let lab = Lab::new();
    lab.scene("scene.json", &json!({}));
    lab.write("still.csv", "x,y,z,dx,dy,dz\n0,0,0,1,0,0\n0,0,0,0,0,0\n");
    lab.write("flat.csv", "x,y,z,dx,dy\n0,0,0,1,0\n");
    for (args, words) in [
        (["--ray", "1,2,3"], "six numbers"),
        (["--ray", "1,2,3,4"], "--ray 1,2,3,4: the ray needs six numbers"),
        (["--ray", "0,0,nan,0,0,1"], "not finite"),
        (["--rays", "still.csv"], "still.csv, line 3: the ray has no direction"),
        (["--rays", "flat.csv"], "flat.csv has no dz column"),
        (["--steps", "1"], "--ray"),
    ] {
        lab.call(&[&["query", "scene.json"], &args[..]].concat()).exits(2).complains(&[words]);
    }
}
