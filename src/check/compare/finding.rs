//! One sentence of a comparison, and its place among the others.

use std::cmp::Ordering;

use crate::report::Remark;

/// A change that a person would remark on.
#[derive(Debug, Clone)]
pub struct Finding {
    pub rank: Rank,
    /// Of two findings of one rank, the larger comes first, and then the earlier.
    pub size: f64,
    pub remark: Remark,
}

/// The most telling first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Setting,
    LostPickup,
    NewPickup,
    Presence,
    /// Something has begun or ceased to come into a sensor at all.
    SensorMeeting,
    Meeting,
    Burial,
    /// A pickup or a sensor's event has moved by half a step or more.
    SensorTime,
    MeetingCount,
    ContactTime,
    State,
    /// An event has moved by less than that.
    SlightTime,
    EventDetail,
    /// Only a hash shows it.
    Hash,
    /// It is said only if there is nothing else to say.
    Rounding,
}

impl Finding {
    pub fn new(rank: Rank, remark: Remark) -> Self {
        Self { rank, size: 0.0, remark }
    }

    /// Figures that first differ at this step and time do so only in their last digits.
    pub fn of_rounding(step: u64, time: f64) -> Self {
        let time = crate::report::words::short(time);
        let statement =
            format!("figures differ only by rounding, first at {time} s. `check.tolerances` can allow that");
        Self::new(Rank::Rounding, Remark::new(step, statement))
    }

    pub fn order(&self, other: &Self) -> Ordering {
        self.rank.cmp(&other.rank).then(other.size.total_cmp(&self.size)).then(self.remark.step.cmp(&other.remark.step))
    }
}
