//! Pictures of particles that the tests lay out on the device themselves.

use std::sync::Arc;

use glam::DVec3;
use image::RgbImage;
use serde_json::{Value, json};
use vulkano::buffer::{BufferContents, Subbuffer};
use xxhash_rust::xxh3::xxh3_64;

use super::device::CHUNK_LENGTH;
use super::{Moment, PictureOptions, Renderer};
use crate::gpu::{Gpu, ShaderBuild};
use crate::prepare::PreparedScene;
use crate::prepare::testing::load;
use crate::state::{ShownCoarse, ShownFine, ShownLook, ShownParticles, State};

const BUILDS: [ShaderBuild; 2] = [ShaderBuild::Software, ShaderBuild::Gpu];
/// Columns start this many records into their buffers, which is 128 bytes.
const LEAD: usize = 8;
/// Coarse positions are multiples of this, in metres.
const STRIDE: f64 = 0.25;

#[derive(Clone, Copy)]
struct Row {
    id: u32,
    position: DVec3,
    radius: f32,
    look: ShownLook,
}

/// A renderer, and the rows of its scene's placed particles.
struct Studio {
    gpu: Gpu,
    renderer: Renderer,
    rows: Vec<Row>,
}

impl Studio {
    fn new(build: ShaderBuild, scene: &Value) -> Self {
        let gpu = Gpu::validated_with(build);
        let scene: Arc<PreparedScene> = Arc::new(load(scene.clone()));
        let rows = scene.groups_with_ids().zip(0..).flat_map(|((id, _), group)| {
            scene.particles.rows_of(id).map(move |particle| Row {
                id: particle.id,
                position: particle.position,
                radius: particle.radius as f32,
                look: ShownLook { group, speed: 0.0, load: 0.0, of_grain: 0.0 },
            })
        });
        let renderer = Renderer::new(&gpu, &scene, &PictureOptions::default()).unwrap();
        Self { rows: rows.collect(), gpu, renderer }
    }

    /// The picture and the id image.
    fn draw(&mut self, chunk_length: usize) -> (RgbImage, Vec<i32>) {
        let coarse = |row: &Row| (row.position / STRIDE).floor() * STRIDE;
        let particles = ShownParticles {
            origin: DVec3::ZERO,
            coarse: self.column(|row| ShownCoarse { position: coarse(row).as_vec3().into(), radius: row.radius }),
            fine: self.column(|row| ShownFine { position: (row.position - coarse(row)).as_vec3().into(), id: row.id }),
            looks: self.column(|row| row.look),
        };
        let state = State::default();
        let moment = Moment {
            state: &state,
            particles: Some(&particles),
            object_contacts: &[],
            particle_contacts: &[],
            findings: &[],
        };
        self.renderer.set_chunk_length(chunk_length);
        (self.renderer.draw(moment).unwrap().into_rgb8(), self.renderer.draw_data(0, moment).unwrap().ids)
    }

    fn column<T: BufferContents + Copy>(&self, record: impl Fn(&Row) -> T) -> Subbuffer<[T]> {
        let records: Vec<T> = [self.rows[0]; LEAD].iter().chain(&self.rows).map(record).collect();
        self.gpu.upload(&records).unwrap().slice(LEAD as u64..)
    }

    /// Puts the rows in another order, with holes among them whose other fields are nonsense.
    fn shuffle(&mut self) {
        let look = ShownLook { group: u32::MAX, speed: f32::NAN, load: f32::NAN, of_grain: 0.0 };
        let holes: Vec<Row> =
            self.rows.iter().step_by(3).map(|&row| Row { id: !row.id, radius: -1.0, look, ..row }).collect();
        self.rows.extend(holes);
        self.rows.sort_by_key(|row| xxh3_64(&row.id.to_be_bytes()));
    }

