//! The id of a group of particles.

use std::fmt;
use std::ops::{Index, IndexMut};

/// A group of particles, by its place in the scene's `particles`. It indexes any list with one entry for each group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupId(u32);

impl GroupId {
    pub fn new(index: usize) -> Self {
        debug_assert!(u32::try_from(index).is_ok());
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The number that stands for a group in files and on the device.
impl From<GroupId> for u32 {
    fn from(id: GroupId) -> Self {
        id.0
    }
}

impl From<u32> for GroupId {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

impl fmt::Display for GroupId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T> Index<GroupId> for Vec<T> {
    type Output = T;

    fn index(&self, id: GroupId) -> &T {
        &self[id.index()]
    }
}

impl<T> IndexMut<GroupId> for Vec<T> {
    fn index_mut(&mut self, id: GroupId) -> &mut T {
        &mut self[id.index()]
    }
}
