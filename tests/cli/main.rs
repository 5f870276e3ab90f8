//! End-to-end tests of the `scree` binary. They are one program, so that it is linked once.

mod authoring;
mod commands;
mod contacts;
mod exports;
mod layers;
mod pages;
mod particles;
mod pictures;
mod python;
mod reference;
mod support;
mod sweeps;
mod terrain;
