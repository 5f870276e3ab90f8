//! The tables from which shaders/render/particle_tint.glsl colours particles.

pub use super::shaders::sprites::{GroupPaint, Scale};

/// The table of layers has an entry for each particle. With so few bits it takes only 50 MB for 100 million particles.
pub const LAYER_BITS: u32 = 4;
const LAYERS_PER_WORD: usize = (u32::BITS / LAYER_BITS) as usize;

/// What picks a particle's shade. The numbers are the shader's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShadeBy {
    Nothing = 0,
    Speed = 1,
    Load = 2,
    Size = 3,
    Layer = 4,
    Bonds = 5,
}

pub struct Palette {
    pub groups: Vec<GroupPaint>,
    pub shade_by: ShadeBy,
    pub scale: Scale,
    /// Whether the shade follows the square root of a value's share.
    pub is_rooted: bool,
    /// Packed tints, from the low end of the scale up.
    pub shades: Vec<u32>,
    /// The shade of each placed particle by id, if colour shows layers.
    pub layers: Vec<u8>,
}

impl Palette {
    pub(super) fn packed_layers(&self) -> Vec<u32> {
        debug_assert!(self.layers.iter().all(|&layer| layer >> LAYER_BITS == 0));
        let pack = |layers: &[u8]| layers.iter().rfold(0, |word, &layer| word << LAYER_BITS | u32::from(layer));
        self.layers.chunks(LAYERS_PER_WORD).map(pack).collect()
    }
}
