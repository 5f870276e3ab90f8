//! How many particles a fill asks for, and how many it has room for.

use super::ball::{Ball, sphere_volume};
use super::room::Room;
use super::solids::Solids;
use crate::geometry::Bounds;
use crate::placement::objects::PlacedScene;
use crate::scene::{Allowance, Amount, Checked, Dimensions, Fault, FillSettings, Sizes, Within};
use crate::state::GroupId;

/// Particles pack loosely against a surface, as if a layer of this many Sauter mean radii were lost.
const LOOSE_LAYER: f64 = 0.4;

/// The share of that layer that even the luckiest packing loses.
const LEAST_OF_LOOSE_LAYER: f64 = 0.25;

/// A refusal suggests at most this percentage of the count that failed.
const MAX_SUGGESTED_PERCENT: usize = 95;

/// A fill with its room and its count.
pub struct Fill<'a> {
    pub group: GroupId,
    pub room: Room,
    pub sizes: &'a Sizes,
    pub count: usize,
    /// The mean volume of a grain, or its mean area in 2D.
    mean_volume: f64,
    /// The key that set the count.
    key: &'static str,
}

/// The shares of space that equal spheres, or discs, take in a random packing.
struct Packing {
    /// Pushing apart reaches this without fail.
    easy: f64,
    /// Random close packing.
    jammed: f64,
}

impl Packing {
    fn of(dimensions: Dimensions) -> Self {
        match dimensions {
            Dimensions::Two => Self { easy: 0.78, jammed: 0.84 },
            Dimensions::Three => Self { easy: 0.58, jammed: 0.635 },
        }
    }
}

impl<'a> Fill<'a> {
    /// Its particles come off `allowance`.
    pub fn new(
        group: GroupId,
        settings: &'a FillSettings,
        scene: &PlacedScene,
        allowance: &mut Allowance,
    ) -> Checked<Self> {
        let FillSettings { region, sizes, amount } = settings;
        let solids = Solids::new(scene, region.bounds, |object| object.starts_present);
        let room = Room::new(region.clone(), solids, scene);
        let mean_volume = scene.groups[group].mean_volume(sizes, scene.dimensions);
        let count = match *amount {
            Amount::Count(count) => count,
            Amount::VolumeFraction(share) => {
                let volume = share * room.free_volume(0.0);
                if share > 0.0 && volume < 0.5 * mean_volume {
                    let mend = room.vessel_advice().unwrap_or_else(|| "Enlarge it".to_owned());
                    let message = format!("has so little room clear of solids that no particle would fit. {mend}");
                    return Err(Fault::at("fill", message));
                }
                (volume / mean_volume).round() as u64
            }
        };
        allowance.take(count.saturating_mul(scene.groups[group].spheres_per_grain() as u64)).within(amount.key())?;
        Ok(Self { group, room, sizes, count: count as usize, mean_volume, key: amount.key() })
    }

    /// More particles than this cannot be placed.
    pub fn most_possible(&self) -> usize {
        let jammed = Packing::of(self.room.dimensions).jammed;
        // Small particles can fill the gaps between large ones, at best as densely as those fill the room.
        let (smallest, largest) = self.sizes.range();
        let spread = 1.0 - smallest / largest;
        let densest = jammed * (1.0 + (1.0 - jammed) * spread * spread);
        let free = self.room.free_volume(LEAST_OF_LOOSE_LAYER * self.loose_layer());
        (densest * free / self.mean_volume) as usize
    }

    /// So many particles can be placed beside the fills before it and the given particles.
    pub fn surely_possible(&self, earlier: &[Fill], obstacles: &[Ball]) -> usize {
        let dimensions = self.room.dimensions;
        let easy = Packing::of(dimensions).easy;
        let volume_of =
            |bounds: Bounds| (0..dimensions.count()).map(|axis| bounds.size()[axis].max(0.0)).product::<f64>();
        let of_earlier = earlier.iter().map(|other| {
            let shared = self.room.usable_bounds().intersection(other.room.usable_bounds());
            other.count as f64 * other.mean_volume * volume_of(shared) / volume_of(other.room.usable_bounds())
        });
        let inside = obstacles.iter().filter(|ball| self.room.confine(ball.position, 0.0) == ball.position);
        let of_obstacles = inside.map(|ball| sphere_volume(ball.radius, dimensions) / easy);
        let taken = of_earlier.sum::<f64>() + of_obstacles.sum::<f64>();
        ((easy * self.room.free_volume(self.loose_layer()) - taken) / self.mean_volume) as usize
    }

    /// Says that its particles do not fit, and that `possible` of them would.
    pub fn refuse<T>(&self, possible: usize) -> Checked<T> {
        if let Some(ground) = self.room.solids.buried_under() {
            let mend = "Raise it, or give it `\"above_ground\": true` or `\"drape\": true`";
            let message = format!("lies under the terrain, which is at {ground:.2} m there. {mend}");
            return Err(Fault::at("fill", message)).within(self.group);
        }
        let count = self.count;
        let room = match possible.min(count * MAX_SUGGESTED_PERCENT / 100) {
            0 => "no room is left between its sides, the solids and the other particles".to_owned(),
            suggested => format!("about {suggested} would"),
        };
        let fewer = "Ask for fewer or smaller particles, or enlarge the region";
        let mend = match self.room.vessel_advice() {
            Some(advice) if possible == 0 => advice,
            Some(advice) => format!("{fewer}. {advice}"),
            None => fewer.to_owned(),
        };
        let message = format!("{count} particles do not fit in `fill` without overlap; {room}. {mend}");
        Err(Fault::at(self.key, message)).within(self.group)
    }

    /// The thickness of the layer that is lost against each surface.
    fn loose_layer(&self) -> f64 {
        LOOSE_LAYER * self.sizes.mean_power(3) / self.sizes.mean_power(2)
    }
}
