use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::Terrain;
use crate::error::Result;
use crate::scene::Scene;
use crate::scene::testing::load_in;
use crate::text::damage::assert_refused;

/// A scene beside these files.
fn load_beside(mut scene: Value, files: &[(&str, &str)]) -> Result<Scene> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    scene["version"] = 1.into();
    Scene::from_text(&scene.to_string(), &folder.path().join("scene.json"), &[])
}

fn terrain_of(scene: Scene) -> Terrain {
    scene.terrain.unwrap()
}

fn load(terrain: Value) -> Result<Terrain> {
    load_beside(json!({"terrain": terrain}), &[]).map(terrain_of)
}

fn grid(terrain: Value, place: &str, projection: Option<&str>) -> Result<Terrain> {
    scene_on_grid(terrain, place, projection).map(terrain_of)
}

/// Five columns and three rows, whose heights are 10 × row + column.
fn scene_on_grid(mut terrain: Value, place: &str, projection: Option<&str>) -> Result<Scene> {
    let text = format!("ncols 5\nnrows 3\n{place}\n0 1 2 3 4\n10 11 12 13 14\n20 21 22 23 24\n");
    terrain["file"] = "dem.asc".into();
    let files: Vec<_> =
        [("dem.asc", text.as_str())].into_iter().chain(projection.map(|text| ("dem.prj", text))).collect();
    load_beside(json!({"terrain": terrain}), &files)
}

const SURVEY: &str = "xllcorner 2600000.125\nyllcorner 1200000\ncellsize 2";

fn height(terrain: &Terrain, x: f64, y: f64) -> Option<f64> {
    terrain.heightmap.height_under(DVec3::new(x, y, 0.0))
}

#[test]
fn the_first_row_is_north_and_null_is_a_hole() {
    let mut spec = json!({"heights": [[1, 2, null], [3, 4, 5]], "size": [4, 1], "origin": [10, 20]});
    let terrain = load(spec.clone()).unwrap();
    let corners = [(10.0, 21.0), (14.0, 21.0), (10.0, 20.0), (14.0, 20.0)].map(|(x, y)| height(&terrain, x, y));
    assert_eq!((corners, terrain.map), ([Some(1.0), None, Some(3.0), Some(5.0)], None));
    spec["first_row"] = "south".into();
    assert_eq!(height(&load(spec).unwrap(), 10.0, 20.0), Some(1.0));
}

#[test]
fn a_profile_is_one_row_however_it_is_written() {
    let profile = |terrain| load_beside(json!({"dimensions": 2, "terrain": terrain}), &[]).map(terrain_of);
    let plain = profile(json!({"heights": [1, 2, 4], "size": 4, "origin": -2})).unwrap();
    assert_eq!(height(&plain, 1.0, 0.0), Some(3.0));
    assert_eq!(profile(json!({"heights": [[1, 2, 4]], "size": [4], "origin": [-2]})).unwrap(), plain);
    assert_eq!(profile(json!({"heights": [[0, 1, 3]], "size": [4, 0], "origin": [-2, 1]})).unwrap(), plain);
    assert_eq!(profile(json!({"noise": {}, "size": 4})).unwrap().heightmap.rows, 1);
    assert_refused(profile(json!({"heights": [[1, 2], [1, 2]], "size": 4})), &["needs one row"]);
}

#[test]
fn noise_is_seeded_and_spans_its_range() {
    let hills =
        |seed| load(json!({"noise": {"seed": seed}, "size": [8, 4], "height_range": [-1, 3]})).unwrap().heightmap;
    let map = hills(1);
    assert_eq!((map.columns, map.rows, map.height_range()), (257, 129, (-1.0, 3.0)));
    assert!(map == hills(1) && map != hills(2));
    let steps = map.heights.chunks(map.columns).flat_map(|row| row.windows(2)).map(|pair| (pair[1] - pair[0]).abs());
    assert!(steps.fold(0.0, f32::max) < 0.25, "the ground has a cliff");
}

