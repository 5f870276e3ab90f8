//! Where one object is over a run.

use crate::geometry::{Pose, turn_between};
use crate::scene::{Path, Window};

pub struct Track<'a> {
    course: Course<'a>,
    /// When the object is present.
    pub presence: Window,
    /// Times, each with the furthest that any point of the object can have travelled by then.
    odometer: Vec<(f64, f64)>,
}

pub enum Course<'a> {
    Still(Pose),
    /// A body's path, and the object's place on that body.
    Path(&'a Path, Pose),
    /// Poses with their times, in order. There is at least one.
    Recorded(Vec<(f64, Pose)>),
}

impl<'a> Track<'a> {
    /// `reach` is how far the object's points lie from its position. It is taken to move straight between the `times`.
    pub fn new(course: Course<'a>, presence: Window, reach: f64, times: &[f64]) -> Self {
        let mut track = Self { course, presence, odometer: Vec::new() };
        let times = if matches!(track.course, Course::Still(_)) { &times[..1] } else { times };
        let mut travelled = 0.0;
        let mut before = track.pose_at(times[0]);
        for &time in times {
            let pose = track.pose_at(time);
            travelled += pose.position.distance(before.position);
            travelled += reach * turn_between(before.rotation, pose.rotation).length();
            track.odometer.push((time, travelled));
            before = pose;
        }
        track
    }

    pub fn is_recorded(&self) -> bool {
        matches!(self.course, Course::Recorded(_))
    }

    pub fn pose_at(&self, time: f64) -> Pose {
        match &self.course {
            Course::Still(pose) => *pose,
            Course::Path(path, local) => path.pose_at(time) * *local,
            Course::Recorded(poses) => {
                let (from, to, share) = around(poses, time);
                Pose {
                    position: from.position.lerp(to.position, share),
                    rotation: from.rotation.lerp(to.rotation, share),
                }
            }
        }
    }

    /// No point of the object moves further than this between two times.
    pub fn travel(&self, start: f64, end: f64) -> f64 {
        let reading = |time: f64| {
            let (from, to, share) = around(&self.odometer, time);
            from + share * (to - from)
        };
        reading(end) - reading(start)
    }
}

/// The entries on either side of a time, and how far that time lies from the first to the second.
fn around<T: Copy>(entries: &[(f64, T)], time: f64) -> (T, T, f64) {
    let next = entries.partition_point(|&(at, _)| at <= time);
    let (start, from) = entries[next.saturating_sub(1)];
    let (end, to) = entries[next.min(entries.len() - 1)];
    (from, to, if end > start { (time - start) / (end - start) } else { 0.0 })
}
