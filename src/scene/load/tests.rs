use std::path::Path;

use serde_json::json;

use crate::error::Result;
use crate::scene::Scene;
use crate::text::damage::{assert_refused, feed};

const SCENE: &str = r#"// A level
{
  "version": 1.0,
  "steps": 20.0, /* short */
  "domain": {"min": [0, 0, 0], "max": [4, 4, 4], "sides": {"z": ["wall", "open"]}},
  "terrain": {"heights": [[0, 1, null], [0, 0, 0]], "size": [4, 4]},
  "objects": [
    {"name": "gate.a", "position": [1, 1, 2], "paint": "red",
     "shape": {"type": "cylinder",
               "radius": 0.5, "height": 1}},
  ],
  "particles": [{"name": "sand", "radius": [0.1, 0.2], "positions": [[3, 3, 3]]}],
}"#;

fn text() -> String {
    SCENE.replace("red", "#f00")
}

fn load(text: &str, settings: &[&str]) -> Result<Scene> {
    Scene::from_text(text, Path::new("level.json"), &settings.iter().map(|&it| it.to_owned()).collect::<Vec<_>>())
}

fn edited(old: &str, new: &str) -> Result<Scene> {
    assert!(text().contains(old));
    load(&text().replacen(old, new, 1), &[])
}

#[test]
fn comments_trailing_commas_and_whole_floats_are_accepted() {
    let scene = load(&text(), &[]).unwrap();
    assert_eq!((scene.name.as_str(), scene.steps, &scene.draft.document()["steps"]), ("level", 20, &json!(20)));
    assert_eq!(edited("\"steps\": 20.0", "\"seed\": 18446744073709551615").unwrap().seed, u64::MAX);
}

#[test]
fn mistakes_name_file_line_key_and_mend() {
    assert_refused(edited("\"steps\"", "\"setps\""), &["level.json, line 4: setps:", "Did you mean \"steps\"?"]);
    assert_refused(edited("20.0", "20.5"), &["line 4: steps: is 20.5", "a whole number"]);
    assert_refused(edited("20.0", "\"20\""), &["line 4: steps:", "Remove the quotes"]);
    assert_refused(edited("20.0", "1e12"), &["line 4: steps:", "1000000000"]);
    assert_refused(edited("\"open\"", "\"opne\""), &["line 5: domain.sides.z.1:", "Did you mean \"open\"?"]);
    assert_refused(edited("\"min\": [0, 0, 0], ", ""), &["line 5: domain.min: is missing"]);
    assert_refused(edited("[0, 0, 0]], ", "[0, true, 0]], "), &["line 6: terrain.heights.1.1: is true"]);
    assert_refused(edited("cylinder", "Cilinder"), &["line 9: objects.gate.a.shape.type:", "mean \"cylinder\"?"]);
    assert_refused(edited("\"height\"", "\"hieght\""), &["line 10: objects.gate.a.shape.hieght:", "mean \"height\"?"]);
    assert_refused(edited("0.5", "[]"), &["line 10: objects.gate.a.shape.radius: is []", "a number"]);
    assert_refused(edited("0.5", "-0.5"), &["line 10: objects.gate.a.shape.radius: is -0.5"]);
    assert_refused(edited("0.5", "1e-300"), &["radius: is 1e-300, but must be from 1e-6 to 1000000"]);
    assert_refused(load(SCENE, &[]), &["line 8: objects.gate.a.paint:", "not a colour"]);
}

#[test]
fn a_list_does_not_pass_for_an_object() {
    assert_refused(
        edited("{\"z\": [\"wall\", \"open\"]}", "[\"open\", \"open\", \"open\"]"),
        &["domain.sides", "an object"],
    );
}

#[test]
fn broken_json_is_placed() {
    assert_refused(
        edited("\"steps\": 20.0,", "\"steps\": 1,\n\"steps\": 2,"),
        &["line 5: duplicate key \"steps\"", "line 4"],
    );
    assert_refused(edited("[4, 4]", "[4 4]"), &["line 6, column", "comma"]);
    assert_refused(edited("20.0", "1e999"), &["line 4", "too large"]);
    assert_refused(load(" // nothing\n", &[]), &["empty"]);
    assert_refused(load("[1]", &[]), &["must be an object"]);
    for depth in [200, 100_000] {
        assert_refused(load(&format!("{}{}", "[".repeat(depth), "]".repeat(depth)), &[]), &["nested deeper"]);
    }
    assert_refused(load(&",".repeat(10_000_001), &[]), &["more values than the limit"]);
}

