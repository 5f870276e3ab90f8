//! Loads, bulk figures, grids, wear and heaps, against theory and against sums over the exports.
//!
//! Each scene has one of every kind, so that all of them use the same shaders.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::{DMat3, DVec3};
use serde_json::{Value, json};

use crate::mechanics::{G, number, samples, vector};
use crate::support::{Lab, assert_near, numbers};

const RADIUS: f64 = 0.01;
const MASS: f64 = 2500.0 * 4.0 / 3.0 * PI * RADIUS * RADIUS * RADIUS;

fn plate(name: &str, position: [f64; 3], mut more: Value) -> Value {
    (more["name"], more["position"]) = (name.into(), json!(position));
    more["shape"] = json!({"type": "box", "size": [0.4, 0.1, 0.02]});
    more
}

fn grain(name: &str, position: [f64; 3], velocity: [f64; 3]) -> Value {
    json!({"name": name, "radius": RADIUS, "positions": [position], "velocity": velocity})
}

/// With the measures that it lacks for the common shaders, which look at nothing much.
fn completed(mut scene: Value) -> Value {
    let nook = json!({"min": [0.9, 0.9, 0.9], "max": [1, 1, 1]});
    let spares = [
        json!({"type": "load", "of": "domain.z.high"}),
        json!({"type": "surface", "of": "domain.z.high", "cell": 1}),
        json!({"type": "bulk", "region": nook}),
        json!({"type": "grid", "region": nook, "cells": [1, 1, 1]}),
        json!({"type": "heap"}),
    ];
    let measures = scene["measures"].as_array_mut().unwrap();
    for mut spare in spares {
        if measures.iter().all(|measure| measure["type"] != spare["type"]) {
            spare["name"] = format!("spare-{}", spare["type"].as_str().unwrap()).into();
            measures.push(spare);
        }
    }
    let wave = json!({"amplitude": [0.001, 0, 0], "frequency": 1});
    let belt = plate("spare", [0.7, 0.9, 0.7], json!({"oscillate": wave, "surface_velocity": [1, 0, 0]}));
    scene["objects"].as_array_mut().unwrap().push(belt);
    scene["domain"] = json!({"min": [0, 0, 0], "max": [1, 1, 1]});
    scene
}

/// The rows of a CSV file of numbers, by their columns' names. Any other cell is NaN.
pub fn table(lab: &Lab, name: &str) -> Vec<BTreeMap<String, f64>> {
    let text = lab.text(name);
    let mut lines = text.lines().map(|line| line.split(','));
    let header: Vec<String> = lines.next().unwrap().map(str::to_owned).collect();
    lines
        .map(|cells| header.iter().cloned().zip(cells.map(|cell| cell.parse().unwrap_or(f64::NAN))).collect())
        .collect()
}

/// An array of f64 in a VTK file.
fn vtk_array(lab: &Lab, file: &str, name: &str) -> Vec<f64> {
    let text = lab.text(file);
    let encoded = text.split(&format!("Name=\"{name}\"")).nth(1).unwrap().lines().nth(1).unwrap();
    let bytes = BASE64_STANDARD.decode(encoded).unwrap();
    bytes[8..].as_chunks().0.iter().map(|&number| f64::from_le_bytes(number)).collect()
}

