//! Tags, and the filters that choose by them what collides, what may collect and what is reported.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Object, ObjectSpec};
use crate::scene::advice::advise;
use crate::scene::fault::{Checked, Fault, Within};

/// Names and tags. None stands for the default.
type Words = Option<Arc<[String]>>;

/// An object's filters. Each method takes the labels of the other party.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filters {
    /// What it answers to: its name and tags, and those of everything above it in the tree.
    pub labels: Vec<String>,
    collides_with: Words,
    ignores: Words,
    collected_by: Words,
    reports_with: Words,
}

impl Filters {
    /// The names of the things that are not objects.
    pub const SCENERY: [&str; 2] = ["terrain", "domain"];

    /// Those of the terrain or the domain, which let everything through.
    pub fn of_scenery(name: &str) -> Self {
        Self { labels: vec![name.to_owned()], ..Self::default() }
    }

    pub(super) fn new(spec: &ObjectSpec, parent: &Self) -> Checked<Self> {
        spec.tags.iter().enumerate().try_for_each(|(index, tag)| Self::check_tag(tag).within(index).within("tags"))?;
        let words = |own: &Option<Vec<String>>, inherited: &Words| own.as_deref().map(Arc::from).or(inherited.clone());
        Ok(Self {
            labels: [&spec.name].into_iter().chain(&spec.tags).chain(&parent.labels).cloned().collect(),
            collides_with: words(&spec.collides_with, &parent.collides_with),
            ignores: words(&spec.ignores, &parent.ignores),
            collected_by: words(&spec.collected_by, &None),
            reports_with: words(&spec.reports_with, &parent.reports_with),
        })
    }

    pub(super) fn check_tag(tag: &str) -> Checked<()> {
        match tag.is_empty() || Self::SCENERY.contains(&tag) {
            true => Err(Fault::new("may not be empty, \"terrain\" or \"domain\". Choose another word")),
            false => Ok(()),
        }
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
        accepts(self, other) && accepts(other, self)
    }

    /// Whether the events of the two are reported. Both must agree.
    pub fn reports(&self, other: &Self) -> bool {
        other.is_among(&self.reports_with).unwrap_or(true) && self.is_among(&other.reports_with).unwrap_or(true)
    }

    /// None if it does not say who may collect it.
    pub fn is_collected_by(&self, other: &Self) -> Option<bool> {
        other.is_among(&self.collected_by)
    }

    fn is_among(&self, words: &Words) -> Option<bool> {
        words.as_ref().map(|words| self.labels.iter().any(|label| words.contains(label)))
    }
}

pub(super) fn known_words(objects: &[Object]) -> BTreeSet<&str> {
    objects.iter().flat_map(|object| &object.filters.labels).map(String::as_str).chain(Filters::SCENERY).collect()
}

/// A misspelt word would quietly match nothing.
pub(super) fn check_words(spec: &ObjectSpec, known: &BTreeSet<&str>) -> Checked<()> {
    for (key, words) in [
        ("collides_with", &spec.collides_with),
        ("ignores", &spec.ignores),
        ("collected_by", &spec.collected_by),
        ("reports_with", &spec.reports_with),
    ] {
        if let Some((index, word)) = words.iter().flatten().enumerate().find(|(_, word)| !known.contains(word.as_str()))
        {
            let mend = match word.as_str() {
                "particles" => "For particles, use `meets_particles`".to_owned(),
                _ => advise(word, known.iter().copied()),
            };
            return Err(Fault::at(index, format!("no object has the name or tag \"{word}\". {mend}"))).within(key);
        }
    }
    spec.children
        .iter()
        .enumerate()
        .try_for_each(|(index, child)| check_words(child, known).within(index).within("children"))
}
