//! The ids of objects and of bodies.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(usize);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index)
            }

            pub fn index(self) -> usize {
                self.0
            }

            /// The first `count` ids, in order.
            pub fn all(count: usize) -> impl Iterator<Item = Self> {
                (0..count).map(Self)
            }

            /// The entries of a list that it indexes, in order, each with its id.
            pub fn enumerate<T>(list: impl IntoIterator<Item = T>) -> impl Iterator<Item = (Self, T)> {
                list.into_iter().enumerate().map(|(index, entry)| (Self::new(index), entry))
            }
        }

        index_by!($name, [T]);
        index_by!($name, Vec<T>);
    };
}

macro_rules! index_by {
    ($name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for $list {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

id! {
    /// An object, by its place in the scene's objects. It indexes any list with one entry for each object.
    ObjectId
}

id! {
    /// A body, by its place in the scene's bodies. It indexes any list with one entry for each body.
    BodyId
}
