//! The object tree, flattened.

use super::body::Body;
use super::object::Object;

/// Objects with the bodies that carry them. Each refers to the other by its id, which is its place here.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ObjectList {
    /// Parents come before their children.
    pub objects: Vec<Object>,
    pub bodies: Vec<Body>,
}
