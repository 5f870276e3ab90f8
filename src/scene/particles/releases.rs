//! Bringing given particles from a map's coordinates, and from heights over the ground, into the scene.

use glam::DVec3;

use crate::geometry::Bounds;
use crate::scene::context::Context;
use crate::scene::coordinates::Frame;
use crate::scene::fault::{Checked, Fault};

/// Turns positions as they are written into those of the world.
pub fn bring_into_scene(positions: &mut [DVec3], frame: &Frame, above_ground: bool, context: &Context) -> Checked<()> {
    // Particles that neither follow the ground nor name their coordinates may start anywhere.
    if !above_ground && frame.declared.is_none() {
        return Ok(());
    }
    frame.check(Bounds::of_points(positions.iter().copied()))?;
    for (index, position) in positions.iter_mut().enumerate() {
        let written = position.truncate();
        *position = frame.to_scene(*position);
        if above_ground {
            let ground = context.terrain.and_then(|map| map.height_under(*position)).ok_or_else(|| {
                Fault::new(format!(
                    "puts particle {index} at {written}, where `above_ground` finds no terrain. Move or remove it"
                ))
            })?;
            *position += ground * context.dimensions.up();
        }
    }
    Ok(())
}
