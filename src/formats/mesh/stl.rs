//! STL, binary and ASCII. The stored normals are passed over, since exporters often leave them at 0.
//!
//! The stl_io crate would not do: version 0.11 rounds the numbers of an ASCII file to 32 bits, stops after its first
//! solid, refuses decimal commas and capitals, and takes a binary file for ASCII by its first word.

use glam::Vec3;

use super::file::{MeshFile, check_triangle_count};
use crate::formats::archive::refuse_archive;
use crate::text::{self, Numbers, excerpt};

const HEADER_BYTES: usize = 80;
/// A normal and three corners, each of three 32-bit floats, and two bytes of attributes.
const FACET_BYTES: usize = 50;

/// An error completes a sentence that starts with the file's name.
pub fn parse(bytes: Vec<u8>) -> Result<MeshFile, String> {
    let Some((&count, facets)) = bytes.get(HEADER_BYTES..).and_then(<[u8]>::split_first_chunk) else {
        refuse_archive(&bytes)?;
        return parse_text(&text::from_bytes(&bytes));
    };
    // A binary file's header may start with "solid" too, so the size decides.
    let stated = u32::from_le_bytes(count) as usize;
    let held = facets.len() / FACET_BYTES;
    // Programs that write as they go leave the count at 0.
    let is_uncounted = stated == 0 && facets.len() % FACET_BYTES == 0;
    if stated == held || is_uncounted {
        return parse_binary(facets);
    }
    refuse_archive(&bytes)?;
    // In an ASCII file the bytes of the count are letters, which give a count far beyond the file's size. Only a huge
    // file in UTF-16 could hold that many facets.
    let is_utf16 = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    if (1..held).contains(&stated) && !is_utf16 {
        let (counted, trailer) = facets.split_at(stated * FACET_BYTES);
        // Some programs sign their files at the end. But the count may be wrong, or a second file joined on.
        let second_file = trailer.get(HEADER_BYTES + size_of::<u32>()..).unwrap_or_default();
        if starts_with_facet(trailer) || starts_with_facet(second_file) {
            return Err(format!("says that it has {stated} triangles, but more follow them. Export it again"));
        }
        return parse_binary(counted);
    }
    let text = text::from_bytes(&bytes);
    // The count of a binary file has a zero byte, and an ASCII file has none.
    if text.contains('\0') {
        return Err(format!(
            "says that it has {stated} triangles, but has room for {held}. It is cut short or damaged: export it again"
        ));
    }
    parse_text(&text)
}

/// A facet has three different corners, and a normal whose length is 1 or 0.
fn starts_with_facet(bytes: &[u8]) -> bool {
    const LENGTH_ROUNDING: f32 = 0.01;
    let &[normal, a, b, c, ..] = bytes.as_chunks::<4>().0.as_chunks::<3>().0 else { return false };
    let [normal, a, b, c] = [normal, a, b, c].map(|vector| Vec3::from(vector.map(f32::from_le_bytes)));
    let has_normal = normal == Vec3::ZERO || (normal.length() - 1.0).abs() < LENGTH_ROUNDING;
    has_normal && a != b && b != c && c != a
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
    let mut file = MeshFile::default();
    let mut numbers = Numbers::default();
    let mut corners = Vec::new();
    let mut has_ended = false;
    for (line, number) in text.lines().zip(1..) {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("endsolid") {
                has_ended = true;
            } else if is("vertex") || is("solid") {
                has_ended = false;
            }
            if is("vertex") {
                corners.push(file.vertices.len() as u32);
                file.add_vertex(words.by_ref(), &mut numbers, number)?;
            } else if is("endloop") || (is("endfacet") && !corners.is_empty()) {
                file.add_face(&std::mem::take(&mut corners), format_args!("line {number}"))?;
            } else if is("normal") {
                words.by_ref().take(3).for_each(drop);
            } else if (is("solid") || is("endsolid") || is("color")) && corners.is_empty() {
                // The rest of the line is a name or a colour.
                break;
            } else if !["facet", "outer", "loop", "endfacet"].into_iter().any(is) {
                return Err(format!("line {number}: \"{}\" does not belong here in an STL file", excerpt(word)));
            }
        }
    }
    numbers.finish()?;
    if !has_ended {
        return Err("does not end with \"endsolid\", so it seems cut short. Export it again".to_owned());
    }
    Ok(file)
}