fn a_load_has_every_blow_with_its_torque_its_peak_and_its_work() {
    let wing = plate("wing", [0.0, 0.2, 0.0], json!({}));
    let bat = plate("bat", [0.5, 0.5, 0.2], json!({"motion": "steady", "velocity": [0, 0, 1]}));
    let scene = json!({
        "steps": 30, "dt": 0.002, "gravity": [0, 0, 0], "report": {"every": 10},
        "materials": {"default": {"restitution": 1, "friction": 0, "youngs_modulus": 1e7, "poisson_ratio": 0}},
        "objects": [plate("tray", [0.5, 0.1, 0.2], json!({"children": [wing]})), bat],
        "particles": [grain("dropped", [0.6, 0.3, 0.27], [0.0, 0.0, -2.0]), grain("struck", [0.5, 0.5, 0.23], [0.0; 3])],
        "measures": [
            {"name": "tray", "type": "load", "of": "tray"},
            {"name": "late", "type": "load", "of": "tray", "from": 0.04},
            {"name": "bat", "type": "load", "of": "bat"},
        ],
        "changes": [{"when": {"of": "measures.tray.force", "min": 4}, "set": {"materials.default.friction": 0}}],
    });
    let report = Lab::new().run_with_frames(&completed(scene), &["--no-frames"]);
    let (end, impulse) = (&report["final"]["measures"], 4.0 * MASS);
    assert_near(&end["tray"]["impulse"], &[0.0, 0.0, -impulse], 0.002 * impulse);
    assert_near(&end["late"]["impulse"], &[0.0; 3], 0.0);
    // The blow falls between the second and the third sample, on the wing.
    let means: Vec<&Value> = samples(&report).iter().map(|sample| &sample["measures"]["tray"]).collect();
    let force = impulse / 0.02;
    [0, 1, 3].into_iter().for_each(|sample| assert_near(&means[sample]["force"], &[0.0; 3], 0.0));
    assert_near(&means[2]["force"], &[0.0, 0.0, -force], 0.002 * force);
    assert_near(&means[2]["torque"], &[-0.2 * force, 0.1 * force, 0.0], 0.001 * force);
    // Hertz: F = k δ^(3/2), and at the deepest the energy ⅖ k δ^(5/2) is all that the grain had.
    let stiffness = 4.0 / 3.0 * 0.5e7 * RADIUS.sqrt();
    let peak = stiffness * (2.5 * 2.0 * MASS / stiffness).powf(0.6);
    assert_near(&end["tray"]["peak_force"], &[peak], 0.02 * peak);
    // Only the mean over one step reaches that force.
    assert!(force < 4.0 && report["final"]["changes"] == json!([13]));
    assert_near(&end["tray"]["work"], &[0.0], 0.0);
    assert_near(&end["bat"]["work"], &[2.0 * MASS], 0.02 * MASS);
}

fn wear_lies_where_a_grain_has_slid_and_a_belt_does_work() {
    let scene = json!({
        "steps": 100, "dt": 0.002, "materials": {"default": {"friction": 0.3, "youngs_modulus": 1e8}},
        "objects": [
            plate("liner", [0.5, 0.2, 0.19], json!({"rotation": [180, 0, 0]})),
            plate("belt", [0.5, 0.5, 0.19], json!({"surface_velocity": [1, 0, 0]})),
        ],
        "particles": [grain("slider", [0.35, 0.205, 0.209992], [1.0, 0.0, 0.0]), grain("rider", [0.35, 0.5, 0.209992], [0.0; 3])],
        "measures": [{"name": "liner", "type": "surface", "of": "liner"}, {"name": "belt", "type": "load", "of": "belt"}],
    });
    let lab = Lab::new();
    let report = lab.run_with_frames(&completed(scene), &["--no-frames"]);
    // Until it rolls, friction takes 2/7 of the energy, over a way of 12 v² / 49 μ g.
    let (wear, way) = (MASS / 7.0 / 0.3, 12.0 / 49.0 / (0.3 * G));
    assert_near(&report["final"]["measures"]["liner"]["wear"], &[wear], 0.02 * wear);
    assert_near(&report["final"]["measures"]["belt"]["work"], &[2.0 / 7.0 * MASS], 0.01 * MASS);

    let [wears, pressures, areas, points] =
        ["wear", "pressure", "area", "Points"].map(|name| vtk_array(&lab, "out/measures/liner.vtp", name));
    assert_near(&report["final"]["measures"]["liner"]["wear"], &[wears.iter().sum()], 1e-12);
    let load: f64 = pressures.iter().zip(&areas).map(|(pressure, area)| pressure * area).sum();
    assert!((load / (MASS * G) - 1.0).abs() < 0.01, "the pressure adds up to {load} N");
    let worn = points.chunks(9).zip(&wears).filter(|(_, own)| **own > 0.01 * wear);
    for corners in worn.map(|(corners, _)| [0, 3, 6].map(|at| DVec3::from_slice(&corners[at..]))) {
        let [low, high] = [DVec3::min, DVec3::max].map(|pick| corners.into_iter().reduce(pick).unwrap());
        let is_on_track =
            low.x < 0.35 + way && high.x > 0.35 && low.y < 0.205 && high.y > 0.205 && (low.z - 0.2).abs() < 1e-9;
        assert!(is_on_track, "{corners:?}");
    }
}

