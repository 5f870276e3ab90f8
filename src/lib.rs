//! Scree, a terminal lab for collisions.
#![allow(dead_code, unused_variables, unused_imports, unused_macros)]

mod check;
mod checkpoint;
mod cli;
mod error;
mod export;
mod files;
mod geometry;
mod gpu;
mod json;
mod material;
mod objects;
mod particles;
mod random;
mod render;
mod report;
mod run;
mod scene;
mod simulation;
mod solids;
mod state;
mod sweep;
mod table;
mod terrain;
mod text;
mod viewer;

#[doc(hidden)]
pub use cli::main as command_line;