#[test]
fn the_version_is_checked_before_any_key() {
    assert_refused(load(r#"{"novelty": 1, "version": 2}"#, &[]), &["version: is 2", "later release"]);
    assert_refused(load(r#"{"novelty": 1}"#, &[]), &["version: is missing"]);
}

#[test]
fn settings_go_by_name_or_index_and_add_what_is_missing() {
    let settings = [
        "objects.gate.a.position.0=2",
        "objects.0.paint=#00f",
        "materials.sand.friction=0.25",
        "particles.sand.material=sand",
        "gravity=[0, 0, -1.0]",
        "steps=null",
    ];
    let scene = load(&text(), &settings).unwrap();
    assert_eq!((scene.listed.objects[0].start.position.x, scene.gravity.z, scene.steps), (2.0, -1.0, 600));
    assert_eq!(scene.draft.document()["objects"][0]["paint"], "#00f");
    assert_eq!(scene.materials[scene.groups[0].material].surface.friction, 0.25);
}

#[test]
fn a_setting_for_a_misspelt_material_is_warned_of() {
    let warnings = |setting| {
        load(&text(), &["materials.sand={}", "particles.sand.material=sand", setting]).unwrap().setting_warnings
    };
    assert!(
        warnings("materials.sand.friction=0.2").is_empty() && warnings("materials.default.friction=0.2").is_empty()
    );
    assert!(warnings("materials.snad.friction=0.2")[0].ends_with("made of \"snad\". Did you mean \"sand\"?"));
}

#[test]
fn a_wrong_setting_is_blamed_in_place_of_a_line() {
    let set = |setting| load(&text(), &[setting]);
    assert_refused(set("steps"), &["--set steps:", "PATH=VALUE"]);
    assert_refused(set("dt=-1"), &["level.json, --set dt=-1: dt: is -1"]);
    assert_refused(set("materials.sand.fricton=1"), &["--set materials.sand.fricton=1", "mean \"friction\"?"]);
    assert_refused(set("rendr.every=1"), &["--set rendr.every=1", "mean \"render\"?"]);
    assert_refused(set("particles.snad.radius=1"), &["no item called \"snad\"", "mean \"sand\"?"]);
    assert_refused(set("domain.max.3=1"), &["domain.max has no item \"3\""]);
    assert_refused(set("gravity.2=-1"), &["no list gravity"]);
    assert_refused(set("steps.many=1"), &["steps is 20"]);
    assert_refused(set("gravity=[0,0"), &["not JSON"]);
}

#[test]
fn the_fingerprint_follows_the_physics_alone() {
    let print = |settings: &[&str]| load(&text(), settings).unwrap().fingerprint().unwrap();
    let looks = ["steps=5", "render.every=3", "report.every=2", "description=new", "objects.0.paint=#0f0"];
    assert_eq!(print(&[]), print(&looks));
    assert_eq!(print(&["seed=1", "dt=0.01"]), print(&["dt=1e-2", "seed=1.0"]));
    assert_ne!(print(&[]), print(&["objects.0.position.2=2.0001"]));
    assert_ne!(print(&["materials.paint.friction=0.1"]), print(&["materials.paint.friction=0.2"]));
}

#[test]
fn the_fingerprint_follows_the_contents_of_files_and_not_their_names() {
    let folder = tempfile::tempdir().unwrap();
    let print = |name: &str, table: &str| {
        std::fs::write(folder.path().join(name), table).unwrap();
        let text = json!({"version": 1, "particles": [{"name": "bed", "radius": 1, "file": name}]}).to_string();
        let scene = Scene::from_text(&text, &folder.path().join("level.json"), &[]).unwrap();
        assert_eq!(scene.inputs(), [folder.path().join("level.json"), folder.path().join(name)]);
        scene.fingerprint().unwrap()
    };
    assert_eq!(print("a.csv", "x,y,z\n1,2,3"), print("b.csv", "x,y,z\n1,2,3"));
    assert_ne!(print("a.csv", "x,y,z\n1,2,3"), print("a.csv", "x,y,z\n1,2,4"));
}

#[test]
fn damaged_scenes_and_settings_load_or_name_the_file() {
    let check = |loaded: Result<Scene>| {
        assert!(loaded.as_ref().err().is_none_or(|error| error.to_string().starts_with("level.json, ")), "{loaded:?}");
    };
    feed(text().as_bytes(), 1500, |bytes| check(load(&String::from_utf8_lossy(&bytes), &[])));
    feed(b"objects.gate.a.position.0=2", 500, |bytes| check(load(&text(), &[&String::from_utf8_lossy(&bytes)])));
}