/// Two kinds of grain settle in a corner and on a shelf.
fn pile() -> Value {
    let fill = json!({"min": [0, 0, 0], "max": [0.16, 0.16, 0.2]});
    let region = json!({"min": [0, 0, 0], "max": [0.12, 0.12, 0.06]});
    let mut grid = json!({"name": "cells", "type": "grid", "region": region, "cells": [2, 1, 3]});
    grid["from"] = 0.1.into();
    completed(json!({
        "steps": 150, "dt": 0.002, "substeps": 24, "report": {"every": 15}, "objects": [plate("shelf", [0.25, 0.15, 0.01], json!({}))],
        "particles": [
            {"name": "fine", "radius": 0.008, "count": 400, "fill": fill},
            {"name": "coarse", "radius": [0.01, 0.012], "count": 150, "fill": fill},
        ],
        "measures": [
            {"name": "core", "type": "bulk", "region": region}, grid,
            {"name": "floor", "type": "load", "of": "domain.z.low"}, {"name": "shelf", "type": "surface", "of": "shelf"},
        ],
    }))
}

fn bulk_figures_are_the_sums_over_the_exports_and_change_nothing() {
    let (lab, mut scene) = (Lab::new(), pile());
    // The last step then has no snapshot and follows a sample, so the final stress is that of one moment.
    scene["report"]["every"] = 149.into();
    let report = lab.run(&scene, &["--export", "csv", "--export", "contacts", "--checkpoint-every", "75"]);
    let three =
        |row: &BTreeMap<String, f64>, of: &str| DVec3::from(["x", "y", "z"].map(|axis| row[&format!("{of}{axis}")]));
    let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a.x * b, a.y * b, a.z * b);
    let size = DVec3::new(0.12, 0.12, 0.06);
    let mut grains = table(&lab, "out/particles/000150.csv");
    grains.retain(|row| three(row, "").cmplt(size).all());
    let mass_of = |row: &BTreeMap<String, f64>| MASS * (row["radius"] / RADIUS).powi(3);
    let mass: f64 = grains.iter().map(mass_of).sum();
    let mean = grains.iter().map(|row| mass_of(row) * three(row, "v")).sum::<DVec3>() / mass;
    let mut stress: DMat3 =
        grains.iter().map(|row| mass_of(row) * outer(three(row, "v") - mean, three(row, "v") - mean)).sum();
    let mut contacts = 0.0;
    for contact in table(&lab, "out/contacts/000150.csv") {
        for (id, sign) in [(contact["id"], 1.0), (contact["other_id"], -1.0)] {
            if let Some(row) = grains.iter().find(|row| row["id"] == id) {
                stress += outer(three(row, "") - three(&contact, ""), sign * three(&contact, "f"));
                contacts += 1.0;
            }
        }
    }
    let (core, stress) = (&report["final"]["measures"]["core"], stress / size.element_product());
    assert!(stress.z_axis.z > 100.0);
    (0..3).for_each(|row| assert_near(&core["stress"][row], &stress.col(row).to_array(), 1e-3 * stress.z_axis.z));
    assert_near(&core["mean_velocity"], &mean.to_array(), 1e-6);
    assert_near(&core["solid_fraction"], &[mass / 2500.0 / size.element_product()], 1e-5);
    assert_near(&core["coordination"], &[contacts / grains.len() as f64], 1e-12);
    assert_near(&core["count"]["fine"], &[grains.iter().filter(|row| row["group"] == 0.0).count() as f64], 0.0);
    assert!((number(&core["mass"]["fine"]) + number(&core["mass"]["coarse"]) - mass).abs() < 1e-5 * mass);

    let files = ["cells.vti", "cells.npy", "shelf.vtp"].map(|name| format!("out/measures/{name}"));
    let whole = files.each_ref().map(|name| lab.read(name));
    assert!(report == lab.run_with_frames(&scene, &["--no-frames", "--resume", "out/checkpoints/000075.scree"]));
    assert!(whole == files.each_ref().map(|name| lab.read(name)));
    let plain = lab.run_with_frames(&scene, &["--no-frames", "--set", "measures=[]"]);
    assert_eq!(plain["final"]["hash"], report["final"]["hash"]);
    assert_eq!(lab.list("out/measures"), [""; 0]);
}

