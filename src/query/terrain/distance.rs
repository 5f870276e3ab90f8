//! The signed distance from a shape to the terrain.
//!
//! The ground is solid: each facet stands on a prism. The answer is that of the nearest or deepest prism, except that
//! no shape may leave a prism through its neighbour, which would show the seams. Such a prism's depth is measured
//! along the best of the directions that do lead out of the ground nearby.

use glam::DVec3;

use super::facets::{TerrainFacet, TerrainFacets};
use crate::geometry::{Bounds, Pose, Queue, Separation, Shape, Solid};
use crate::terrain::Heightmap;

/// How many prisms without a way out of their own are tried before the best direction so far is accepted.
const MAX_HEMMED: usize = 64;
const MAX_EXITS: usize = 256;

/// None if the shape is more than `within` from the ground. A shape that lies under the ground is inside it.
pub fn to_terrain(shape: &Shape, pose: Pose, map: &Heightmap, within: f64) -> Option<Separation> {
    let solid = Solid::new(shape, pose, map.is_profile());
    let facets = TerrainFacets::of(map);
    let bounds = shape.bounds(pose);
    let lowest = solid.furthest(-facets.up);
    // Heights have single precision, and something placed at the height that the user wrote must touch.
    let touch = solid.rounding() + 0.5 * f64::from(f32::EPSILON) * lowest.dot(facets.up).abs();
    // A ball whose centre is in the open is as far as that centre, less its radius, however many facets it cuts.
    if let Shape::Sphere { radius } = *shape
        && radius > 0.0
    {
        let center = to_terrain(&Shape::Sphere { radius: 0.0 }, pose, map, within + radius + touch)?;
        if center.distance > 0.0 {
            let point = center.point_a + radius * center.normal;
            return Separation::new(center.distance - radius, center.normal, point).settled(touch, within);
        }
    }
    let depth = |point: DVec3| map.height_under(point).map(|height| height - point.dot(facets.up));
    let mut limit = within;
    // Any point of the ground bounds the distance, which keeps a wide search small.
    if within > map.spacing().x {
        limit = depth(lowest).map_or(limit, |depth| limit.min((-depth).max(0.0)));
        let corners = facets.across(Bounds::of_points([lowest]).grown(limit)).map(|facet| facet.corners[0]);
        limit = corners.map(|corner| corner.distance(lowest)).fold(limit, f64::min);
    }
    let buried = depth(bounds.center()).is_some_and(|depth| depth > 0.0);
    let search = Search { solid, facets, bounds, planar: map.is_profile(), buried, touch, exits: Vec::new() };
    search.run(limit + touch)?.settled(touch, within)
}

struct Search<'a> {
    solid: Solid<'a>,
    facets: TerrainFacets<'a>,
    bounds: Bounds,
    planar: bool,
    /// Whether the shape's centre is under the ground. It then leaves upward, never by the edge of the map or a hole.
    buried: bool,
    touch: f64,
    exits: Vec<Exit>,
}

/// A direction that leads out of the ground, and the point of the shape that would come out last.
#[derive(Clone, Copy)]
struct Exit {
    direction: DVec3,
    last: DVec3,
}

/// A facet, with a lower bound on its distance: the widest gap along its own normal and the first `seen` exits.
struct Candidate {
    facet: TerrainFacet,
    exit: Exit,
    gap: f64,
    seen: usize,
}

impl Exit {
    fn gap(self, facet: &TerrainFacet) -> f64 {
        self.last.dot(self.direction) - facet.reach(self.direction)
    }
}

impl Candidate {
    /// Whether there were new exits.
    fn catch_up(&mut self, exits: &[Exit]) -> bool {
        for &exit in &exits[self.seen..] {
            if exit.gap(&self.facet) > self.gap {
                self.exit = exit;
                self.gap = exit.gap(&self.facet);
            }
        }
        std::mem::replace(&mut self.seen, exits.len()) < exits.len()
    }

    fn separation(&self) -> Separation {
        Separation::new(self.gap, -self.exit.direction, self.exit.last)
    }

    /// All facets of a plane have one gap. The one under the shape's last point should come first, as it ends the
    /// search.
    fn priority(&self) -> f64 {
        let foot = self.separation().point_b;
        let bounds = Bounds::of_points(self.facet.corners);
        self.gap + 1e-9 * foot.clamp(bounds.min, bounds.max).distance(foot)
    }
}

