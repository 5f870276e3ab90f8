//! The dynamic objects' share of the maps and the barriers.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::arrivals::arrival_of;
use super::map::{MapSummary, Runouts};
use crate::geometry::{Pose, Shape};
use crate::placement::PlacedScene;
use crate::scene::{Body, Dimensions, MapGrid, MeasureKind, Object, Role, Target};
use crate::state::{Arrival, BodyId, Event, EventKind, ObjectId, ObjectState, Passing, Peaks, Rasters, Rock, Stretch};

/// A flight is followed in straight pieces that last no longer than this, in s.
const MAX_PIECE_TIME: f64 = 0.02;
/// No piece spans more than this share of a cell.
const MAX_PIECE_CELLS: f64 = 0.25;
/// No stretch has more pieces, however fast its body falls from the map.
const MAX_PIECES: f64 = 16_384.0;

/// What the dynamic objects have added to each of the scene's measures.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ObjectRocks(Vec<Gathered>);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Gathered {
    /// A map's cells that have been reached, each with its passes.
    cells: BTreeMap<u32, (u32, Peaks)>,
    peaks: Peaks,
    /// Where each body was last seen.
    last_centers: BTreeMap<BodyId, DVec3>,
    /// How far each body has jumped at periodic sides.
    jumps: BTreeMap<BodyId, DVec3>,
    /// A barrier's arrivals, and their bodies.
    arrivals: Vec<Arrival>,
    arrived: BTreeSet<BodyId>,
}

impl ObjectRocks {
    pub fn new(scene: &PlacedScene) -> Self {
        Self(vec![Gathered::default(); scene.measures.len()])
    }

    /// Whether these, as read from a checkpoint, can belong to the scene.
    pub fn suit(&self, scene: &PlacedScene) -> bool {
        let fits = |(gathered, kind): (&Gathered, &MeasureKind)| {
            let cells = if let MeasureKind::Map(grid, _) = kind { grid.count() } else { 0 };
            let is_known =
                |arrival: &Arrival| matches!(arrival.rock, Rock::Object(it) if it.index() < scene.objects.len());
            gathered.cells.keys().all(|&cell| (cell as usize) < cells) && gathered.arrivals.iter().all(is_known)
        };
        self.0.len() == scene.measures.len() && self.0.iter().zip(scene.measures.iter().map(|it| &it.kind)).all(fits)
    }

    /// Takes in one step, before which the run had taken `steps` others. Its stretches are in order of body and then of
    /// time. Each event of an object at a barrier is given that object's motion.
    pub fn follow(&mut self, scene: &PlacedScene, steps: u64, stretches: &[Stretch], events: &mut [Event]) {
        for (measure, gathered) in scene.measures.iter().zip(&mut self.0) {
            let is_open = measure.is_open_after(steps, scene.dt);
            match &measure.kind {
                MeasureKind::Map(grid, _) => {
                    let of_rocks = stretches.iter().filter(|stretch| is_rock(&scene.bodies[stretch.body]));
                    of_rocks.for_each(|stretch| gathered.cross(scene, grid, stretch, is_open));
                }
                MeasureKind::Barrier(Target::Objects(parts)) if is_open => {
                    events.iter_mut().for_each(|event| gathered.meet(scene, parts, stretches, event));
                }
                _ => {}
            }
        }
    }

    pub fn arrivals(&self, measure: usize) -> &[Arrival] {
        &self.0[measure].arrivals
    }

