//! End-to-end tests of the `scree` binary. They are one program, so that it is linked once.

mod commands;
mod support;
