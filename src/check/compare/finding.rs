//! One sentence of a comparison, and its place among the others.

/// A change that a person would remark on.
#[derive(Debug, Clone)]
pub struct Finding {
    pub rank: Rank,
    pub step: u64,
    pub sentence: String,
}

/// The most telling first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Setting,
    Pickup,
    Presence,
    Meeting,
    MeetingCount,
    EventTime,
    State,
    EventDetail,
}
