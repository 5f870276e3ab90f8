//! What a device can do, and what a command needs of it.

include!(concat!(env!("OUT_DIR"), "/interface/demands.rs"));

/// What a command needs beyond simulating.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Needs {
    pub frames: bool,
    pub timestamps: bool,
}

/// The ways in which devices with Vulkan 1.1 and a compute queue still differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Abilities {
    pub draws: bool,
    pub has_timestamps: bool,
    /// How many storage buffers one shader may use. Vulkan promises only four.
    pub storage_buffers: u32,
}

impl Needs {
    pub const COMPUTE: Self = Self { frames: false, timestamps: false };
    pub const FRAMES: Self = Self { frames: true, timestamps: false };
    pub const ALL: Self = Self { frames: true, timestamps: true };
}

impl Abilities {
    /// Why the device will not do, if so. It completes a sentence that starts with the device's name.
    pub fn shortfall(self, needs: Needs) -> Option<String> {
        if self.storage_buffers < STORAGE_BUFFERS {
            Some(format!("gives a shader {} storage buffers, but Scree needs {STORAGE_BUFFERS}", self.storage_buffers))
        } else if needs.frames && !self.draws {
            Some("cannot draw, so it serves only for runs without frames (--no-frames)".to_owned())
        } else if needs.timestamps && !self.has_timestamps {
            Some("has no timestamps, so it serves only for runs without --profile".to_owned())
        } else {
            None
        }
    }
}
