use glam::{DMat3, DVec3};

use super::{Care, Effort, Problem, Row, SolverBody, solve};

/// A tower of unit cubes on the ground, after gravity and a sideways pull have acted on it for a moment.
fn tower(masses: &[f64], kick: DVec3, friction: f64) -> Problem {
    let cube = |&mass: &f64| SolverBody {
        velocity: kick,
        spin: DVec3::ZERO,
        inverse_mass: DVec3::splat(1.0 / mass),
        inverse_inertia: DMat3::from_diagonal(DVec3::splat(6.0 / mass)),
    };
    let mut problem = Problem::new([SolverBody::IMMOVABLE].into_iter().chain(masses.iter().map(cube)).collect());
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
    let on_the_ground: f64 = problem.rows[..4].iter().map(|row| row.pressure).sum();
    assert!((on_the_ground / (0.1 * masses.iter().sum::<f64>()) - 1.0).abs() < 1e-6);
}

#[test]
fn friction_opposes_the_slip_with_the_same_size_in_every_direction() {
    for degrees in [0.0_f64, 17.0, 45.0, 110.0] {
        let heading = DVec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0);
        let cube = tower(&[2.0], heading - 0.1 * DVec3::Z, 0.3).bodies[1];
        assert!(cube.velocity.distance(0.97 * heading) < 1e-6 && cube.spin.length() < 1e-5, "{cube:?}");
    }
}
