//! One point of contact.

use glam::DVec3;

/// Normals that agree this well (a cosine) lie on one patch.
pub const SAME_NORMAL: f64 = 0.9999;
/// Normals that agree this well (a cosine) from one substep to the next belong to the same contact.
pub const SAME_CONTACT: f64 = 0.9;

#[derive(Debug, Clone, Copy)]
pub struct ContactPoint {
    /// Both are where they are now. For a contact that is still to come, they meet only when it does.
    pub on_host: DVec3,
    pub on_visitor: DVec3,
    /// From the host to the visitor.
    pub normal: DVec3,
    /// Along the normal; negative in an overlap.
    pub gap: f64,
}
