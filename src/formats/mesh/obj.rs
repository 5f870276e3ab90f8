//! Wavefront OBJ: the vertices and faces of all its objects. Materials, normals and texture coordinates are passed
//! over.
//!
//! The tobj crate would not do: version 4.0 refuses decimal commas, continued lines and a comment after a face, and it
//! divides a vertex by its fourth number, which is only a weight for curves.

use super::file::MeshFile;
use crate::formats::archive::refuse_archive;
use crate::text::{self, Numbers, excerpt};

/// An error completes a sentence that starts with the file's name.
pub fn parse(bytes: Vec<u8>) -> Result<MeshFile, String> {
    refuse_archive(&bytes)?;
    let text = text::from_bytes(&bytes);
    let mut file = MeshFile::default();
    let mut numbers = Numbers::default();
    // All vertices first, since a face may name one that comes after it.
    for_each_statement(&text, |keyword, words, line| match keyword {
        "v" | "V" => file.add_vertex(words, &mut numbers, line),
        "surf" => Err(format!("line {line}: holds a free-form surface. Export the model as polygons")),
        _ if keyword.starts_with(|first: char| first.is_ascii_alphabetic()) => Ok(()),
        _ => Err(format!("line {line}: \"{}\" starts no OBJ statement. Is the file damaged?", excerpt(keyword))),
    })?;
    numbers.finish()?;
    let mut vertices_so_far = 0;
    let mut corners = Vec::new();
    for_each_statement(&text, |keyword, words, line| {
        if matches!(keyword, "v" | "V") {
            vertices_so_far += 1;
        }
        if !matches!(keyword, "f" | "F" | "fo") {
            return Ok(());
        }
        corners.clear();
        for word in words {
            let corner = corner(word, vertices_so_far, file.vertices.len());
            corners.push(corner.map_err(|problem| format!("line {line}: \"{}\" {problem}", excerpt(word)))?);
        }
        file.add_face(&corners, format_args!("line {line}"))
    })?;
    Ok(file)
}

/// The vertex that `7`, `7/2/3` or `-1` names.
fn corner(word: &str, vertices_so_far: i64, vertex_count: usize) -> Result<u32, String> {
    let written: i64 = word.split('/').next().and_then(|index| index.parse().ok()).ok_or("is not a vertex's number")?;
    let index = if written < 0 { vertices_so_far + written } else { written - 1 };
    u32::try_from(index).ok().filter(|&index| (index as usize) < vertex_count).ok_or_else(|| {
        format!("names no vertex. The file has {vertex_count}, counted from 1, or back from the latest as -1")
    })
}

/// Gives `visit` the keyword, the other words and the line of each statement, and skips comments and empty lines. A
/// backslash at the end of a line carries a statement on to the next.
fn for_each_statement(
    text: &str,
    mut visit: impl FnMut(&str, std::str::SplitWhitespace, usize) -> Result<(), String>,
) -> Result<(), String> {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end()).zip(1..);
    let mut joined = String::new();
    while let Some((mut line, number)) = lines.next() {
        joined.clear();
        while let Some(start) = line.strip_suffix('\\') {
            joined.extend([start, " "]);
            line = lines.next().map_or("", |(line, _)| line);
        }
        joined.push_str(line);
        let mut words = joined.split_whitespace();
        if let Some(keyword) = words.next() {
            visit(keyword, words, number)?;
        }
    }
    Ok(())
}
