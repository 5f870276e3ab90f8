//! Results do not depend on the skin, on rebuilds, on sorting, on halts, on the layout in memory or on the
//! build of the shaders.

use serde_json::{Value, json};

use super::support::{BUILDS, division_of, run, start, start_both_ways};
use crate::error::Result;
use crate::gpu::{Gpu, ShaderBuild};
use crate::particles::Particles;
use crate::particles::batch::Batch;
use crate::particles::layout::{Layout, RECORD_BYTES};
use crate::particles::tuning::MAX_CHECK_INTERVAL;
use crate::state::{Pieces, State};

/// Boulders among fines pour over a ridge and out of one side, with an emitter running.
fn pour() -> Value {
    json!({
        "dt": 0.01, "materials": {"default": {"youngs_modulus": 5e5, "rolling_friction": 0.1}},
        "domain": {"min": [0, 0, -1], "max": [1, 0.6, 2], "sides": {"x": ["wall", "open"], "y": "periodic"}},
        "terrain": {"heights": [[0.2, 0.3, 0], [0.25, 0.2, 0]], "size": [1, 0.6]},
        "particles": [
            {"name": "boulders", "radius": 0.12, "count": 3, "velocity": [1, 0, -1],
             "fill": {"min": [0, 0, 0.3], "max": [1, 0.6, 0.7]}},
            {"name": "fines", "radius": [0.02, 0.03], "count": 900, "velocity": [1, 0, -1],
             "fill": {"min": [0, 0, 0.3], "max": [1, 0.6, 0.7]}},
            {"name": "rain", "radius": 0.025, "velocity": [0, 0, -2],
             "emit": {"region": {"min": [0.1, 0.1, 0.7], "max": [0.9, 0.5, 0.8]}, "rate": 500}},
        ],
    })
}

fn retune(particles: &mut Particles, skin_factor: f64, check_interval: u32) {
    let tuning = &mut particles.pipeline.setup.tuning;
    let skin = skin_factor * tuning.widest_skin;
    tuning.skin = skin;
    tuning.thinnest_skin = skin;
    tuning.widest_skin = skin;
    tuning.check_interval = check_interval;
    // Without a lookahead, the lists go stale between checks.
    tuning.lookahead_share = 0.0;
}

fn save(particles: &mut Particles) -> Vec<Vec<u8>> {
    particles.save().unwrap().map(Result::unwrap).collect()
}

/// Resumes the scene of `like`.
fn resume(gpu: &Gpu, like: &Particles, state: &State, saved: Option<&[Vec<u8>]>) -> Result<Particles> {
    let pieces = saved.map(|saved| Box::new(saved.iter().cloned().map(Ok)) as Pieces);
    Particles::resume(gpu, &like.pipeline.setup.scene, state, pieces).map(Option::unwrap)
}

/// A rebuild drops the springs of pairs that have just parted, which act no more. A resume always starts with one.
fn saved_after_a_rebuild(particles: &mut Particles, step: u64) -> Vec<Vec<u8>> {
    let state = State { step, ..run(particles, 0) };
    let saved = save(particles);
    let mut resumed = resume(&particles.pipeline.gpu, particles, &state, Some(&saved)).unwrap();
    run(&mut resumed, 0);
    save(&mut resumed)
}

#[test]
fn the_result_is_the_same_however_the_lists_are_kept() {
    let mut plain = start(ShaderBuild::Software, &pour());
    let wanted = run(&mut plain, 30);
    assert!(wanted.contacts.particle_terrain > 20 && wanted.groups[1].removed > 0 && wanted.groups[2].emitted == 150);

    for build in BUILDS {
        let mut stale = start(build, &pour());
        retune(&mut stale, 0.3, 60);
        assert_eq!(run(&mut stale, 30), wanted, "{build:?}");
        assert!(stale.pipeline.setup.tuning.max_check_interval != MAX_CHECK_INTERVAL, "the lists never went stale");

        let mut crowded = start(build, &pour());
        let first_size = crowded.pipeline.storage.layout.store_size;
        crowded.pipeline.control.store_used = first_size - 20;
        retune(&mut crowded, 3.0, 1);
        for _ in 0..30 {
            run(&mut crowded, 0);
            crowded.pipeline.sort_at = 0;
            run(&mut crowded, 1);
        }
        assert!(crowded.pipeline.storage.layout.store_size > first_size, "the store never filled");
        assert_eq!(run(&mut crowded, 0), wanted, "{build:?}");
        assert!(saved_after_a_rebuild(&mut crowded, 30) == saved_after_a_rebuild(&mut plain, 30), "{build:?}");
    }
}

