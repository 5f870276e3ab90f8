//! Everything that the host and the simulation's shaders must agree on, declared once.
//!
//! Structs that pass through buffers are the exception: they are declared in GLSL, and vulkano-shaders reflects them.

mod arithmetic;
mod measures;
mod particle_columns;
mod particles;
mod solids;

use crate::declaration::Interface;

pub fn all() -> [Interface; 7] {
    [
        particles::particles(),
        particle_columns::particle_columns(),
        solids::solids(),
        solids::probe(),
        solids::vertex_test(),
        arithmetic::arithmetic(),
        measures::measures(),
    ]
}
