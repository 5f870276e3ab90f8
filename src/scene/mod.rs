//! From a JSON file to a checked [`Scene`], which describes what is to be simulated and places nothing.
//!
//! Each section has a `…Spec`, which mirrors the file, and a plain resolved type that the rest of Scree uses. Every
//! mistake that can be known without placing is found here.

mod advice;
mod bonds;
mod changes;
mod check;
mod color_map;
mod context;
mod coordinates;
mod description;
mod domain;
mod draft;
mod ease;
mod expect;
mod fault;
mod fields;
mod idle_settings;
mod joints;
mod load;
mod materials;
mod measures;
mod objects;
mod off_terrain;
mod particles;
mod path;
mod polygon;
mod quantity;
mod render;
mod render_aim;
mod render_camera;
mod render_gloss;
mod render_light;
mod render_path;
mod render_show;
mod report;
mod reported;
mod rest;
mod roster;
mod shape;
mod spec;
mod substeps;
mod terrain;
#[cfg(test)]
pub mod testing;
mod values;
mod window;

pub use advice::advise;
pub use bonds::BondKind;
pub use changes::Trigger;
pub use check::{ImageSettings, Tolerances};
pub use color_map::ColorMap;
pub use description::Scene;
pub use domain::{Domain, Side};
pub use draft::{Draft, InputDigests, parse_value};
pub use expect::{Expectation, Meeting};
pub use fault::{Checked, Fault, Within};
pub use fields::{Field, FieldKind};
pub use joints::{Joint, JointKind, assembly_leaders};
pub use load::SCHEMA;
pub use measures::{Cells, MAX_BARRIERS, MAX_MEASURES, MapFormat, MapGrid, Measure, MeasureKind, Target};
pub use objects::{
    Body, Crowd, Detection, DrawnKind, Filters, Lifetime, Motion, Object, ObjectList, Role, Scatter, ScatterShapes,
};
pub use particles::{
    Allowance, Amount, EmitterSettings, FillSettings, GivenParticles, Group, Launch, MAX_PARTICLES, Outline, Region,
    Sizes, Source, padded,
};
pub use path::Path;
pub use quantity::Quantity;
pub use render::{ColorBy, Overlay, Quality, frame_size};
pub use render_aim::Aim;
pub use render_camera::{Camera, Cut};
pub use render_light::{Background, Sky, Sun};
pub use render_show::{MAX_SHOWN, Shown, ShownField, ShownScale, Slice};
pub use rest::Rest;
pub use spec::MAX_STEPS;
pub use substeps::{MAX_SUBSTEPS, Substeps};
pub use terrain::{Terrain, TerrainImage};
pub use values::{Color, Dimensions};
pub use window::Window;
