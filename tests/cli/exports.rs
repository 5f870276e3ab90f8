//! Exports, as NumPy and VTK read them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::python;
use crate::support::{Lab, assert_holds, assert_near, numbers};

const ODD_NAME: &str = "=cmd|'<ä>', \"x\"";

fn scene() -> Value {
    json!({
        "steps": 25, "report": {"every": 10},
        "terrain": {"heights": [[0, 0, null], [0, 0, 0]], "size": [4, 2], "origin": [-1, -1]},
        "objects": [
            {"name": ODD_NAME, "shape": {"type": "box", "size": [1, 0.5, 0.2]}, "position": [0, 0, 0.11],
             "motion": "dynamic"},
        ],
        "particles": [
            {"name": "a", "radius": 0.1, "positions": [[0, 0, 2], [0.5, 0, 2]], "velocity": [0.1, 0, 0]},
            {"name": "b", "radius": 0.05, "positions": [[0, 0.5, 3]], "spin": [0, 0, 2]},
        ],
    })
}

fn read(lab: &Lab, files: &[&str]) -> Value {
    python::script(lab, "read_exports.py", files)
}

#[test]
fn numpy_and_vtk_read_the_same_particles_as_the_report_sums_up() {
    let lab = Lab::new();
    let report = lab.run(&scene(), &["--export", "csv", "--export", "npy", "--export", "vtk"]);
    let files =
        ["particles/000025.csv", "particles/000025.npy", "vtk/particles.pvd", "vtk/objects.pvd", "vtk/terrain.vtp"];
    let seen = read(&lab, &files.map(|file| format!("out/{file}")).each_ref().map(String::as_str));
    let [csv, npy, particles, objects, terrain] = [0, 1, 2, 3, 4].map(|index| &seen[index]);

    assert_eq!((&npy["id"], &npy["group"]), (&json!([0, 1, 2]), &json!([0, 0, 1])));
    assert_eq!(csv.as_object().unwrap().len(), 12);
    csv.as_object().unwrap().iter().for_each(|(column, values)| assert_near(&npy[column], &numbers(values), 0.0));
    let last = numbers(&json!([npy["x"][2], npy["y"][2], npy["z"][2]]));
    assert_near(&report["final"]["particles"]["b"]["center_of_mass"], &last, 1e-12);

    let times: Vec<&Value> = particles.as_array().unwrap().iter().map(|entry| &entry["time"]).collect();
    assert_near(&json!(times), &[0.0, 0.05, 0.1, 0.125], 1e-12);
    assert_near(&particles[3]["points"][2], &last, 0.0);
    assert_near(&particles[3]["spin"][2], &[0.0, 0.0, 2.0], 1e-6);
    assert_eq!((&particles[3]["radius"], &particles[3]["id"]), (&npy["radius"], &npy["id"]));
    assert_eq!((&particles[3]["names"], &particles[3]["cells"]), (&json!(["a", "b"]), &json!([3, 0, 0])));

    assert_eq!(objects[0]["names"], json!([ODD_NAME]));
    assert_near(&objects[0]["bounds"], &[-0.5, 0.5, -0.25, 0.25, 0.01, 0.21], 1e-12);
    assert_near(&objects[0]["area"], &[1.6], 1e-9);
    // The hole is a corner of both triangles of the eastern cell.
    assert_eq!(terrain["cells"], json!([0, 0, 2]));
    assert_near(&terrain["area"], &[4.0], 1e-9);
}

#[test]
fn vtk_reads_a_profile_and_a_step_with_no_particles() {
    let lab = Lab::new();
    let scene = json!({
        "dimensions": 2, "steps": 0, "terrain": {"heights": [1, 0, null, 0, 2], "size": 4},
        "particles": [{"name": "a", "radius": 0.1, "emit": {"region": {"min": [0, 3], "max": [2, 4]}, "rate": 10}}],
    });
    lab.run(&scene, &["--export", "vtk", "--export", "npy"]);
    let seen = read(&lab, &["out/vtk/terrain.vtp", "out/vtk/particles/000000.vtp", "out/particles/000000.npy"]);
    assert_eq!(seen[0]["cells"], json!([0, 2, 0]));
    assert_near(&seen[0]["points"][3], &[4.0, 2.0, 0.0], 0.0);
    assert_eq!((&seen[1]["points"], &seen[2]["x"]), (&json!([]), &json!([])));
}

