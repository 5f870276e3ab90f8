//! Marks every float operation in a SPIR-V module `NoContraction`.
//!
//! GLSL's `precise` does the same, but only for expressions that reach a marked variable, so one forgotten
//! qualifier would let a driver fuse or reorder arithmetic.

const HEADER_WORDS: usize = 5;
const OP_DECORATE: u32 = 71;
const NO_CONTRACTION: u32 = 42;
/// `OpFNegate`, `OpFAdd`, `OpFSub`, `OpFMul` and `OpVectorTimesScalar`.
const FLOAT_ARITHMETIC: [u32; 5] = [127, 129, 131, 133, 142];

pub fn forbid_contraction(module: &[u32]) -> Vec<u32> {
    let mut decorations = Vec::new();
    let mut first_decoration = None;
    let mut at = HEADER_WORDS;
    while at < module.len() {
        // An instruction's first word holds its length above its opcode.
        let opcode = module[at] & 0xffff;
        let length = module[at] >> 16;
        if opcode == OP_DECORATE {
            first_decoration.get_or_insert(at);
        } else if FLOAT_ARITHMETIC.contains(&opcode) {
            let result = module[at + 2];
            decorations.extend([(3 << 16) | OP_DECORATE, result, NO_CONTRACTION]);
        }
        at += length as usize;
    }
    let (before, after) = module.split_at(first_decoration.expect("a compute shader decorates its bindings"));
    [before, &decorations, after].concat()
}