    /// The colour in the middle of each disc of `discs_in_a_row`.
    fn disc_colors(&mut self) -> Vec<[u8; 3]> {
        let (image, _) = self.draw(CHUNK_LENGTH);
        (0..image.width() / 10).map(|disc| image.get_pixel(10 * disc + 5, 5).0).collect()
    }
}

/// Two groups in the same places, so that every sample of a particle is a tie. Neighbours overlap too.
fn twin_lattices(dimensions: usize, corner: DVec3, camera: Value) -> Value {
    let point = |offset: DVec3| (corner + offset).to_array()[..dimensions].to_vec();
    let place = |index: u32| DVec3::new((index % 6).into(), (index / 6 % 5).into(), (index / 30).into());
    let count = if dimensions == 2 { 30 } else { 120 };
    let positions: Vec<_> = (0..count).map(|index| point(0.1 + 0.1 * place(index))).collect();
    let group = |name: &str| json!({"name": name, "radius": 0.06, "positions": positions, "fixed": true});
    json!({
        "dimensions": dimensions, "steps": 0, "particles": [group("under"), group("over")],
        "domain": {"min": point(DVec3::ZERO), "max": point(DVec3::new(0.7, 0.6, 0.5))},
        "render": {"size": [71, 61], "palette": ["#d22", "#22d"], "speckle": 0.8, "camera": camera},
    })
}

/// A 2D scene that gives each of `count` discs a square of 10 pixels. The last disc is fixed and white.
fn discs_in_a_row(count: u32, mut render: Value) -> Value {
    let positions: Vec<_> = (0..count).map(|disc| [f64::from(disc) + 0.5, 0.5]).collect();
    let (last, others) = positions.split_last().unwrap();
    render["size"] = json!([10 * count, 10]);
    render["legend"] = false.into();
    json!({
        "dimensions": 2, "steps": 0, "domain": {"min": [0, 0], "max": [count, 1]}, "render": render,
        "particles": [
            {"name": "loose", "radius": 0.4, "positions": others, "paint": "#999"},
            {"name": "peg", "radius": 0.4, "positions": [last], "paint": "#fff", "fixed": true},
        ],
    })
}

#[test]
fn a_picture_depends_neither_on_the_build_nor_on_the_order_nor_on_the_chunks() {
    let square_on = json!({"azimuth": 0, "elevation": 0, "orthographic": true});
    for (dimensions, camera) in [(2, json!({})), (3, json!({})), (3, square_on)] {
        let scene = twin_lattices(dimensions, DVec3::ZERO, camera);
        let [software, gpu] = BUILDS.map(|build| {
            let mut studio = Studio::new(build, &scene);
            let first_of_upper_twins = studio.rows.len() as i32 / 2;
            let in_order = studio.draw(CHUNK_LENGTH);
            let shown: Vec<i32> = in_order.1.iter().copied().filter(|&id| id >= 0).collect();
            assert!(shown.len() > 500 && shown.iter().all(|&id| id >= first_of_upper_twins), "{build:?}");
            studio.shuffle();
            assert!(studio.draw(CHUNK_LENGTH) == in_order, "{build:?} heeds the order in {dimensions}D");
            assert!(studio.draw(19) == in_order, "{build:?} heeds the chunks in {dimensions}D");
            in_order
        });
        assert!(software == gpu, "the builds differ in {dimensions}D");
    }
}

#[test]
fn particles_at_map_coordinates_keep_their_places_and_a_cut_keeps_the_layer_on_its_plane() {
    let [near, far] = [DVec3::ZERO, DVec3::new(400_000.3, 3_000_000.7, 900.0)].map(|corner| {
        let cut = json!({"point": corner + 0.3, "normal": [0, -1, 0]});
        let camera = json!({"cut": cut, "target": corner + 0.3, "azimuth": 20, "elevation": 25, "height": 0.8});
        Studio::new(ShaderBuild::Gpu, &twin_lattices(3, corner, camera)).draw(CHUNK_LENGTH).1
    });
    let moved = near.iter().zip(&far).filter(|(near, far)| near != far).count();
    assert!(moved <= 4, "{moved} pixels differ");
    // Ids count along x, and then along y, where the third row lies on the plane.
    let shown = || far.iter().filter(|&&id| id >= 0);
    assert!(shown().all(|id| id / 6 % 5 >= 2));
    let on_plane: std::collections::BTreeSet<_> = shown().filter(|&id| id / 6 % 5 == 2).collect();
    assert_eq!(on_plane.len(), 24);
}

