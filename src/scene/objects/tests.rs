use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use super::Motion;
use crate::scene::Scene;
use crate::scene::testing::load_in;
use crate::text::damage::assert_refused;

fn with_table(scene: Value, table: &str) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rocks.csv"), table).unwrap();
    load_in(folder.path(), scene)
}

fn rock() -> Value {
    json!({"name": "rock", "shape": {"type": "sphere", "radius": 1}, "copies": {"file": "rocks.csv"}})
}

#[test]
fn each_row_makes_a_named_and_tagged_copy_with_its_children() {
    let mut rock = rock();
    rock["children"] = json!([{"name": "moss", "shape": {"type": "box", "size": [1, 2, 3]}, "position": [1, 0, 0]}]);
    rock["copies"]["independent"] = true.into();
    (rock["motion"], rock["velocity"], rock["position"]) = (json!("dynamic"), json!([9, 0, 0]), json!([0, 0, 10]));
    let post = json!({"name": "post", "shape": {"type": "sphere", "radius": 7}});
    let scene = with_table(json!({"objects": [rock, post]}), "x,y,z,rz,vy\n1,2,3,90,4\n5,6,7,,\n").unwrap();
    let (objects, bodies) = (&scene.listed.objects, &scene.listed.bodies);
    assert_eq!(
        objects.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
        ["rock-1", "moss-1", "rock-2", "moss-2", "post"]
    );
    assert_eq!(objects[3].filters.labels, ["moss-2", "moss", "rock-2", "rock"]);
    assert!(objects[2].shape == objects[0].shape && objects[3].shape == objects[1].shape);
    assert_eq!(objects[4].shape.bounding_radius(), 7.0);
    assert!(objects[1].start.position.distance(DVec3::new(1.0, 3.0, 13.0)) < 1e-12);
    assert_eq!((objects[2].start.position, objects[2].start.rotation), (DVec3::new(5.0, 6.0, 17.0), DQuat::IDENTITY));
    let moving = |velocity: DVec3| Motion::Dynamic { velocity, spin: DVec3::ZERO };
    assert_eq!([&bodies[0].motion, &bodies[1].motion], [&moving(4.0 * DVec3::Y), &moving(9.0 * DVec3::X)]);
    assert!(!objects[1].filters.meets(&objects[2].filters) && objects[1].filters.meets(&objects[4].filters));
}

#[test]
fn a_change_reaches_every_copy_and_the_objects_after_them() {
    let mut rock = rock();
    rock["motion"] = "dynamic".into();
    let ball =
        json!({"name": "ball", "shape": {"type": "sphere", "radius": 1}, "motion": "dynamic", "force": [0, 1, 0]});
    let changes = json!([{"at": 0.1, "set": {"objects.rock.force": [5, 0, 0]}}]);
    let mut scene = with_table(json!({"objects": [rock, ball], "changes": changes}), "x,y,z\n3,0,0\n6,0,0\n").unwrap();
    scene.make_change(0, 20).unwrap();
    let forces: Vec<DVec3> = scene.listed.bodies.iter().map(|body| body.force).collect();
    assert_eq!(forces, [5.0 * DVec3::X, 5.0 * DVec3::X, DVec3::Y]);
}

#[test]
fn a_row_that_cannot_be_meant_is_refused_by_its_line() {
    let refused = |dimensions: u32, table: &str, words: &[&str]| {
        assert_refused(with_table(json!({"dimensions": dimensions, "objects": [rock()]}), table), words);
    };
    refused(3, "x,y\n1,2\n", &["copies.file", "no z column"]);
    refused(3, "x,y,z,vx\n1,2,3,0\n1,2,3,4\n", &["rocks.csv, line 3", "fixed object"]);
    refused(3, "x,y,z,qx,qy,qz,qw\n1,2,3,0,0,0,0\n", &["line 2", "no rotation"]);
    refused(3, "x,y,z,rz,qx,qy,qz,qw\n1,2,3,5,0,0,0,1\n", &["line 2", "both"]);
    refused(2, "x,y,rx\n1,2,3\n", &["line 2", "2D"]);
    refused(3, &format!("x,y,z\n{}", "1,2,3\n".repeat(100_500)), &["limit of 100000"]);
}
