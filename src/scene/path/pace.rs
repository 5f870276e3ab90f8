//! How fast a path goes at most, and when its motion is steady.
//!
//! A new kind of motion has to be added to both: [`Path::top_speed`] chooses the particles' substep, and
//! [`Path::is_steady`] decides whether the device can follow a body without being told its pose at every substep.

use glam::DVec3;

use super::keyframes::Path;
use super::spins::{ROUNDING, are_parallel};
use super::wave::Wave;

/// Spins are compared over at most this many legs for each key, and this many more.
const MAX_LEGS_PER_KEY: usize = 4;
const MAX_EXTRA_LEGS: usize = 1000;

impl Path {
    /// The highest speed of any point within `reach` of the position.
    pub fn top_speed(&self, reach: f64) -> f64 {
        let summed = |reach: f64| {
            let of_carrier = self.carrier().map_or(0.0, |carrier| carrier.top_speed(reach + self.furthest()));
            self.top_speed_on_carrier(reach) + of_carrier
        };
        // A point moves at the velocity of the position, and ω × r besides. Only the whole spin ω acts over the reach,
        // which matters for a wide screen that an eccentric shakes, or for a cabin that hangs level on a wheel.
        match self.top_spin_if_some_cancel() {
            Some(spin) => summed(0.0) + reach * spin,
            None => summed(reach),
        }
    }

    /// The length of the shortest loop or sine that it or a carrier goes through, in s.
    pub fn shortest_period(&self) -> Option<f64> {
        self.with_carriers().filter_map(Self::period).chain(self.shortest_wave()).reduce(f64::min)
    }

    /// The shortest period of any sine of it or of a carrier, in s.
    pub fn shortest_wave(&self) -> Option<f64> {
        self.with_carriers().flat_map(Self::waves).map(Wave::period).reduce(f64::min)
    }

    /// The duration of the shortest eased leg that it or a carrier is on at a time, in s.
    pub fn eased_leg_at(&self, time: f64) -> Option<f64> {
        self.with_carriers().filter_map(|path| path.own_eased_leg_at(time)).reduce(f64::min)
    }

    /// Whether it keeps one velocity and one spin for ever.
    pub fn is_always_steady(&self) -> bool {
        self.key_count() == 1 && self.is_straight()
    }

    /// Whether it keeps one velocity and one spin between two times. A key within `instant` of either counts as on it.
    pub fn is_steady(&self, start: f64, end: f64, instant: f64) -> bool {
        let is_same = |a: DVec3, b: DVec3| a.distance(b) <= ROUNDING * a.length();
        let mut first = None;
        self.shortest_wave().is_none()
            && self.legs(start, end, instant).all(|(start, end)| {
                let middle = start.midpoint(end);
                if self.eased_leg_at(middle).is_some() {
                    return false;
                }
                let Some(spin) = self.spins_at(middle).steady() else { return false };
                let (velocity, _) = self.velocity_at(middle);
                let (first_velocity, first_spin) = *first.get_or_insert((velocity, spin));
                is_same(velocity, first_velocity) && is_same(spin, first_spin) && self.goes_straight(start, end)
            })
    }

    /// Whether the position goes straight along a leg. A carrier that turns bends it, unless it lies on the carrier's
    /// axis.
    fn goes_straight(&self, start: f64, end: f64) -> bool {
        let Some(carrier) = self.carrier() else { return true };
        let Some(spin) = carrier.spins_at(start.midpoint(end)).steady() else { return false };
        let is_on_axis = |time: f64| are_parallel(spin, self.pose_at(time).position - carrier.pose_at(time).position);
        is_on_axis(start) && is_on_axis(end) && carrier.goes_straight(start, end)
    }

    /// The fastest that it ever turns. None if no spins cancel, or if their loops have no common period.
    fn top_spin_if_some_cancel(&self) -> Option<f64> {
        let turned_by_keys: Vec<&Self> = self.with_carriers().filter(|path| path.keys_turn()).collect();
        let steady_spins = self.with_carriers().filter(|path| path.has_steady_spin()).count();
        if turned_by_keys.len() + steady_spins < 2 {
            return None;
        }
        // An eased spin changes within its leg, so one look at each leg would not show what cancels.
        if turned_by_keys.iter().any(|path| path.has_eased_keys()) {
            return None;
        }
        let end = time_to_see_every_spin(&turned_by_keys)?;
        let keys: usize = turned_by_keys.iter().map(|path| path.key_count()).sum();
        let mut time = 0.0;
        let mut top: f64 = 0.0;
        let mut some_cancel = false;
        for _ in 0..MAX_LEGS_PER_KEY * keys + MAX_EXTRA_LEGS {
            let next_keys = turned_by_keys.iter().filter_map(|path| path.next_own_key_after(time));
            let leg_end = next_keys.fold(end, f64::min);
            let spins = self.spins_at(time.midpoint(leg_end));
            top = top.max(spins.top());
            some_cancel |= spins.some_cancel();
            if leg_end >= end * (1.0 - ROUNDING) {
                return some_cancel.then_some(top);
            }
            time = leg_end;
        }
        None
    }

    /// Itself, its carrier, that one's carrier and so on.
    fn with_carriers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |path| path.carrier())
    }
}

/// The time after which these paths only repeat earlier combinations of their spins. None if their loops drift apart.
fn time_to_see_every_spin(paths: &[&Path]) -> Option<f64> {
    let periods = || paths.iter().filter_map(|path| path.period());
    // Without a loop, any time after the last key shows what goes on for ever.
    let longest = periods().reduce(f64::max).unwrap_or(1.0);
    let divides_longest = |period: f64| (longest - (longest / period).round() * period).abs() <= ROUNDING * longest;
    let last_key = paths.iter().map(|path| path.last_key_time()).fold(0.0, f64::max);
    periods().all(divides_longest).then_some(last_key + longest)
}
