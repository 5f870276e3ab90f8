//! What the sections of a scene share while they are resolved.

use std::cell::RefCell;
use std::path::Path;

use glam::DVec3;
use indexmap::IndexSet;

use super::advice::advise;
use super::domain::Domain;
use super::fault::{Checked, Fault, Within};
use super::values::{Dimensions, Turn, Vector};
use crate::material::{MaterialId, Materials};
use crate::terrain::{Heightmap, MapPlace};

/// What a section may need from those resolved before it.
pub struct Context<'a> {
    /// Paths in the scene are relative to this.
    pub folder: &'a Path,
    pub dimensions: Dimensions,
    pub seed: u64,
    pub dt: f64,
    pub steps: u64,
    pub domain: Option<&'a Domain>,
    pub materials: &'a Materials,
    pub terrain: Option<&'a Heightmap>,
    /// Where the scene lies on the map, if the terrain is georeferenced.
    pub map: Option<&'a MapPlace>,
    pub warnings: RefCell<IndexSet<String>>,
}

impl Context<'_> {
    /// Tells of something that is allowed but probably not meant, once however often it comes up.
    pub fn warn(&self, warning: String) {
        self.warnings.borrow_mut().insert(warning);
    }

    /// The vector under a key that defaults to 0.
    pub fn vector(&self, key: &str, given: Option<&Vector>) -> Checked<DVec3> {
        given.map_or(Ok(DVec3::ZERO), |vector| vector.resolve(self.dimensions)).within(key)
    }

    /// The turn under a key that defaults to 0.
    pub fn turn(&self, key: &str, given: Option<Turn>) -> Checked<DVec3> {
        given.map_or(Ok(DVec3::ZERO), |turn| turn.resolve(self.dimensions)).within(key)
    }

    /// The material that a `material` key names.
    pub fn material(&self, name: Option<&str>) -> Checked<MaterialId> {
        let Some(name) = name else { return Ok(MaterialId::DEFAULT) };
        self.materials.find(name).ok_or_else(|| {
            let advice = advise(name, self.materials.iter().map(|material| material.name.as_str()));
            Fault::at("material", format!("`materials` has none called \"{name}\". {advice}"))
        })
    }
}