/// A layer on the floor drifts to a wall. Its first row then needs blocks, so the search for near boundaries halts
/// early, and lists the other rows after that.
#[test]
fn the_result_is_the_same_if_the_pool_fills_among_boundaries() {
    let place = |k: i32| [0.015 + 0.03 * f64::from(k % 40), 0.02 + 0.03 * f64::from(k / 40), 0.00999];
    let scene = json!({
        "dt": 0.01, "materials": {"default": {"youngs_modulus": 1e6}},
        "domain": {"min": [0, 0, 0], "max": [1.2, 2, 1], "sides": {"x": "periodic"}},
        "particles": [{"name": "layer", "radius": 0.01, "positions": (0..2000).map(place).collect::<Vec<_>>(),
                       "velocity": [0, -0.2, 0]}],
    });
    let wanted = run(&mut start(ShaderBuild::Software, &scene), 8);
    let mut crowded = start(ShaderBuild::Software, &scene);
    let size = crowded.pipeline.storage.layout.store_size;
    crowded.pipeline.control.store_used = size;
    // A census hands the host's count to the device.
    run(&mut crowded, 0);
    assert_eq!(crowded.pipeline.storage.layout.store_size, size, "the pool grew at the start");
    assert!(run(&mut crowded, 8) == wanted);
    assert!(crowded.pipeline.storage.layout.store_size > size, "the pool never grew");
}

/// A GPU splits a scene of over ten million particles in the same way.
#[test]
fn the_result_is_the_same_with_buffers_in_parts_and_dispatches_in_rows() {
    let mut plain = start(ShaderBuild::Gpu, &pour());
    let wanted = run(&mut plain, 12);
    let mut gpu = plain.pipeline.gpu.clone();
    let Layout { capacity, pool_start, .. } = plain.pipeline.storage.layout;
    // The pool outgrows the room that is left in the last part.
    gpu.limits.bound_bytes = u64::from(pool_start / 3 + capacity) * RECORD_BYTES;
    gpu.limits.row_workgroups = 2;
    let mut split = Particles::new(&gpu, &plain.pipeline.setup.scene).unwrap().unwrap();
    assert!(
        split.pipeline.storage.switches(&gpu, &split.pipeline.setup, &split.pipeline.fixtures.bonds).store_parts > 2
    );
    let halfway = State { step: 6, ..run(&mut split, 6) };
    let saved = save(&mut split);
    assert_eq!(run(&mut split, 6), wanted);
    let mut resumed = resume(&gpu, &plain, &halfway, Some(&saved)).unwrap();
    assert_eq!(run(&mut resumed, 6), wanted);
}

/// A GPU gives each particle of a small scene a team of threads.
#[test]
fn the_result_is_the_same_with_teams() {
    for (scene, steps) in [(pour(), 12), (crystal(0.2), 6)] {
        let mut plain = start(ShaderBuild::Gpu, &scene);
        let wanted = run(&mut plain, steps);
        let mut gpu = plain.pipeline.gpu.clone();
        gpu.limits.spare_threads = u32::MAX;
        gpu.limits.row_workgroups = 2;
        let mut teamed = Particles::new(&gpu, &plain.pipeline.setup.scene).unwrap().unwrap();
        assert!(division_of(&teamed).has_teams && !division_of(&plain).has_teams);
        // Long lists reach into the pool, and they go stale between checks, which halts a substep.
        retune(&mut teamed, 2.0, 60);
        assert_eq!(run(&mut teamed, steps), wanted);
    }
}

#[test]
fn the_result_is_the_same_with_and_without_the_ways_of_a_recent_lavapipe() {
    let mut plain = start(ShaderBuild::Software, &pour());
    let wanted = run(&mut plain, 12);
    let mut gpu = plain.pipeline.gpu.clone();
    gpu.lavapipe.skips_branches ^= true;
    let mut other = Particles::new(&gpu, &plain.pipeline.setup.scene).unwrap().unwrap();
    assert_eq!(run(&mut other, 12), wanted);
    assert!(saved_after_a_rebuild(&mut other, 12) == saved_after_a_rebuild(&mut plain, 12));
}

