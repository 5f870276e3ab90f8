//! Finding the pairs of grains that a scene's `bonds` join.

use glam::{DQuat, DVec3};

use super::ball::Ball;
use super::grid::BallGrid;
use super::wrap::Wrap;
use crate::error::Result;
use crate::geometry::Bounds;
use crate::scene::{BondKind, Checked, Fault, Scene, Within};
use crate::state::{Bond, Fate, Particle, ParticleColumns};

const MAX_BONDS: usize = 10_000_000;
/// A gap may be wider than it should by this share of a radius, so that rounding does not fray a lattice.
const GAP_ROUNDING: f64 = 1e-6;
/// A shorter beam, in radii of its smaller grain, would be too stiff for any substep.
const MIN_LENGTH: f64 = 0.05;

/// Adds to `bonds` those that are due at the end of a step, among these particles. It returns its warnings.
pub fn make_bonds(scene: &Scene, step: u64, particles: &ParticleColumns, bonds: &mut Vec<Bond>) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for (index, kind) in scene.bonds.iter().enumerate().filter(|(_, kind)| kind.step == step) {
        let before = bonds.len();
        let added = add_kind(scene, index, particles, bonds).within(index).within("bonds");
        added.map_err(|fault| scene.explain(&fault))?;
        if bonds.len() == before {
            warnings.push(format!(
                "the bonds \"{}\" join nothing, since no two of their grains that have no bond yet are within {:.3e} m \
                 of each other. Raise `gap`, or pack the grains more densely",
                kind.name, kind.gap
            ));
        }
    }
    Ok(warnings)
}

fn add_kind(scene: &Scene, kind: usize, particles: &ParticleColumns, bonds: &mut Vec<Bond>) -> Checked<()> {
    let mut joined: Vec<[u32; 2]> = bonds.iter().filter(|it| it.fate == Fate::Intact).map(|it| it.ends).collect();
    joined.sort_unstable();
    for pair in near_pairs(scene, &scene.bonds[kind], particles, MAX_BONDS - bonds.len())? {
        let mut ends = pair.map(|index| particles.row(index as usize));
        ends.sort_by_key(|end| end.id);
        if joined.binary_search(&ends.map(|end| end.id)).is_err() {
            bonds.push(bond_between(scene, kind, ends)?);
        }
    }
    Ok(())
}

/// The indices of the pairs of grains that are within the kind's gap. It fails if there are more than `most`. They go
/// row by row through space, so that neighbours share cache lines.
fn near_pairs(scene: &Scene, kind: &BondKind, particles: &ParticleColumns, most: usize) -> Checked<Vec<[u32; 2]>> {
    let mut balls = Vec::new();
    for (grain, number) in particles.rows().zip(0..).filter(|(grain, _)| kind.between.contains(&grain.group)) {
        let spheres = scene.groups[grain.group].spheres_of(grain);
        balls.extend(spheres.map(|sphere| Ball::obstacle(sphere.center, sphere.radius).numbered(number)));
    }
    let wrap = Wrap::of(scene.domain.as_ref());
    balls.iter_mut().for_each(|ball| ball.position = wrap.inside(ball.position));
    let bounds = Bounds::of_points(balls.iter().map(|ball| ball.position));
    let mut grid = BallGrid::new(balls.iter().map(|ball| ball.radius), bounds, wrap);
    balls.sort_by_cached_key(|ball| grid.sort_key(ball));
    balls.iter().enumerate().for_each(|(index, ball)| grid.insert(index, ball));

    // Each grain ranks as its first ball does.
    let mut ranks = vec![0; particles.len()];
    balls.iter().zip(0..balls.len() as u32).rev().for_each(|(ball, index)| ranks[ball.number as usize] = index);
    let is_one_group = kind.between[0] == kind.between[1];
    let group_of = |ball: &Ball| particles.group[ball.number as usize];
    let mut pairs: Vec<[u32; 2]> = Vec::new();
    for (index, ball) in balls.iter().enumerate() {
        let gap = kind.gap + GAP_ROUNDING * ball.radius;
        // Larger balls come first, so the smaller of a pair finds it.
        grid.for_near(ball.position, ball.radius + gap, grid.level_of(ball.radius), |earlier| {
            let other = &balls[earlier];
            let is_wanted = other.number != ball.number && (is_one_group || group_of(other) != group_of(ball));
            if earlier < index && is_wanted && ball.is_within(gap, other, &wrap) {
                let [own, others] = [ball, other].map(|ball| ranks[ball.number as usize]);
                pairs.push([own.max(others), own.min(others)]);
            }
        });
        if pairs.len() > most {
            let mend = "Lower it, or use fewer grains";
            return Err(Fault::at("gap", format!("takes the scene past its limit of {MAX_BONDS} bonds. {mend}")));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs.into_iter().map(|pair| pair.map(|rank| balls[rank as usize].number)).collect())
}

fn bond_between(scene: &Scene, kind: usize, ends: [Particle; 2]) -> Checked<Bond> {
    let BondKind { thickness, youngs_modulus, shear_modulus, damping_ratio, .. } = scene.bonds[kind];
    let [first, second] = ends;
    let chord = Wrap::of(scene.domain.as_ref()).offset(first.position, second.position);
    let length = chord.length();
    let smaller = first.radius.min(second.radius);
    if length < MIN_LENGTH * smaller {
        return Err(Fault::new(format!(
            "would join the particles {} and {}, whose centres are at nearly the same place. Remove one of them",
            first.id, second.id
        )));
    }
    let beam = along(chord);
    let frame_in = |end: Particle| {
        let principal = scene.groups[end.group].shape.as_ref().map_or(DQuat::IDENTITY, |clump| clump.principal);
        ((end.rotation * principal).inverse() * beam).normalize()
    };
    let mut bond = Bond {
        kind,
        ends: [first.id, second.id],
        frames: ends.map(frame_in),
        length,
        radius: thickness * smaller,
        shear_modulus,
        damping_time: 0.0,
        fate: Fate::Intact,
        sunk: 0.0,
    };
    bond.damp(youngs_modulus, ends.map(|end| scene.inverse_mass_of(end.group, end.radius)), damping_ratio);
    Ok(bond)
}

/// A rotation that takes the x axis along a vector. It stays precise whichever way that vector points.
fn along(vector: DVec3) -> DQuat {
    let heading = DQuat::from_rotation_z(libm::atan2(vector.y, vector.x));
    heading * DQuat::from_rotation_y(-libm::atan2(vector.z, vector.truncate().length()))
}
