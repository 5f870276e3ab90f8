//! Fixed-point positions, as `space.glsl` holds them.

use glam::{DVec3, I64Vec3, IVec3, UVec3, Vec3};

use crate::error::{Error, Result};
use crate::geometry::Bounds;
use crate::prepare::PreparedScene;
use crate::solids::with_few_bits;

const COUNTS_PER_TILE: f64 = 4_294_967_296.0;
const STRIDES_PER_TILE: f64 = 16.0;
/// A tile is at least this many of the largest radii wide.
const MIN_TILE_RADII: f64 = 16.0;
/// Beyond this the grid's cell numbers would overflow.
const MAX_TILES: f64 = 4_000_000.0;

/// How space is cut into tiles. It follows from the scene's physics alone, since rounding depends on it.
#[derive(Debug, Clone, Copy)]
pub struct Space {
    origin: DVec3,
    pub tile: DVec3,
    /// In tiles; 0 along an axis that is not periodic.
    pub period: IVec3,
}

/// A position as a tile, and counts within it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FixedPoint {
    pub tile: IVec3,
    pub within: UVec3,
}

/// A point in metres from the origin of space, as a sum.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub coarse: Vec3,
    pub fine: Vec3,
}

impl Space {
    pub fn new(scene: &PreparedScene, largest_radius: f64) -> Result<Self> {
        let fail = |message: String| Err(Error::Input(format!("{}: {message}", scene.file.display())));
        let min_tile = MIN_TILE_RADII * largest_radius;
        // A power of two makes a tile's multiples exact.
        let tile = DVec3::splat(power_of_two_at_least(min_tile));
        let occupied = occupied_bounds(scene);
        let mut space = Self { origin: (occupied.center() / tile).round() * tile, tile, period: IVec3::ZERO };

        // Along a periodic axis, a whole number of tiles fills the domain.
        if let Some(domain) = &scene.domain {
            for axis in (0..3).filter(|&axis| domain.is_periodic(axis)) {
                let length = domain.bounds.size()[axis];
                if length > MAX_TILES * min_tile {
                    return fail(format!(
                        "domain: a periodic length of {length} m is too long for particles of radius {largest_radius} m. \
                         Make it at most 30,000,000 of their diameters"
                    ));
                }
                let tiles = (length / min_tile).floor().max(1.0);
                space.origin[axis] = domain.bounds.min[axis];
                space.tile[axis] = length / tiles;
                space.period[axis] = tiles as i32;
            }
        }

        if (occupied.size() / tile).max_element() > MAX_TILES {
            let spread = occupied.size().max_element();
            let max_spread = MAX_TILES * tile.x;
            return fail(format!(
                "particles: they are spread over {spread} m, and at this size may span {max_spread} m. Move them closer"
            ));
        }
        Ok(space)
    }

    /// Metres per count.
    pub fn unit(&self) -> DVec3 {
        self.tile / COUNTS_PER_TILE
    }

    pub fn fixed(&self, point: DVec3) -> FixedPoint {
        let counts: I64Vec3 = ((point - self.origin) / self.unit()).round().as_i64vec3();
        FixedPoint { tile: self.wrap((counts >> 32i32).as_ivec3()), within: counts.as_uvec3() }
    }

    pub fn point(&self, fixed: FixedPoint) -> DVec3 {
        self.origin + fixed.tile.as_dvec3() * self.tile + fixed.within.as_dvec3() * self.unit()
    }

    /// The whole position of one that has moved a little from `anchor` to `within`.
    pub fn follow(&self, anchor: FixedPoint, within: UVec3) -> FixedPoint {
        let moved = within.wrapping_sub(anchor.within).as_ivec3();
        let counts = anchor.within.as_i64vec3() + moved.as_i64vec3();
        FixedPoint { tile: self.wrap(anchor.tile + (counts >> 32i32).as_ivec3()), within }
    }

    /// A sixteenth of a tile, as a part with so few bits that its multiples are exact, and the rest.
    pub fn stride(&self) -> Place {
        let stride = self.tile / STRIDES_PER_TILE;
        let coarse = stride.as_vec3().map(with_few_bits);
        Place { coarse, fine: (stride - coarse.as_dvec3()).as_vec3() }
    }

    /// Its coarse part is a whole number of coarse strides.
    pub fn place(&self, point: DVec3) -> Place {
        let offset = point - self.origin;
        let stride = self.stride().coarse.as_dvec3();
        let coarse = ((offset / stride).round() * stride).as_vec3();
        Place { coarse, fine: (offset - coarse.as_dvec3()).as_vec3() }
    }

    /// A box as the shaders see it.
    pub fn relative(&self, bounds: Bounds) -> Bounds {
        Bounds { min: bounds.min - self.origin, max: bounds.max - self.origin }
    }

    fn wrap(&self, tile: IVec3) -> IVec3 {
        IVec3::select(self.period.cmpgt(IVec3::ZERO), tile.rem_euclid(self.period.max(IVec3::ONE)), tile)
    }
}

fn power_of_two_at_least(length: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    let power_below = f64::from_bits(length.next_down().to_bits() & !MANTISSA);
    2.0 * power_below
}

/// A box around every place where a particle starts.
fn occupied_bounds(scene: &PreparedScene) -> Bounds {
    let placed = Bounds::of_points(scene.particles.columns.position.iter().copied());
    let emitters = scene.particles.emitters.iter();
    emitters.fold(placed, |bounds, emitter| bounds.union(emitter.bounds()))
}
