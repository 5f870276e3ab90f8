//! Transparency, light, gloss, draped images and motion blur.

use std::f64::consts::PI;
use std::process::Command;

use image::{GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::pictures::{ball, frame, patch};
use crate::support::Lab;

fn frame_with_alpha(lab: &Lab, name: &str) -> RgbaImage {
    let image = image::load_from_memory(&lab.read(&format!("out/frames/{name}.png"))).unwrap();
    image.as_rgba8().expect("the frame has alpha").clone()
}

fn linear(level: u8) -> f64 {
    let value = f64::from(level) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn from_above(target: [f64; 3], height: f64) -> Value {
    json!({"azimuth": 0, "elevation": 90, "orthographic": true, "target": target, "height": height})
}

/// The red, green, blue and alpha of the first pixel of a video's first frame.
fn first_pixel(lab: &Lab, video: &str, decoder: &[&str]) -> Vec<u8> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(decoder).arg("-i").arg(lab.path(video)).args([
        "-frames:v",
        "1",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgba",
        "-",
    ]);
    ffmpeg.output().unwrap().stdout[..4].to_vec()
}

#[test]
fn a_transparent_frame_has_straight_alpha_and_no_fringe() {
    let lab = Lab::new();
    // The frame is wider than the domain, and what lies beside that is transparent too.
    let scene = json!({
        "dimensions": 2, "steps": 0, "domain": {"min": [0, 0], "max": [100, 100]},
        "render": {"size": [120, 100], "background": "transparent", "overlays": ["time"]},
        "objects": [{"name": "gate", "shape": {"type": "rect", "size": [20, 20]}, "position": [80, 20], "sensor": true, "paint": "#20c040"}],
        "particles": [{"name": "disc", "radius": 20, "positions": [[30, 30]], "paint": "#e00000"}],
    });
    lab.run_with_frames(&scene, &["--video", "clip.webm"]);
    let image = frame_with_alpha(&lab, "000000");
    let disc: Vec<_> = image.enumerate_pixels().filter(|&(x, y, pixel)| x < 70 && y > 40 && pixel[3] > 0).collect();
    let area: f64 = disc.iter().map(|(.., pixel)| f64::from(pixel[3]) / 255.0).sum();
    assert!((area / (400.0 * PI) - 1.0).abs() < 0.005, "the disc covers {area} pixels");
    assert!(disc.iter().filter(|(.., pixel)| pixel[3] < 255).count() > 50);
    assert!(disc.iter().all(|(.., Rgba([red, green, blue, _]))| *red > 160 && [*green, *blue] == [0, 0]));

    let is_near = |got: &[u8], wanted: [u8; 4]| got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) <= 3);
    assert!(is_near(&image[(90, 80)].0, [0x20, 0xc0, 0x40, 64]), "the sensor is {:?}", image[(90, 80)]);
    assert_eq!(image[(10, 14)].0, [255, 255, 255, 209], "the label's panel is white, and 82% opaque");
    assert_eq!([image[(2, 50)][3], image[(60, 40)][3]], [0, 0]);

    assert!(first_pixel(&lab, "clip.webm", &["-c:v", "libvpx-vp9"])[3] <= 1);
    lab.run_with_frames(&scene, &["--video", "clip.mp4"]);
    assert!(is_near(&first_pixel(&lab, "clip.mp4", &[]), [0xf6, 0xf7, 0xf9, 255]));
}

#[test]
fn a_check_sees_a_change_of_alpha_alone() {
    let lab = Lab::new();
    let mut scene = json!({
        "dimensions": 2, "steps": 0, "domain": {"min": [0, 0], "max": [4, 4]}, "check": {"images": {"steps": [0]}},
        "objects": [{"name": "bar", "shape": {"type": "rect", "size": [2, 2]}, "position": [2, 2], "paint": "#000"}],
        "render": {"size": [16, 16], "background": "transparent"},
    });
    lab.scene("scene.json", &scene);
    lab.call(&["accept", "scene.json"]).exits(0);
    lab.call(&["check", "scene.json"]).exits(0);
    scene["objects"][0]["paint"] = "#010101".into();
    scene["render"]["opacity"] = json!({"bar": 0});
    lab.scene("scene.json", &scene);
    lab.call(&["check", "scene.json"]).exits(1).prints(&["25% of its pixels"]);
}

