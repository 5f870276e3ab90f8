//! The closest approach of any of several pairs, on their true shapes.
//!
//! A gap cannot shrink by more than its two things travel. So the gaps at the two ends of a span of time give a lower
//! bound for the whole span. The search halves the span with the lowest bound until none can beat the best gap so far.

use super::track::Track;
use super::tracks::Tracks;
use crate::geometry::{Bounds, Queue, Shape};
use crate::placement::PlacedScene;
use crate::query;
use crate::scene::Window;
use crate::state::{ObjectId, Party};
use crate::terrain::Heightmap;

/// The search ends when no span can be nearer than the best gap by this share of it.
const PRECISION: f64 = 1e-3;
/// A gap that stays level for long would take many halvings, so the search also ends after this much work.
const MAX_EXACT_GAPS: usize = 4000;
/// A gap between two meshes counts as this many exact gaps.
const MESH_GAP_COST: usize = 10;
const MAX_HALVINGS: usize = 200_000;
/// A gap is worked out exactly unless it is surely larger than this many times the best gap so far.
const EXACT_GAP_FACTOR: f64 = 2.0;
/// A search that is cut short counts as settled if no span can be nearer by this share.
const SETTLED: f64 = 0.1;
/// The work for a gap to the terrain grows with the square of the gap, so the search reaches only this many cells.
const MAX_TERRAIN_CELLS: f64 = 32.0;
/// The iterations of the ternary search. Each takes a third off the span around the best moment.
const REFINEMENTS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    pub mover: ObjectId,
    pub other: Party,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Approach {
    pub pair: Pair,
    /// It is 0 or less if they touch.
    pub distance: f64,
    pub time: f64,
    pub certainty: Certainty,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Exact,
    /// The search ran out of work before it could rule out every nearer moment.
    Unsettled,
    /// They may have been nearer between two samples.
    InSamples,
}

/// A pair with its tracks. The terrain and the domain have none.
#[derive(Clone, Copy)]
struct TrackedPair<'a> {
    pair: Pair,
    mover: &'a Track<'a>,
    other: Option<&'a Track<'a>>,
    /// The only times at which the pair can be measured, if it cannot be at all times.
    sample_times: Option<&'a [f64]>,
}

/// A time, and a lower bound on the pair's gap at that time.
#[derive(Clone, Copy)]
struct Measurement {
    time: f64,
    gap: f64,
}

enum Gap {
    Exactly(f64),
    AtLeast(f64),
}

