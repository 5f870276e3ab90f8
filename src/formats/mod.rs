//! Other programs' file formats. Nothing here knows of scenes.

mod archive;
mod extension;
pub mod geojson;
pub mod mesh;
pub mod npy;
pub mod raster;
pub mod table;
pub mod vtk;