#[test]
fn the_map_origin_is_the_centre_of_the_south_west_cell() {
    let terrain = grid(json!({"origin": [-4, 0]}), SURVEY, None).unwrap();
    assert_eq!((terrain.heightmap.size, height(&terrain, -4.0, 0.0)), (DVec2::new(8.0, 4.0), Some(20.0)));
    assert_eq!(terrain.map.unwrap().origin, [2_600_005.125, 1_200_001.0]);
    let centred = grid(json!({}), &SURVEY.replace("corner", "center"), None).unwrap();
    assert_eq!(centred.map.unwrap().origin, [2_600_000.125, 1_200_000.0]);
}

#[test]
fn cropping_downsampling_and_exaggerating_keep_the_ground_on_its_map() {
    let cropped = grid(json!({"crop": {"columns": [1, 3], "rows": [0, 1]}}), SURVEY, None).unwrap();
    assert_eq!(cropped.heightmap.heights, [11.0, 12.0, 13.0, 1.0, 2.0, 3.0]);
    assert_eq!(cropped.heightmap.size, DVec2::new(4.0, 2.0));
    assert_eq!(cropped.map.as_ref().unwrap().origin, [2_600_003.125, 1_200_003.0]);
    let by_map = json!({"crop": {"min": [2_600_002, 1_200_003], "max": [2_600_008, 1_300_000]}});
    assert_eq!(grid(by_map, SURVEY, None).unwrap(), cropped);

    let thinned = grid(json!({"crop": {"columns": [1, 4]}, "downsample": 2, "exaggerate": 2}), SURVEY, None).unwrap();
    assert_eq!((&thinned.heightmap.heights, thinned.heightmap.size), (&vec![42.0, 46.0, 2.0, 6.0], DVec2::splat(4.0)));
    assert_refused(grid(json!({"crop": {"rows": [1, 3]}}), SURVEY, None), &["crop.rows", "0 to 2"]);
    assert_refused(grid(json!({"crop": {"max": [5, 5]}}), SURVEY, None), &["holds no sample", "2600001.125"]);
}

#[test]
fn degrees_become_metres_and_doubt_is_settled_by_a_key() {
    let place = "xllcenter 10\nyllcenter 59.99\ncellsize 0.01";
    assert_refused(grid(json!({}), place, None), &["map_units", "\"degrees\" or \"m\""]);
    assert_eq!(grid(json!({"map_units": "m"}), place, None).unwrap().heightmap.size.x, 0.04);
    // On WGS 84 at 60°, a degree is 55,800 m of longitude and 111,412 m of latitude.
    let size = grid(json!({"map_units": "degrees"}), place, None).unwrap().heightmap.size;
    assert!(size.abs_diff_eq(DVec2::new(0.04 * 55_800.0, 0.02 * 111_412.0), 0.05), "{size}");
    let projection = r#"GEOGCS["WGS 84",DATUM["D",SPHEROID["S",6378137,298.25]],UNIT["degree",0.01745]]"#;
    assert_eq!(grid(json!({}), place, Some(projection)).unwrap().heightmap.size, size);

    let srtm = scene_on_grid(json!({}), "xllcorner 10\nyllcorner 45\ncellsize 0.000833333333", None).unwrap();
    assert!(srtm.file_warnings[0].contains("map_units") && terrain_of(srtm).map.unwrap().units == "degrees");
    assert_refused(grid(json!({"map_units": "degrees"}), SURVEY, None), &["no longitude and latitude"]);
}

