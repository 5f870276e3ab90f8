//! Filling regions with particles that do not overlap.
//!
//! Particles are dropped at random places, largest first, wherever there is a gap. That stalls at about half of a
//! bed's density, so the rest are dropped regardless and all are then pushed apart. No lattice is involved.

use glam::DVec3;

use super::ball::{Ball, padded};
use super::grid::Grid;
use super::relax::push_apart;
use super::room::Room;
use super::sizes::Sizes;
use super::{Group, Launch};
use crate::geometry::Bounds;
use crate::random::Random;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within};
use crate::scene::values::Dimensions;

/// Below this many particles a fill is always tried, since estimates from volume mean little.
const FEW: usize = 200;

/// After this many tries at a gap, the particles that are left are dropped regardless.
const MAX_ROUNDS: usize = 100;

pub struct Fill {
    pub room: Room,
    pub sizes: Sizes,
    pub count: usize,
    /// The key that set the count.
    pub key: &'static str,
}

/// Places the particles of every fill, each listed with the index of its group. All fills are pushed apart together,
/// so that groups can share a region, and all avoid the particles that the groups hold already.
pub fn place(fills: &[(usize, Fill)], groups: &mut [Group], launches: &[Launch], context: &Context) -> Checked<()> {
    let Some((_, first)) = fills.first() else { return Ok(()) };
    let (wrap, bounds) =
        (first.room.wrap, fills.iter().fold(Bounds::EMPTY, |all, (_, fill)| all.union(fill.room.bounds)));
    let obstacles = obstacles_near(bounds, fills, groups);
    let refusal =
        |fill: usize| Err(fills[fill].1.refusal(capacity(fills, fill, &obstacles).sure)).within(fills[fill].0);

    let mut drops = Vec::new();
    for (index, (group, fill)) in fills.iter().enumerate() {
        if fill.count > FEW && fill.count > capacity(fills, index, &obstacles).limit {
            return refusal(index);
        }
        let mut random = Random::new(context.seed, &format!("fill of {}", groups[*group].name));
        drops.push((fill.sizes.shuffled(fill.count, &mut random), random));
    }

    let mut balls = obstacles.clone();
    let radii =
        balls.iter().map(|ball| ball.radius).chain(drops.iter().flat_map(|(radii, _)| radii).map(|&r| padded(r)));
    let mut grid = Grid::new(radii, bounds, wrap);
    balls.iter().enumerate().for_each(|(index, ball)| grid.insert(index, ball.position, ball.radius));
    let mut crowded = false;
    for (index, (radii, random)) in drops.iter_mut().enumerate() {
        let new = radii.iter().enumerate().map(|(number, &radius)| Ball::new(index, number, padded(radius)));
        match drop_in(new.collect(), &fills[index].1.room, &mut balls, &mut grid, random) {
            Some(overlapping) => crowded |= overlapping,
            None => return Err(fills[index].1.refusal(0)).within(fills[index].0),
        }
    }
    drop(grid);
    let rooms: Vec<&Room> = fills.iter().map(|(_, fill)| &fill.room).collect();
    if crowded && let Err(jammed) = push_apart(&mut balls, &rooms, bounds) {
        return refusal(jammed);
    }

    for ((group, _), (radii, _)) in fills.iter().zip(&drops) {
        groups[*group].placed = radii.iter().map(|&radius| launches[*group].seed(DVec3::ZERO, radius)).collect();
    }
    for ball in &balls {
        if let Some(fill) = ball.room() {
            groups[fills[fill].0].placed[ball.number as usize].position = ball.position;
        }
    }
    Ok(())
}

/// The particles that the groups hold already, as far as they could be in the way of fills within `bounds`.
fn obstacles_near(bounds: Bounds, fills: &[(usize, Fill)], groups: &[Group]) -> Vec<Ball> {
    let (wrap, largest) =
        (fills[0].1.room.wrap, fills.iter().map(|(_, fill)| fill.sizes.range().1).fold(0.0, f64::max));
    let near = groups.iter().flat_map(|group| &group.placed).filter(|seed| {
        let gap = wrap.offset(bounds.center(), seed.position).abs() - 0.5 * bounds.size();
        gap.max_element() < 2.0 * seed.radius + largest
    });
    near.map(|seed| Ball::obstacle(seed.position, seed.radius)).collect()
}