/// A column of grains rests in one cell, and one more flies through the cell beside it for half the time.
fn a_grid_has_the_means_over_its_window() {
    let positions: Vec<[f64; 3]> = (0..4).map(|layer| [0.05, 0.05, 0.00999 + 0.01998 * f64::from(layer)]).collect();
    let scene = json!({
        "steps": 200, "dt": 0.002, "materials": {"default": {"youngs_modulus": 1e8, "friction": 0, "restitution": 0.1}}, "objects": [],
        "particles": [{"name": "column", "radius": RADIUS, "positions": positions}, grain("glider", [0.15, 0.05, 0.00999], [0.0, 0.5, 0.0])],
        "measures": [{"name": "cells", "type": "grid", "min": [0, 0, 0], "max": [0.2, 0.2, 0.1], "cells": [2, 1, 1], "from": 0.2},
                     {"name": "column", "type": "bulk", "min": [0, 0, 0], "max": [0.1, 0.2, 0.1]}],
    });
    let lab = Lab::new();
    let report = lab.run_with_frames(&completed(scene), &["--no-frames"]);
    let [solid, velocity, stress] =
        ["solid_fraction", "velocity", "stress"].map(|name| vtk_array(&lab, "out/measures/cells.vti", name));
    let (volume, one) = (0.002, MASS / 2500.0 / 0.002);
    assert_near(&json!(solid), &[4.0 * one, 0.5 * one], 0.02 * one);
    assert_near(&json!(velocity), &[0.0, 0.0, 0.0, 0.0, 0.5, 0.0], 1e-3);
    // The mean vertical stress times the volume is the sum of each weight times its height.
    let moment = MASS * G * 16.0 * RADIUS;
    let in_bulk = number(&report["final"]["measures"]["column"]["stress"][2][2]);
    assert_near(&json!([stress[8] * volume, in_bulk * volume]), &[moment; 2], 0.01 * moment);
}

fn a_heap_has_the_angle_of_its_sides_whatever_strays_and_falls() {
    let slope = 28f64.to_radians().tan();
    let sites = (0..41 * 41 * 12).map(|k| [k % 41 - 20, k / 41 % 41 - 20, k / (41 * 41)].map(f64::from));
    let cone = sites.filter(|&[x, y, z]| z + 0.5 < (20.0 - x.hypot(y)) * slope);
    let positions: Vec<[f64; 3]> =
        cone.chain([[23.0, 2.0, 0.0]]).map(|[x, y, z]| [0.5 + 0.02 * x, 0.5 + 0.02 * y, 0.01 + 0.02 * z]).collect();
    let stream: Vec<[f64; 3]> =
        (0..9).map(|k| [0.47 + 0.03 * f64::from(k % 3), 0.47 + 0.03 * f64::from(k / 3), 0.5]).collect();
    let scene = json!({
        "steps": 0, "objects": [], "measures": [{"name": "pile", "type": "heap"}],
        "particles": [{"name": "sand", "radius": RADIUS, "positions": positions}, {"name": "stream", "radius": RADIUS, "positions": stream, "velocity": [0, 0, -2]}],
    });
    let report = Lab::new().run_with_frames(&completed(scene), &["--no-frames"]);
    let pile = &report["final"]["measures"]["pile"];
    assert_near(&pile["angle"], &[28.0], 1.5);
    assert_near(&pile["height"], &[0.4 * slope], 0.02);
    assert_near(&pile["radius"], &[0.4], 0.03);
}

