//! End-to-end tests of the `scree` binary. They are one program, so that it is linked once.

mod authoring;
mod checkpoints;
mod commands;
mod contacts;
mod dynamics;
mod expectations;
mod exports;
mod grains;
mod imports;
mod layers;
mod manual;
mod objects;
mod pages;
mod particles;
mod pictures;
mod python;
mod reference;
mod regression;
mod released;
mod reports;
mod runs;
mod samples;
mod support;
mod sweeps;
mod terrain;
mod validation;
