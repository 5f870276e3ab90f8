use std::sync::Arc;

use glam::DVec3;

use super::{MeshFile, obj, ply, stl};
use crate::geometry::{Mesh, Shape};
use crate::text::damage::{assert_refused, feed};

type Parser = fn(Vec<u8>) -> Result<MeshFile, String>;

/// A 1 × 2 × 3.5 box of quads, with every way to name a corner.
const BOX: &str = "# a box\nmtllib box.mtl\no box\nv 0 0 0\nv 1 0 0\nv 1 2 0 1\nv 0 2 0\nvt 0 0\nvn 0 0 1\nf -1 -2 -3 -4\n\
    f 5/1 6/1 7/1 8/1\nv 0 0 3.5 0.2 0.2 0.2\nv\t1 0 3.5\nv 1 2 35e-1\nv 0 2 3.5 # last\n\nusemtl red\ns off\n\
    f 1/1/1 2/1/1 6/1/1 5/1/1\nf 2//1 3//1 \\\n  7//1 6//1\nf 3 4 -1 -2\nf 4 1 5 8\n";

fn triangles(file: &MeshFile) -> Vec<[DVec3; 3]> {
    file.triangles.iter().map(|corners| corners.map(|corner| file.vertices[corner as usize])).collect()
}

fn ascii_stl() -> String {
    let facet = |corners: [DVec3; 3]| {
        let corners = corners.map(|DVec3 { x, y, z }| format!("   vertex {x:?} {y:?} {z:?}\n")).concat();
        format!(" facet normal nan 0 0\n  outer loop\n{corners}  endloop\n endfacet\n")
    };
    let facets: String = triangles(&obj::parse(BOX.into()).unwrap()).into_iter().map(facet).collect();
    format!("solid my vertex box\n{facets}endsolid my vertex box\n")
}

fn binary_stl(count: u32) -> Vec<u8> {
    let mut bytes = [format!("{:80}", "solid, yet binary").as_bytes(), &count.to_le_bytes()].concat();
    for [a, b, c] in triangles(&obj::parse(BOX.into()).unwrap()) {
        bytes.extend([DVec3::ZERO, a, b, c].iter().flat_map(|v| v.as_vec3().to_array()).flat_map(f32::to_le_bytes));
        bytes.extend([0, 0]);
    }
    bytes
}

/// The box again, with properties and an element that are to be passed over.
fn ply_header(format: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\ncomment a box\nelement vertex 8\nproperty float x\nproperty float y\nproperty double z\n\
         property float nx\nelement edge 1\nproperty list uchar short ends\nelement face 6\nproperty uchar red\n\
         property list uchar int vertex_indices\nend_header\n"
    )
}

const QUADS: [[i32; 4]; 6] = [[3, 2, 1, 0], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];

fn ascii_ply() -> String {
    let vertices = obj::parse(BOX.into()).unwrap().vertices;
    let vertices: String = vertices.into_iter().map(|DVec3 { x, y, z }| format!("{x} {y} {z:?} nan\n")).collect();
    let faces = QUADS.map(|[a, b, c, d]| format!("255 4 {a} {b} {c} {d}\n")).concat();
    format!("{}{vertices}2 0 1\n{faces}", ply_header("ascii"))
}

fn binary_ply(is_big_endian: bool) -> Vec<u8> {
    let mut bytes = ply_header(if is_big_endian { "binary_big_endian" } else { "binary_little_endian" }).into_bytes();
    let mut add = |little: &[u8]| if is_big_endian { bytes.extend(little.iter().rev()) } else { bytes.extend(little) };
    for DVec3 { x, y, z } in obj::parse(BOX.into()).unwrap().vertices {
        add(&(x as f32).to_le_bytes());
        add(&(y as f32).to_le_bytes());
        add(&z.to_le_bytes());
        add(&f32::NAN.to_le_bytes());
    }
    add(&[0]);
    for quad in QUADS {
        add(&[255]);
        add(&[4]);
        quad.iter().for_each(|corner| add(&corner.to_le_bytes()));
    }
    bytes
}

fn savings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect();
    let plain = [text.to_owned(), marked.clone(), text.replace('\n', "\r"), text.replace('.', ",")];
    plain.into_iter().map(String::into_bytes).chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]).collect()
}

fn every_file() -> Vec<(Parser, Vec<u8>)> {
    let trailers = [vec![0; 2], vec![0; 500], b"endsolid box, written by a program that signs its work\n".repeat(4)];
    let others = [ascii_stl().to_uppercase().into_bytes(), binary_stl(12), binary_stl(0)].into_iter();
    let others = others.chain(trailers.map(|trailer| [binary_stl(12), trailer].concat()));
    let stls = savings(&ascii_stl()).into_iter().chain(others).map(|bytes| (stl::parse as Parser, bytes));
    let plys = savings(&ascii_ply()).into_iter().chain([binary_ply(false), binary_ply(true)]);
    let plys = plys.map(|bytes| (ply::parse as Parser, bytes));
    savings(BOX).into_iter().map(|bytes| (obj::parse as Parser, bytes)).chain(stls).chain(plys).collect()
}

