//! Running the particles of a scene without objects, under the validation layer.

use std::sync::Arc;

use serde_json::Value;

use crate::gpu::{Gpu, ShaderBuild};
use crate::particles::division::Division;
use crate::particles::{ObjectKinematics, Particles};
use crate::state::{Detail, State};

pub const BUILDS: [ShaderBuild; 2] = [ShaderBuild::Software, ShaderBuild::Gpu];

pub fn start(build: ShaderBuild, scene: &Value) -> Particles {
    let scene = Arc::new(crate::prepare::testing::load(scene.clone()));
    Particles::new(&Gpu::validated_with(build), &scene).unwrap().unwrap()
}

/// The scene's particles once with each build of the shaders.
pub fn start_both_ways(scene: Value) -> impl Iterator<Item = Particles> {
    BUILDS.into_iter().map(move |build| start(build, &scene))
}

pub fn division_of(particles: &Particles) -> Division {
    let pipeline = &particles.pipeline;
    Division::new(&pipeline.gpu, &pipeline.setup, &pipeline.storage.layout)
}

pub fn run(particles: &mut Particles, steps: u32) -> State {
    for _ in 0..steps {
        particles.step(ObjectKinematics::default(), true).unwrap();
    }
    let mut state = State::default();
    particles.read(ObjectKinematics::default(), &mut state, Detail::EveryParticle).unwrap();
    state
}
