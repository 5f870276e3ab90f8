use glam::{DMat3, DVec3};

use super::{Care, Effort, Problem, Rolling, Row, SolverBody, solve};

/// A tower of unit cubes on the ground, after gravity and a sideways pull have acted on it for a moment.
fn tower(masses: &[f64], kick: DVec3, friction: f64) -> Problem {
    let cube = |&mass: &f64| SolverBody {
        velocity: kick,
        spin: DVec3::ZERO,
        inverse_mass: DVec3::splat(1.0 / mass),
        inverse_inertia: DMat3::from_diagonal(DVec3::splat(6.0 / mass)),
    };
    let bodies = [SolverBody::IMMOVABLE].into_iter().chain(masses.iter().map(cube)).collect();
    let mut problem = Problem { bodies, ..Problem::default() };
    for level in 0..masses.len() {
        let corners = [(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)].into_iter();
        let rows =
            corners.map(|(x, y)| Row::new([DVec3::new(x, y, 0.5), DVec3::new(x, y, -0.5)], DVec3::Z, DVec3::ZERO));
        problem.add_patch([level, level + 1], friction, None, rows);
    }
    solve(&mut problem, Effort { speed: 1.0, care: Care::Patient });
    problem
}

#[test]
fn light_bodies_hold_up_one_that_is_a_million_times_heavier() {
    let masses = [1.0, 3.0, 0.5, 1e6];
    let problem = tower(&masses, DVec3::new(0.005, 0.002, -0.1), 0.5);
    for body in &problem.bodies {
        assert!(body.velocity.length() < 1e-7 && body.spin.length() < 1e-7, "{body:?}");
    }
    let on_the_ground: f64 = problem.rows[..4].iter().map(|row| row.normal_impulse).sum();
    assert!((on_the_ground / (0.1 * masses.iter().sum::<f64>()) - 1.0).abs() < 1e-6);
}

#[test]
fn a_tower_that_is_swept_in_lanes_bears_the_weight_above_each_level() {
    let masses: Vec<f64> = (0..13).map(|level| 1.0 + f64::from(level % 3)).collect();
    let problem = tower(&masses, DVec3::new(0.0, 0.0, -0.1), 0.5);
    for (level, rows) in problem.rows.chunks(4).enumerate() {
        let borne: f64 = rows.iter().map(|row| row.normal_impulse).sum();
        assert!((borne / (0.1 * masses[level..].iter().sum::<f64>()) - 1.0).abs() < 1e-4, "{borne} at level {level}");
    }
}

#[test]
fn a_plate_gives_all_the_balls_on_it_its_speed_and_its_spin() {
    // Every patch has the plate, so no two can share a batch.
    const BALLS: usize = 30;
    let body = |mass: f64, velocity: DVec3, spin: DVec3| SolverBody {
        velocity,
        spin,
        inverse_mass: DVec3::splat(1.0 / mass),
        inverse_inertia: DMat3::from_diagonal(DVec3::splat(1.0 / mass)),
    };
    let mut problem = Problem { bodies: vec![body(10.0, DVec3::Z, DVec3::Z)], ..Problem::default() };
    for ball in 1..=BALLS {
        problem.bodies.push(body(1.0, DVec3::ZERO, DVec3::ZERO));
        let rolling = Rolling { arm: 2.0, ..Rolling::default() };
        let row = Row::new([DVec3::Z, -DVec3::Z], DVec3::Z, DVec3::ZERO);
        problem.add_patch([0, ball], 0.5, Some(rolling), [row].into_iter());
    }
    solve(&mut problem, Effort { speed: 1.0, care: Care::Thorough });
    let common = DVec3::Z * 10.0 / (10.0 + BALLS as f64);
    for body in &problem.bodies {
        assert!(body.velocity.distance(common) < 1e-6 && body.spin.distance(common) < 1e-6, "{body:?}");
    }
}

#[test]
fn friction_opposes_the_slip_with_the_same_size_in_every_direction() {
    for degrees in [0.0_f64, 17.0, 45.0, 110.0] {
        let heading = DVec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0);
        let cube = tower(&[2.0], heading - 0.1 * DVec3::Z, 0.3).bodies[1];
        assert!(cube.velocity.distance(0.97 * heading) < 1e-6 && cube.spin.length() < 1e-5, "{cube:?}");
    }
}