#[test]
fn every_way_to_save_a_box_gives_the_same_mesh() {
    let mesh = |(parse, bytes): (Parser, Vec<u8>)| parse(bytes).map(|file| Mesh::new(&file.vertices, &file.triangles));
    let meshes: Vec<Mesh> = every_file().into_iter().map(|file| mesh(file).unwrap().unwrap()).collect();
    assert!(meshes[0].closed && meshes.iter().all(|mesh| *mesh == meshes[0]));
    assert!((Shape::Mesh(Arc::new(meshes[0].clone())).mass_properties().volume - 7.0).abs() < 1e-12);
}

#[test]
fn a_concave_face_keeps_its_outline_from_whichever_corner_it_starts() {
    let comb = [(0, 0), (2, 0), (5, 0), (5, 3), (4, 3), (4, 1), (3, 1), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    let vertices: String = comb.iter().map(|(x, z)| format!("v {x} 7 {z}\n")).collect();
    for first in 0..comb.len() {
        let face: String = (0..comb.len()).map(|corner| format!(" {}", (first + corner) % comb.len() + 1)).collect();
        let file = obj::parse(format!("{vertices}f{face}").into()).unwrap();
        assert_eq!(
            triangles(&file).into_iter().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum::<f64>(),
            11.0
        );
    }
}

#[test]
fn an_error_names_the_place_and_the_cause() {
    let edited = |from: &str, to: &str| obj::parse(BOX.replace(from, to).into());
    let edited_ply = |from: &str, to: &str| ply::parse(ascii_ply().replace(from, to).into());
    let not_a_number = [&binary_stl(12)[..146], &f32::NAN.to_le_bytes(), &binary_stl(12)[150..]].concat();
    for (result, wanted) in [
        (edited("f 4 1 5 8", "f 4 1 5 9"), "line 23: \"9\" names no vertex. The file has 8"),
        (edited("f 4 1 5 8", "f 0 1 5"), "line 23: \"0\" names no vertex"),
        (edited("f -1 -2 -3 -4", "f -1 -2 -5"), "line 10: \"-5\" names no vertex"),
        (edited("f 4 1 5 8", "f 4 1"), "line 23: a face needs from 3 to 2048 corners, and has 2"),
        (edited("v 1 0 0", "v 1 0"), "line 5: a vertex needs three numbers"),
        (edited("v 1 0 0", "v 1 inf 0"), "line 5: \"inf\" is not a finite number"),
        (edited("v 1 0 0", "v 1,5 0 0"), "ambiguous"),
        (edited("s off", "<html>"), "line 18: \"<html>\" starts no OBJ statement"),
        (stl::parse(binary_stl(12)[..400].to_vec()), "has 12 triangles, but has room for 6"),
        (stl::parse(binary_stl(u32::MAX)), "has room for 12"),
        (stl::parse(binary_stl(6)), "has 6 triangles, but more follow"),
        (stl::parse(binary_stl(12).repeat(2)), "has 12 triangles, but more follow"),
        (stl::parse(not_a_number), "triangle 2: a corner is not a finite number"),
        (stl::parse(ascii_stl().replace("endsolid my vertex box", "").into()), "cut short"),
        (stl::parse(ascii_stl().replace("outer", "inner").into()), "line 3: \"inner\""),
        (edited_ply("4 3 0 4 7", "4 3 0 4 8"), "face 6: 8 names no vertex. The file has 8"),
        (edited_ply("4 3 0 4 7", "4 3 0 4"), "line 29: it ends before its vertex_indices"),
        (edited_ply("face 6", "face 5"), "line 29: there is more than the header says"),
        (edited_ply("face 6", "face 7"), "cut short or damaged at face 7 of 7"),
        (edited_ply("face 6", "face 2000001"), "more than 2000000 triangles"),
        (edited_ply("float y", "real y"), "line 6: \"property real y\" does not belong"),
        (edited_ply("float y", "float height"), "no element \"vertex\" with x, y and z"),
        (ply::parse(binary_ply(true)[..300].to_vec()), "cut short or damaged at vertex"),
    ] {
        assert_refused(result, &[wanted]);
    }
}

#[test]
fn damaged_files_give_an_error_or_a_sound_mesh() {
    for (parse, sample) in every_file() {
        feed(&sample, 200, |bytes| match parse(bytes) {
            Err(message) => assert!(!message.is_empty() && !message.contains('\n')),
            Ok(file) => {
                let meshes = [Mesh::new(&file.vertices, &file.triangles), Mesh::hull(&file.vertices)];
                for mesh in meshes.into_iter().flatten() {
                    let mass = Shape::Mesh(Arc::new(mesh)).mass_properties();
                    assert!(mass.volume > 0.0 && mass.inertia.is_finite(), "{mass:?}");
                }
            }
        });
    }
}
