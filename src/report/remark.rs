//! One sentence about a failure, with what is needed to find its reason and to point it out in a frame.

use std::fmt;

use crate::scene::Window;

/// Finding a reason takes a search, so only this many misses of one account get one.
pub const MAX_EXPLAINED: usize = 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Remark {
    /// What is wrong, or has changed.
    pub statement: String,
    /// The step that shows it best.
    pub step: u64,
    /// The things that it speaks of. Some may be no objects.
    pub names: Vec<String>,
    /// The meetings that it says have not happened.
    pub misses: Vec<Miss>,
    /// Why they have not, as far as that is known.
    pub reasons: Vec<String>,
    /// What an earlier run did instead.
    pub before: Option<String>,
}

/// None of the `seekers` has met any of the `goals` within the window.
#[derive(Debug, Clone, PartialEq)]
pub struct Miss {
    /// It is empty if anything would have done.
    pub seekers: Vec<String>,
    pub goals: Vec<String>,
    pub window: Window,
    /// Whether the goal was to be collected, and not only touched.
    pub is_pickup: bool,
    /// Whether the statement is about the one goal, so that a reason can call that "it".
    pub is_goal_the_subject: bool,
}

impl Remark {
    pub fn new(step: u64, statement: String) -> Self {
        Self { statement, step, ..Self::default() }
    }

    pub fn naming(self, names: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { names: names.into_iter().map(|name| name.to_string()).collect(), ..self }
    }
}

impl Miss {
    /// What a reason calls a thing.
    pub fn word_for<'a>(&self, name: &'a str) -> &'a str {
        if self.is_goal_the_subject && self.goals == [name] { "it" } else { name }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.statement)?;
        if !self.reasons.is_empty() {
            write!(out, ": {}", self.reasons.join("; "))?;
        }
        self.before.iter().try_for_each(|before| write!(out, " (before, {before})"))
    }
}
