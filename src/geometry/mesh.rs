//! Triangle meshes with a bounding-volume tree.

use glam::DVec3;

use super::Bounds;

#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<DVec3>,
    /// Counter-clockwise from outside, in the order of the tree's leaves. None is degenerate.
    pub triangles: Vec<[u32; 3]>,
    /// In depth-first order, so that it can be walked without a stack.
    pub nodes: Vec<Node>,
    /// Whether it encloses a volume. An open mesh is a two-sided sheet.
    pub closed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Node {
    pub bounds: Bounds,
    /// The node that follows this one's subtree.
    pub skip: u32,
    /// A leaf's one triangle.
    pub triangle: Option<u32>,
}
