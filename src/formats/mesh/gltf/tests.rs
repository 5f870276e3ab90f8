use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::DVec3;
use serde_json::{Value, json};

use super::parse;
use crate::formats::mesh::{MeshFile, Refusal};
use crate::geometry::Bounds;
use crate::text::damage::{assert_refused, feed};

/// The corners of a cube from −1 to 1, each with a word of padding. Then its faces as one strip, and as two fans.
/// Last, the index and the place of a corner that is moved.
fn buffer() -> Vec<u8> {
    let corner = |bits: u8| [1, 2, 4, 0].map(|bit| if bits & bit == 0 { -1f32 } else { 1.0 });
    let mut bytes: Vec<u8> = (0..8).flat_map(corner).flat_map(f32::to_le_bytes).collect();
    bytes.extend([2, 3, 0, 1, 5, 3, 7, 2, 6, 0, 4, 5, 6, 7].iter().rev());
    bytes.extend([0, 1, 5, 4, 6, 2, 3, 1, 7, 5, 1, 3, 2, 6, 4, 5]);
    bytes.extend([7, 0]);
    bytes.extend([1f32, 1.0, 3.0].map(f32::to_le_bytes).as_flattened());
    bytes
}

fn model(nodes: Value) -> Value {
    let indices = |offset: usize, count: usize| json!({"bufferView": 1, "byteOffset": offset, "componentType": 5121, "count": count, "type": "SCALAR"});
    let part = |indices: usize, mode: u8| json!({"attributes": {"POSITION": 0}, "indices": indices, "mode": mode});
    json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}, {}], "nodes": nodes,
        "meshes": [{"primitives": [part(1, 5)]}, {"primitives": [part(2, 6), part(3, 6)]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
            indices(0, 14), indices(14, 8), indices(22, 8)],
        "bufferViews": [{"buffer": 0, "byteLength": 128, "byteStride": 16}, {"buffer": 0, "byteOffset": 128, "byteLength": 44}],
        "buffers": [{"byteLength": 172, "uri": format!("data:application/octet-stream;base64,{}", STANDARD.encode(buffer()))}]})
}

fn glb(mut model: Value) -> Vec<u8> {
    model["buffers"][0].as_object_mut().unwrap().remove("uri");
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: model.to_string().into_bytes().into(), bin: Some(buffer().into()) }.to_vec().unwrap()
}

fn read(model: &Value, node: Option<&str>) -> Result<MeshFile, String> {
    parse(model.to_string().as_bytes(), Path::new(""), node).map_err(|refusal| format!("{refusal:?}"))
}

/// It is positive only if the faces run counter-clockwise from outside.
fn volume(mesh: &MeshFile) -> f64 {
    let corners = mesh.triangles.iter().map(|corners| corners.map(|corner| mesh.vertices[corner as usize]));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

#[track_caller]
fn assert_fills(mesh: &MeshFile, min: [f64; 3], max: [f64; 3]) {
    let bounds = Bounds::of_points(mesh.vertices.iter().copied());
    assert!(bounds.min.abs_diff_eq(min.into(), 1e-6) && bounds.max.abs_diff_eq(max.into(), 1e-6), "{bounds:?}");
    assert!((volume(mesh) - bounds.size().element_product()).abs() < 1e-5, "{}", volume(mesh));
}

#[test]
fn strips_and_fans_make_a_cube_that_faces_outward_also_in_a_mirror() {
    for (mesh, mirror) in [(0, 1), (0, -1), (1, 1), (1, -1)] {
        let model = model(json!([{"mesh": mesh, "scale": [mirror, 2, 3]}]));
        let embedded = read(&model, None).unwrap();
        assert_fills(&embedded, [-1.0, -2.0, -3.0], [1.0, 2.0, 3.0]);
        assert_eq!(parse(&glb(model), Path::new(""), None), Ok(embedded));
    }
}

#[test]
fn a_named_node_keeps_the_transforms_of_those_above_it_and_leaves_the_others_out() {
    let half = 0.5f64.sqrt();
    let model = model(json!([
        {"name": "level", "children": [1, 3], "translation": [10, 0, 0], "rotation": [0, 0, half, half]},
        {"name": "hut", "children": [2], "matrix": [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1]},
        {"mesh": 0, "translation": [0, 0, 1]},
        {"name": "tree", "mesh": 1},
        {"name": "in no scene", "mesh": 1}]));
    assert_fills(&read(&model, Some("hut")).unwrap(), [9.0, 3.0, 0.0], [11.0, 7.0, 2.0]);
    assert!((volume(&read(&model, None).unwrap()) - 24.0).abs() < 1e-5);
    let known = ["level", "hut", "tree", "in no scene"].map(str::to_owned).into();
    assert_eq!(parse(&glb(model), Path::new(""), Some("Hut")), Err(Refusal::NoSuchNode { known }));
}

#[test]
fn a_sparse_accessor_moves_the_corner_that_it_names() {
    let mut model = model(json!([{"mesh": 1}]));
    model["accessors"][0]["sparse"] = json!({"count": 1, "values": {"bufferView": 1, "byteOffset": 32},
        "indices": {"bufferView": 1, "byteOffset": 30, "componentType": 5123}});
    let vertices = read(&model, None).unwrap().vertices;
    assert!(vertices.contains(&DVec3::new(1.0, 1.0, 3.0)) && !vertices.contains(&DVec3::ONE));
    assert!(vertices.contains(&DVec3::NEG_ONE));
}

#[test]
fn an_error_names_the_cause_and_looks_are_no_cause() {
    let with = |key: &str, pointer: &str, value: Value| {
        let mut model = model(json!([{"mesh": 0}]));
        model.pointer_mut(pointer).unwrap()[key] = value;
        read(&model, None)
    };
    assert!(with("extensionsRequired", "", json!(["KHR_texture_basisu"])).is_ok());
    assert!(with("textures", "", json!([{"source": "lost"}])).is_ok());
    for (result, wanted) in [
        (with("extensionsRequired", "", json!(["KHR_draco_mesh_compression"])), "without Draco compression"),
        (with("extensionsUsed", "", json!(["EXT_mesh_gpu_instancing"])), "without GPU instancing"),
        (with("version", "/asset", json!("1.0")), "is glTF 1.0"),
        (with("children", "/nodes/0", json!([0])), "node 0 twice"),
        (with("mesh", "/nodes/0", json!(9)), "mesh 9, which it does not have"),
        (with("scale", "/nodes/0", json!("big")), "nodes[0].scale"),
        (with("count", "/accessors/0", json!(9)), "too little data in accessor 0"),
        (with("count", "/accessors/0", json!(7)), "the index 7, but only 7 vertices"),
        (with("mode", "/meshes/0/primitives/0", json!(4)), "triangles with 14 corners"),
        (with("uri", "/buffers/0", json!("https://example.com/cube.bin")), "is no file beside the model"),
    ] {
        assert_refused(result, &[wanted]);
    }
}

#[test]
fn damaged_models_give_an_error_or_sound_triangles() {
    let model = model(json!([{"mesh": 0, "children": [1], "rotation": [0, 0, 0, 1]}, {"name": "part", "mesh": 1}]));
    for (sample, node) in [(model.to_string().into_bytes(), Some("part")), (glb(model), None)] {
        feed(&sample, 500, |bytes| {
            let Ok(mesh) = parse(&bytes, Path::new(""), node) else { return };
            assert!(mesh.triangles.as_flattened().iter().all(|&corner| mesh.vertices[corner as usize].is_finite()));
        });
    }
}
