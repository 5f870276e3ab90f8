//! Reading a SPIR-V module, and counting what it binds.

use std::collections::BTreeSet;

pub const HEADER_WORDS: usize = 5;
/// The word of the header that holds the first id which is not in use.
pub const ID_BOUND: usize = 3;
pub const STORAGE_BUFFER: u32 = 12;

/// Opcodes.
pub mod op {
    pub const UNDEF: u32 = 1;
    pub const TYPE_INT: u32 = 21;
    pub const TYPE_VECTOR: u32 = 23;
    pub const TYPE_IMAGE: u32 = 25;
    pub const TYPE_ARRAY: u32 = 28;
    pub const TYPE_RUNTIME_ARRAY: u32 = 29;
    pub const TYPE_STRUCT: u32 = 30;
    pub const TYPE_POINTER: u32 = 32;
    pub const CONSTANT: u32 = 43;
    pub const FUNCTION: u32 = 54;
    pub const VARIABLE: u32 = 59;
    pub const LOAD: u32 = 61;
    pub const STORE: u32 = 62;
    pub const ACCESS_CHAIN: u32 = 65;
    pub const ARRAY_LENGTH: u32 = 68;
    pub const DECORATE: u32 = 71;
    pub const MEMBER_DECORATE: u32 = 72;
    pub const VECTOR_EXTRACT_DYNAMIC: u32 = 77;
    pub const VECTOR_INSERT_DYNAMIC: u32 = 78;
    pub const COMPOSITE_CONSTRUCT: u32 = 80;
    pub const COMPOSITE_EXTRACT: u32 = 81;
    pub const COMPOSITE_INSERT: u32 = 82;
    pub const COPY_OBJECT: u32 = 83;
    pub const IMAGE_READ: u32 = 98;
    pub const IMAGE_WRITE: u32 = 99;
    pub const BITCAST: u32 = 124;
    pub const F_NEGATE: u32 = 127;
    pub const I_ADD: u32 = 128;
    pub const F_ADD: u32 = 129;
    pub const F_SUB: u32 = 131;
    pub const I_MUL: u32 = 132;
    pub const F_MUL: u32 = 133;
    pub const U_DIV: u32 = 134;
    pub const U_MOD: u32 = 137;
    pub const VECTOR_TIMES_SCALAR: u32 = 142;
}

/// Each instruction's opcode and operands.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        // An instruction's first word holds its length above its opcode.
        let first = *rest.first()?;
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        Some((first & 0xffff, &instruction[1..]))
    })
}

pub fn encode(opcode: u32, operands: &[u32]) -> Vec<u32> {
    let length = operands.len() as u32 + 1;
    [&[length << 16 | opcode], operands].concat()
}

/// How many storage buffers the module's code reaches. Those that it only declares are not bound.
pub fn storage_buffers(module: &[u32]) -> usize {
    let mut declared = BTreeSet::new();
    let mut reached = BTreeSet::new();
    for instruction in instructions(module) {
        match instruction {
            (op::VARIABLE, &[_, variable, STORAGE_BUFFER, ..]) => declared.insert(variable),
            (op::ACCESS_CHAIN | op::ARRAY_LENGTH, &[_, _, base, ..]) => reached.insert(base),
            _ => continue,
        };
    }
    declared.intersection(&reached).count()
}
