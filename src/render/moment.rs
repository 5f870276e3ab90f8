//! What the renderer is given for one frame.

use crate::state::{Findings, ObjectContact, ParticleContact, ShownParticles, State};

/// What one frame shows.
#[derive(Debug, Clone, Copy)]
pub struct Moment<'a> {
    /// The state's particles may be left out unless the renderer asks for their contacts.
    pub state: &'a State,
    /// None if there is no particle to draw.
    pub particles: Option<&'a ShownParticles>,
    pub object_contacts: &'a [ObjectContact],
    /// May be left empty unless the renderer asks for them.
    pub particle_contacts: &'a [ParticleContact],
    /// One for each entry of the scene's `render.show`.
    pub findings: &'a [Findings],
}
