//! The choices from which a canvas builds its images and pipelines.

/// What stays the same for one camera over a run.
#[derive(Debug, Clone, Copy)]
pub struct CanvasSettings {
    /// The frame's width and height in pixels.
    pub size: [u32; 2],
    /// The samples along one side of a pixel.
    pub samples: u32,
    /// A packed tint.
    pub background: u32,
    pub is_transparent: bool,
    /// Whether the sky is drawn in place of the background.
    pub shows_sky: bool,
    pub has_haze: bool,
    /// Whether glossy tints hold their gloss.
    pub has_gloss: bool,
    pub has_ground_image: bool,
    /// Whether the scene is 2D.
    pub is_flat: bool,
    /// Whether shadows are filtered, and ambient occlusion is worked out for every pixel.
    pub is_fine: bool,
    /// Whether shadows are filtered at any quality, since their edges would crawl in a flight.
    pub is_flying: bool,
    pub has_cut: bool,
    pub has_glass: bool,
    /// Whether each frame comes with colours for the ground.
    pub is_draped: bool,
    /// Whether the scenery is drawn once and copied into each frame, as suits a camera that stands still.
    pub keeps_scenery: bool,
}
