//! Speeding up the sweeps by nonsmooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and Erleben, 2010).
//!
//! A sweep passes a load on by about one body, so a tall heap needs as many sweeps as the square of its height. Going
//! on a little in the direction of the earlier sweeps brings that down to about the height itself.

use glam::DVec3;

use super::problem::Problem;

/// The values that a sweep changes. The bodies' velocities are linear in the impulses, so they move along with them.
pub struct Momentum {
    rows: Vec<Track<(f64, DVec3)>>,
    couples: Vec<Track<DVec3>>,
    bodies: Vec<Track<[DVec3; 2]>>,
    last_progress: f64,
}

#[derive(Clone, Copy, Default)]
struct Track<T> {
    /// Before the last sweep.
    before: T,
    direction: T,
}

impl Momentum {
    pub fn new(problem: &Problem) -> Self {
        let couples = problem.patches.iter().filter_map(|patch| patch.rolling);
        Self {
            rows: problem
                .rows
                .iter()
                .map(|row| Track { before: (row.pressure, row.shear), ..Track::default() })
                .collect(),
            couples: couples.map(|rolling| Track { before: rolling.couple, ..Track::default() }).collect(),
            bodies: problem
                .bodies
                .iter()
                .map(|body| Track { before: [body.velocity, body.spin], ..Track::default() })
                .collect(),
            last_progress: 0.0,
        }
    }

    /// Call it between two sweeps, with the first one's progress. It may leave impulses outside their limits, which
    /// the next sweep mends.
    pub fn extrapolate(&mut self, problem: &mut Problem, progress: f64) {
        // Fletcher and Reeves's share. A sweep that did more than the one before it shows that the direction is stale.
        let share = if progress < self.last_progress { progress / self.last_progress } else { 0.0 };
        self.last_progress = progress;
        let advance = |value: &mut DVec3, before: &mut DVec3, direction: &mut DVec3| {
            *value += share * *direction;
            *direction = *value - *before;
            *before = *value;
        };
        for (row, Track { before, direction }) in problem.rows.iter_mut().zip(&mut self.rows) {
            row.pressure += share * direction.0;
            direction.0 = row.pressure - before.0;
            before.0 = row.pressure;
            advance(&mut row.shear, &mut before.1, &mut direction.1);
        }
        let rollings = problem.patches.iter_mut().filter_map(|patch| patch.rolling.as_mut());
        for (rolling, Track { before, direction }) in rollings.zip(&mut self.couples) {
            advance(&mut rolling.couple, before, direction);
        }
        for (body, Track { before, direction }) in problem.bodies.iter_mut().zip(&mut self.bodies) {
            advance(&mut body.velocity, &mut before[0], &mut direction[0]);
            advance(&mut body.spin, &mut before[1], &mut direction[1]);
        }
    }
}
