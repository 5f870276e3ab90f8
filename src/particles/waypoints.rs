//! The true motion of bodies on paths within a step, for `bodies.comp`.
//!
//! The device moves a body by itself as long as its velocity and spin are steady. For any other step, the host works
//! out where the path is after each substep, and hands these waypoints over a batch of substeps at a time.

use glam::DVec3;

use super::features::substep_length;
use super::met_objects::MetBody;
use super::setup::Setup;
use super::structs::Waypoint;
use crate::geometry::{Pose, turn_between};
use crate::scene::Path;
use crate::state::BodyId;

/// The device holds this many waypoints at most, or one for each body if that is more. They take 1 MiB.
const MAX_WAYPOINTS: usize = 16_384;
/// A key within this share of a step from either end of it counts as on that end.
const KEY_ROUNDING: f64 = 1e-7;

/// The bodies that need waypoints in one step.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Courses {
    /// The time at which the step starts, if there are any.
    start: f64,
    /// By ascending body.
    courses: Vec<Course>,
    substeps_per_batch: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Course {
    body: BodyId,
    /// No point of the body is farther than this from where it is at any other substep.
    pub span: f64,
    /// These two are those of the step's first substep.
    pub velocity: DVec3,
    pub spin: DVec3,
}

/// The waypoints that the device needs room for.
pub fn waypoint_capacity(setup: &Setup) -> usize {
    let bodies = setup.met.bodies.iter().filter_map(|met| unsteady_path(setup, met.id)).count();
    (bodies * setup.substeps() as usize).min(MAX_WAYPOINTS.max(bodies))
}

/// Whether a path changes its velocity or its spin within the step that follows `step` others.
pub fn swerves(setup: &Setup, path: &Path, step: u64) -> bool {
    let scene = &setup.scene;
    !path.is_steady(scene.time_at(step), scene.time_at(step + 1), KEY_ROUNDING * scene.dt)
}

impl Courses {
    /// For the step that follows `step` others.
    pub fn new(setup: &Setup, step: u64) -> Self {
        if !setup.features.switches.has_waypoints {
            return Self::default();
        }
        let scene = &setup.scene;
        let start = scene.time_at(step);
        let course = |&MetBody { id: body, .. }: &MetBody| {
            let path = unsteady_path(setup, body).filter(|path| swerves(setup, path, step))?;
            let (velocity, spin) = first_motion(setup, path, start);
            Some(Course { body, span: span(setup, path, start, scene.bodies[body].reach), velocity, spin })
        };
        let courses: Vec<Course> = setup.met.bodies.iter().filter_map(course).collect();
        match waypoint_capacity(setup).checked_div(courses.len()) {
            Some(substeps) => Self { start, courses, substeps_per_batch: substeps as u32 },
            None => Self::default(),
        }
    }

    /// A body's course, with the place of its waypoint among those of one substep.
    pub fn of_body(&self, body: BodyId) -> Option<(u32, &Course)> {
        let place = self.courses.binary_search_by_key(&body, |course| course.body).ok()?;
        Some((place as u32, &self.courses[place]))
    }

    /// Where the waypoints of the substep `index` start in its batch. None if there are none.
    pub fn first_waypoint(&self, index: u32) -> Option<u32> {
        Some(index.checked_rem(self.substeps_per_batch)? * self.courses.len() as u32)
    }

    /// The batch that holds the substep `index`. For each of its substeps, it has each body as that substep leaves it.
    pub fn batch(&self, setup: &Setup, index: u32) -> Vec<Waypoint> {
        let first = index - index % self.substeps_per_batch;
        let end = setup.substeps().min(first + self.substeps_per_batch);
        let substep = substep_length(&setup.scene);
        let mut waypoints = vec![Waypoint::NONE; (end - first) as usize * self.courses.len()];
        for (place, course) in self.courses.iter().enumerate() {
            let path = unsteady_path(setup, course.body).expect("a course follows a path");
            let pose_before = |index: u32| path.pose_at(self.start + f64::from(index) * substep);
            let at_start = pose_before(0);
            let mut before = pose_before(first);
            for (waypoint, index) in waypoints[place..].iter_mut().step_by(self.courses.len()).zip(first..) {
                let after = pose_before(index + 1);
                *waypoint = Waypoint::new(at_start, after, mean_motion(before, after, substep));
                before = after;
            }
        }
        waypoints
    }
}

impl Waypoint {
    const NONE: Self = Self { shift: [0.0; 4], turn: [0.0; 4], velocity: [0.0; 4], spin: [0.0; 4] };

    fn new(at_start: Pose, pose: Pose, (velocity, spin): (DVec3, DVec3)) -> Self {
        let padded = |vector: DVec3| vector.extend(0.0).as_vec4().into();
        Self {
            shift: padded(pose.position - at_start.position),
            turn: (pose.rotation * at_start.rotation.conjugate()).as_quat().into(),
            velocity: padded(velocity),
            spin: padded(spin),
        }
    }
}

/// A body's path, if it has one that can need waypoints.
fn unsteady_path(setup: &Setup, body: BodyId) -> Option<&Path> {
    setup.scene.bodies[body].motion.unsteady_path()
}

/// The velocity and the spin that lead from one pose to the next.
///
/// A particle's velocity is that of the substep before, too. With both taken so, the springs of a contact stretch by
/// just the way that the two surfaces have moved, wherever the keys fall.
fn mean_motion(before: Pose, after: Pose, duration: f64) -> (DVec3, DVec3) {
    ((after.position - before.position) / duration, turn_between(before.rotation, after.rotation) / duration)
}

fn first_motion(setup: &Setup, path: &Path, start: f64) -> (DVec3, DVec3) {
    // Nothing comes before a run's first substep, at which velocities are synchronised with positions.
    if start == 0.0 {
        return path.velocity_at(start);
    }
    let substep = substep_length(&setup.scene);
    mean_motion(path.pose_at(start - substep), path.pose_at(start), substep)
}

/// Two places of a point are no farther apart than the length of its way, nor than twice its farthest from the start.
fn span(setup: &Setup, path: &Path, start: f64, reach: f64) -> f64 {
    let distance = |a: Pose, b: Pose| {
        // A turn by θ moves a point by 2 r sin(θ/2) at most, and that sine is the length of the quaternion's vector.
        a.position.distance(b.position) + 2.0 * reach * (b.rotation * a.rotation.conjugate()).xyz().length()
    };
    let substep = substep_length(&setup.scene);
    let at_start = path.pose_at(start);
    let mut before = at_start;
    let mut length = 0.0;
    let mut farthest: f64 = 0.0;
    for index in 1..=setup.substeps() {
        let pose = path.pose_at(start + f64::from(index) * substep);
        length += distance(before, pose);
        farthest = farthest.max(distance(at_start, pose));
        before = pose;
    }
    f64::min(length, 2.0 * farthest)
}
