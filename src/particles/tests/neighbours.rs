//! The grid and the neighbour lists, against brute force.

use std::collections::BTreeSet;

use glam::DVec3;
use serde_json::{Value, json};

use super::support::{run, start, start_both_ways};
use crate::gpu::ShaderBuild;
use crate::particles::interface::links;
use crate::particles::springs::RecordsWithPool;
use crate::particles::{ObjectKinematics, Particles};
use crate::random::Random;
use crate::state::{Partner, State};

/// Groups of overlapping particles anywhere in a box, given as counts and radii.
fn scattered(sizes: &[(usize, f64)], min: &[f64], max: &[f64]) -> Vec<Value> {
    let mut random = Random::new(5, "scatter");
    let mut point = || min.iter().zip(max).map(|(&low, &high)| random.between(low, high)).collect::<Vec<_>>();
    let group = |&(count, radius): &(usize, f64)| {
        let positions: Vec<_> = (0..count).map(|_| point()).collect();
        json!({"name": format!("r{radius}"), "radius": radius, "positions": positions})
    };
    sizes.iter().map(group).collect()
}

/// Ordered pairs of ids whose gap is below `gap`.
fn pairs_within(state: &State, gap: f64, period: DVec3) -> BTreeSet<(u32, u32)> {
    let mut pairs = BTreeSet::new();
    for a in state.particles.rows() {
        for b in state.particles.rows().filter(|b| b.id != a.id) {
            let offset = a.position - b.position;
            let nearest =
                offset - DVec3::select(period.cmpgt(DVec3::ZERO), period * (offset / period).round(), DVec3::ZERO);
            if nearest.length() - a.radius - b.radius < gap {
                pairs.insert((a.id, b.id));
            }
        }
    }
    pairs
}

fn listed_pairs(particles: &Particles) -> Vec<(u32, u32)> {
    let pipeline = &particles.pipeline;
    let (gpu, storage, count) = (&pipeline.gpu, &pipeline.storage, pipeline.control.count);
    let copy = RecordsWithPool {
        records: storage.gather(gpu, &Vec::from_iter(0..count), count, pipeline.clock).unwrap(),
        pool: storage.download_pool(gpu, pipeline.control.store_used).unwrap(),
        pool_start: storage.layout.pool_start,
    };
    let id = |i: u32| copy.records.get(links::ID, i);
    let mut pairs = Vec::new();
    for i in 0..copy.records.count() {
        pairs.extend((0..copy.neighbour_count(i)).map(|slot| (id(i), id(copy.neighbour(i, slot)))));
    }
    pairs
}

#[track_caller]
fn assert_lists_are_complete(scene: Value, period: DVec3) {
    for mut particles in start_both_ways(scene) {
        let state = run(&mut particles, 0);
        let skin = particles.pipeline.setup.tuning.skin;
        let listed = listed_pairs(&particles);
        let unique: BTreeSet<_> = listed.iter().copied().collect();
        assert_eq!(unique.len(), listed.len(), "a neighbour is listed twice");
        assert!(pairs_within(&state, 0.9999 * skin, period).is_subset(&unique), "a neighbour is missing");
        assert!(unique.is_subset(&pairs_within(&state, 1.0001 * skin, period)), "a stranger is listed");
        assert!(listed.len() > state.particles.len());
        assert_eq!(2 * state.contacts.particle_particle as usize, pairs_within(&state, 0.0, period).len());
    }
}

#[test]
fn the_lists_of_a_stream_last_for_more_than_half_a_skin() {
    let stream = json!({"name": "stream", "radius": 0.01, "count": 200, "velocity": [3, 0, 4],
                        "fill": {"min": [0, 0, 0], "max": [0.3, 0.3, 0.3]}});
    let mut particles = start(ShaderBuild::Software, &json!({"gravity": [0, 0, 0], "particles": [stream]}));
    // The tuning has settled by then.
    run(&mut particles, 20);
    let (skin, first_count) = (particles.pipeline.setup.tuning.skin, particles.pipeline.control.rebuilds);
    run(&mut particles, 20);
    let travel = 5.0 * 20.0 * particles.pipeline.setup.scene.dt;
    // An anchor on the particle itself would be left behind after half a skin.
    let half_skins_in_each = travel / (0.5 * skin) / f64::from(particles.pipeline.control.rebuilds - first_count);
    assert!((1.2..2.0).contains(&half_skins_in_each), "{half_skins_in_each}");
}

