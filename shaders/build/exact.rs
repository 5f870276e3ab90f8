//! Marks every float operation in a SPIR-V module `NoContraction`.
//!
//! GLSL's `precise` does the same, but only for expressions that reach a marked variable, so one forgotten
//! qualifier would let a driver fuse or reorder arithmetic.

use std::collections::BTreeMap;

use crate::spirv::{HEADER_WORDS, ID_BOUND, encode, instructions, op};

const RELAXED_PRECISION: u32 = 0;
const NO_CONTRACTION: u32 = 42;

pub fn forbid_contraction(module: &[u32]) -> Vec<u32> {
    mark_arithmetic(&spread_scalars(module))
}

/// Turns each product of a vector and a scalar into one of two vectors. SPIRV-Cross, through which MoltenVK hands
/// shaders to Metal, ignores the mark on the first kind.
fn spread_scalars(module: &[u32]) -> Vec<u32> {
    let mut rewritten = module[..HEADER_WORDS].to_vec();
    let mut vector_lengths = BTreeMap::new();
    for (opcode, operands) in instructions(module) {
        if let (op::TYPE_VECTOR, &[vector_type, _, length]) = (opcode, operands) {
            vector_lengths.insert(vector_type, length as usize);
        }
        if let (op::VECTOR_TIMES_SCALAR, &[vector_type, product, vector, scalar]) = (opcode, operands) {
            let spread = rewritten[ID_BOUND];
            rewritten[ID_BOUND] += 1;
            let components = vec![scalar; vector_lengths[&vector_type]];
            rewritten.extend(encode(op::COMPOSITE_CONSTRUCT, &[&[vector_type, spread], &components[..]].concat()));
            rewritten.extend(encode(op::F_MUL, &[vector_type, product, vector, spread]));
        } else {
            rewritten.extend(encode(opcode, operands));
        }
    }
    rewritten
}

fn mark_arithmetic(module: &[u32]) -> Vec<u32> {
    let mut marks = Vec::new();
    for instruction in instructions(module) {
        if let (op::F_NEGATE | op::F_ADD | op::F_SUB | op::F_MUL, &[_, result, ..]) = instruction {
            marks.extend(encode(op::DECORATE, &[result, NO_CONTRACTION]));
        }
    }
    let mut marked = module[..HEADER_WORDS].to_vec();
    for (opcode, operands) in instructions(module) {
        // Decorations stand together, and a compute shader has some already for its bindings.
        if opcode == op::DECORATE {
            marked.append(&mut marks);
        }
        // GLSL relaxes the precision of some built-in variables, and of all that is worked out from them.
        if !matches!((opcode, operands), (op::DECORATE, [_, RELAXED_PRECISION])) {
            marked.extend(encode(opcode, operands));
        }
    }
    marked
}
