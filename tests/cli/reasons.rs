//! What a failed check, a diff or an expectation gives as its reason, its cause and its picture.

use glam::DVec3;
use serde_json::{Value, json};

use crate::samples::{harbour, with};
use crate::support::{Lab, assert_holds};

const CUBE: &str = "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
                    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

fn ball(name: &str, radius: f64, position: [f64; 3], more: Value) -> Value {
    with(json!({"name": name, "shape": {"type": "sphere", "radius": radius}, "position": position}), more)
}

fn coin(name: &str, position: [f64; 3]) -> Value {
    ball(name, 0.25, position, json!({"collectable": true}))
}

/// A ball of radius 0.5 that goes along x at 2 m/s for 8 s.
fn boat(y: f64) -> Value {
    json!({"name": "boat", "shape": {"type": "sphere", "radius": 0.5},
           "path": [{"time": 0, "position": [0, y, 1]}, {"time": 8, "position": [16, y, 1]}]})
}

fn level(objects: Vec<Value>) -> Value {
    json!({"dt": 0.05, "steps": 160, "render": {"size": [96, 54], "quality": "draft"}, "objects": objects})
}

/// The lines that `check` prints about `level.json`, when its baseline is that of `old`.
fn account(lab: &Lab, old: &Value, new: &Value) -> Vec<String> {
    lab.scene("level.json", old);
    lab.call(&["accept", "level.json"]).exits(0);
    lab.scene("level.json", new);
    failing_check(lab)
}

fn failing_check(lab: &Lab) -> Vec<String> {
    lab.call(&["check", "level.json"]).exits(1).stdout.lines().skip(1).map(|line| line.trim().to_owned()).collect()
}

fn failed_expectations(scene: Value, expect: Value) -> Vec<String> {
    let lab = Lab::new();
    lab.scene("scene.json", &with(scene, json!({"expect": expect})));
    let printed = lab.call(&["run", "scene.json", "--no-frames"]).exits(1).stdout;
    printed.lines().filter_map(|line| line.strip_prefix("FAILED: ")).map(str::to_owned).collect()
}

/// The distance and the time in "… was 0.4 m, at 6.03 s".
fn nearest_in(sentence: &str) -> [f64; 2] {
    let (_, figures) = sentence.rsplit_once(" was ").unwrap_or_else(|| panic!("{sentence}"));
    let words: Vec<&str> = figures.split(' ').collect();
    [words[0], words[3]].map(|word| word.parse().unwrap_or_else(|_| panic!("{sentence}")))
}

#[test]
fn each_lost_pickup_has_its_reason_and_the_changed_keys_are_named() {
    let names = ["moved", "choosy", "late", "stolen", "removed", "solid"];
    let coins = names.iter().zip(1..).map(|(name, place)| coin(name, [2.0 * f64::from(place), 0.0, 1.0]));
    let mut objects: Vec<Value> = [boat(0.0)].into_iter().chain(coins).collect();
    let old = level(objects.clone());
    // The nearest moment lies between two steps.
    objects[1]["position"] = json!([12.06, 1.15, 1]);
    objects[2]["ignores"] = json!(["boat"]);
    objects[3]["appear_at"] = 4.into();
    objects[5] = json!({"name": "rival", "shape": {"type": "sphere", "radius": 0.5},
                        "path": [{"time": 0, "position": [8, 2.75, 1]}, {"time": 2, "position": [8, -1.25, 1]}]});
    objects[6]["collectable"] = false.into();
    let lab = Lab::new();
    let lines = account(&lab, &old, &level(objects));
    let wanted = [
        "moved is no longer collected: boat's nearest was 0.4 m, at 6.03 s (before, boat collected it at 0.625 s)",
        "stolen is collected by rival instead of boat, at 1 s",
        "choosy is no longer collected: `collides_with` or `ignores` lets boat pass through it",
        "late is no longer collected: it appears only at 4 s, and boat's nearest was 1.25 m, at 4 s",
        "removed is no longer collected: it is no longer in the scene",
        "solid is no longer collected: it is not collectable now",
    ];
    lines.iter().zip(wanted).for_each(|(line, wanted)| assert!(line.starts_with(wanted), "{lines:#?}"));
    let cause =
        "level.json has changed in objects.choosy, objects.late, objects.moved, objects.removed, objects.rival and 1";
    assert_holds(&lines.join("\n"), &[cause]);
}