/// Level white ground without lines, seen from above at 4 pixels a metre.
fn white_ground(mut render: Value) -> Value {
    render["size"] = json!([64, 64]);
    render["contours"] = false.into();
    render["camera"] = from_above([0.0; 3], 16.0);
    let terrain = json!({"heights": [[0, 0], [0, 0]], "size": [20, 20], "origin": [-10, -10], "paint": "#fff"});
    json!({"steps": 0, "terrain": terrain, "render": render})
}

#[test]
fn the_sun_lights_by_lamberts_law_and_casts_shadows_away_from_itself() {
    let lab = Lab::new();
    let sun = json!({"azimuth": 90, "elevation": 30, "color": "#f00", "strength": 2});
    let mut scene = white_ground(json!({"sun": sun, "sky": {"strength": 0}}));
    scene["objects"] = json!([ball("ball", 1.0, [0.0, 0.0, 2.0], "#000")]);
    lab.run_with_frames(&scene, &[]);
    let image = frame(&lab, "000000");
    let shadow: Vec<_> = image.enumerate_pixels().filter(|&(x, _, pixel)| x < 28 && pixel[0] < 128).collect();
    let middle = shadow.iter().map(|&(x, ..)| f64::from(x) + 0.5).sum::<f64>() / shadow.len() as f64;
    assert!((middle - (32.0 - 4.0 * 2.0 / 30_f64.to_radians().tan())).abs() < 1.5, "the shadow lies at {middle}");

    // White ground is drawn at 0.93 of white in the root of light, and the sun's full light is 0.78.
    let Rgb([red, green, blue]) = image[(60, 4)];
    let wanted = 0.93 * 0.93 * 2.0 * 0.78 * 30_f64.to_radians().sin();
    assert!((linear(red) - wanted).abs() < 0.015 && [green, blue] == [0, 0], "the ground is {red}, {green}, {blue}");
    assert!((0..64).all(|x| image[(x, 2)] == image[(60, 4)]), "the ground has lines");
}

#[test]
fn the_sky_is_drawn_behind_and_haze_fades_things_into_it() {
    let lab = Lab::new();
    let scene = json!({
        "steps": 0, "objects": [ball("ball", 5.0, [0.0, 105.0, -20.0], "#000")],
        "render": {"size": [64, 64], "sun": {"strength": 0}, "sky": {"color": "#00f", "horizon": "#f00", "haze": 50},
                   "cameras": [{"position": [0, 0, 0], "target": [0, 105, -20]}, {"name": "up", "position": [0, 0, 0], "target": [0, 0, 9]}]},
    });
    lab.run_with_frames(&scene, &[]);
    let level = frame(&lab, "000000");
    assert_eq!(level[(2, 60)].0, [255, 0, 0]);
    let distance = 105_f64.hypot(20.0) - 5.0;
    assert!((linear(level[(32, 32)][0]) - (1.0 - 0.5_f64.powf(distance / 50.0))).abs() < 0.01);
    let Rgb([red, _, blue]) = frame(&lab, "up/000000")[(32, 32)];
    assert!(red < 30 && blue > 250, "the zenith is {red}, {blue}");
}

#[test]
fn gloss_gives_a_tighter_highlight_where_the_sun_is_mirrored() {
    let lab = Lab::new();
    let grain = |name: &str, x: f64| json!({"name": name, "radius": 1, "positions": [[x, 0, 0]], "paint": "#000"});
    let scene = json!({
        "steps": 0, "objects": [ball("dull", 1.0, [-5.0, 0.0, 0.0], "#000"), ball("bright", 1.0, [-2.5, 0.0, 0.0], "#000")],
        "particles": [grain("usual", 0.0), grain("sand", 2.5), grain("beads", 5.0)],
        "render": {"size": [250, 50], "background": "#000", "camera": from_above([0.0; 3], 2.5),
                   "sun": {"azimuth": 0, "elevation": 30, "color": "#f00"}, "sky": {"strength": 0},
                   "gloss": {"dull": 0, "bright": 0.9, "sand": 0, "beads": 0.9}},
    });
    lab.run_with_frames(&scene, &[]);
    let image = frame(&lab, "000000");
    let [dull, bright, usual, sand, beads] = [0, 1, 2, 3, 4].map(|place| {
        let part = image::imageops::crop_imm(&image, 50 * place, 0, 50, 50).to_image();
        (part.pixels().map(|pixel| pixel[0]).max().unwrap(), patch(&part, 0))
    });
    assert_eq!([dull.0, sand.0], [0, 0]);
    for (peak, (area, [x, y])) in [bright, beads] {
        assert!(peak > usual.0 + 80 && area < 0.3 * usual.1.0, "a peak of {peak} over {area} pixels, beside {usual:?}");
        // The normal that lies half way between the sun and the camera leans 30° to the south.
        assert!((x - 25.0).abs() < 0.5 && (y - 35.0).abs() < 0.5, "the highlight is at {x}, {y}");
    }
}

