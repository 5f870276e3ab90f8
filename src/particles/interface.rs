//! The host's side of the declarations in `shaders/build/interface/`, and the types that they are written in.

use std::marker::PhantomData;

pub use generated::*;

#[allow(dead_code, reason = "the shaders use some names that the host does not")]
mod generated {
    use super::{Attribute, AttributeWords, DeclaredColumn, Scalar};

    include!(concat!(env!("OUT_DIR"), "/interface/particles.rs"));
    include!(concat!(env!("OUT_DIR"), "/interface/particle_columns.rs"));
    include!(concat!(env!("OUT_DIR"), "/interface/measures.rs"));
    include!(concat!(env!("OUT_DIR"), "/interface/particle_shaders.rs"));
}

/// A row of [`COLUMNS`], which is in the order of [`DeviceColumn`].
pub struct DeclaredColumn {
    pub column: DeviceColumn,
    pub set: ColumnSet,
    /// The specialisation constant that tells the shaders where the column starts.
    pub constant_id: u32,
    is_cleared: bool,
    width: fn(&SceneSwitches) -> u32,
}

/// The type of each word of an attribute.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Uint,
    Int,
    Float,
}

/// A column, and one of the four words of its records. None stands for a component that is always 0.
pub type WordPlace = Option<(DeviceColumn, usize)>;

/// Where the components of an attribute lie.
#[derive(Debug, Clone, Copy)]
pub struct AttributeWords {
    pub scalar: Scalar,
    in_2d: &'static [WordPlace],
    in_3d: &'static [WordPlace],
}

/// A number or a vector of type `T` that the device holds for every particle.
#[derive(Debug, Clone, Copy)]
pub struct Attribute<T> {
    pub words: AttributeWords,
    value: PhantomData<T>,
}

impl DeviceColumn {
    pub fn set(self) -> ColumnSet {
        COLUMNS[self as usize].set
    }

    /// Whether a new particle must start with zeros here.
    pub fn is_cleared(self) -> bool {
        COLUMNS[self as usize].is_cleared
    }

    /// The records that each particle has in this column. It is 0 if the scene does without the column.
    pub fn width(self, switches: &SceneSwitches) -> u32 {
        (COLUMNS[self as usize].width)(switches)
    }
}

impl ColumnSet {
    /// In the order in which they lie in memory.
    pub fn columns(self) -> impl Iterator<Item = DeviceColumn> {
        COLUMNS.iter().filter(move |declared| declared.set == self).map(|declared| declared.column)
    }

    pub fn width(self, switches: &SceneSwitches) -> u32 {
        self.columns().map(|column| column.width(switches)).sum()
    }
}

impl AttributeWords {
    pub fn places(&self, switches: &SceneSwitches) -> &'static [WordPlace] {
        if switches.planar { self.in_2d } else { self.in_3d }
    }

    /// How many values of the attribute each particle has.
    pub fn repeats(&self, switches: &SceneSwitches) -> u32 {
        self.places(switches).iter().flatten().next().map_or(0, |(column, _)| column.width(switches))
    }
}

impl<T> Attribute<T> {
    const fn new(scalar: Scalar, in_2d: &'static [WordPlace], in_3d: &'static [WordPlace]) -> Self {
        Self { words: AttributeWords { scalar, in_2d, in_3d }, value: PhantomData }
    }
}