#[test]
fn measures_give_what_theory_and_the_exports_say() {
    a_load_has_every_blow_with_its_torque_its_peak_and_its_work();
    wear_lies_where_a_grain_has_slid_and_a_belt_does_work();
    bulk_figures_are_the_sums_over_the_exports_and_change_nothing();
    a_grid_has_the_means_over_its_window();
    a_heap_has_the_angle_of_its_sides_whatever_strays_and_falls();
}

/// A rock is thrown over flat ground, through a sensor and off the map, and another is left lying.
fn throws(as_objects: bool) -> Value {
    let net = json!({"name": "net", "shape": {"type": "box", "size": [0.1, 100, 100]}, "position": [50, 50, 50], "sensor": true});
    let mut scene = json!({
        "dt": 0.25, "steps": 60, "stop_at_rest": true, "report": {"every": 4},
        "terrain": {"heights": [[0, 0], [0, 0]], "size": [100, 100]}, "objects": [net], "particles": [],
        "measures": [{"name": "map", "type": "map", "cell": 10, "format": "asc"}, {"name": "net", "type": "barrier", "of": "net"}],
    });
    for (name, position, velocity) in
        [("thrown", [5.0, 12.0, 60.0], [40.0, 10.0, 0.0]), ("lying", [25.0, 85.0, 0.499], [0.0; 3])]
    {
        let (section, rock) = match as_objects {
            true => (
                "objects",
                json!({"name": name, "shape": {"type": "sphere", "radius": 0.5}, "position": position, "motion": "dynamic", "velocity": velocity,
                       "children": [{"name": format!("{name}-beacon"), "shape": {"type": "sphere", "radius": 0.3}, "sensor": true}]}),
            ),
            false => (
                "particles",
                json!({"name": name, "radius": 0.5, "positions": [position], "velocity": velocity, "independent": true}),
            ),
        };
        scene[section].as_array_mut().unwrap().push(rock);
    }
    scene
}

#[test]
fn a_map_and_a_barrier_see_a_rock_s_parabola_as_a_grain_and_as_an_object() {
    let mass = MASS * 50f64.powi(3);
    for as_objects in [false, true] {
        let (lab, scene) = (Lab::new(), throws(as_objects));
        let report = lab.run_with_frames(&scene, &["--no-frames", "--checkpoint-every", "6"]);
        assert_eq!(report["stopped"], "at_rest");
        let raster = |name: &str| -> Vec<f64> {
            let text = lab.text(&format!("out/measures/map/{name}.asc"));
            let rows = text.lines().rev().filter(|line| !line.starts_with(char::is_alphabetic));
            rows.flat_map(|row| row.split_whitespace().map(|cell| cell.parse::<f64>().unwrap())).collect()
        };
        let [passes, deposit, thickness, energy, speed, height] =
            ["passes", "deposit", "thickness", "energy", "speed", "height"].map(raster);
        // For each cell on the way, the first and the last time in it.
        let mut times: BTreeMap<usize, [f64; 2]> = BTreeMap::new();
        for time in (0..23_750).map(|tick| 1e-4 * f64::from(tick)) {
            let cell = ((5.0 + 40.0 * time) / 10.0) as usize + 10 * ((12.0 + 10.0 * time) / 10.0) as usize;
            times.entry(cell).or_insert([time; 2])[1] = time;
        }
        let speed_at = |time: f64| (1700.0 + (G * time).powi(2)).sqrt();
        for cell in 0..100 {
            assert_eq!(
                [passes[cell], deposit[cell]],
                [times.contains_key(&cell) || cell == 82, cell == 82].map(f64::from),
                "cell {cell}"
            );
            let Some(&[first, last]) = times.get(&cell) else { continue };
            assert_near(&json!([speed[cell], (2.0 * energy[cell] / mass).sqrt()]), &[speed_at(last); 2], 0.1);
            assert_near(&json!(height[cell]), &[60.0 - 0.5 * G * first * first], 0.4);
        }
        assert_near(&json!(thickness[82]), &[mass / 2500.0 / 100.0], 1e-6);

        let (map, net) = (&report["final"]["measures"]["map"], &report["final"]["measures"]["net"]);
        assert_eq!([&map["on_map"], &map["off_map"], &net["count"]], [1, 1, 1]);
        assert_near(&samples(&report)[1]["measures"]["map"]["max_runout"], &[1700f64.sqrt()], 0.01);
        // An object meets the net with its surface, and a grain with its centre.
        let time = (if as_objects { 44.45 } else { 44.95 }) / 40.0;
        let arrival = &table(&lab, "out/measures/net.csv")[0];
        let wanted = [time, 60.0 - 0.5 * G * time * time, -G * time, speed_at(time), 1.0];
        let found = [
            arrival["time"],
            arrival["height"],
            arrival["vz"],
            (2.0 * arrival["energy"] / mass).sqrt(),
            arrival["mass"] / mass,
        ];
        assert_near(&json!(found), &wanted, 0.05);
        assert_eq!(numbers(&net["energy_95"]), [arrival["energy"]]);
        if as_objects {
            let event = report["events"].as_array().unwrap().iter().find(|event| event["type"] == "enter").unwrap();
            assert_eq!([number(&event["energy"]), vector(&event["velocity"]).z], [arrival["energy"], arrival["vz"]]);
        }
        assert!(report == lab.run_with_frames(&scene, &["--no-frames", "--resume", "out/checkpoints/000006.scree"]));
        assert!(passes == raster("passes") && energy == raster("energy"));
    }
}

