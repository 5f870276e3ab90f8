//! Marks every float operation in a SPIR-V module `NoContraction`.
//!
//! GLSL's `precise` does the same, but only for expressions that reach a marked variable, so one forgotten
//! qualifier would let a driver fuse or reorder arithmetic.

use std::collections::BTreeMap;

use crate::spirv::{HEADER_WORDS, encode, instructions};

/// The word of the header that holds the first id which is not in use.
const ID_BOUND: usize = 3;

const OP_TYPE_VECTOR: u32 = 23;
const OP_DECORATE: u32 = 71;
const OP_COMPOSITE_CONSTRUCT: u32 = 80;
const OP_F_NEGATE: u32 = 127;
const OP_F_ADD: u32 = 129;
const OP_F_SUB: u32 = 131;
const OP_F_MUL: u32 = 133;
const OP_VECTOR_TIMES_SCALAR: u32 = 142;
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
        if let (OP_TYPE_VECTOR, &[vector_type, _, length]) = (opcode, operands) {
            vector_lengths.insert(vector_type, length as usize);
        }
        if let (OP_VECTOR_TIMES_SCALAR, &[vector_type, product, vector, scalar]) = (opcode, operands) {
            let spread = rewritten[ID_BOUND];
            rewritten[ID_BOUND] += 1;
            let components = vec![scalar; vector_lengths[&vector_type]];
            rewritten.extend(encode(OP_COMPOSITE_CONSTRUCT, &[&[vector_type, spread], &components[..]].concat()));
            rewritten.extend(encode(OP_F_MUL, &[vector_type, product, vector, spread]));
        } else {
            rewritten.extend(encode(opcode, operands));
        }
    }
    rewritten
}

fn mark_arithmetic(module: &[u32]) -> Vec<u32> {
    let mut marks = Vec::new();
    for instruction in instructions(module) {
        if let (OP_F_NEGATE | OP_F_ADD | OP_F_SUB | OP_F_MUL, &[_, result, ..]) = instruction {
            marks.extend(encode(OP_DECORATE, &[result, NO_CONTRACTION]));
        }
    }
    let mut marked = module[..HEADER_WORDS].to_vec();
    for (opcode, operands) in instructions(module) {
        // Decorations stand together, and a compute shader has some already for its bindings.
        if opcode == OP_DECORATE {
            marked.append(&mut marks);
        }
        // GLSL relaxes the precision of some built-in variables, and of all that is worked out from them.
        if !matches!((opcode, operands), (OP_DECORATE, [_, RELAXED_PRECISION])) {
            marked.extend(encode(opcode, operands));
        }
    }
    marked
}
