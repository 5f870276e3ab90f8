//! Results do not depend on the skin, on rebuilds, on sorting, on halts or on the layout in memory.

use serde_json::{Value, json};

use super::super::params::params;
use super::super::tuning::MAX_CHECK_INTERVAL;
use super::{run, start};
use crate::gpu::Commands;
use crate::particles::Particles;

/// Boulders among fines pour over a ridge and out of one side, with an emitter running.
fn pour() -> Value {
    json!({
        "dt": 0.01, "materials": {"default": {"youngs_modulus": 5e5, "rolling_friction": 0.1}},
        "domain": {"min": [0, 0, -1], "max": [1, 0.6, 2], "sides": {"x": ["wall", "open"], "y": "periodic"}},
        "terrain": {"heights": [[0.2, 0.3, 0], [0.25, 0.2, 0]], "size": [1, 0.6]},
        "particles": [
            {"name": "boulders", "radius": 0.12, "count": 3, "velocity": [1, 0, -1], "fill": {"min": [0, 0, 0.3], "max": [1, 0.6, 0.7]}},
            {"name": "fines", "radius": [0.02, 0.03], "count": 900, "velocity": [1, 0, -1], "fill": {"min": [0, 0, 0.3], "max": [1, 0.6, 0.7]}},
            {"name": "rain", "radius": 0.025, "velocity": [0, 0, -2], "emit": {"region": {"min": [0.1, 0.1, 0.7], "max": [0.9, 0.5, 0.8]}, "rate": 500}},
        ],
    })
}

fn retune(particles: &mut Particles, skin_factor: f64, check_interval: u32) {
    let pipeline = &mut particles.pipeline;
    let tuning = &mut pipeline.setup.tuning;
    let skin = skin_factor * tuning.widest_skin;
    (tuning.skin, tuning.thinnest_skin, tuning.widest_skin, tuning.check_interval) = (skin, skin, skin, check_interval);
    // Without a lookahead, the lists go stale between checks.
    let mut params = params(&pipeline.setup, &pipeline.storage.layout);
    params.given_params.lookahead = 0.0;
    let mut commands = Commands::begin(&pipeline.gpu).unwrap();
    commands.write(&pipeline.fixtures.params, &[params]).unwrap();
    commands.submit().unwrap().wait().unwrap();
}

#[test]
fn the_result_is_the_same_however_the_lists_are_kept() {
    let mut plain = start(pour());
    let wanted = run(&mut plain, 30);
    assert!(wanted.contacts.particle_terrain > 20 && wanted.groups[1].removed > 0 && wanted.groups[2].emitted == 150);

    let mut stale = start(pour());
    retune(&mut stale, 0.3, 60);
    assert_eq!(run(&mut stale, 30), wanted);
    assert!(stale.pipeline.setup.tuning.most_check_interval != MAX_CHECK_INTERVAL, "the lists never went stale");

    let mut crowded = start(pour());
    let first_size = crowded.pipeline.storage.layout.store_size;
    crowded.pipeline.control.store_used = first_size - 20;
    retune(&mut crowded, 3.0, 1);
    for _ in 0..30 {
        run(&mut crowded, 0);
        crowded.pipeline.sort_at = 0;
        run(&mut crowded, 1);
    }
    assert!(crowded.pipeline.storage.layout.store_size > first_size, "the store never filled");
    assert_eq!(crowded.save().unwrap(), plain.save().unwrap());
}

#[test]
fn a_saved_state_goes_on_exactly() {
    let mut whole = start(pour());
    let halfway = run(&mut whole, 20);
    let (saved, pipeline) = (whole.save().unwrap(), &whole.pipeline);
    let halfway = crate::state::State { step: 20, ..halfway };
    let mut resumed = Particles::resume(&pipeline.gpu, &pipeline.setup.scene, &halfway, Some(&saved)).unwrap().unwrap();
    let mut forgetful = Particles::resume(&pipeline.gpu, &pipeline.setup.scene, &halfway, None).unwrap().unwrap();
    let wanted = run(&mut whole, 2);
    assert_eq!(run(&mut resumed, 2), wanted);
    let rough = run(&mut forgetful, 2);
    assert!(rough != wanted && rough.groups[2] == wanted.groups[2]);
    assert!(
        rough.particles.position.iter().zip(&wanted.particles.position).take(3).all(|(a, b)| a.distance(*b) < 1e-3)
    );
}