/// Red in the north-west, green in the north-east, blue in the south-west, and nothing in the south-east.
fn quarters() -> RgbaImage {
    let colors = [[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [255, 0, 255, 0]]];
    RgbaImage::from_fn(64, 64, |x, y| Rgba(colors[y as usize / 32][x as usize / 32]))
}

/// The area and the centre of the red, the green and the blue.
fn assert_patches(image: &RgbImage, wanted: [(f64, [f64; 2]); 3]) {
    for (channel, (area, [x, y])) in wanted.into_iter().enumerate() {
        let got @ (got_area, [got_x, got_y]) = patch(image, channel);
        let is_near = (got_area / area - 1.0).abs() < 0.15 && (got_x - x).hypot(got_y - y) < 0.8;
        assert!(is_near, "channel {channel} has {got:?}, not {area} at {x}, {y}");
    }
}

#[test]
fn an_image_spans_the_terrain_and_changes_no_result() {
    let lab = Lab::new();
    quarters().save(lab.path("ground.png")).unwrap();
    let mut scene = white_ground(json!({"every": 2}));
    scene["steps"] = 2.into();
    lab.run_with_frames(&scene, &["--checkpoint-every", "1"]);
    let bare = frame(&lab, "000001");
    scene["terrain"]["image"] = json!({"file": "ground.png"});
    lab.run_with_frames(&scene, &["--resume", "out/checkpoints/000001.scree"]);
    let image = frame(&lab, "000001");
    assert_patches(&image, [(1024.0, [16.0, 16.0]), (1024.0, [48.0, 16.0]), (1024.0, [16.0, 48.0])]);
    assert_eq!(image[(48, 48)], bare[(48, 48)]);
}

#[test]
fn an_image_lies_where_its_georeference_says() {
    let lab = Lab::new();
    // The terrain's first sample lies at (500000, 4000000), and the images cover 4 to 12 m east and 8 to 16 m north of it.
    lab.write("level.asc", "ncols 3\nnrows 3\nxllcenter 500000\nyllcenter 4000000\ncellsize 8\n0 0 0\n0 0 0\n0 0 0\n");
    quarters().save(lab.path("ground.png")).unwrap();
    let entries =
        [[255, 0, 0], [0, 255, 0], [0, 0, 255]].map(|[r, g, b]| format!("<Entry c1='{r}' c2='{g}' c3='{b}'/>"));
    GrayImage::from_fn(64, 64, |x, y| Luma([(x / 32 + y / 32 * 2) as u8])).save(lab.path("indices.png")).unwrap();
    let indexed = format!(
        "<VRTDataset rasterXSize='64' rasterYSize='64'><GeoTransform>500004, 0.125, 0, 4000016, 0, -0.125</GeoTransform>\
         <VRTRasterBand><NoDataValue>3</NoDataValue><ColorInterp>Palette</ColorInterp><ColorTable>{}</ColorTable>\
         <SimpleSource><SourceFilename>indices.png</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>",
        entries.concat()
    );
    lab.write("indexed.vrt", indexed);
    let make = "gdal_translate -q -a_ullr 500004 4000016 500012 4000008 -co TILED=YES -co COMPRESS=LZW ground.png ground.tif \
                && gdal_translate -q -b 1 -b 2 -b 3 -co WORLDFILE=YES -co QUALITY=100 ground.tif photo.jpg \
                && gdal_translate -q indexed.vrt indexed.tif";
    assert!(lab.shell(make).status().unwrap().success());
    let mut scene = white_ground(json!({}));
    scene["render"]["camera"]["target"] = json!([8, 8, 0]);
    for file in ["ground.tif", "photo.jpg", "indexed.tif"] {
        scene["terrain"] = json!({"file": "level.asc", "paint": "#888", "image": {"file": file}});
        lab.run_with_frames(&scene, &[]);
        assert_patches(&frame(&lab, "000000"), [(256.0, [24.0, 8.0]), (256.0, [40.0, 8.0]), (256.0, [24.0, 24.0])]);
    }

    lab.write("ground.pgw", "1\n0\n0\n-1\n7\n7\n");
    lab.write("notes.png", "words");
    let photo = lab.read("photo.jpg");
    lab.write("cut.jpg", &photo[..photo.len() - 60]);
    RgbImage::new(8193, 1).save(lab.path("wide.png")).unwrap();
    for (file, why) in [
        ("ground.png", "misses the terrain"),
        ("notes.png", "not a PNG, JPEG or TIFF"),
        ("wide.png", "8192"),
        ("cut.jpg", "cut short"),
    ] {
        scene["terrain"]["image"]["file"] = file.into();
        lab.refuses(&scene, &[file, why]);
    }
}