#[test]
fn a_changed_terrain_or_mesh_is_named_by_its_file_in_check_and_in_diff() {
    let ground =
        |east: f64| format!("ncols 3\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 10\n0 0 {east}\n0 0 {east}\n");
    let lab = Lab::new();
    lab.write("maps/ground.asc", ground(0.0));
    lab.write("cube.obj", CUBE);
    let mut player = ball("player", 0.5, [1.0, 5.0, 0.5], json!({"motion": "dynamic", "velocity": [3, 0, 0]}));
    player["spin"] = json!([0, 6, 0]);
    let kite = json!({"name": "kite", "shape": {"type": "mesh", "file": "cube.obj"},
                      "path": [{"time": 0, "position": [0, 5, 20]}, {"time": 8, "position": [16, 5, 20]}]});
    let objects = vec![player, kite, coin("coin-7", [18.0, 5.0, 0.5]), coin("star", [8.0, 5.0, 21.0])];
    lab.scene("level.json", &with(level(objects), json!({"terrain": {"file": "maps/ground.asc"}})));
    lab.call(&["accept", "level.json"]).exits(0);

    lab.write("maps/ground.asc", ground(4.0));
    let lines = failing_check(&lab);
    assert_holds(&lines[0], &["coin-7 is no longer collected: it is under the terrain, and player's nearest was"]);
    assert_holds(&lines.join("\n"), &["\nmaps/ground.asc has changed. If that is meant"]);
    lab.call(&["diff", "baselines/level.json", "out/check/level"]).exits(1).prints(&[
        "coin-7 is no longer collected: it is under the terrain, and in the samples their centres are nearest",
        "\nmaps/ground.asc has changed\n",
    ]);

    lab.write("maps/ground.asc", ground(0.0));
    lab.write("cube.obj", CUBE.replace("1 1\nv", "1 0.5\nv").replace("1 1\nf", "1 0.5\nf"));
    let lines = failing_check(&lab);
    assert_holds(&lines[0], &["star is no longer collected: kite's nearest was 0.25 m"]);
    assert_holds(&lines.join("\n"), &["\ncube.obj has changed. If that is meant"]);
}

#[test]
fn the_nearest_of_a_thrown_ball_is_that_of_its_parabola() {
    let target = DVec3::new(7.0, 1.0, 4.0);
    let gap = |time: f64| DVec3::new(8.0 * time, 0.0, 6.0 * time - 5.0 * time * time).distance(target) - 0.75;
    let nearest_of = |count: u32| {
        let times = (0..=count).map(|index| 2.0 * f64::from(index) / f64::from(count));
        times.map(|time| [gap(time), time]).min_by(|a, b| a[0].total_cmp(&b[0])).unwrap()
    };
    let thrown = ball("shot", 0.5, [0.0; 3], json!({"motion": "dynamic", "velocity": [8, 0, 6]}));
    let scene = json!({"dt": 0.01, "steps": 200, "gravity": [0, 0, -10], "report": {"every": 25},
                       "objects": [thrown, coin("coin", target.into())]});
    let expect = json!({"collects": [{"a": "shot", "b": "coin"}]});
    let sentence = &failed_expectations(scene.clone(), expect.clone())[0];
    assert_holds(sentence, &["shot should collect coin, but never does: shot's nearest was"]);
    let (found, wanted) = (nearest_in(sentence), nearest_of(200_000));
    assert!((found[0] - wanted[0]).abs() < 1e-3 && (found[1] - wanted[1]).abs() < 3e-3, "{found:?}, not {wanted:?}");

    // A scene with particles is not run again, so only its eight samples can be searched.
    let grain = json!({"particles": [{"name": "grain", "radius": 0.5, "positions": [[0, 50, 0]], "fixed": true}]});
    let sentence = &failed_expectations(with(scene, grain), expect)[0];
    assert_holds(sentence, &["shot's nearest in the samples was"]);
    let (found, wanted) = (nearest_in(sentence), nearest_of(8));
    assert!((found[0] - wanted[0]).abs() < 1e-3 && found[1] == wanted[1], "{found:?}, not {wanted:?}");
}

