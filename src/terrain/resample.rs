//! From a raster to a heightmap: cropping it, thinning it, and keeping its place on its map.

use std::ops::RangeInclusive;

use glam::DVec2;

use super::heightmap::Heightmap;
use super::map::{Georeference, MapPlace};
use super::raster::Raster;
use super::system::{CoordinateSystem, Distortion};
use super::units::MapUnit;

/// The most samples in a heightmap. They fill the 128 MiB that every device can bind.
pub const MAX_HEIGHTMAP_SAMPLES: usize = 1 << 25;

/// A sample that lies this share of a cell outside a crop's corner is kept, since coordinates are rounded.
const CORNER_ROUNDING: f64 = 1e-6;

/// The samples of a raster that are kept, with rows counted from the north.
#[derive(Debug, Clone)]
pub struct Crop {
    pub columns: RangeInclusive<usize>,
    pub rows: RangeInclusive<usize>,
}

/// Where the samples of a whole raster lie, in the coordinates of its map or else in metres.
#[derive(Debug)]
pub struct SampleGrid {
    pub south_west: DVec2,
    /// The number of cells along each axis, which is one less than the number of samples.
    cells: DVec2,
    /// From the first sample to the last.
    extent: DVec2,
    map: Option<MapScale>,
}

/// How a map's coordinates become metres.
#[derive(Debug)]
struct MapScale {
    unit: MapUnit,
    system: CoordinateSystem,
    /// The grid's extent in metres, if the scene gives it in place of the true one.
    given_size: Option<DVec2>,
}

impl Crop {
    /// How many columns and rows are left of it if every `stride`th is kept.
    pub fn thinned_counts(&self, stride: usize) -> [usize; 2] {
        [&self.columns, &self.rows].map(|range| (range.end() - range.start()) / stride + 1)
    }
}

/// The number of a raster's cells along each axis, which is one less than the number of its samples.
pub fn cells_of(raster: &Raster) -> DVec2 {
    DVec2::new(raster.columns as f64, raster.rows as f64) - 1.0
}

impl SampleGrid {
    /// For a raster without a map, which is `size` metres from its first sample to its last.
    pub fn in_metres(raster: &Raster, size: DVec2) -> Self {
        Self { south_west: DVec2::ZERO, cells: cells_of(raster), extent: size, map: None }
    }

    /// For a raster that lies at `place`, in `unit`. A `given_size` in metres replaces its true size.
    pub fn on_map(raster: &Raster, place: &Georeference, unit: MapUnit, given_size: Option<DVec2>) -> Self {
        let cells = cells_of(raster);
        let map = MapScale { unit, system: place.system.clone(), given_size };
        Self { south_west: place.south_west, cells, extent: place.step * cells.max(DVec2::ONE), map: Some(map) }
    }

    /// From one sample to the next.
    fn step(&self) -> DVec2 {
        self.extent / self.cells.max(DVec2::ONE)
    }

    pub fn north_east(&self) -> DVec2 {
        self.south_west + self.step() * self.cells
    }

    /// The samples that lie between two corners, unless there are none.
    pub fn crop_between(&self, south_west: DVec2, north_east: DVec2) -> Option<Crop> {
        // A profile has no step along y.
        let step = self.step().max(DVec2::splat(f64::MIN_POSITIVE));
        let cells_to = |corner: DVec2| (corner - self.south_west) / step;
        let low = (cells_to(south_west) - CORNER_ROUNDING).ceil().max(DVec2::ZERO);
        let high = (cells_to(north_east) + CORNER_ROUNDING).floor().min(self.cells);
        let from_north = |row: f64| (self.cells.y - row) as usize;
        let crop = Crop { columns: low.x as usize..=high.x as usize, rows: from_north(high.y)..=from_north(low.y) };
        low.cmple(high).all().then_some(crop)
    }

    /// Keeps every `stride`th sample of the crop, with the south-west one at `origin`. The raster's samples must be
    /// heights in metres. It also says where the scene lies on the map, if there is one.
    pub fn resample(
        &self,
        mut raster: Raster,
        crop: Crop,
        stride: usize,
        mut origin: DVec2,
    ) -> (Heightmap, Option<MapPlace>) {
        let (whole_size, place) = match &self.map {
            Some(map) => {
                let (size, place) = self.locate(map, &crop, origin);
                (size, Some(place))
            }
            None => (self.extent, None),
        };
        let [columns, rows] = crop.thinned_counts(stride);
        if rows == 1 {
            // A profile's heights lie along y, so the y of `origin` is added to them.
            raster.rescale(1.0, origin.y);
            origin.y = 0.0;
        }
        // The size is a share of the whole, so that a grid which is kept whole has exactly the size that was asked for.
        let spanned_cells = DVec2::new((columns - 1) as f64, (rows - 1) as f64) * stride as f64;
        let size = whole_size * (spanned_cells / self.cells.max(DVec2::ONE));
        let heights = raster.pick(crop.columns, crop.rows, stride);
        (Heightmap { columns, rows, heights, origin, size }, place)
    }

    /// Where the first and the last sample of the whole raster lie, in m from the south-west one of a heightmap that
    /// was made with this crop and stride.
    pub fn whole_extent(&self, crop: &Crop, stride: usize, heightmap: &Heightmap) -> [DVec2; 2] {
        let step = heightmap.spacing() / stride as f64;
        let first = -step * DVec2::new(*crop.columns.start() as f64, self.cells.y - *crop.rows.end() as f64);
        [first, first + step * self.cells]
    }

    /// How far the map's distances in the middle of the crop are from true ones, if that matters and is not corrected.
    pub fn distortion(&self, crop: &Crop) -> Option<Distortion> {
        let map = self.map.as_ref().filter(|map| map.given_size.is_none())?;
        let [south_west, north_east] = self.corners(crop);
        map.system.distortion(&map.unit, south_west.midpoint(north_east))
    }

    /// The south-west and the north-east sample of a crop.
    fn corners(&self, crop: &Crop) -> [DVec2; 2] {
        let place = |column: usize, row: usize| {
            self.south_west + DVec2::new(column as f64, self.cells.y - row as f64) * self.step()
        };
        [place(*crop.columns.start(), *crop.rows.end()), place(*crop.columns.end(), *crop.rows.start())]
    }

    /// The whole grid's size in metres, and the scene's place on the map if the crop starts at `origin`.
    fn locate(&self, map: &MapScale, crop: &Crop, origin: DVec2) -> (DVec2, MapPlace) {
        let [south_west, north_east] = self.corners(crop);
        // The length of a degree varies with latitude, so it is taken in the middle of the crop.
        let true_scale = map.system.ground_metres(&map.unit, south_west.midpoint(north_east));
        let (size, metres_per_unit) = match map.given_size {
            // A profile is given no size along y, and keeps its true scale there.
            Some(size) => (size, DVec2::select(size.cmpgt(DVec2::ZERO), size / self.extent, true_scale)),
            None => (self.extent * true_scale, true_scale),
        };
        let place = MapPlace {
            origin: (south_west - origin / metres_per_unit).into(),
            units: map.unit.name.clone(),
            metres_per_unit: metres_per_unit.into(),
            crs: map.system.name.clone(),
        };
        (size, place)
    }
}
