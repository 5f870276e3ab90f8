//! The particles' sums as the first release made them, on the host and in the order of the ids.
//!
//! Its baselines hold these to the last digit, so a run that is compared with one works them out in the same way.

use glam::DVec3;

use super::ground::is_below_ground;
use crate::placement::PlacedScene;
use crate::query::Images;
use crate::state::{GroupSums, SensorTally, State};

pub fn of_groups(scene: &PlacedScene, state: &State) -> Vec<GroupSums> {
    let mut groups = vec![GroupSums::default(); scene.groups.len()];
    for particle in state.particles.rows() {
        let mass = scene.materials[scene.groups[particle.group].material].particle_mass(particle.radius);
        let sums = &mut groups[particle.group];
        sums.count += 1;
        sums.below_ground += u64::from(is_below_ground(scene, particle.position));
        sums.off_map +=
            u64::from(scene.terrain.as_ref().is_some_and(|it| it.heightmap.height_under(particle.position).is_none()));
        sums.mass += mass;
        sums.kinetic_energy += 0.5 * mass * particle.velocity.length_squared();
        // ½ I ω², with I = ⅖ m r² for a solid sphere.
        sums.rotational_energy += 0.2 * mass * particle.radius * particle.radius * particle.spin.length_squared();
        sums.max_speed = sums.max_speed.max(particle.velocity.length());
        sums.center_of_mass += mass * particle.position;
        sums.mean_velocity += mass * particle.velocity;
        sums.mean_spin += mass * particle.spin;
    }
    for sums in groups.iter_mut().filter(|sums| sums.count > 0) {
        sums.center_of_mass /= sums.mass;
        sums.mean_velocity /= sums.mass;
        sums.mean_spin /= sums.mass;
    }
    groups
}

pub fn of_sensors(scene: &PlacedScene, state: &State) -> Vec<SensorTally> {
    state.sensors.iter().map(|&sensor| with_those_inside(scene, state, sensor)).collect()
}

fn with_those_inside(scene: &PlacedScene, state: &State, sensor: SensorTally) -> SensorTally {
    let mut sensor = SensorTally { inside: 0, inside_mass: 0.0, ..sensor };
    let object = &scene.objects[sensor.object];
    let now = &state.objects[sensor.object];
    if !now.present {
        return sensor;
    }
    let bounds = object.shape.bounds(now.pose);
    let images = Images::of_object(scene, object, now.pose, 0.0);
    let holds = |point: DVec3| {
        let point = point - images.shift_nearest(point);
        let is_in_box = point.clamp(bounds.min, bounds.max) == point;
        is_in_box && object.shape.signed_distance(now.pose.to_local(point)) <= 0.0
    };
    for particle in state.particles.rows().filter(|particle| holds(particle.position)) {
        sensor.inside += 1;
        sensor.inside_mass += scene.materials[scene.groups[particle.group].material].particle_mass(particle.radius);
    }
    sensor
}