#[test]
fn figures_serve_expectations_and_mistakes_are_refused_with_their_mends() {
    let lab = Lab::new();
    let with = |key: &str, value: Value| {
        let mut scene = pile();
        scene[key] = value;
        scene
    };
    let paths = [
        "core.stress.2.2",
        "core.stress.0",
        "core.count.fine",
        "core.mixing",
        "floor.force.2",
        "cells.snapshots",
        "shelf.wear",
    ];
    let values = paths.map(|path| json!({"of": format!("measures.{path}"), "max": 1e9}));
    let mut scene = with("expect", json!({"values": values}));
    scene["check"] = json!({"tolerances": {"measures.core.stress": 1, "measures.floor": 1, "count": 1, "measures": 1}});
    lab.scene("scene.json", &scene);
    lab.call(&["inspect", "scene.json"]).exits(0);

    let mistakes = [
        (json!({"type": "load", "of": "shelv"}), "Did you mean \"shelf\""),
        (json!({"type": "load", "of": "terrain"}), "has none"),
        (json!({"type": "load"}), "no `of`"),
        (json!({"type": "load", "of": "shelf", "name": "../x"}), "names a file"),
        (json!({"type": "grid", "cells": [2, 2]}), "[20, 1, 40]"),
        (json!({"type": "grid", "cells": [2000, 2000, 2000]}), "the limit is"),
        (json!({"type": "bulk", "min": [0, 0, 1], "max": [1, 1, 1]}), "above `min`"),
        (json!({"type": "heap", "from": 1}), "each sample's moment"),
        (json!({"type": "heap", "of": "fines"}), "Did you mean \"fine\""),
        (json!({"type": "map"}), "no `terrain`"),
        (json!({"type": "surface", "of": "shelf", "cell": 1e-6}), "m or more"),
    ];
    for (mut measure, words) in mistakes {
        measure.as_object_mut().unwrap().entry("name").or_insert("m".into());
        lab.refuses(&with("measures", json!([measure])), &["measures", words]);
    }
}

#[test]
fn a_boulder_does_not_drown_the_load_and_the_wear_of_a_small_grain() {
    let small = json!({"name": "small", "radius": 0.001, "positions": [[0.3, 0.1, 0.211]], "velocity": [0.3, 0, 0]});
    let scene = json!({
        "steps": 8, "report": {"every": 4}, "objects": [plate("tray", [0.3, 0.1, 0.2], json!({}))],
        "particles": [small, {"name": "boulder", "radius": 0.1, "positions": [[0.3, 0.6, 0.1]]}],
        "measures": [{"name": "load", "type": "load", "of": "tray"}, {"name": "wear", "type": "surface", "of": "tray"}],
    });
    let end = &Lab::new().run_with_frames(&completed(scene), &["--no-frames"])["final"]["measures"];
    let weight = 1e-3 * MASS * G;
    assert_near(&end["load"]["force"][2], &[-weight], 0.01 * weight);
    // It slides until it rolls, and its point of contact slips by v² / 7 μ g until then.
    let wear = weight * 0.09 / (3.5 * G);
    assert_near(&end["wear"]["wear"], &[wear], 0.1 * wear);
}