impl Search<'_> {
    fn run(mut self, limit: f64) -> Option<Separation> {
        let mut queue = Queue::with_capacity(0);
        for candidate in self.facets.across(self.bounds.grown(limit)).filter_map(|facet| self.candidate(facet, limit)) {
            queue.push(candidate.priority(), candidate);
        }
        let mut best: Option<Separation> = None;
        let mut hemmed: Vec<Candidate> = Vec::new();
        // How deep those are when a seam counts as a way out. Only if that beats `best` is one of them the answer.
        let mut through_seam: f64 = if self.solid.is_convex() { 0.0 } else { f64::NEG_INFINITY };
        let mut unsettled: Option<Separation> = None;
        while let Some((_, mut candidate)) = queue.pop() {
            let cutoff = match unsettled {
                // Any prism that the shape touches may still show a better exit.
                Some(_) if hemmed.len() < MAX_HEMMED => self.touch,
                _ => unsettled.or(best).map_or(limit, |found| found.distance - self.touch),
            };
            if candidate.gap > cutoff {
                break;
            }
            if candidate.catch_up(&self.exits) {
                queue.push(candidate.priority(), candidate);
                continue;
            }
            let Some(found) = self.to_prism(&candidate, best.map_or(limit, |best| best.distance.max(0.0))) else {
                continue;
            };
            let leads_out = self.leads_out(&candidate.facet, -found.normal);
            if leads_out {
                self.add_exit(-found.normal, found.point_a);
            }
            if leads_out || found.distance > self.touch {
                best = best.filter(|best| best.distance <= found.distance).or(Some(found));
            } else {
                self.add_exits_around(&candidate.facet);
                hemmed.push(candidate);
                through_seam = through_seam.min(found.distance);
            }
            for candidate in &mut hemmed {
                candidate.catch_up(&self.exits);
            }
            let deepest = hemmed.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)).map(Candidate::separation);
            let to_beat = best.map_or(f64::INFINITY, |best| best.distance - self.touch);
            unsettled = deepest.filter(|deepest| deepest.distance.max(through_seam) < to_beat);
        }
        unsettled.or(best)
    }

    /// None if the facet is plainly further than `limit`.
    fn candidate(&self, facet: TerrainFacet, limit: f64) -> Option<Candidate> {
        let up = self.facets.up;
        let of_facet = Bounds::of_points(facet.corners);
        let below = (of_facet.min - self.bounds.max) * (DVec3::ONE - up);
        let apart = (self.bounds.min - of_facet.max).max(below).max(DVec3::ZERO);
        if apart.with_z(if self.planar { 0.0 } else { apart.z }).length() > limit {
            return None;
        }
        let exit = self.exit(facet.normal());
        let gap = exit.gap(&facet);
        // A direction that leads nowhere still counts if it shows that the shape is clear of this prism.
        let offset = self.bounds.center() - facet.corners.iter().sum::<DVec3>() / 3.0;
        let direct = offset.with_z(if self.planar { 0.0 } else { offset.z }) - offset.dot(up).min(0.0) * up;
        let clear = direct.try_normalize().map(|direction| self.exit(direction));
        let clear = clear.filter(|clear| clear.gap(&facet) > gap.max(self.touch));
        let (exit, gap) = clear.map_or((exit, gap), |clear| (clear, clear.gap(&facet)));
        (gap <= limit).then_some(Candidate { facet, exit, gap, seen: 0 })
    }

    fn exit(&self, direction: DVec3) -> Exit {
        Exit { direction, last: self.solid.furthest(-direction) }
    }

    /// `near` is where the contact is, which picks the last point among those of a flat face or an edge.
    fn add_exit(&mut self, direction: DVec3, near: DVec3) {
        let is_new = self.exits.iter().all(|exit| exit.direction.distance_squared(direction) > 1e-18);
        if is_new && self.exits.len() < MAX_EXITS && direction.dot(self.facets.up) >= 0.0 {
            let last = near + (self.exit(direction).last - near).dot(direction) * direction;
            self.exits.push(Exit { direction, last });
        }
    }

    /// Adds the facet's normal, and the ways out over those of its edges that are ridges.
    fn add_exits_around(&mut self, facet: &TerrainFacet) {
        self.add_exit(facet.normal(), self.exit(facet.normal()).last);
        let span = self.bounds.union(Bounds::of_points(facet.corners)).size().length();
        for ridge in self.facets.ridges(facet, 8.0 * span, !self.buried) {
            if let Some(found) = self.solid.separation(&Solid::around(&ridge, self.planar), 0.0) {
                self.add_exit(-found.normal, found.point_a);
            }
        }
    }

    fn leads_out(&self, facet: &TerrainFacet, direction: DVec3) -> bool {
        !(self.buried && direction.dot(self.facets.up) < 1e-4) && self.facets.leads_out(facet, direction)
    }

    fn to_prism(&self, candidate: &Candidate, within: f64) -> Option<Separation> {
        let facet = &candidate.facet;
        let up = self.facets.up;
        let square = self.exit(facet.normal());
        let square = Separation::new(square.gap(facet), -square.direction, square.last);
        if square.distance >= -self.touch && facet.holds(square.point_b) {
            return (square.distance <= within).then_some(square);
        }
        // So deep that down is never the shortest way out.
        let both = self.bounds.union(Bounds::of_points(facet.corners));
        let bottom = (both.min - both.size()).dot(up);
        let [a, b, c] = facet.corners;
        let [d, e, f] = facet.corners.map(|corner| corner + (bottom - corner.dot(up)) * up);
        self.solid.separation(&Solid::around(&[a, b, c, d, e, f], self.planar), within)
    }
}
