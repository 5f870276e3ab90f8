mod neighbours;
mod reference;
mod replay;

use std::sync::Arc;

use serde_json::Value;

use super::{ObjectKinematics, Particles};
use crate::gpu::Gpu;
use crate::state::State;

/// The particles of a scene without objects.
fn start(scene: Value) -> Particles {
    Particles::new(&Gpu::validated(), &Arc::new(crate::prepare::testing::load(scene))).unwrap().unwrap()
}

fn run(particles: &mut Particles, steps: u32) -> State {
    for _ in 0..steps {
        particles.step(ObjectKinematics::default(), true).unwrap();
    }
    let mut state = State::default();
    particles.read(ObjectKinematics::default(), &mut state).unwrap();
    state
}