/// The area that a band of rows covers, and the variance of that area along x.
fn area_and_variance(image: &RgbaImage, rows: std::ops::Range<u32>) -> [f64; 2] {
    let moment = |power: i32| -> f64 {
        let band = image.enumerate_pixels().filter(|(_, y, _)| rows.contains(y));
        band.map(|(x, _, pixel)| f64::from(pixel[3]) / 255.0 * f64::from(x).powi(power)).sum()
    };
    [moment(0), moment(2) / moment(0) - (moment(1) / moment(0)).powi(2)]
}

#[test]
fn a_shutter_smears_what_moves_over_the_way_that_it_goes() {
    let lab = Lab::new();
    let circle = json!({"type": "circle", "radius": 6});
    let scene = json!({
        "dimensions": 2, "dt": 0.1, "steps": 2, "gravity": [0, 0], "domain": {"min": [0, 0], "max": [100, 80]},
        "particles": [{"name": "disc", "radius": 6, "positions": [[50, 70]], "velocity": [-60, 0]}],
        "objects": [
            {"name": "thrown", "shape": circle, "position": [50, 50], "velocity": [60, 0], "motion": "dynamic"},
            {"name": "driven", "shape": circle, "position": [50, 30], "velocity": [60, 0], "motion": "steady"},
            {"name": "still", "shape": circle, "position": [50, 10]},
        ],
        "render": {"size": [100, 80], "every": 2, "background": "transparent", "shutter": 0.5, "shutter_samples": 16},
    });
    let report = lab.run_with_frames(&scene, &["--checkpoint-every", "1"]);
    let image = frame_with_alpha(&lab, "000001");
    // A disc's variance is r² / 4. Moving 30 m while the shutter is open adds 30² / 12.
    for (band, way) in [(0, 30.0), (1, 30.0), (2, 30.0), (3, 0.0)] {
        let [area, variance] = area_and_variance(&image, 20 * band..20 * band + 20);
        let is_right = (area / (36.0 * PI) - 1.0).abs() < 0.04 && (variance - 9.0 - way * way / 12.0).abs() < 1.0;
        assert!(is_right, "band {band} has the area {area} and the variance {variance}");
    }

    lab.run_with_frames(&scene, &["--resume", "out/checkpoints/000001.scree"]);
    assert!(frame_with_alpha(&lab, "000001") == image);
    assert_eq!(lab.run_with_frames(&scene, &["--no-frames"]), report);
}

#[test]
fn wrong_looks_are_refused_by_name() {
    for (render, words) in [
        (json!({"background": "clear"}), ["background", "transparent"]),
        (json!({"sun": {"elevation": -5}}), ["elevation", "0 to 90"]),
        (json!({"sky": {"haze": 0}}), ["haze", "above 0"]),
        (json!({"gloss": {"rok": 1}}), ["rok", "rock"]),
        (json!({"gloss": 2}), ["gloss", "0 to 1"]),
        (json!({"shutter_samples": 8}), ["shutter_samples", "Set `shutter`"]),
    ] {
        Lab::new().refuses(&json!({"objects": [ball("rock", 1.0, [0.0; 3], "#888")], "render": render}), &words);
    }
    Lab::new().refuses(&json!({"dimensions": 2, "render": {"sun": {}}}), &["sun", "3D"]);
}
