//! The sprites that a view draws, in the way that suits the build of the shaders.

use glam::DVec3;

use super::culling::{is_in_frame, without_hidden};
use super::device::{Optics, Sprite, SpriteMaker, SpriteSource, Sprites, Tally};
use super::view::View;
use crate::error::Result;
use crate::geometry::Bounds;
use crate::gpu::ShaderBuild;
use crate::state::ShownParticles;

/// What the views of one frame share.
pub struct FrameSprites<'a> {
    /// None if there is no particle.
    pub particles: Option<(&'a SpriteMaker, &'a ShownParticles)>,
    pub build: ShaderBuild,
    pub optics: &'a Optics,
    /// A particle that reaches into one of these is not drawn.
    pub clearings: &'a [Bounds],
    /// A point in the middle of the picture.
    pub anchor: DVec3,
    /// In 2D no particle hides another.
    pub is_flat: bool,
}

impl<'a> FrameSprites<'a> {
    /// What the camera sees, and what casts shadows if there is a `sun`.
    /// `view` has a pixel for each sample. Smaller particles are drawn at `least_radius`, in samples.
    pub fn seen_and_lit(&self, view: &View, least_radius: f64, sun: Option<&View>) -> Result<[Sprites<'a>; 2]> {
        // One thread does the device's part: vulkano can deadlock when two submit work that shares buffers.
        let mut seen = self.in_view(view, least_radius)?;
        let mut lit = sun.map_or(Ok(Sprites::NONE), |sun| self.in_view(sun, 0.0))?;
        if let (Sprites::Listed(seen), Sprites::Listed(lit)) = (&mut seen, &mut lit) {
            rayon::join(
                || {
                    self.drop_hidden(view, seen);
                    // Where depths are equal, the last to be drawn shows. A shadow map holds only depths.
                    seen.sort_unstable_by_key(|sprite| sprite.id);
                },
                || sun.map(|sun| self.drop_hidden(sun, lit)),
            );
        }
        Ok([seen, lit])
    }

    /// Counts the particles in the frame against the colour scale, if that is one that can be widened.
    pub fn tally(&self) -> Result<Option<Tally>> {
        self.source(&self.optics.view, 0.0).map_or(Ok(None), |source| source.tally())
    }

    fn source(&self, view: &View, least_radius: f64) -> Option<SpriteSource<'a>> {
        let (maker, particles) = self.particles?;
        let placing = self.optics.placing(view, particles.origin, self.anchor, least_radius, self.clearings);
        Some(SpriteSource { maker, particles, placing })
    }

    fn drop_hidden(&self, view: &View, sprites: &mut Vec<Sprite>) {
        if !self.is_flat {
            *sprites = without_hidden(view, sprites);
        }
    }

    fn in_view(&self, view: &View, least_radius: f64) -> Result<Sprites<'a>> {
        let Some(source) = self.source(view, least_radius) else { return Ok(Sprites::NONE) };
        if self.build == ShaderBuild::Gpu {
            return Ok(Sprites::OnDevice(Box::new(source)));
        }
        // A software driver's memory is the host's, so reading the sprites costs far less than drawing hidden ones.
        source.read(|sprite| is_in_frame(view, sprite)).map(Sprites::Listed)
    }
}