#[test]
fn the_speckle_follows_the_low_byte_of_the_ids_hash() {
    let mut studio = Studio::new(ShaderBuild::Gpu, &discs_in_a_row(60, json!({"speckle": 1})));
    studio.rows.iter_mut().for_each(|row| row.id = row.id.pow(5));
    let colors = studio.disc_colors();
    for (row, [red, ..]) in studio.rows.iter().zip(colors).take(59) {
        let brightness = 0.4 + f64::from(xxh3_64(&row.id.to_le_bytes()) as u8) / 255.0;
        // #999 is 0.3185 in linear light, whose root the speckle scales.
        let wanted = 255.0 * (1.055 * libm::pow(0.3185 * brightness * brightness, 1.0 / 2.4) - 0.055);
        assert!((f64::from(red) - wanted).abs() < 1.0, "id {} has {red}, not {wanted}", row.id);
    }
}

#[test]
fn each_measure_picks_its_shades_and_a_fixed_group_keeps_its_paint() {
    type Setter = fn(&mut Row, f32);
    let measures: [(&str, Setter); 3] = [
        ("speed", |row, value| row.look.speed = value),
        ("load", |row, value| row.look.load = value),
        ("size", |row, value| row.radius = value),
    ];
    for (color_by, set) in measures {
        let scene = discs_in_a_row(4, json!({"color_by": color_by, "color_range": [0.3, 0.46]}));
        let mut studio = Studio::new(ShaderBuild::Gpu, &scene);
        studio.rows.iter_mut().zip([0.28, 0.3403, 0.49, 0.4]).for_each(|(row, value)| set(row, value));
        let [low, quarter, high] = [0, 64, 255].map(|shade| colorous::VIRIDIS.eval_rational(shade, 256).into_array());
        assert_eq!(studio.disc_colors(), [low, quarter, high, [255; 3]], "{color_by}");
    }
}

#[test]
fn layers_show_where_particles_started() {
    let mut scene = discs_in_a_row(20, json!({"color_by": "layer", "color_range": [0.4, 0.56]}));
    let layer_of = |disc: usize| 3 * disc % 8;
    for disc in 0..19 {
        scene["particles"][0]["positions"][disc][1] = (0.41 + 0.02 * layer_of(disc) as f64).into();
    }
    let mut studio = Studio::new(ShaderBuild::Gpu, &scene);
    studio.rows.iter_mut().for_each(|row| row.position.y = 0.5);
    studio.shuffle();
    let wanted: Vec<_> = (0..19).map(|disc| colorous::VIRIDIS.eval_rational(layer_of(disc), 8).into_array()).collect();
    assert_eq!(studio.disc_colors()[..19], wanted);
}

#[test]
fn the_gpu_build_reads_back_only_its_images() {
    let mut studio = Studio::new(ShaderBuild::Gpu, &twin_lattices(3, DVec3::ZERO, json!({})));
    let before = studio.gpu.traffic.read();
    let (image, _) = studio.draw(100);
    let after = studio.gpu.traffic.read();
    // A pixel takes 4 bytes in the picture, and 16 in the data image.
    assert_eq!(after.bytes_read_back - before.bytes_read_back, u64::from(20 * image.width() * image.height()));
    // Each of three chunks is made for the shadows, and for both rounds of both images.
    assert_eq!(after.dispatches - before.dispatches, 3 * 5);
    // The test itself waits for its three columns.
    assert_eq!(after.device_waits - before.device_waits, 3 + 2);
}
