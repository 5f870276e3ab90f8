//! STL, binary and ASCII. The stored normals are passed over, since exporters often leave them at 0.

use glam::Vec3;

use super::{MeshFile, check_triangle_count};
use crate::text::{self, Numbers, excerpt};

const HEADER_BYTES: usize = 80;
const FACET_BYTES: usize = 50;

/// An error completes a sentence that starts with the file's name.
pub fn parse(bytes: Vec<u8>) -> Result<MeshFile, String> {
    // A binary file's header may start with "solid" too, so the size decides.
    let body = bytes.get(HEADER_BYTES..).and_then(<[u8]>::split_first_chunk);
    let counts = body.map(|(&stated, facets)| (u32::from_le_bytes(stated) as usize, facets.len() / FACET_BYTES));
    match (body, counts) {
        (Some((_, facets)), Some((stated, held))) if stated == held => parse_binary(facets),
        // Programs that write as they go leave the count at 0.
        (Some((_, facets)), Some((0, _))) if facets.len() % FACET_BYTES == 0 => parse_binary(facets),
        _ => match (text::unpacking_advice(&bytes), text::decode(bytes), counts) {
            (_, Ok(text), _) => parse_text(&text),
            (None, Err(_), Some((stated, held))) => Err(format!(
                "says that it has {stated} triangles, but has room for {held}. It is cut short or damaged: export it again"
            )),
            (_, Err(problem), _) => Err(problem),
        },
    }
}

fn parse_binary(facets: &[u8]) -> Result<MeshFile, String> {
    let (facets, _padding) = facets.as_chunks::<FACET_BYTES>();
    check_triangle_count(facets.len())?;
    let mut file = MeshFile::default();
    for (facet, index) in facets.iter().zip(0..) {
        let (numbers, _attributes) = facet.as_chunks::<4>();
        for corner in numbers[3..].as_chunks::<3>().0 {
            let vertex = Vec3::from(corner.map(f32::from_le_bytes));
            if !vertex.is_finite() {
                return Err(format!("triangle {}: a corner is not a finite number. Export the model again", index + 1));
            }
            file.vertices.push(vertex.as_dvec3());
        }
        file.triangles.push([3 * index, 3 * index + 1, 3 * index + 2]);
    }
    Ok(file)
}

fn parse_text(text: &str) -> Result<MeshFile, String> {
    let (mut file, mut numbers) = (MeshFile::default(), Numbers::default());
    let (mut corners, mut ended) = (Vec::new(), false);
    for (line, number) in text.lines().zip(1..) {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            ended = is("endsolid") || (ended && !is("vertex") && !is("solid"));
            if is("vertex") {
                corners.push(file.vertices.len() as u32);
                file.add_vertex(words.by_ref(), &mut numbers, number)?;
            } else if is("endloop") || (is("endfacet") && !corners.is_empty()) {
                file.add_face(&std::mem::take(&mut corners), number)?;
            } else if is("normal") {
                words.nth(2);
            } else if (is("solid") || is("endsolid") || is("color")) && corners.is_empty() {
                break;
            } else if !["facet", "outer", "loop", "endfacet"].into_iter().any(is) {
                return Err(format!("line {number}: \"{}\" does not belong here in an STL file", excerpt(word)));
            }
        }
    }
    numbers.finish()?;
    ended.then_some(file).ok_or("does not end with \"endsolid\", so it seems cut short. Export it again".to_owned())
}