    pub fn summary(&self, measure: usize, scene: &PlacedScene, objects: &[ObjectState]) -> MapSummary {
        let gathered = &self.0[measure];
        let mut summary = MapSummary { peaks: gathered.peaks, ..MapSummary::default() };
        for (body, center) in rocks(scene, objects) {
            if ground_under(scene, center).is_none() {
                summary.off_map += 1;
                continue;
            }
            let id = scene.objects[body.root].body;
            // The last step may have ended with a jump, which no stretch has shown yet.
            let seen = scene.domain.as_ref().zip(gathered.last_centers.get(&id));
            let unjumped = seen.map_or(center, |(domain, &last)| domain.image_near(center, last));
            let way =
                unjumped - gathered.jumps.get(&id).copied().unwrap_or_default() - body.start.to_world(body.center);
            let runout = way.reject_from(scene.dimensions.up()).length();
            summary.runouts = summary.runouts.with(Runouts::of_one(runout));
        }
        summary
    }

    /// Adds the objects' passes and peaks to a map's rasters, and the rocks where they now lie to its deposit.
    pub fn add_to(
        &self,
        rasters: &mut Rasters,
        measure: usize,
        grid: &MapGrid,
        scene: &PlacedScene,
        objects: &[ObjectState],
    ) {
        for (&cell, &(passes, peaks)) in &self.0[measure].cells {
            rasters.add_passes(cell as usize, passes, peaks);
        }
        let mut volumes = vec![0.0; scene.bodies.len()];
        let is_rock = |object: &&Object| object.role == Role::Solid && scene.bodies[object.body].is_dynamic();
        for object in scene.objects.iter().filter(is_rock) {
            volumes[object.body] += volume_of(&object.shape, scene.dimensions);
        }
        for (body, center) in rocks(scene, objects).filter(|&(_, center)| ground_under(scene, center).is_some()) {
            if let Some(cell) = grid.index_of(grid.place_of(center).floor()) {
                rasters.deposit[cell as usize] += 1.0;
                rasters.thickness[cell as usize] += (volumes[scene.objects[body.root].body] / grid.cell_area()) as f32;
            }
        }
    }
}

impl Gathered {
    /// Notes the cells of a map that one stretch of a body's way passes through.
    fn cross(&mut self, scene: &PlacedScene, grid: &MapGrid, stretch: &Stretch, is_open: bool) {
        let [from, to] = &stretch.ends;
        let last = self.last_centers.insert(stretch.body, to.center);
        if let Some((last, domain)) = last.zip(scene.domain.as_ref()) {
            *self.jumps.entry(stretch.body).or_default() += from.center - domain.image_near(from.center, last);
        }
        if !is_open {
            return;
        }
        let body = &scene.bodies[stretch.body];
        let cells_crossed = grid.place_of(from.center).distance(grid.place_of(to.center));
        let pieces =
            ((to.time - from.time) / MAX_PIECE_TIME).max(cells_crossed / MAX_PIECE_CELLS).ceil().clamp(1.0, MAX_PIECES);
        let mut before = grid.place_of(from.center);
        // A body comes into its first cell from nowhere, and jumps at a periodic side.
        let mut entries = u32::from(last.map(|last| grid.place_of(last).floor()) != Some(before.floor()));
        for piece in 0..=pieces as u32 {
            let now = between(from, to, f64::from(piece) / pieces);
            let place = grid.place_of(now.center);
            let peaks = peaks_of(scene, body, &now);
            for cell in cells_along(before, place) {
                if let Some(index) = grid.index_of(cell) {
                    let (passes, greatest) = self.cells.entry(index).or_default();
                    *passes += entries;
                    *greatest = greatest.max(peaks);
                    self.peaks = self.peaks.max(peaks);
                }
                entries = 1;
            }
            before = place;
            entries = 0;
        }
    }

