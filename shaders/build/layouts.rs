//! Where the numbers of each type lie in a buffer, as a SPIR-V module declares it. Offsets are in 32-bit words.

use std::collections::BTreeMap;

use crate::spirv::{instructions, op};

const ARRAY_STRIDE: u32 = 6;
const OFFSET: u32 = 35;
const WORD_BYTES: u32 = 4;

pub struct Layouts<'a> {
    /// Each type's opcode, and the operands after its id.
    types: BTreeMap<u32, (u32, &'a [u32])>,
    /// By the id of a struct and the number of its member.
    offsets: BTreeMap<(u32, u32), u32>,
    strides: BTreeMap<u32, u32>,
    constants: BTreeMap<u32, u32>,
}

/// A member of a struct, or an item of an array or a vector.
pub struct Part {
    pub kind: u32,
    pub offset: u32,
}

/// One number within a value.
pub struct Scalar {
    pub part: Part,
    /// The indices that lead to it from the whole.
    pub path: Vec<u32>,
}

impl<'a> Layouts<'a> {
    pub fn of(module: &'a [u32]) -> Self {
        let mut layouts = Self {
            types: BTreeMap::new(),
            offsets: BTreeMap::new(),
            strides: BTreeMap::new(),
            constants: BTreeMap::new(),
        };
        for instruction in instructions(module) {
            match instruction {
                (opcode @ op::TYPE_INT..=op::TYPE_POINTER, [id, rest @ ..]) => {
                    layouts.types.extend([(*id, (opcode, rest))])
                }
                (op::MEMBER_DECORATE, &[id, member, OFFSET, bytes]) => {
                    layouts.offsets.extend([((id, member), bytes / WORD_BYTES)])
                }
                (op::DECORATE, &[id, ARRAY_STRIDE, bytes]) => layouts.strides.extend([(id, bytes / WORD_BYTES)]),
                (op::CONSTANT, &[_, id, value]) => layouts.constants.extend([(id, value)]),
                _ => {}
            }
        }
        layouts
    }

    /// The first type with this opcode whose operands start so.
    pub fn find(&self, opcode: u32, start: &[u32]) -> u32 {
        let found = self.types.iter().find(|(_, (own, operands))| *own == opcode && operands.starts_with(start));
        *found.expect("every particle shader declares these types").0
    }

    pub fn constant(&self, id: u32) -> Option<u32> {
        self.constants.get(&id).copied()
    }

    /// The block that this type points to, if that is an array of any length.
    pub fn table_behind(&self, pointer: u32) -> Option<u32> {
        let block = self.types[&pointer].1[1];
        let (op::TYPE_STRUCT, &[member]) = self.types[&block] else { return None };
        (self.types[&member].0 == op::TYPE_RUNTIME_ARRAY).then_some(block)
    }

    pub fn part(&self, whole: u32, index: u32) -> Part {
        match self.types[&whole] {
            (op::TYPE_STRUCT, members) => Part { kind: members[index as usize], offset: self.offsets[&(whole, index)] },
            (op::TYPE_VECTOR, operands) => Part { kind: operands[0], offset: index },
            (_, operands) => Part { kind: operands[0], offset: index * self.strides[&whole] },
        }
    }

    /// In the order of their offsets.
    pub fn scalars(&self, whole: u32) -> Vec<Scalar> {
        let parts = match self.types[&whole] {
            (op::TYPE_STRUCT, members) => members.len() as u32,
            (op::TYPE_VECTOR, &[_, length]) => length,
            (op::TYPE_ARRAY, &[_, length]) => self.constants[&length],
            _ => return vec![Scalar { part: Part { kind: whole, offset: 0 }, path: Vec::new() }],
        };
        let within = |index: u32| {
            let part = self.part(whole, index);
            self.scalars(part.kind).into_iter().map(move |inner| Scalar {
                part: Part { kind: inner.part.kind, offset: part.offset + inner.part.offset },
                path: [&[index], &inner.path[..]].concat(),
            })
        };
        (0..parts).flat_map(within).collect()
    }
}
