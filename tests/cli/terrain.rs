//! Terrain files that GDAL wrote, and maps of results that it reads.

use std::process::Command;

use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use crate::python;
use crate::support::{Done, Lab, assert_holds, assert_near, numbers};

fn inspect(lab: &Lab, scene: &Value) -> Value {
    lab.scene("scene.json", scene);
    lab.call(&["inspect", "scene.json", "--json"]).exits(0).json()
}

#[test]
fn every_layout_that_gdal_writes_gives_the_same_ground() {
    let lab = Lab::new();
    let cases = python::script(&lab, "write_terrains.py", &[]);
    assert!(cases.as_array().unwrap().len() > 120);
    for case in cases.as_array().unwrap() {
        println!("{}", case["terrain"]);
        lab.scene("scene.json", &json!({"terrain": case["terrain"]}));
        let done = lab.call(&["inspect", "scene.json", "--json"]).exits(0);
        match case["warning"].as_str() {
            Some(warning) => assert_holds(&done.stderr, &[case["terrain"]["file"].as_str().unwrap(), warning]),
            None => assert_eq!(done.stderr, ""),
        }
        let terrain = &done.json()["terrain"];
        for name in case["wkt"].as_array().into_iter().flatten() {
            assert_holds(terrain["coordinate_system"]["wkt"].as_str().unwrap(), &[name.as_str().unwrap()]);
        }
        assert_eq!(json!([terrain["columns"], terrain["rows"]]), case["shape"]);
        assert_eq!(terrain["holes"], case["holes"]);
        assert_near(&terrain["size"], &numbers(&case["size"]), case["within"].as_f64().unwrap());
        match &case["origin"] {
            Value::Null => assert_eq!(terrain["map"], Value::Null),
            origin => assert_near(&terrain["map"]["origin"], &numbers(origin), 1e-7),
        }

        let (cell, last_row) = (numbers(&terrain["cell_size"]), numbers(&terrain["rows"])[0] - 1.0);
        let probes: Vec<Vec<f64>> = case["probes"].as_array().unwrap().iter().map(numbers).collect();
        let objects = probes.iter().enumerate().map(|(index, probe)| {
            json!({"name": index.to_string(), "shape": {"type": "sphere", "radius": 1}, "above_ground": true,
                   "position": [probe[1] * cell[0], (last_row - probe[0]) * cell[1], 0]})
        });
        let placed = inspect(&lab, &json!({"terrain": case["terrain"], "objects": objects.collect::<Vec<_>>()}));
        for (index, probe) in probes.iter().enumerate() {
            assert_near(&placed["objects"][index.to_string()]["position"][2], &probe[2..], 1e-4);
        }
    }
}

