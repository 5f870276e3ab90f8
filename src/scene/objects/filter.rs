//! Tags, and the filters that choose by them what collides, what may collect and what is reported.

use std::sync::Arc;

use crate::scene::fault::{Checked, Fault};

/// Names and tags. None stands for the default.
pub(super) type Words = Option<Arc<[String]>>;

/// The members of one independent scatter, or the independent copies of one object. They pass through each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crowd(pub(super) usize);

/// An object's filters. They choose other things by their labels.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filters {
    /// What it answers to: its name and tags, and those of everything above it in the tree.
    pub labels: Vec<String>,
    pub crowd: Option<Crowd>,
    pub(super) collides_with: Words,
    pub(super) ignores: Words,
    pub(super) collected_by: Words,
    pub(super) reports_with: Words,
}

impl Filters {
    /// The names of the things that are not objects.
    pub const SCENERY: [&str; 2] = ["terrain", "domain"];

    /// The filters of the terrain or the domain, which let everything through.
    pub fn of_scenery(name: &str) -> Self {
        Self { labels: vec![name.to_owned()], ..Self::default() }
    }

    /// The filters that an object without a parent inherits. They hold only its crowd, if it has one.
    pub(super) fn of_crowd(crowd: Option<Crowd>) -> Self {
        Self { crowd, ..Self::default() }
    }

    pub(super) fn check_tag(tag: &str) -> Checked<()> {
        if tag.is_empty() || Self::SCENERY.contains(&tag) {
            return Err(Fault::new("may not be empty, \"terrain\" or \"domain\". Choose another word"));
        }
        Ok(())
    }

    /// The name of the thing that they belong to.
    pub fn name(&self) -> &str {
        &self.labels[0]
    }

    /// Whether the two collide, or detect each other. Both must agree.
    pub fn meets(&self, other: &Self) -> bool {
        let accepts = |one: &Self, other: &Self| {
            other.is_among(&one.collides_with).unwrap_or(true) && !other.is_among(&one.ignores).unwrap_or(false)
        };
        let is_same_crowd = self.crowd.is_some() && self.crowd == other.crowd;
        !is_same_crowd && accepts(self, other) && accepts(other, self)
    }

    /// Whether there may be anything that it does not meet.
    pub fn is_choosy(&self) -> bool {
        self.collides_with.is_some() || self.ignores.is_some() || self.crowd.is_some()
    }

    /// Whether the events of the two are reported. Both must agree.
    pub fn reports(&self, other: &Self) -> bool {
        other.is_among(&self.reports_with).unwrap_or(true) && self.is_among(&other.reports_with).unwrap_or(true)
    }

    /// Whether the other may collect it; none if it does not say who may.
    pub fn is_collected_by(&self, other: &Self) -> Option<bool> {
        other.is_among(&self.collected_by)
    }

    /// Whether it answers to one of the words; none if the filter is left at its default.
    fn is_among(&self, words: &Words) -> Option<bool> {
        words.as_ref().map(|words| self.labels.iter().any(|label| words.contains(label)))
    }
}
