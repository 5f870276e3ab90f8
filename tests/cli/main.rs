//! End-to-end tests of the `scree` binary. They are one program, so that it is linked once.

// The action runs only on Linux.
#[cfg(target_os = "linux")]
mod action;
mod adhesion;
mod advice;
mod authoring;
mod bonds;
mod boundaries;
mod boundary_laws;
mod browser;
mod cad_meshes;
mod cameras;
mod changes;
mod checkpoints;
mod clumps;
mod commands;
mod contacts;
mod counting;
mod dynamics;
mod expectations;
mod exports;
mod folders;
mod grains;
mod imports;
mod islands;
mod joint_laws;
mod joints;
mod laws;
mod layers;
mod light_laws;
mod looks;
mod machines;
mod machines_in_grains;
mod manual;
mod measures;
mod mechanics;
mod models;
mod objects;
// They make symbolic links, and ask whether Chromium runs as root.
#[cfg(unix)]
mod pages;
mod particles;
mod paths;
mod periodic_objects;
mod pictures;
mod python;
mod rays;
mod reasons;
mod recoil;
mod reference;
mod regression;
mod released;
mod reports;
mod rockfall;
mod runs;
mod samples;
mod settling;
mod shaking;
mod shown_measures;
mod support;
mod surfaces;
mod sweeps;
mod terrain;
mod traffic;
mod trials;
mod validation;
