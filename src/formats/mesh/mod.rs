//! OBJ and STL files.

mod obj;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;

use std::path::Path;

use glam::DVec3;

use crate::text::{self, MIB, Numbers, excerpt};

const MAX_BYTES: u64 = 1024 * MIB;
const MAX_TRIANGLES: usize = 2_000_000;
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

/// Vertices and triangles as a file holds them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MeshFile {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl MeshFile {
    /// An error names the file and the place.
    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display();
        let parse = match path.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            Some("obj") => obj::parse,
            Some("stl") => stl::parse,
            _ => return Err(format!("{name} does not end in .obj or .stl. Export the model in one of those formats")),
        };
        parse(text::read_bytes(path, MAX_BYTES)?).map_err(|problem| format!("{name} {problem}"))
    }

    fn add_vertex<'a>(
        &mut self,
        mut words: impl Iterator<Item = &'a str>,
        numbers: &mut Numbers,
        line: usize,
    ) -> Result<(), String> {
        let mut vertex = DVec3::ZERO;
        for axis in 0..3 {
            let word =
                words.next().ok_or_else(|| format!("line {line}: a vertex needs three numbers, and has {axis}"))?;
            let number = numbers.read(word, line).filter(|number| number.abs() <= f32::MAX.into());
            vertex[axis] =
                number.ok_or_else(|| format!("line {line}: \"{}\" is not a finite number", excerpt(word)))?;
        }
        if self.vertices.len() == MAX_VERTICES {
            return Err(format!("has more than {MAX_VERTICES} vertices, which is the limit. Simplify the model"));
        }
        self.vertices.push(vertex);
        Ok(())
    }

    /// The corners are indices of vertices that are there already.
    fn add_face(&mut self, corners: &[u32], line: usize) -> Result<(), String> {
        if !(3..=polygon::MAX_CORNERS).contains(&corners.len()) {
            let (count, most) = (corners.len(), polygon::MAX_CORNERS);
            return Err(format!("line {line}: a face needs from 3 to {most} corners, and has {count}"));
        }
        check_triangle_count(self.triangles.len() + corners.len() - 2)?;
        polygon::triangulate(&self.vertices, corners, &mut self.triangles);
        Ok(())
    }
}

fn check_triangle_count(count: usize) -> Result<(), String> {
    match count <= MAX_TRIANGLES {
        true => Ok(()),
        false => Err(format!("has more than {MAX_TRIANGLES} triangles, which is the limit. Simplify the model")),
    }
}
