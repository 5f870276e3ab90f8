//! What every mesh format is read into, and its limits.

use std::fmt::Display;

use glam::DVec3;

use super::polygon::{MAX_CORNERS, triangulate};
use crate::text::{MIB, Numbers, excerpt};

pub const MAX_BYTES: u64 = 1024 * MIB;
const MAX_TRIANGLES: usize = 2_000_000;
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

/// Vertices and triangles as a file holds them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MeshFile {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// Why a file gave no mesh.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    Unreadable(String),
    /// The model is sound, but its nodes have only these names.
    NoSuchNode {
        known: Vec<String>,
    },
}

impl From<String> for Refusal {
    fn from(problem: String) -> Self {
        Self::Unreadable(problem)
    }
}

impl MeshFile {
    /// Takes three numbers from `words`.
    pub(super) fn add_vertex<'a>(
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
        check_vertex_count(self.vertices.len() + 1)?;
        self.vertices.push(vertex);
        Ok(())
    }

    /// The corners are indices of vertices that are there already. An error starts with `place`.
    pub(super) fn add_face(&mut self, corners: &[u32], place: impl Display) -> Result<(), String> {
        if !(3..=MAX_CORNERS).contains(&corners.len()) {
            let count = corners.len();
            return Err(format!("{place}: a face needs from 3 to {MAX_CORNERS} corners, and has {count}"));
        }
        check_triangle_count(self.triangles.len() + corners.len() - 2)?;
        triangulate(&self.vertices, corners, &mut self.triangles);
        Ok(())
    }
}

pub fn check_vertex_count(count: usize) -> Result<(), String> {
    if count > MAX_VERTICES {
        return Err(format!("has more than {MAX_VERTICES} vertices, which is the limit. Simplify the model"));
    }
    Ok(())
}

pub fn check_triangle_count(count: usize) -> Result<(), String> {
    if count > MAX_TRIANGLES {
        return Err(format!("has more than {MAX_TRIANGLES} triangles, which is the limit. Simplify the model"));
    }
    Ok(())
}
