//! Measures in colour: surfaces on their facets, a map on the terrain, and grids on slices.

mod drape;
mod scale;
mod slice;
mod values;

use std::collections::BTreeMap;

pub use drape::Drape;

use self::scale::MeasureScale;
use self::slice::GridSlice;
use super::legend::Legend;
use super::scenery::{Skin, TriangleBatch};
use super::tint::Tint;
use super::view::View;
use crate::geometry::Bounds;
use crate::scene::{Dimensions, MeasureKind, Scene, Shown};
use crate::state::{Findings, ObjectId};

/// The colours that the scene's `show` list gives to one moment. They depend on that moment's findings alone.
#[derive(Default)]
pub struct ShownMeasures<'a> {
    pub legends: Vec<Legend>,
    pub skins: BTreeMap<ObjectId, Skin<'a>>,
    walls: Vec<Skin<'a>>,
    pub drape: Option<Drape>,
    slices: Vec<GridSlice>,
}

impl<'a> ShownMeasures<'a> {
    /// `findings` has one item for each entry of the `show` list.
    pub fn of(scene: &Scene, findings: &'a [Findings]) -> Self {
        let entries = || scene.render.show.iter().zip(findings);
        let values: Vec<Vec<f64>> = entries().map(|(shown, findings)| values::of(scene, shown, findings)).collect();
        let title = |shown: &Shown| values::title(shown.field, &scene.measures[shown.measure].kind, scene.dimensions);
        let bar = |shown: &Shown| (title(shown), shown.color_map, shown.scale, shown.range);
        let mut all = Self::default();
        for ((shown, findings), own) in entries().zip(&values) {
            // Bars that look alike get one range, or the same colour would stand for two values in one picture.
            let alike = scene.render.show.iter().zip(&values).filter(|(other, _)| bar(other) == bar(shown));
            let scale = MeasureScale::new(shown, alike.flat_map(|(_, values)| values).copied());
            let legend = scale.legend(&scene.measures[shown.measure].name, title(shown));
            if !all.legends.contains(&legend) {
                all.legends.push(legend);
            }
            all.add(scene, shown, findings, own.iter().map(|&value| scale.tint(value)));
        }
        all
    }

    fn add(
        &mut self,
        scene: &Scene,
        shown: &Shown,
        findings: &'a Findings,
        mut tints: impl Iterator<Item = Option<Tint>>,
    ) {
        match (&scene.measures[shown.measure].kind, findings) {
            (_, Findings::Surface(parts)) => {
                for part in parts {
                    let skin = Skin { facets: &part.facets, tints: tints.by_ref().take(part.facets.len()).collect() };
                    match part.object {
                        Some(object) => {
                            self.skins.insert(object, skin);
                        }
                        None => self.walls.push(skin),
                    }
                }
            }
            (&MeasureKind::Map(grid, _), Findings::Map(_)) => self.drape = Some(Drape { grid, tints: tints.collect() }),
            (&MeasureKind::Grid(cells), Findings::Grid(_)) => {
                self.slices.push(GridSlice { cells, plane: shown.slice, tints: tints.collect() });
            }
            _ => {}
        }
    }

    /// Adds what belongs to no object: walls, slices and, in 2D, the map.
    pub fn add_to(&self, batch: &mut TriangleBatch, scene: &Scene, view: &View) {
        for wall in &self.walls {
            wall.add_to_wall(batch, view, scene.dimensions);
        }
        for slice in &self.slices {
            slice.add(batch, view);
        }
        if let (Some(drape), Some(terrain), Dimensions::Two) = (&self.drape, &scene.terrain, scene.dimensions) {
            drape.add_to_profile(batch, &terrain.heightmap, view);
        }
    }

    /// The boxes in which particles would bury a slice.
    pub fn clearings(&self, view: &View) -> Vec<Bounds> {
        self.slices.iter().filter_map(|slice| slice.clearing(view)).collect()
    }
}