#[test]
fn three_sizes_across_the_origin() {
    let groups = scattered(&[(4, 0.4), (60, 0.1), (1500, 0.03)], &[-0.7; 3], &[0.7; 3]);
    assert_lists_are_complete(json!({"particles": groups}), DVec3::ZERO);
}

#[test]
fn clusters_far_apart_share_buckets_and_no_neighbours() {
    let mut groups = scattered(&[(500, 0.05)], &[0.0; 3], &[1.0; 3]);
    groups.extend(scattered(&[(500, 0.0500001)], &[4096.0, 0.0, -8192.0], &[4097.0, 1.0, -8191.0]));
    assert_lists_are_complete(json!({"particles": groups}), DVec3::ZERO);
}

#[test]
fn periodic_sides_long_and_short() {
    let (max, sides) = ([3.3, 0.45, 0.9], json!({"x": "periodic", "y": "periodic", "z": "periodic"}));
    let groups = scattered(&[(30, 0.1), (900, 0.04)], &[0.0; 3], &max);
    assert_lists_are_complete(
        json!({"domain": {"min": [0, 0, 0], "max": max, "sides": sides}, "particles": groups}),
        max.into(),
    );
}

#[test]
fn the_shortest_period_that_is_allowed() {
    let (max, sides) = ([0.4, 3.0, 0.4], json!({"x": "periodic", "y": "periodic", "z": "periodic"}));
    let groups = scattered(&[(20, 0.1), (200, 0.04)], &[0.0; 3], &max);
    assert_lists_are_complete(
        json!({"domain": {"min": [0, 0, 0], "max": max, "sides": sides}, "particles": groups}),
        max.into(),
    );
}

#[test]
fn a_periodic_strip_in_2d() {
    let domain = json!({"min": [-2, 0], "max": [3, 2], "sides": {"x": "periodic", "y": "open"}});
    let groups = scattered(&[(5, 0.3), (1200, 0.04)], &[-2.0, 0.0], &[3.0, 2.0]);
    assert_lists_are_complete(json!({"dimensions": 2, "domain": domain, "particles": groups}), DVec3::X * 5.0);
}

#[test]
fn the_scan_gives_each_bucket_a_start_and_clears_the_counts() {
    for mut particles in start_both_ways(json!({"particles": scattered(&[(9000, 0.01)], &[0.0; 3], &[1.0; 3])})) {
        run(&mut particles, 0);
        let storage = &particles.pipeline.storage;
        let grid = particles.pipeline.gpu.download(&storage.grid).unwrap();
        let buckets = storage.layout.bucket_count as usize;
        let starts = &grid[storage.layout.bucket_starts as usize..][..=buckets];
        assert!(starts.is_sorted() && starts[0] == 0 && starts[buckets] == 9000);
        assert!(starts.windows(2).all(|pair| pair[1] - pair[0] < 10), "the particles crowd into few buckets");
        let counts = &grid[..buckets];
        let block_sums = &grid[storage.layout.block_sums as usize..];
        assert!(counts.iter().chain(block_sums).all(|&word| word == 0));
    }
}

#[test]
fn no_contact_is_missed_while_a_dense_gas_mixes() {
    let domain =
        json!({"min": [0, 0, 0], "max": [1, 1, 1], "sides": {"x": "periodic", "y": "periodic", "z": "periodic"}});
    let scene = json!({
        "gravity": [0, 0, 0], "domain": domain, "materials": {"default": {"restitution": 1, "youngs_modulus": 1e6}},
        "particles": [{"name": "gas", "radius": [0.04, 0.06], "count": 700, "velocity_spread": 2,
                       "fill": {"min": [0, 0, 0], "max": [1, 1, 1]}}],
    });
    for mut particles in start_both_ways(scene) {
        for _ in 0..6 {
            let state = run(&mut particles, 10);
            let contacts = particles.contacts(ObjectKinematics::default()).unwrap();
            let found: BTreeSet<_> = contacts.iter().map(|contact| (contact.particle, contact.partner)).collect();
            let wanted = |gap: f64| {
                pairs_within(&state, gap, DVec3::ONE)
                    .into_iter()
                    .filter(|(a, b)| a < b)
                    .map(|(a, b)| (a, Partner::Particle(b)))
                    .collect()
            };
            assert!(found.len() > 50 && found.is_superset(&wanted(-1e-7)) && found.is_subset(&wanted(1e-7)));
        }
        assert!(particles.pipeline.control.rebuilds > 20);
    }
}
