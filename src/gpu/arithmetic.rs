//! Tests whether a device adds and multiplies exactly as the host does. Results repeat between devices only if so.

use glam::Vec4;

use super::commands::Commands;
use super::device::Gpu;
use super::kernel::{Binding, Kernel};
use super::shader_build::exact_shader;
use crate::error::Result;
use crate::random::Random;
use shader::{TRIALS_BINDING, Trial, WORKGROUP_SIZE};

exact_shader!(shader, "spirv/common-arithmetic.spv", "arithmetic");

type Formula = fn(Vec4, Vec4, Vec4) -> Vec4;

/// The formulas of `shaders/common/arithmetic.comp`, each with what a device does that gets it wrong.
const FORMULAS: [(Formula, &str); 6] = [
    (|a, b, _| a + b, "does not round sums to the nearest float"),
    (|_, b, c| b * c, "does not round products to the nearest float"),
    (|a, _, _| a.map(|x| x.to_bits() as i32 as f32), "does not round integers to the nearest float"),
    (|a, b, c| a * b + c, "fuses products with sums"),
    (|a, b, c| a * c.x - b, "fuses the scaling of vectors with sums"),
    (|a, _, c| (a + c) - a, "reorders sums"),
];

/// What is wrong with the device's arithmetic, if anything. It completes a sentence that starts with its name.
pub fn find_flaw(gpu: &Gpu) -> Result<Option<&'static str>> {
    let trials = gpu.upload(&trials())?;
    let pass = Kernel::new(gpu, shader::SPIRV, &[])?.bind(gpu, &[Binding::buffer(TRIALS_BINDING, &trials)])?;
    let mut commands = Commands::begin(gpu)?;
    commands.dispatch(&pass, 1)?;
    commands.finish()?;
    Ok(judge(&gpu.download(&trials)?))
}

/// The operands use all their digits, so nearly every result has to be rounded, and many are ties.
fn trials() -> Vec<Trial> {
    let mut random = Random::new(0, "arithmetic");
    let mut operand = || [(); 4].map(|()| random.between(-2.0, 2.0) as f32);
    (0..WORKGROUP_SIZE).map(|_| Trial { a: operand(), b: operand(), c: operand(), results: [[0.0; 4]; 6] }).collect()
}

fn judge(trials: &[Trial]) -> Option<&'static str> {
    for (index, (formula, flaw)) in FORMULAS.into_iter().enumerate() {
        let is_right =
            |trial: &Trial| formula(trial.a.into(), trial.b.into(), trial.c.into()) == trial.results[index].into();
        if !trials.iter().all(is_right) {
            return Some(flaw);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn toward_zero(exact: glam::DVec4) -> Vec4 {
        let truncate = |x: f64| f64::from_bits(x.to_bits() >> 29 << 29);
        exact.map(truncate).as_vec4()
    }

    #[test]
    fn lavapipe_is_exact() {
        assert_eq!(find_flaw(&Gpu::validated()), Ok(None));
    }

    #[test]
    fn each_liberty_that_a_driver_might_take_is_named() {
        let liberties: [Formula; 6] = [
            |a, b, _| toward_zero(a.as_dvec4() + b.as_dvec4()),
            |_, b, c| toward_zero(b.as_dvec4() * c.as_dvec4()),
            |a, _, _| toward_zero(glam::DVec4::from(a.to_array().map(|x| f64::from(x.to_bits() as i32)))),
            |a, b, c| (a.as_dvec4() * b.as_dvec4() + c.as_dvec4()).as_vec4(),
            |a, b, c| (a.as_dvec4() * f64::from(c.x) - b.as_dvec4()).as_vec4(),
            |_, _, c| c,
        ];
        for (index, liberty) in liberties.into_iter().enumerate() {
            let mut formulas = FORMULAS.map(|(formula, _)| formula);
            formulas[index] = liberty;
            let mut trials = trials();
            for trial in &mut trials {
                trial.results = formulas.map(|formula| formula(trial.a.into(), trial.b.into(), trial.c.into()).into());
            }
            assert_eq!(judge(&trials), Some(FORMULAS[index].1));
        }
    }
}
