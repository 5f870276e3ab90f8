//! Scree, a terminal lab for collisions.
//!
//! Load a [`Scene`], put it on a [`Device`] as a [`Simulation`], step and steer it, and read its [`Sample`]s, its
//! [`Particles`] and its [`Event`]s. A [`Camera`] draws it, a [`RayCaster`] says what a ray hits, and [`compare`] says how
//! two [`Report`]s differ. Everything else is private.
//!
//! The default feature `cli` adds the `scree` command. The library is the same without it.
#![warn(missing_docs)]
// The lower modules hold items that only commands call. The default build still finds code that nothing calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
mod check;
mod checkpoint;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod export;
mod files;
mod formats;
mod geometry;
mod gpu;
mod json;
mod material;
mod measures;
mod objects;
mod particles;
mod placement;
mod prepare;
mod query;
mod random;
mod render;
mod report;
mod run;
mod scene;
mod simulation;
mod solids;
mod state;
mod substeps;
#[cfg(feature = "cli")]
mod sweep;
mod terrain;
mod text;
mod viewer;

pub use api::{
    Camera, Device, Event, Frame, Hit, Object, Outcome, Particle, Particles, RayCaster, Sample, Scene, Simulation,
    State,
};
pub use check::{Comparison, compare};
pub use error::{Error, Result};
pub use report::Report;
pub use state::EventKind;

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{main as command_line, main_with as command_line_with};