#[test]
fn tables_of_samples_and_events_keep_names_as_text() {
    let lab = Lab::new();
    let report = lab.run(&scene(), &["--export", "csv"]);
    let mut samples = csv::Reader::from_path(lab.path("out/samples.csv")).unwrap();
    let column = samples.headers().unwrap().iter().position(|name| name == "particles.a.center_of_mass.2").unwrap();
    let heights: Vec<f64> = samples.records().map(|row| row.unwrap()[column].parse().unwrap()).collect();
    let reported = report["samples"].as_array().unwrap().iter().map(|it| &it["particles"]["a"]["center_of_mass"][2]);
    assert_near(&json!(reported.collect::<Vec<_>>()), &heights, 0.0);

    let event = csv::Reader::from_path(lab.path("out/events.csv")).unwrap().records().next().unwrap().unwrap();
    assert_eq!([&event[2], &event[3], &event[4]], ["begin", &format!("'{ODD_NAME}"), "terrain"]);
}

#[test]
fn an_exported_table_starts_another_scene_exactly() {
    let lab = Lab::new();
    lab.run(&scene(), &["--export", "csv"]);
    let table = lab.text("out/particles/000025.csv");
    assert!(table.starts_with("id,x,y,z,radius,vx,vy,vz,wx,wy,wz,group\n0,"));
    lab.write("bed.csv", &table);
    let mut again = scene();
    again["particles"] =
        json!([{"name": "a", "file": "bed.csv", "file_group": 0}, {"name": "b", "file": "bed.csv", "file_group": 1}]);
    lab.run(&again, &["--export", "csv", "--steps", "0"]);
    assert_eq!(lab.text("out/particles/000000.csv"), table);
}

#[test]
fn contacts_give_hertz_forces_and_name_their_partner() {
    let lab = Lab::new();
    let scene = json!({
        "steps": 0, "domain": {"min": [-2, -2, 0], "max": [2, 2, 2]},
        "objects": [{"name": "@wall", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [0.797, 0, 1]}],
        "particles": [{"name": "a", "radius": 0.1, "positions": [[0, 0, 1], [0.198, 0, 1], [1.5, 0, 0.099]]}],
    });
    lab.run(&scene, &["--export", "contacts"]);
    let start = ["id,other_id,object,x,y,z,nx,ny,nz,overlap,fx,fy,fz\n0,1,,", "\n1,,'@wall,", "\n2,,domain,"];
    assert_holds(&lab.text("out/contacts/000000.csv"), &start);
    let contacts = &read(&lab, &["out/contacts/000000.csv"])[0];
    assert_near(&contacts["overlap"], &[0.002, 0.001, 0.001], 1e-6);
    assert_near(&contacts["nx"], &[1.0, 1.0, 0.0], 1e-5);
    let hertz = 4.0 / 3.0 * 1e7 / (2.0 * 0.91) * 0.05f64.sqrt() * 0.002f64.powf(1.5);
    assert_near(&contacts["fx"][0], &[-hertz], 0.002 * hertz);
}