/// Adds `new` to `balls` at random places. Says whether some overlap, or nothing if one has no place in the room.
fn drop_in(
    mut new: Vec<Ball>,
    room: &Room,
    balls: &mut Vec<Ball>,
    grid: &mut Grid,
    random: &mut Random,
) -> Option<bool> {
    let mut crowded = false;
    new.sort_by_key(|ball| grid.level_of(ball.radius));
    let same_size: Vec<&[Ball]> = new.chunk_by(|a, b| grid.level_of(a.radius) == grid.level_of(b.radius)).collect();
    for mut waiting in same_size.into_iter().map(<[Ball]>::to_vec) {
        let mut give_up = false;
        for round in 1.. {
            for ball in &mut waiting {
                ball.position = room.place(ball.radius, random)?;
            }
            waiting.sort_by_cached_key(|ball| grid.order(ball.position, ball.radius));
            let tried = waiting.len();
            waiting.retain(|ball| {
                let blocked = !give_up && ball.overlaps_any(balls, grid, &room.wrap);
                if !blocked {
                    grid.insert(balls.len(), ball.position, ball.radius);
                    balls.push(*ball);
                }
                blocked
            });
            if waiting.is_empty() {
                break;
            }
            give_up = round == MAX_ROUNDS || (tried > FEW && 10 * waiting.len() > 9 * tried);
        }
        crowded |= give_up;
    }
    Some(crowded)
}

/// How many particles a fill has room for.
struct Capacity {
    /// So many can be placed.
    sure: usize,
    /// More than this cannot.
    limit: usize,
}

fn capacity(fills: &[(usize, Fill)], index: usize, obstacles: &[Ball]) -> Capacity {
    let Fill { room, sizes, .. } = &fills[index].1;
    let (easy, jammed) = match room.dimensions {
        Dimensions::Two => (0.78, 0.84),
        Dimensions::Three => (0.58, 0.635),
    };
    let (each, (smallest, largest)) = (sizes.mean_volume(room.dimensions), sizes.range());
    // Small particles can fill the gaps between large ones, at best as densely as those fill the room.
    let spread = 1.0 - smallest / largest;
    let densest = jammed * (1.0 + (1.0 - jammed) * spread * spread);
    let volume =
        |bounds: Bounds| (0..room.dimensions.count()).map(|axis| bounds.size()[axis].max(0.0)).product::<f64>();
    let earlier = fills[..index].iter().map(|(_, Fill { room: other, sizes, count, .. })| {
        let shared = room.bounds.intersection(other.bounds);
        *count as f64 * sizes.mean_volume(room.dimensions) * volume(shared) / volume(other.bounds)
    });
    let within = obstacles.iter().filter(|ball| room.confine(ball.position, 0.0) == ball.position);
    let taken = earlier.sum::<f64>() + within.map(|ball| ball.volume(room.dimensions) / easy).sum::<f64>();
    // Particles pack loosely against a surface, as if a layer of this thickness were lost.
    let layer = 0.4 * sizes.mean_power(3) / sizes.mean_power(2);
    Capacity {
        sure: ((easy * room.free_volume(layer) - taken) / each) as usize,
        limit: (densest * room.free_volume(0.25 * layer) / each) as usize,
    }
}

impl Fill {
    fn refusal(&self, most: usize) -> Fault {
        if let Some(ground) = self.room.solids.buried_under() {
            let mend = "Raise it, or give it `\"above_ground\": true`";
            return Fault::at("fill", format!("lies under the terrain, which is at {ground:.2} m there. {mend}"));
        }
        let (count, mend) = (self.count, "Ask for fewer or smaller particles, or enlarge the region");
        let room = match most.min(count * 19 / 20) {
            0 => "no room is left between its sides, the solids and the other particles".to_owned(),
            most => format!("about {most} would"),
        };
        Fault::at(self.key, format!("{count} particles do not fit in `fill` without overlap; {room}. {mend}"))
    }
}
