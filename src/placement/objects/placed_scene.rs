//! A scene with its objects in place.

use std::ops::Deref;

use serde_json::Value;

use super::scatter;
use crate::error::Result;
use crate::scene::{Body, Checked, Motion, Object, ObjectList, Scene, Within};
use crate::state::Party;

/// A scene whose objects all have their places, and whose particles have none yet. It reads as its [`Scene`] too.
#[derive(Debug, Clone)]
pub struct PlacedScene {
    scene: Scene,
    /// The listed objects, with parents before their children, and then the scattered ones.
    pub objects: Vec<Object>,
    pub bodies: Vec<Body>,
}

impl PlacedScene {
    /// Scatters objects among the listed ones. It fails if they find no room.
    pub fn new(scene: Scene) -> Result<Self> {
        let mut list = scene.listed.clone();
        for (index, scatter) in scene.scatters.iter().enumerate() {
            let placed = scatter::place(scatter, &scene, &mut list).within(index).within("scatter");
            placed.map_err(|fault| scene.explain(&fault))?;
        }
        let ObjectList { objects, bodies } = list;
        Ok(Self { scene, objects, bodies })
    }

    /// Makes one of the scene's changes, at the end of a step.
    pub fn make_change(&mut self, index: usize, step: u64) -> Result<()> {
        self.scene.make_change(index, step).map_err(|fault| self.scene.explain(&fault))?;
        self.take_up_listed();
        Ok(())
    }

    /// The scene after a change that is not one of its own, at the end of a step.
    pub fn with_unlisted_change(&self, settings: &[(String, Value)], step: u64) -> Checked<Self> {
        let mut changed = self.clone();
        changed.scene.make_unlisted_change(settings, step)?;
        changed.take_up_listed();
        Ok(changed)
    }

    /// A change sets the values of the objects that the scene lists, which come before the scattered ones.
    fn take_up_listed(&mut self) {
        let ObjectList { objects, bodies } = &self.scene.listed;
        self.objects[..objects.len()].clone_from_slice(objects);
        self.bodies[..bodies.len()].clone_from_slice(bodies);
    }

    /// What events and listings call a thing.
    pub fn name_of(&self, party: Party) -> &str {
        match party {
            Party::Object(object) => &self.objects[object].name,
            Party::Terrain => "terrain",
            Party::Domain => "domain",
        }
    }

    /// Whether an object is part of a body that never moves.
    pub fn is_fixed(&self, object: &Object) -> bool {
        matches!(self.bodies[object.body].motion, Motion::Fixed)
    }
}

impl Deref for PlacedScene {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}