fn object_rows(lab: &Lab) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(lab.path("out/objects.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

fn cells(row: &BTreeMap<String, String>, columns: &str) -> Value {
    columns.split(',').map(|column| row[column].parse::<f64>().unwrap()).collect()
}

#[test]
fn the_table_of_objects_follows_a_thrown_rock_over_its_map_and_through_a_resume() {
    let lab = Lab::new();
    lab.write("slope.asc", "ncols 2\nnrows 2\nxllcenter 7000\nyllcenter 9000\ncellsize 20\n0 10\n0 10\n");
    let ball = json!({"type": "sphere", "radius": 0.5});
    let scene = json!({
        "dt": 0.01, "steps": 25, "gravity": [0, 0, -10], "report": {"every": 10}, "terrain": {"file": "slope.asc"},
        "objects": [
            {"name": ODD_NAME, "shape": {"type": "box", "size": [1, 2, 3]}, "position": [2, 5, 20],
             "rotation": [90, 0, 0], "motion": "dynamic", "mass": 12, "velocity": [4, 0, 0], "spin": [0, 0, 2]},
            {"name": "buoy", "shape": ball, "position": [-5, 0, 0], "vanish_at": 0.05},
        ],
    });
    lab.run(&scene, &["--export", "csv", "--checkpoint-every", "7"]);
    let rows = object_rows(&lab);
    let (buoy, rock): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row["name"] == "buoy");
    assert_eq!(buoy.len(), 1);
    assert_eq!(["motion", "mass", "energy", "height"].map(|column| buoy[0][column].as_str()), ["fixed", "", "", ""]);
    assert_eq!(Vec::from_iter(rock.iter().map(|row| &row["step"])), ["0", "10", "20", "25"]);
    for row in rock {
        assert_eq!([&row["name"], &row["motion"]], [&format!("'{ODD_NAME}"), "dynamic"]);
        let time: f64 = row["time"].parse().unwrap();
        let (x, z, speed) = (2.0 + 4.0 * time, 20.0 - 5.0 * time * time, f64::hypot(4.0, 10.0 * time));
        assert_near(&cells(row, "x,y,z,vx,vy,vz,speed"), &[x, 5.0, z, 4.0, 0.0, -10.0 * time, speed], 1e-6);
        assert_near(&cells(row, "height,map_x,map_y"), &[z - x / 2.0, 7000.0 + x, 9005.0], 1e-6);
        // It spins about its own y, where its inertia is m (1² + 3²) / 12.
        let kinetic = 6.0 * speed * speed;
        let energies = cells(row, "wz,mass,kinetic_energy,rotational_energy,energy");
        assert_near(&energies, &[2.0, 12.0, kinetic, 20.0, kinetic + 20.0], 1e-6);
        let (sin, cos) = time.sin_cos();
        assert_near(&cells(row, "qx,qy,qz,qw"), &[cos, sin, sin, cos].map(|part| part * 0.5f64.sqrt()), 1e-4);
    }

    let whole = lab.text("out/objects.csv");
    for out in ["elsewhere", "out"] {
        let resume = ["--export", "csv", "--resume", "out/checkpoints/000014.scree"];
        lab.call(&[&["run", "scene.json", "--no-frames", "--out", out], &resume[..]].concat()).exits(0);
        assert_eq!(lab.text(&format!("{out}/objects.csv")), whole);
    }
}

#[test]
fn a_body_of_two_objects_has_its_energy_in_one_row() {
    let lab = Lab::new();
    let square = json!({"type": "rect", "size": [1, 1]});
    let dumbbell = json!({"name": "left", "shape": square, "motion": "dynamic", "mass": 6, "spin": 2,
                          "children": [{"name": "right", "shape": square, "position": [2, 0]}]});
    lab.run(&json!({"dimensions": 2, "steps": 1, "gravity": [0, 0], "objects": [dumbbell]}), &["--export", "csv"]);
    let rows = object_rows(&lab);
    assert_eq!(rows.len(), 4);
    for pair in rows.chunks(2) {
        // The centre of mass is 1 m from the first square, which starts at rest. The inertia there is m (1 / 6 + 1).
        assert_near(&cells(&pair[0], "z,wz,mass,kinetic_energy,rotational_energy"), &[0.0, 2.0, 6.0, 12.0, 14.0], 1e-6);
        assert_eq!([&pair[1]["parent"], &pair[1]["mass"], &pair[1]["energy"]], ["left", "", ""]);
    }
}