#[test]
fn failed_expectations_give_the_same_reasons() {
    let rock = |name: &str, x: f64, y: f64| ball(name, 1.0, [x, y, 1.0], json!({"tags": ["rocks"]}));
    let objects = vec![
        boat(0.0),
        rock("near", 10.0, 2.0),
        rock("far", 3.0, -4.0),
        coin("buried", [4.0, 0.0, -1.0]),
        coin("high", [14.0, 0.0, 3.0]),
    ];
    let terrain = json!({"heights": [[0, 0.3, 0], [0, 0.3, 0]], "size": [24, 12], "origin": [-6, -6]});
    let touches =
        json!([{"a": "rocks", "b": "boat"}, {"a": "boat", "b": "near", "until": 4.25}, {"a": "boat", "b": "terrain"}]);
    let found = failed_expectations(
        with(level(objects), json!({"terrain": terrain})),
        json!({"touches": touches, "all_collected": true}),
    );
    let wanted = [
        "rocks should touch boat, but never does: boat's nearest to near was 0.5 m, at 5 s",
        "boat should touch near by 4.25 s, but never does: boat's nearest was 1 m, at 4.25 s",
        "boat should touch terrain, but never does: boat's nearest was 0.2 m, at 3 s",
        "everything should be collected, but nothing collects buried and high: buried is under the terrain, and boat's \
         nearest to buried was 1.25 m, at 2 s; boat's nearest to high was 1.25 m, at 7 s",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn rounding_is_no_finding_beside_a_real_change_but_still_fails_alone() {
    let lab = Lab::new();
    let mut report = lab.run(&harbour(0.0), &[]);
    for event in report["events"].as_array_mut().unwrap() {
        event["time"] = (event["time"].as_f64().unwrap() + 1e-14).into();
        event["depth"] = (event["depth"].as_f64().unwrap() + 4e-17).into();
    }
    lab.write("noisy.json", report.to_string());
    let alone = lab.call(&["diff", "out", "noisy.json"]).exits(1).stdout;
    assert_eq!(alone, "figures differ only by rounding, first at 0.74 s. `check.tolerances` can allow that\n");
    report["events"][2]["time"] = 1.9.into();
    lab.write("later.json", report.to_string());
    let printed = lab.call(&["diff", "out", "later.json", "--json"]).exits(1).json();
    assert_eq!(printed["findings"], json!(["boat leaves gate at 1.9 s instead of 1.8 s"]));
    assert_holds(printed["first_event"].as_str().unwrap(), &["exit of gate and boat"]);
}

#[test]
fn the_frame_labels_the_named_objects_among_hundreds_at_their_nearest_moment() {
    // Seen from above at 20 pixels a metre, with x = 8 in the middle.
    let camera = json!({"orthographic": true, "position": [8, 0, 50], "target": [8, 0, 0], "height": 10});
    let scene = |coin_y: f64| {
        let pebble = |index: u32| {
            let position = [f64::from(index % 20) * 0.8, f64::from(index / 20) * 0.8 - 4.0, -1.0];
            ball(&format!("pebble-{index}"), 0.2, position, json!({"paint": "#808080"}))
        };
        let players = [with(boat(0.0), json!({"paint": "#0000ff"})), coin("coin", [3.0, coin_y, 1.0])];
        let render = json!({"size": [400, 200], "quality": "draft", "camera": camera});
        with(level((0..200).map(pebble).chain(players).collect()), json!({"render": render}))
    };
    let lab = Lab::new();
    account(&lab, &scene(0.0), &scene(-3.0));
    let frame = image::open(lab.path("out/check/level/frames/000000.png")).unwrap().into_rgb8();
    let red: Vec<_> = frame.enumerate_pixels().filter(|(.., pixel)| pixel.0 == [0xc8, 0x32, 0x3c]).collect();
    // The boat is nearest at x = 3, which is pixel 100. Its label stands over row 100, and the coin's over row 160.
    let count_over =
        |row: u32| red.iter().filter(|(x, y, _)| x.abs_diff(100) < 25 && (row - 40..=row + 3).contains(y)).count();
    let [of_boat, of_coin] = [100, 160].map(count_over);
    assert!(of_boat > 80 && of_coin > 80 && of_boat + of_coin == red.len(), "{of_boat}, {of_coin} of {}", red.len());
}