#[test]
fn a_measure_that_would_read_zero_says_why() {
    let lab = Lab::new();
    let rock =
        json!({"name": "rock", "shape": {"type": "sphere", "radius": 0.1}, "motion": "dynamic", "reports_with": []});
    let mut scene = json!({
        "domain": {"min": [-1, -1, -1], "max": [1, 1, 1], "sides": {"x": "periodic"}},
        "objects": [plate("fence", [0.0, 0.0, -0.5], json!({"meets_particles": false})), rock],
        "particles": [{"name": "sand", "radius": RADIUS, "count": 1, "fill": {"min": [0.5, 0.5, 0.5], "max": [1, 1, 1]}}],
        "measures": [
            {"name": "fence", "type": "barrier", "of": "fence", "from": 100},
            {"name": "box", "type": "bulk", "min": [0.5, 0, 0], "max": [1.5, 1, 1]},
        ],
    });
    lab.scene("scene.json", &scene);
    let reasons = ["gathers nothing", "counts no particles", "counts no objects", "past a periodic side"];
    lab.call(&["inspect", "scene.json"]).exits(0).complains(&reasons);
    scene["particles"][0]["count"] = 0.into();
    lab.refuses(&scene, &["measures.box", "have none"]);
}

#[test]
fn in_2d_a_rock_s_height_does_not_move_it_on_the_map() {
    let lab = Lab::new();
    lab.write("profile.asc", "ncols 3\nnrows 1\nxllcenter 500000\nyllcenter 4000000\ncellsize 10\n0 0 0\n");
    let scene = json!({"dimensions": 2, "steps": 20, "terrain": {"file": "profile.asc"},
        "objects": [{"name": "net", "shape": {"type": "rect", "size": [0.1, 20]}, "position": [5, 10], "sensor": true},
                    {"name": "rock", "shape": {"type": "circle", "radius": 0.5}, "position": [4, 7], "motion": "dynamic",
                     "velocity": [20, 0]}],
        "measures": [{"name": "net", "type": "barrier", "of": "net"}]});
    lab.run(&scene, &[]);
    let arrival = &table(&lab, "out/measures/net.csv")[0];
    assert_near(&json!([arrival["map_x"], arrival["map_y"]]), &[500_000.0 + arrival["x"], 4_000_000.0], 1e-6);
}

/// It arrived at whichever rebuild of the lists first found it near the sensor's surface.
#[test]
fn a_rock_that_starts_deep_inside_a_barrier_arrives_at_once() {
    let corners: Vec<[i32; 3]> = (0..8).map(|k| [k & 1, k >> 1 & 1, k >> 2].map(|bit| 8 * bit - 4)).collect();
    let shapes = [json!({"type": "box", "size": [8, 8, 8]}), json!({"type": "hull", "points": corners})];
    let lab = Lab::new();
    let sensor = |k: usize| json!({"name": format!("net{k}"), "shape": shapes[k], "sensor": true});
    let barrier = |k: usize| json!({"name": format!("b{k}"), "type": "barrier", "of": format!("net{k}")});
    let rock = json!({"name": "rock", "radius": 0.2, "positions": [[0, 0, 1]], "velocity": [10, 0, 0]});
    let scene = json!({"steps": 100, "gravity": [0, 0, 0], "objects": [sensor(0), sensor(1)], "particles": [rock],
                       "measures": [barrier(0), barrier(1)]});
    lab.run(&scene, &[]);
    for file in ["out/measures/b0.csv", "out/measures/b1.csv"] {
        let arrivals: Vec<_> = table(&lab, file).iter().map(|arrival| (arrival["time"], arrival["speed"])).collect();
        assert_eq!(arrivals, [(0.0, 10.0)], "{file}");
    }
}
