//! The object tree, flattened.

use super::body::Body;
use super::object::Object;
use crate::state::ObjectId;

/// Objects with the bodies that carry them. Each refers to the other by its id, which is its place here.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ObjectList {
    /// Parents come before their children.
    pub objects: Vec<Object>,
    pub bodies: Vec<Body>,
}

impl ObjectList {
    /// Whether particles meet an object. An id beyond the list is that of a scattered object, which they always meet.
    pub(in crate::scene) fn meets_particles(&self, id: ObjectId) -> bool {
        self.objects.get(id.index()).is_none_or(|object| object.meets_particles)
    }
}