#[test]
fn a_map_in_feet_must_say_what_its_heights_are_in() {
    let feet = Some(r#"PROJCS["Plane",GEOGCS["G",UNIT["Degree",0.01745]],UNIT["Foot",0.3048]]"#);
    assert_refused(grid(json!({}), SURVEY, feet), &["height_units"]);
    let terrain = grid(json!({"height_units": "ft"}), SURVEY, feet).unwrap();
    assert_eq!((terrain.heightmap.size.x, terrain.heightmap.heights[0]), (8.0 * 0.3048, 6.096));
}

#[test]
fn heights_in_an_unknown_unit_are_not_taken_for_metres() {
    let folder = tempfile::tempdir().unwrap();
    let load = |unit: &str, mut terrain: Value| {
        let mut encoder = TiffEncoder::new(std::fs::File::create(folder.path().join("dem.tif")).unwrap()).unwrap();
        let mut picture = encoder.new_image::<colortype::GrayI16>(2, 2).unwrap();
        let item = format!(r#"<Item name="UNITTYPE" sample="0" role="unittype">{unit}</Item>"#);
        picture.encoder().write_tag(Tag::Unknown(42_112), item.as_str()).unwrap();
        picture.write_data(&[250; 4]).unwrap();
        (terrain["file"], terrain["size"]) = ("dem.tif".into(), json!([1, 1]));
        load_in(folder.path(), json!({"terrain": terrain})).map(|scene| terrain_of(scene).heightmap.heights[0])
    };
    assert_eq!(load("foot", json!({})), Ok(76.2));
    assert_refused(load("cm", json!({})), &["terrain.height_units", "\"cm\"", "`exaggerate`"]);
    assert_eq!(load("cm", json!({"height_units": "m", "exaggerate": 0.01})), Ok(2.5));
}

#[test]
fn mistakes_name_their_key() {
    let flat = json!([[0, 0], [0, 0]]);
    assert_refused(load(json!({"size": [1, 1]})), &["exactly one of"]);
    assert_refused(load(json!({"heights": flat})), &["terrain.size: is missing"]);
    assert_refused(load(json!({"heights": flat, "size": [1, 0]})), &["terrain.size", "above 0"]);
    assert_refused(load(json!({"heights": [[0, 0], [0]], "size": [1, 1]})), &["terrain.heights.1", "row has 1"]);
    assert_refused(load(json!({"heights": flat, "size": [1, 1], "no_data": 0})), &["only holes"]);
    assert_refused(load(json!({"heights": flat, "size": [1, 1], "height_range": [0, 1]})), &["true heights"]);
    assert_refused(load(json!({"heights": [[0, 0], [0, 1e20]], "size": [1, 1]})), &["past the limit"]);
    assert_refused(load(json!({"noise": {}, "size": [1, 1], "samples": [99_999, 99_999]})), &["terrain.samples"]);
}

#[test]
fn a_sidecar_with_nothing_to_read_gets_a_warning() {
    let grid = format!("ncols 2\nnrows 2\n{SURVEY}\n0 1\n2 3\n");
    let warnings = |name: &str, text: &str| {
        let scene = json!({"terrain": {"file": "dem.asc", "map_units": "m", "height_units": "m"}});
        load_beside(scene, &[("dem.asc", &grid), (name, text)]).unwrap().file_warnings
    };
    for (name, kind) in [("dem.prj", "a .prj"), ("dem.asc.aux.xml", "an .aux.xml")] {
        for text in ["", " \n", "\0\0\0", "Not found", "<PAMDataset><Metada"] {
            let warnings = warnings(name, text);
            assert!(warnings.len() == 1 && warnings[0].contains(kind), "{text:?} gives {warnings:?}");
        }
    }
    assert_eq!(warnings("dem.prj", "EPSG:2056"), [""; 0]);
    assert_eq!(warnings("dem.asc.aux.xml", "<PAMDataset><Metadata/></PAMDataset>"), [""; 0]);

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("dem.asc"), &grid).unwrap();
    std::fs::create_dir(folder.path().join("dem.prj")).unwrap();
    let scene = crate::scene::testing::load_in(folder.path(), json!({"terrain": {"file": "dem.asc"}})).unwrap();
    assert!(scene.file_warnings[0].contains("a .prj"));
}

/// The names of the materials at some places, and the warnings.
fn ground_at(
    terrain: Value,
    soil: (&str, &[u8]),
    classes: Value,
    places: &[[f64; 2]],
) -> Result<(String, String), String> {
    let folder = tempfile::tempdir().unwrap();
    let dem = format!("ncols 5\nnrows 3\n{SURVEY}\n{}", "0 0 0 0 0\n".repeat(3));
    std::fs::write(folder.path().join("dem.asc"), dem).unwrap();
    std::fs::write(folder.path().join(soil.0), soil.1).unwrap();
    let dimensions = if terrain["crop"]["rows"].is_array() { 2 } else { 3 };
    let mut scene = json!({"dimensions": dimensions, "materials": {"a": {}, "b": {}, "c": {}}, "terrain": terrain});
    scene["terrain"]["ground"] = json!({"file": soil.0, "classes": classes});
    let scene = load_in(folder.path(), scene)?;
    let terrain = scene.terrain.as_ref().unwrap();
    let name = |&[x, y]: &[f64; 2]| scene.materials[terrain.material_at(DVec3::new(x, y, 0.0))].name.as_str();
    Ok((places.iter().map(name).collect::<Vec<_>>().join(" "), scene.file_warnings.join("\n")))
}

#[test]
fn ground_lies_where_its_own_georeference_says_and_tells_what_it_leaves_open() {
    // The terrain runs from [2600001.125, 1200001] for 8 by 4 m. This starts 1 m east of that, and 1 m south.
    let soil = b"ncols 3\nnrows 2\nxllcorner 2600002.125\nyllcorner 1200000\ncellsize 3\n1 2 7\n3 -9999 1\n";
    let soil = ("soil.asc", &soil[..]);
    let places = [[0.9, 3.0], [1.1, 3.0], [3.9, 2.1], [4.1, 2.1], [3.9, 1.9], [4.1, 1.9], [7.5, 0.0], [8.0, 4.0]];
    let classes = json!({"1": "a", "2": "b", "3": "c"});
    let (names, warnings) = ground_at(json!({"file": "dem.asc"}), soil, classes.clone(), &places).unwrap();
    assert_eq!(names, "default a a b c default a default");
    assert!(
        warnings.contains("does not cover") && warnings.contains("2 cells") && warnings.contains("\"no_data\", \"7\"")
    );

    let all = json!({"1": "a", "2": "b", "3": "c", "7": "c", "no_data": "b"});
    let cropped = json!({"file": "dem.asc", "crop": {"columns": [1, 4]}, "origin": [-50, 0]});
    let found = ground_at(cropped, soil, all.clone(), &[[-48.1, 1.9], [-47.9, 1.9], [-44.0, 4.0]]).unwrap();
    assert_eq!(found, ("c b c".to_owned(), String::new()));
    let profile = |row: u32| json!({"file": "dem.asc", "crop": {"rows": [row, row]}, "origin": [0, 40]});
    let along = |row| ground_at(profile(row), soil, all.clone(), &[[2.0, 40.0], [5.0, 40.0], [7.5, 40.0]]).unwrap().0;
    assert_eq!([along(0), along(2)], ["a b c", "c b a"]);

    let unplaced = json!({"heights": [[0, 0], [0, 0]], "size": [8, 4]});
    assert_refused(ground_at(unplaced, soil, classes, &[]), &["ground.file", "misses the terrain"]);
    let refused = |classes, words| assert_refused(ground_at(json!({"file": "dem.asc"}), soil, classes, &[]), words);
    refused(json!({"9": "a"}), &["ground.classes", "none of those", "\"1\", \"2\""]);
    refused(json!({"1.5": "a"}), &["whole number"]);
    refused(json!({"1": "talus"}), &["ground.classes.1", "\"talus\""]);
}

#[test]
fn ground_without_a_georeference_spans_the_terrain_as_it_is_before_a_crop() {
    let mut png = std::io::Cursor::new(Vec::new());
    image::GrayImage::from_raw(2, 2, vec![1, 2, 3, 1]).unwrap().write_to(&mut png, image::ImageFormat::Png).unwrap();
    let classes = json!({"1": "a", "2": "b", "3": "c"});
    let at = |terrain, places: &[[f64; 2]]| {
        ground_at(terrain, ("soil.png", png.get_ref()), classes.clone(), places).unwrap()
    };
    let whole = at(json!({"file": "dem.asc"}), &[[0.0, 4.0], [3.9, 2.1], [4.1, 2.1], [3.9, 1.9], [8.0, 0.0]]);
    assert_eq!(whole, ("a a b c a".to_owned(), String::new()));
    assert_eq!(at(json!({"file": "dem.asc", "crop": {"columns": [1, 4]}}), &[[1.9, 3.0], [2.1, 3.0]]).0, "a b");
    assert_eq!(at(json!({"file": "dem.asc", "crop": {"rows": [2, 2]}}), &[[3.9, 0.0], [4.1, 0.0]]).0, "c a");
}
