//! One sentence of a comparison, and its place among the others.

use std::cmp::Ordering;

use crate::report::Remark;
use crate::report::words::short;

/// A change that a person would remark on.
#[derive(Debug, Clone)]
pub struct Finding {
    pub rank: Rank,
    /// Of two findings of one rank, the larger comes first, and then the earlier.
    pub size: f64,
    pub remark: Remark,
}

/// The kinds of finding, the most important first.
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
    /// An event has moved by less than half a step.
    SlightTime,
    EventDetail,
    /// Only a hash differs.
    Hash,
    /// Only last digits differ. This is reported only if there is no other finding.
    Rounding,
}

impl Finding {
    pub fn new(rank: Rank, remark: Remark) -> Self {
        Self { rank, size: 0.0, remark }
    }

    /// The finding for figures that differ only in their last digits, first at this step and time.
    pub fn of_rounding(step: u64, time: f64) -> Self {
        let time = short(time);
        let statement =
            format!("figures differ only by rounding, first at {time} s. `check.tolerances` can allow that");
        Self::new(Rank::Rounding, Remark::new(step, statement))
    }

    pub fn order(&self, other: &Self) -> Ordering {
        self.rank.cmp(&other.rank).then(other.size.total_cmp(&self.size)).then(self.remark.step.cmp(&other.remark.step))
    }
}