#[test]
fn a_saved_state_goes_on_exactly() {
    for mut whole in start_both_ways(pour()) {
        let halfway = State { step: 20, ..run(&mut whole, 20) };
        let saved = save(&mut whole);
        let mut resumed = resume(&whole.pipeline.gpu, &whole, &halfway, Some(&saved)).unwrap();
        let mut forgetful = resume(&whole.pipeline.gpu, &whole, &halfway, None).unwrap();
        let wanted = run(&mut whole, 2);
        assert_eq!(run(&mut resumed, 2), wanted);

        let rough = run(&mut forgetful, 2);
        assert!(rough != wanted && rough.groups[2] == wanted.groups[2]);
        let mut boulders = rough.particles.position.iter().zip(&wanted.particles.position).take(3);
        assert!(boulders.all(|(rough, wanted)| rough.distance(*wanted) < 1e-3));
    }
}

/// Spheres packed as closely as can be, which jostle in a box that squeezes them. Most have twelve contacts.
fn crystal(rolling_friction: f64) -> Value {
    let half_cell = 0.0199 / 2f64.sqrt();
    let sites = (0..9 * 9 * 9).map(|k| [k % 9, k / 9 % 9, k / 81]).filter(|site| site.iter().sum::<i32>() % 2 == 0);
    let positions: Vec<_> = sites.map(|site| site.map(|k| 0.0099 + f64::from(k) * half_cell)).collect();
    let side = 0.0198 + 8.0 * half_cell;
    json!({
        "dt": 1e-3, "materials": {"default": {"youngs_modulus": 1e6, "rolling_friction": rolling_friction}},
        "domain": {"min": [0, 0, 0], "max": [side, side, side]},
        "particles": [{"name": "crystal", "radius": 0.01, "positions": positions, "velocity": [0.2, 0.1, 0.3],
                       "spin": [30, -20, 10]}],
    })
}

/// The GPU build keeps a particle's last three histories otherwise than its first nine.
#[test]
fn twelve_contacts_and_three_walls_keep_their_histories_in_both_builds_and_in_any_batches() {
    for scene in [crystal(0.0), crystal(0.2)] {
        let mut plain = start(ShaderBuild::Software, &scene);
        let wanted = run(&mut plain, 12);
        assert!(wanted.contacts.particle_particle > 4 * 365, "{:?}", wanted.contacts);

        let mut packed = start(ShaderBuild::Gpu, &scene);
        let halfway = State { step: 6, ..run(&mut packed, 6) };
        let (counters, mut batches) = packed.pipeline.snapshot(Vec::new()).unwrap();
        batches.batch_size = 50;
        let mut saved = vec![counters.encode().unwrap()];
        for first in (0..counters.count).step_by(50) {
            saved.push(batches.read(&packed.pipeline.setup, first).unwrap().encode().unwrap());
        }
        for gpu in [&plain.pipeline.gpu, &packed.pipeline.gpu] {
            assert_eq!(run(&mut resume(gpu, &plain, &halfway, Some(&saved)).unwrap(), 6), wanted);
        }
        assert_eq!(run(&mut packed, 6), wanted);
    }
}

#[test]
fn a_hundred_million_in_a_box_take_under_400_bytes_each_on_a_gpu() {
    let switches = start(ShaderBuild::Gpu, &crystal(0.0)).pipeline.setup.features.switches;
    for count in [(1 << 20) + 1, 100_000_000] {
        assert!(Layout::new(switches, count).bytes() < 400 * count as u64);
    }
}

#[test]
fn a_snapshot_keeps_its_bytes_and_a_damaged_one_is_refused() {
    let mut particles = start(ShaderBuild::Software, &pour());
    let state = State { step: 10, ..run(&mut particles, 10) };
    let [counters, batch]: [Vec<u8>; 2] = save(&mut particles).try_into().unwrap();
    assert_eq!(Batch::decode(&particles.pipeline.setup, &batch).unwrap().encode().unwrap(), batch);

    let is_refused = |pieces: &[&[u8]]| {
        let pieces: Vec<_> = pieces.iter().map(|piece| piece.to_vec()).collect();
        resume(&particles.pipeline.gpu, &particles, &state, Some(&pieces)).is_err()
    };
    assert!(!is_refused(&[&counters, &batch]));
    assert!(is_refused(&[]) && is_refused(&[&counters]) && is_refused(&[&counters[..2], &batch]));
    for length in [0, 2, batch.len() / 2, batch.len() - 1] {
        assert!(is_refused(&[&counters, &batch[..length]]), "{length} bytes");
    }
    let claims_billions = postcard::to_stdvec(&u32::MAX).unwrap();
    assert!(is_refused(&[&counters, &claims_billions]));
}
