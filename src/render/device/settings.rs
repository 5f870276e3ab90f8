//! The choices from which a canvas builds its images and pipelines.

/// What stays the same for one camera over a run.
#[derive(Debug, Clone, Copy)]
pub struct CanvasSettings {
    /// In pixels.
    pub size: [u32; 2],
    /// Along one side of a pixel.
    pub samples: u32,
    /// A packed tint.
    pub background: u32,
    pub is_flat: bool,
    /// Whether shadows are filtered, and ambient occlusion is worked out for every pixel.
    pub is_fine: bool,
    pub has_cut: bool,
    pub has_glass: bool,
    pub keeps_scenery: bool,
}
