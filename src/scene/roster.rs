//! The things that a scene's keys can name. They are known before any of them is placed.

use super::advice::unknown;
use super::bonds::BondKind;
use super::fault::Checked;
use super::joints::Joint;
use super::measures::Measure;
use super::objects::{Filters, Motion, ObjectList, Role, Scatter};
use super::particles::Group;
use crate::state::ObjectId;

pub struct Roster<'a> {
    /// The listed objects and then the scattered ones, in the order that they have once they are placed.
    pub objects: Vec<RosterEntry<'a>>,
    pub joints: &'a [Joint],
    pub groups: &'a [Group],
    /// Bonds and measures name objects and groups, so they are added to the roster later.
    pub bonds: &'a [BondKind],
    pub measures: &'a [Measure],
}

/// What is known of an object wherever it ends up.
#[derive(Debug, Clone, Copy)]
pub struct RosterEntry<'a> {
    pub filters: &'a Filters,
    pub role: Role,
    pub moves: bool,
}

impl<'a> Roster<'a> {
    pub fn new(listed: &'a ObjectList, scatters: &'a [Scatter], joints: &'a [Joint], groups: &'a [Group]) -> Self {
        let mut objects = Vec::new();
        for object in &listed.objects {
            let moves = listed.bodies[object.body].motion != Motion::Fixed;
            objects.push(RosterEntry { filters: &object.filters, role: object.role, moves });
        }
        for scatter in scatters {
            let entry = |filters| RosterEntry { filters, role: scatter.role, moves: scatter.moves() };
            objects.extend(scatter.members.iter().map(entry));
        }
        Self { objects, joints, groups, bonds: &[], measures: &[] }
    }

    /// The object with this name.
    pub fn find_object(&self, name: &str) -> Checked<ObjectId> {
        let names = || self.objects.iter().map(RosterEntry::name);
        names().position(|known| known == name).map(ObjectId::new).ok_or_else(|| unknown("object", name, names()))
    }
}

impl RosterEntry<'_> {
    /// Whether a meeting of the two gives an event.
    pub fn reports(&self, other: &RosterEntry) -> bool {
        self.filters.meets(other.filters) && self.filters.reports(other.filters)
    }

    pub fn name(&self) -> &str {
        self.filters.name()
    }
}