struct Search<'a> {
    scene: &'a PlacedScene,
    terrain: Option<(&'a Heightmap, Bounds)>,
    spans: Queue<(TrackedPair<'a>, [Measurement; 2])>,
    /// The nearest measurement so far, and the span of time that it was taken from.
    best: Option<(TrackedPair<'a>, Measurement, [f64; 2])>,
    exact_gaps: usize,
}

impl Pair {
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + use<> {
        [self.mover].into_iter().chain(self.other.object())
    }
}

/// The closest approach of any of the pairs. None if no pair that has tracks is present together within the window.
pub fn approach(scene: &PlacedScene, tracks: &Tracks, pairs: &[Pair], window: Window) -> Option<Approach> {
    let terrain = scene.terrain.as_ref().map(|terrain| (&*terrain.heightmap, terrain.heightmap.bounds()));
    let mut search = Search { scene, terrain, spans: Queue::with_capacity(pairs.len()), best: None, exact_gaps: 0 };
    for tracked in pairs.iter().filter_map(|&pair| TrackedPair::of(pair, tracks)) {
        if let Some(times) = tracked.first_and_last_time(window) {
            let ends = times.map(|time| search.measure(tracked, time, times));
            search.add_span(tracked, ends);
        }
    }
    let is_settled = search.narrow_down();
    search.refine_time();
    let (tracked, Measurement { time, gap }, _) = search.best?;
    let certainty = match tracked.sample_times {
        Some(_) => Certainty::InSamples,
        None if is_settled => Certainty::Exact,
        None => Certainty::Unsettled,
    };
    Some(Approach { pair: tracked.pair, distance: gap, time, certainty })
}

impl<'a> TrackedPair<'a> {
    fn of(pair: Pair, tracks: &'a Tracks<'a>) -> Option<Self> {
        let mover = tracks.by_object.get(&pair.mover)?;
        let other = match pair.other.object() {
            Some(object) => Some(tracks.by_object.get(&object)?),
            None => None,
        };
        let is_recorded = mover.is_recorded() || other.is_some_and(Track::is_recorded);
        let sample_times = if is_recorded { tracks.sample_times.as_deref() } else { None };
        Some(Self { pair, mover, other, sample_times })
    }

    fn tracks(&self) -> impl Iterator<Item = &Track<'a>> {
        [self.mover].into_iter().chain(self.other)
    }

    fn first_and_last_time(&self, window: Window) -> Option<[f64; 2]> {
        let from = self.tracks().map(|track| track.presence.from).fold(window.from, f64::max);
        let until = self.tracks().map(|track| track.presence.until).fold(window.until, f64::min);
        let Some(times) = self.sample_times else { return (from <= until).then_some([from, until]) };
        let mut inside = times.iter().copied().filter(|&time| Window { from, until }.holds(time));
        let first = inside.next()?;
        Some([first, inside.next_back().unwrap_or(first)])
    }

    /// A time that lies strictly between two others, and at which the pair can be measured.
    fn time_between(&self, start: f64, end: f64) -> Option<f64> {
        let middle = match self.sample_times {
            Some(times) => {
                let index_of = |time: f64| times.partition_point(|&sample| sample < time);
                times[index_of(start).midpoint(index_of(end))]
            }
            None => start.midpoint(end),
        };
        (start < middle && middle < end).then_some(middle)
    }
}

impl<'a> Search<'a> {
    fn best_gap(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |(_, measurement, _)| measurement.gap)
    }

    fn add_span(&mut self, tracked: TrackedPair<'a>, ends @ [start, end]: [Measurement; 2]) {
        let travel: f64 = tracked.tracks().map(|track| track.travel(start.time, end.time)).sum();
        self.spans.push(0.5 * (start.gap + end.gap - travel), (tracked, ends));
    }

    /// Halves spans, and says whether that has settled the answer.
    fn narrow_down(&mut self) -> bool {
        let mut halvings = 0;
        while let Some((bound, (tracked, [start, end]))) = self.spans.pop() {
            let best = self.best_gap();
            if best <= 0.0 || bound >= (1.0 - PRECISION) * best {
                break;
            }
            if self.exact_gaps >= MAX_EXACT_GAPS || halvings >= MAX_HALVINGS {
                return bound >= (1.0 - SETTLED) * best;
            }
            halvings += 1;
            if let Some(time) = tracked.time_between(start.time, end.time) {
                let middle = self.measure(tracked, time, [start.time, end.time]);
                self.add_span(tracked, [start, middle]);
                self.add_span(tracked, [middle, end]);
            }
        }
        true
    }

    /// Near its minimum a gap hardly changes, so halving leaves the time vague. A ternary search makes it sharp.
    fn refine_time(&mut self) {
        let Some((tracked, best, [mut start, mut end])) = self.best else { return };
        if tracked.sample_times.is_some() || best.gap <= 0.0 {
            return;
        }
        for _ in 0..REFINEMENTS {
            let third = (end - start) / 3.0;
            let [early, late] = [start + third, end - third].map(|time| self.measure(tracked, time, [start, end]));
            if early.gap <= late.gap {
                end = late.time;
            } else {
                start = early.time;
            }
        }
    }

    /// Measures a pair at a time that lies in `span`, and keeps the result if it is the best so far.
    fn measure(&mut self, tracked: TrackedPair<'a>, time: f64, span: [f64; 2]) -> Measurement {
        let (gap, is_exact) = match self.gap(tracked, time) {
            Gap::Exactly(gap) => (gap, true),
            Gap::AtLeast(gap) => (gap, false),
        };
        let measurement = Measurement { time, gap };
        if is_exact && gap < self.best_gap() {
            self.best = Some((tracked, measurement, span));
        }
        measurement
    }

    /// The gap is exact unless bounding spheres show that the pair is much further apart than the best gap so far.
    fn gap(&mut self, tracked: TrackedPair, time: f64) -> Gap {
        let scene = self.scene;
        let of_interest = EXACT_GAP_FACTOR * self.best_gap().max(0.0);
        let mut within = f64::INFINITY;
        let mut cost = 1;
        let shape = &scene.objects[tracked.pair.mover].shape;
        let pose = tracked.mover.pose_at(time);
        let separation = match (tracked.pair.other, tracked.other) {
            (Party::Object(other), Some(track)) => {
                let other_shape = &scene.objects[other].shape;
                let other_pose = track.pose_at(time);
                let radii = shape.bounding_radius() + other_shape.bounding_radius();
                let at_least = pose.position.distance(other_pose.position) - radii;
                if at_least > of_interest {
                    return Gap::AtLeast(at_least);
                }
                if matches!((shape, other_shape), (Shape::Mesh(_), Shape::Mesh(_))) {
                    cost = MESH_GAP_COST;
                }
                query::between(scene.dimensions, shape, pose, other_shape, other_pose, within)
            }
            (Party::Terrain, _) => {
                let (map, Bounds { min, max }) = self.terrain.expect("only a scene's own terrain is a party");
                within = MAX_TERRAIN_CELLS * map.spacing().x;
                let at_least = pose.position.distance(pose.position.clamp(min, max)) - shape.bounding_radius();
                if at_least > of_interest.min(within) {
                    return Gap::AtLeast(at_least);
                }
                query::to_terrain(shape, pose, map, within)
            }
            _ => scene.domain.as_ref().and_then(|domain| query::to_domain(shape, pose, domain, within)),
        };
        self.exact_gaps += cost;
        separation.map_or(Gap::AtLeast(within), |separation| Gap::Exactly(separation.distance))
    }
}
