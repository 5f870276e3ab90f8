//! A grid's cells on a plane.

use glam::{DVec3, UVec3};

use crate::geometry::Bounds;
use crate::render::ids::BACKGROUND_ID;
use crate::render::scenery::{DrawOrder, Style, TriangleBatch};
use crate::render::tint::{Finish, Tint};
use crate::render::view::View;
use crate::scene::{Cells, Slice};

/// A slice is drawn this many pixels nearer to the camera, so that it shows where it lies in a floor or in a cut.
const LIFT: f64 = 0.1;

pub struct GridSlice {
    pub cells: Cells,
    /// None in 2D.
    pub plane: Option<Slice>,
    /// In the order of [`cells_on`]. An empty cell has none.
    pub tints: Vec<Option<Tint>>,
}

/// The numbers of the cells that a plane passes through. Between two layers it takes the higher.
pub fn cells_on(cells: &Cells, plane: Option<Slice>) -> impl Iterator<Item = usize> {
    let counts = cells.counts;
    places_on(cells, plane).map(move |place| (place.x + counts.x * (place.y + counts.y * place.z)) as usize)
}

fn places_on(cells: &Cells, plane: Option<Slice>) -> impl Iterator<Item = UVec3> {
    let layer_of = |Slice { axis, at }| ((at - cells.bounds.min[axis]) / cells.cell_size()[axis]) as u32;
    let [axis, across, along] = axes_of(plane);
    let layer = plane.map_or(0, layer_of).min(cells.counts[axis] - 1) * UVec3::AXES[axis];
    let counts = cells.counts;
    (0..counts[along]).flat_map(move |row| {
        (0..counts[across]).map(move |column| layer + column * UVec3::AXES[across] + row * UVec3::AXES[along])
    })
}

/// The axis that a slice lies across, and then the two that lie in it.
fn axes_of(plane: Option<Slice>) -> [usize; 3] {
    let axis = plane.map_or(2, |plane| plane.axis);
    [axis, (axis + 1) % 3, (axis + 2) % 3]
}

impl GridSlice {
    /// A slice is drawn unlit, so that its colours match those of its legend.
    pub fn add(&self, batch: &mut TriangleBatch, view: &View) {
        let [axis, across, along] = axes_of(self.plane);
        let level = match self.plane {
            Some(plane) => {
                let lift = LIFT * view.pixel_size_at(self.cells.bounds.center());
                plane.at + if self.is_seen_from_above(plane, view) { lift } else { -lift }
            }
            None => DrawOrder::Slices.z(view),
        };
        let corner = |place: UVec3| {
            let mut point = self.cells.bounds.min + place.as_dvec3() * self.cells.cell_size();
            point[axis] = level;
            point
        };
        let steps = [UVec3::ZERO, UVec3::AXES[across], UVec3::AXES[across] + UVec3::AXES[along], UVec3::AXES[along]];
        for (place, tint) in places_on(&self.cells, self.plane).zip(&self.tints) {
            let Some(tint) = tint else { continue };
            let style = Style::opaque(tint.packed(Finish::Unlit), BACKGROUND_ID);
            batch.add_quad(steps.map(|step| corner(place + step)), style);
        }
    }

    /// The space in which particles would hide the slice: the camera's side of its plane, or in 2D its box. None as
    /// long as the slice has nothing to show.
    pub fn clearing(&self, view: &View) -> Option<Bounds> {
        if self.tints.iter().all(Option::is_none) {
            return None;
        }
        let Some(plane) = self.plane else { return Some(self.cells.bounds) };
        let mut space = Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };
        let end = if self.is_seen_from_above(plane, view) { &mut space.min } else { &mut space.max };
        end[plane.axis] = plane.at;
        Some(space)
    }

    /// Whether the camera is on the side of the plane that its axis points to.
    fn is_seen_from_above(&self, plane: Slice, view: &View) -> bool {
        let mut middle = self.cells.bounds.center();
        middle[plane.axis] = plane.at;
        view.towards_eye(middle)[plane.axis] > 0.0
    }
}
