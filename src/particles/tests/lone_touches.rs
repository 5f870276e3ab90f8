//! The lean shader for lone touches gives the bits of the general one, which is all that the GPU's build has.

use serde_json::{Value, json};

use super::support::{division_of, run, start};
use crate::gpu::ShaderBuild;
use crate::random::Random;

const GRAINS: usize = 800;
const CELLS: usize = 24;

/// Grains all over a jagged map with holes, in a box that is a little wider. Some start under the ground or inside it.
fn strewn(seed: u64, roughness: f64) -> Value {
    let mut random = Random::new(seed, "strewn");
    let mut height = || (random.unit() > 0.02).then(|| roughness * random.unit());
    let heights: Vec<Vec<_>> = (0..=CELLS).map(|_| (0..=CELLS).map(|_| height()).collect()).collect();
    let mut group = |name: &str, radius: f64, first: usize| {
        let mut place = |k: usize| {
            let (x, y) = (0.045 + 0.09 * (k % 28) as f64, 0.045 + 0.085 * (k / 28) as f64);
            [x + 0.01 * random.unit(), y, (roughness + 0.1) * random.unit() - 0.03]
        };
        let positions: Vec<_> = (first..GRAINS).step_by(2).map(&mut place).collect();
        json!({"name": name, "radius": radius, "positions": positions, "velocity": [-0.8, -0.5, -0.3], "spin": [5, -9, 2]})
    };
    json!({
        "dt": 0.01, "substeps": 60, "materials": {"default": {"youngs_modulus": 2e5, "rolling_friction": 0.1}},
        "domain": {"min": [0, 0, -0.2], "max": [2.6, 2.6, 2]},
        "terrain": {"heights": heights, "size": [2.4, 2.4]},
        "particles": [group("small", 0.03, 0), group("large", 0.045, 1)],
    })
}

#[test]
fn lone_touches_are_those_of_the_general_search() {
    for (seed, roughness) in [(1, 0.0), (2, 0.004), (3, 0.03), (4, 0.15)] {
        let scene = strewn(seed, roughness);
        let (mut lean, mut general) = (start(ShaderBuild::Software, &scene), start(ShaderBuild::Gpu, &scene));
        assert!(division_of(&lean).switches.tries_lone_touches && !division_of(&general).switches.tries_lone_touches);
        for _ in 0..3 {
            let wanted = run(&mut general, 10);
            assert!(wanted.contacts.particle_terrain > 20, "{:?}", wanted.contacts);
            assert!(run(&mut lean, 10) == wanted, "seed {seed}");
        }
    }
}
