//! What the renderer is given for one frame.

use crate::state::{ObjectContact, ParticleContact, State};

/// What one frame shows.
#[derive(Debug, Clone, Copy)]
pub struct Moment<'a> {
    pub state: &'a State,
    pub object_contacts: &'a [ObjectContact],
    /// May be left empty unless the renderer asks for them.
    pub particle_contacts: &'a [ParticleContact],
}
