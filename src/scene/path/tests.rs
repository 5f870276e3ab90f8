//! The bounds on a path's pace, against poses that are sampled closely.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::keyframes::Path;
use super::leg::Key;
use super::orientation::Orientation;
use crate::geometry::{Pose, turn_between};
use crate::random::Random;
use crate::scene::ease::Ease;

fn vector(random: &mut Random, size: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.between(-size, size)))
}

/// Axes and rates come from a few choices, so that spins often cancel, wholly or in part.
fn spin(random: &mut Random) -> DVec3 {
    let axis = [DVec3::Z, DVec3::Z, DVec3::X, DVec3::new(0.1, 0.0, 1.0)][random.index(4)];
    axis * [-TAU, 0.0, TAU][random.index(3)]
}

/// Each key is at a whole or a half second.
fn own_path(random: &mut Random) -> Path {
    let mut key = Key { time: 0.0, position: vector(random, 0.1), orientation: Orientation::NONE, ease: Ease::Linear };
    let mut keys = vec![key];
    let mut degrees = DVec3::ZERO;
    for _ in 0..random.index(3) {
        let duration = [0.5, 1.0][random.index(2)];
        degrees += (spin(random) * duration).map(f64::to_degrees);
        let position = key.position + vector(random, 0.1) * random.index(2) as f64;
        let ease = if random.index(4) == 0 { Ease::Smooth } else { Ease::Linear };
        key = Key { time: key.time + duration, position, orientation: Orientation::Angles(degrees), ease };
        keys.push(key);
    }
    let path = Path::through(keys);
    let path = path.clone().looped(0.01).unwrap_or(path);
    path.drifting(DVec3::ZERO, spin(random))
}

fn random_paths() -> impl Iterator<Item = (Path, Random)> {
    (0..300).map(|seed| {
        let mut random = Random::new(seed, "paths");
        let mut path = own_path(&mut random);
        for _ in 0..random.index(3) {
            path = own_path(&mut random).carried(Some(&path), Pose::IDENTITY);
        }
        (path, random)
    })
}

#[test]
fn no_point_goes_faster_than_the_top_speed() {
    const MOMENT: f64 = 1e-5;
    for (path, mut random) in random_paths() {
        let top_speed = path.top_speed(2.0);
        for _ in 0..200 {
            let (time, point) = (random.between(0.0, 5.0), 2.0 * vector(&mut random, 1.0).normalize());
            let way = path.pose_at(time + MOMENT).to_world(point) - path.pose_at(time).to_world(point);
            assert!(way.length() / MOMENT <= top_speed * (1.0 + 1e-6) + 1e-6, "at {time} s on {path:?}");
        }
    }
}

#[test]
fn the_velocity_and_the_spin_are_the_rates_at_which_the_pose_changes() {
    const MOMENT: f64 = 1e-6;
    for (path, mut random) in random_paths() {
        for _ in 0..20 {
            let time = random.between(0.0, 3.0);
            let [before, after] = [-0.5, 0.5].map(|side| path.pose_at(time + side * MOMENT));
            let (velocity, spin) = path.velocity_at(time);
            assert!(velocity.distance((after.position - before.position) / MOMENT) < 1e-5, "at {time} s on {path:?}");
            assert!(spin.distance(turn_between(before.rotation, after.rotation) / MOMENT) < 1e-5, "{path:?}");
        }
    }
}

#[test]
fn a_path_that_is_called_steady_keeps_its_velocity_and_its_spin() {
    let mut steady_spans = 0;
    for (path, mut random) in random_paths() {
        for _ in 0..10 {
            let start = random.between(0.0, 3.0);
            if !path.is_steady(start, start + 0.3, 1e-9) {
                continue;
            }
            steady_spans += 1;
            let (first, (velocity, spin)) = (path.pose_at(start), path.velocity_at(start));
            for elapsed in [0.07, 0.18, 0.3] {
                let pose = path.pose_at(start + elapsed);
                let rotation = DQuat::from_scaled_axis(spin * elapsed) * first.rotation;
                assert!(pose.position.distance(first.position + velocity * elapsed) < 1e-9, "{path:?}");
                assert!(turn_between(rotation, pose.rotation).length() < 1e-7, "{path:?}");
            }
        }
    }
    assert!(steady_spans > 300, "{steady_spans}");
}

#[test]
fn every_point_of_a_level_screen_goes_at_the_speed_of_its_eccentric() {
    let eccentric = Path::still(Pose::IDENTITY).drifting(DVec3::ZERO, 600.0 * DVec3::Y);
    let off_center = Pose { position: 0.002 * DVec3::X, ..Pose::IDENTITY };
    let screen = Path::still(off_center).drifting(DVec3::ZERO, -600.0 * DVec3::Y);
    assert!((screen.carried(Some(&eccentric), Pose::IDENTITY).top_speed(3.0) - 1.2).abs() < 1e-9);
}