    /// Notes an arrival, if the event is that of a dynamic body which meets one of a barrier's `parts`.
    fn meet(&mut self, scene: &PlacedScene, parts: &[ObjectId], stretches: &[Stretch], event: &mut Event) {
        if !matches!(event.kind, EventKind::Begin | EventKind::Enter) {
            return;
        }
        let Some([one, other]) = event.objects else { return };
        let rock = match [one, other].map(|object| parts.contains(&object)) {
            [true, false] => other,
            [false, true] => one,
            _ => return,
        };
        let id = scene.objects[rock].body;
        // The event's own stretch may end after the impact, so the body flies on from the start of that stretch.
        let own = &stretches[stretches.partition_point(|stretch| stretch.body < id)..];
        let started = own.iter().take_while(|stretch| stretch.body == id).map(|stretch| &stretch.ends[0]);
        let Some(from) = started.reduce(|early, late| if late.time < event.time { late } else { early }) else {
            return;
        };
        let body = &scene.bodies[id];
        let time = event.time - from.time;
        let fall = body.axes.held_velocity(from.velocity + time * scene.gravity) - from.velocity;
        let motion = [from.center + time * (from.velocity + 0.5 * fall), from.velocity + fall];
        let arrival =
            arrival_of(scene, event.time, Rock::Object(body.root), motion, body.mass, spin_energy(body, from));
        event.rock = Some(arrival.motion);
        if self.arrived.insert(id) {
            self.arrivals.push(arrival);
        }
    }
}

/// A body that a joint holds is a fence or a machine.
fn is_rock(body: &Body) -> bool {
    body.is_dynamic() && !body.is_joined
}

/// Each rock that is present, with its centre.
fn rocks<'a>(scene: &'a PlacedScene, objects: &'a [ObjectState]) -> impl Iterator<Item = (&'a Body, DVec3)> {
    let present = scene.bodies.iter().filter(|body| is_rock(body) && objects[body.root.index()].present);
    present.map(|body| (body, objects[body.root.index()].pose.to_world(body.center)))
}

fn ground_under(scene: &PlacedScene, point: DVec3) -> Option<f64> {
    scene.terrain.as_ref()?.heightmap.height_under(point)
}

/// A shape's volume, or its area in 2D.
fn volume_of(shape: &Shape, dimensions: Dimensions) -> f64 {
    match (shape, dimensions) {
        (_, Dimensions::Three) => shape.mass_properties().volume,
        (Shape::Sphere { radius }, _) => PI * radius * radius,
        _ => shape.mass_properties().volume / shape.bounds(Pose::IDENTITY).size().z.max(f64::MIN_POSITIVE),
    }
}

/// A body at a share of the way between two moments. Its centre follows the parabola of a steady acceleration, which is
/// exact in free flight.
fn between(from: &Passing, to: &Passing, share: f64) -> Passing {
    let bulge = 0.5 * share * (1.0 - share) * (to.time - from.time) * (from.velocity - to.velocity);
    let nearer = if share < 0.5 { from } else { to };
    let center = if share < 1.0 { from.center.lerp(to.center, share) + bulge } else { to.center };
    Passing { center, velocity: from.velocity.lerp(to.velocity, share), ..*nearer }
}

fn spin_energy(body: &Body, at: &Passing) -> f64 {
    let spin = at.rotation.conjugate() * at.spin;
    0.5 * spin.dot(body.inertia * spin)
}

fn peaks_of(scene: &PlacedScene, body: &Body, at: &Passing) -> Peaks {
    let height = ground_under(scene, at.center).map_or(0.0, |ground| at.center.dot(scene.dimensions.up()) - ground);
    let energy = 0.5 * body.mass * at.velocity.length_squared() + spin_energy(body, at);
    Peaks { energy, speed: at.velocity.length(), height: height.max(0.0) }
}

/// The cells that a straight way of less than one cell goes through, from the first to the last.
fn cells_along(from: DVec2, to: DVec2) -> impl Iterator<Item = DVec2> {
    let (first, last) = (from.floor(), to.floor());
    let shares = (first.max(last) - from) / (to - from);
    let corner = if shares.x < shares.y { first.with_x(last.x) } else { first.with_y(last.y) };
    let is_diagonal = first.cmpne(last).all();
    [Some(first), is_diagonal.then_some(corner), (first != last).then_some(last)].into_iter().flatten()
}
