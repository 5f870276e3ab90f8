//! Where each body is expected to be at any moment of a substep, before the contacts are solved.

use glam::DVec3;

use super::data::Island;
use crate::objects::rigid::{Displacement, RigidState};

/// Stands for the number of impacts on a member that is to take no more in this substep.
const GIVEN_UP: usize = usize::MAX;

/// Moments are counted from the start of the substep.
pub struct Flights {
    pub duration: f64,
    /// The time of the run at which the substep ends.
    pub end: f64,
    /// For each member, its state after its latest impact, or else at the start.
    launches: Vec<Launch>,
    /// For each slot, its body at the end of the substep.
    pub ends: Vec<Waypoint>,
}

/// A body at one moment.
#[derive(Clone, Copy)]
pub struct Waypoint {
    pub state: RigidState,
    /// Its move from where it was when its contacts were last brought up to date.
    pub moved: Displacement,
}

#[derive(Clone, Copy)]
struct Launch {
    moment: f64,
    state: RigidState,
    /// How far it has come since the start of the substep.
    shift: DVec3,
    /// How many impacts it has taken in this substep, or [`GIVEN_UP`].
    impacts: usize,
}

impl Flights {
    pub fn new(island: &Island, end: f64) -> Self {
        let launch = |state: RigidState| Launch { moment: 0.0, state, shift: DVec3::ZERO, impacts: 0 };
        let launches = island.members.iter().map(|member| launch(member.state.rigid)).collect();
        let mut flights = Self { duration: end - island.time, end, launches, ends: Vec::new() };
        flights.ends = (0..island.slot_count()).map(|slot| flights.at(island, slot, flights.duration)).collect();
        flights
    }

    /// A slot's body at a moment. For a moment before a member's latest impact, its new flight is followed backwards.
    pub fn at(&self, island: &Island, slot: usize, moment: f64) -> Waypoint {
        let now = island.state_in(slot);
        if let Some(path) = island.path_in(slot) {
            // The substep may start or end at a key, so the velocity is read an instant towards its middle.
            let offset = island.world.instant.copysign(0.5 * self.duration - moment);
            let time = if moment == self.duration { self.end } else { island.time + moment };
            let state = RigidState::on_path(path, time, offset);
            return Waypoint { state, moved: Displacement::between(now, &state) };
        }
        let Some(member) = island.members.get(slot) else { return Waypoint { state: *now, moved: Displacement::NONE } };
        let launch = &self.launches[slot];
        let duration = moment - launch.moment;
        let forcing = member.state.expected_forcing();
        let state = if duration == 0.0 {
            launch.state
        } else if member.state.is_airborne {
            launch.state.flown(island.inertia_of(member), forcing, duration)
        } else {
            launch.state.drifted(island.inertia_of(member), duration)
        };
        let shift = launch.shift + duration * (launch.state.velocity + 0.5 * duration * forcing.acceleration);
        Waypoint { state, moved: Displacement::new(now, shift, state.rotation) }
    }

    /// Sends a member on from a waypoint, whose velocities an impact has changed.
    pub fn relaunch(&mut self, island: &Island, slot: usize, moment: f64, from: &Waypoint) {
        let impacts = self.launches[slot].impacts.saturating_add(1);
        self.launches[slot] = Launch { moment, state: from.state, shift: from.moved.shift, impacts };
        self.ends[slot] = self.at(island, slot, self.duration);
    }

    /// Leaves a member to the contact solver for the rest of the substep.
    pub fn give_up_on(&mut self, slot: usize) {
        self.launches[slot].impacts = GIVEN_UP;
    }

    pub fn has_given_up(&self) -> bool {
        self.launches.iter().any(|launch| launch.impacts == GIVEN_UP)
    }

    /// How many impacts a slot's body has taken in this substep.
    pub fn impacts_on(&self, slot: usize) -> usize {
        self.launches.get(slot).map_or(0, |launch| launch.impacts)
    }
}