#[test]
fn a_sidecar_stops_a_resume_only_if_it_changes_the_ground() {
    let lab = Lab::new();
    lab.write("dem.asc", "ncols 2\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 5\n1 2\n3 4\n");
    lab.run(&json!({"steps": 1, "terrain": {"file": "dem.asc"}}), &["--checkpoint-every", "1"]);
    let resume_beside = |item: &str| {
        lab.write(
            "dem.asc.aux.xml",
            format!(r#"<PAMDataset><PAMRasterBand band="1">{item}</PAMRasterBand></PAMDataset>"#),
        );
        lab.call(&["run", "scene.json", "--no-frames", "--out", "again", "--resume", "out/checkpoints/000001.scree"])
    };
    resume_beside(r#"<Metadata><MDI key="STATISTICS_MEAN">2.5</MDI></Metadata>"#).exits(0);
    resume_beside("<Scale>2</Scale>").exits(2).complains(&["000001.scree"]);
}

#[test]
fn a_terrain_of_4097_samples_a_side_loads() {
    let lab = Lab::new();
    let row: Vec<u8> = (0..4097u16).flat_map(u16::to_le_bytes).collect();
    lab.write("large.r16", row.repeat(4097));
    let spec = json!({"file": "large.r16", "size": [4096, 4096], "height_range": [0, 65_535]});
    let terrain = &inspect(&lab, &json!({"terrain": spec}))["terrain"];
    assert_near(&json!([terrain["columns"], terrain["rows"], terrain["max_height"]]), &[4097.0, 4097.0, 4096.0], 0.0);
}

/// Runs one of GDAL's programs in the lab's folder, and gives what it prints.
fn gdal(lab: &Lab, line: &str) -> String {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap()).args(words).current_dir(lab.path("")).output();
    Done::of(output.expect("GDAL is missing: scripts/test installs it")).exits(0).stdout
}

/// The centre and the value of each of a raster's cells as GDAL reads them, row by row from the north.
fn cells_in(lab: &Lab, file: &str) -> Vec<DVec3> {
    let cell = |line: &str| DVec3::from_slice(&Vec::from_iter(line.split(' ').map(|word| word.parse().unwrap())));
    gdal(lab, &format!("gdal_translate -q -of XYZ {file} /vsistdout/")).lines().map(cell).collect()
}

/// A raster's horizontal system in PROJ's words, but for the shift of its datum, which GDAL adds only to some files.
fn system_of(lab: &Lab, file: &str) -> Vec<String> {
    let text = gdal(lab, &format!("gdalsrsinfo -o proj4 {file}"));
    let counts = |word: &&str| !["+towgs84", "+geoid", "+vunits"].iter().any(|start| word.starts_with(start));
    // Releases of EPSG's register differ in their last digits.
    let rounded = |part: &str| part.parse::<f64>().map_or(part.to_owned(), |number| format!("{number:.8e}"));
    text.split_whitespace().filter(counts).flat_map(|word| word.split('=')).map(rounded).collect()
}

#[test]
fn gdal_finds_a_map_of_results_on_its_terrain() {
    let lab = Lab::new();
    lab.write("flat.asc", format!("ncols 7\nnrows 6\nxllcorner 0\nyllcorner 0\ncellsize 1\n{}", "0 ".repeat(42)));
    let sources = [
        ("utm.tif", "EPSG:32632+5773 -a_ullr 500000 5200060 500070 5200000"),
        ("points.tif", "EPSG:2056 -a_ullr 2600000 1200060 2600070 1200000 -mo AREA_OR_POINT=Point"),
        ("feet.asc", "EPSG:2227 -a_ullr 6000000 2000060 6000070 2000000"),
        ("degrees.tif", "EPSG:4326 -a_ullr 7 46.006 7.007 46"),
    ];
    for (file, place) in sources {
        gdal(&lab, &format!("gdal_translate -q -a_srs {place} flat.asc {file}"));
        let samples = cells_in(&lab, file);
        let sample = |column: usize, row: usize| samples[row * 7 + column].truncate();
        let crop = json!({"columns": [1, 6], "rows": [0, 3]});
        let origin = DVec2::new(-30.0, 12.0);
        let terrain = json!({"file": file, "height_units": "m", "crop": crop, "origin": origin});
        let spacing = inspect(&lab, &json!({"terrain": terrain}))["terrain"]["cell_size"].clone();
        let spacing = DVec2::from_slice(&numbers(&spacing));

        // The rock lies halfway between two samples of the file.
        let on_map = sample(3, 1).midpoint(sample(4, 0));
        let in_scene = (origin + 2.5 * spacing).extend(1.0);
        let rock = json!({"name": "rock", "shape": {"type": "sphere", "radius": 1}, "position": in_scene,
                          "motion": "dynamic"});
        let maps = ["tif", "asc"].map(|format| json!({"name": format, "type": "map", "format": format}));
        lab.run(&json!({"steps": 1, "terrain": terrain, "objects": [rock], "measures": maps}), &[]);

        // A cell is a square of ground, as long as the terrain's are from south to north.
        let step = (sample(1, 0) - sample(0, 1)) * spacing.y / spacing;
        let system = system_of(&lab, file);
        for map in ["out/measures/tif/deposit.tif", "out/measures/asc/deposit.asc"] {
            let cells = cells_in(&lab, map);
            let centres = cells.iter().map(|cell| (cell.truncate() - sample(1, 3)) / step);
            let first = centres.clone().reduce(DVec2::min).unwrap();
            let last = centres.reduce(DVec2::max).unwrap();
            let wanted_last = (DVec2::new(5.0, 3.0) * spacing / spacing.y - 1e-6).ceil() - 0.5;
            assert!(first.abs_diff_eq(DVec2::splat(0.5), 1e-6), "{map} on {file} starts at {first}");
            assert!(last.abs_diff_eq(wanted_last, 1e-6), "{map} on {file} ends at {last}");
            for cell in cells {
                let holds_rock = (cell.truncate() - on_map).abs().cmplt(step / 2.0).all();
                assert_eq!(cell.z.max(0.0), f64::from(holds_rock), "{map} on {file}, at {cell}");
            }
            assert_eq!(system_of(&lab, map), system, "{map} on {file}");
        }
    }
}
