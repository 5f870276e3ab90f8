//! Makes a shader reach its tables of structs as texels, instead of as storage buffers.
//!
//! Lavapipe compiles a branch for each lane of each word that a shader reads from a storage buffer or writes to one.
//! The shader for the bodies has some 800 of those, for which Mesa 25.0 needs seven seconds. A texel is four words in one call.
//! Doing this here lets the GLSL name its fields as usual.
//!
//! A write of less than a texel reads the rest first, so no two threads may write to the same texel. Nor may the shader
//! use atomics on a table.

use std::collections::BTreeMap;

use crate::layouts::{Layouts, Scalar};
use crate::spirv::{HEADER_WORDS, ID_BOUND, STORAGE_BUFFER, encode, instructions, op};

const UNIFORM_CONSTANT: u32 = 0;
const BINDING: u32 = 33;
const DESCRIPTOR_SET: u32 = 34;
const TEXEL_WORDS: u32 = 4;

/// What a pointer into a table points to.
#[derive(Clone)]
struct Place {
    image: u32,
    kind: u32,
    /// The offset is this many words, and each of the variable indices times its stride.
    words: u32,
    indices: Vec<(u32, u32)>,
}

struct Rewriter<'a> {
    layouts: Layouts<'a>,
    uint: u32,
    texel: u32,
    image: u32,
    next_id: u32,
    /// The new constants' ids, by their values.
    constants: BTreeMap<u32, u32>,
    /// By the ids of the pointers.
    places: BTreeMap<u32, Place>,
    code: Vec<u32>,
}

pub fn reach_tables_as_texels(module: &[u32]) -> Vec<u32> {
    let layouts = Layouts::of(module);
    let uint = layouts.find(op::TYPE_INT, &[32, 0]);
    let image = layouts.find(op::TYPE_IMAGE, &[uint]);
    let texel = layouts.find(op::TYPE_VECTOR, &[uint, TEXEL_WORDS]);
    let image_pointer = layouts.find(op::TYPE_POINTER, &[UNIFORM_CONSTANT, image]);
    let (constants, places, code) = Default::default();
    let mut rewriter = Rewriter { layouts, uint, texel, image, next_id: module[ID_BOUND], constants, places, code };

    // Each table gets an image with the same binding. The table stays declared, but nothing uses it.
    let mut bindings = BTreeMap::new();
    let (mut decorations, mut declarations) = (Vec::new(), Vec::new());
    for instruction in instructions(module) {
        if let (op::DECORATE, &[variable, BINDING, number]) = instruction {
            bindings.insert(variable, number);
        }
        if let (op::VARIABLE, &[pointer, variable, STORAGE_BUFFER]) = instruction
            && let Some(kind) = rewriter.layouts.table_behind(pointer)
        {
            let image = rewriter.new_id();
            decorations.extend(encode(op::DECORATE, &[image, DESCRIPTOR_SET, 0]));
            decorations.extend(encode(op::DECORATE, &[image, BINDING, bindings[&variable]]));
            declarations.extend(encode(op::VARIABLE, &[image_pointer, image, UNIFORM_CONSTANT]));
            rewriter.places.insert(variable, Place { image, kind, words: 0, indices: Vec::new() });
        }
    }

    let mut head = module[..HEADER_WORDS].to_vec();
    for (opcode, operands) in instructions(module) {
        if opcode == op::DECORATE {
            head.append(&mut decorations);
        }
        match opcode == op::FUNCTION || !rewriter.code.is_empty() {
            true => rewriter.rewrite(opcode, operands),
            false => head.extend(encode(opcode, operands)),
        }
    }
    head[ID_BOUND] = rewriter.next_id;
    declarations.extend(rewriter.constants.iter().flat_map(|(&value, &id)| encode(op::CONSTANT, &[uint, id, value])));
    [head, declarations, rewriter.code].concat()
}

impl Rewriter<'_> {
    fn rewrite(&mut self, opcode: u32, operands: &[u32]) {
        let place_of = |pointer: &u32| self.places.get(pointer).cloned();
        if let (op::ACCESS_CHAIN, [_, pointer, base, indices @ ..]) = (opcode, operands)
            && let Some(place) = place_of(base)
        {
            let within = indices.iter().fold(place, |place, &index| self.step_into(place, index));
            self.places.insert(*pointer, within);
        } else if let (op::LOAD, [kind, result, pointer]) = (opcode, operands)
            && let Some(place) = place_of(pointer)
        {
            let value = self.load(&place);
            self.code.extend(encode(op::COPY_OBJECT, &[*kind, *result, value]));
        } else if let (op::STORE, [pointer, value]) = (opcode, operands)
            && let Some(place) = place_of(pointer)
        {
            self.store(&place, *value);
        } else {
            self.code.extend(encode(opcode, operands));
        }
    }

    fn step_into(&self, mut place: Place, index: u32) -> Place {
        let known = self.layouts.constant(index);
        let part = self.layouts.part(place.kind, known.unwrap_or(1));
        match known {
            Some(_) => place.words += part.offset,
            None => place.indices.push((index, part.offset)),
        }
        Place { kind: part.kind, ..place }
    }

    fn load(&mut self, place: &Place) -> u32 {
        let mut value = self.emit(op::UNDEF, place.kind, &[]);
        for scalars in self.scalars_by_texel(place) {
            let (address, _) = self.locate(place, &scalars[0]);
            let texel = self.read(place, address);
            for scalar in &scalars {
                let (_, component) = self.locate(place, scalar);
                let word = self.emit(op::VECTOR_EXTRACT_DYNAMIC, self.uint, &[texel, component]);
                let number = self.cast(word, self.uint, scalar.part.kind);
                value = match scalar.path.is_empty() {
                    true => number,
                    false => {
                        self.emit(op::COMPOSITE_INSERT, place.kind, &[&[number, value], &scalar.path[..]].concat())
                    }
                };
            }
        }
        value
    }

    fn store(&mut self, place: &Place, value: u32) {
        for scalars in self.scalars_by_texel(place) {
            let (address, _) = self.locate(place, &scalars[0]);
            // The driver drops this read if every word is replaced.
            let mut texel = self.read(place, address);
            for scalar in &scalars {
                let number = match scalar.path.is_empty() {
                    true => value,
                    false => self.emit(op::COMPOSITE_EXTRACT, scalar.part.kind, &[&[value], &scalar.path[..]].concat()),
                };
                let word = self.cast(number, scalar.part.kind, self.uint);
                let (_, component) = self.locate(place, scalar);
                texel = self.emit(op::VECTOR_INSERT_DYNAMIC, self.texel, &[texel, word, component]);
            }
            let image = self.emit(op::LOAD, self.image, &[place.image]);
            self.code.extend(encode(op::IMAGE_WRITE, &[image, address, texel]));
        }
    }

    /// A variable index into small items is no matter, since an aligned item never straddles two texels.
    fn scalars_by_texel(&self, place: &Place) -> Vec<Vec<Scalar>> {
        let mut by_texel = BTreeMap::<u32, Vec<Scalar>>::new();
        for scalar in self.layouts.scalars(place.kind) {
            by_texel.entry((place.words + scalar.part.offset) / TEXEL_WORDS).or_default().push(scalar);
        }
        by_texel.into_values().collect()
    }

    /// The address of a number's texel, and its component there. Whole texels are summed apart from single words, so that
    /// the driver can see where the component is a constant.
    fn locate(&mut self, place: &Place, scalar: &Scalar) -> (u32, u32) {
        let mut texels = self.constant(0);
        let mut words = self.constant(place.words + scalar.part.offset);
        for &(index, stride) in &place.indices {
            let is_whole = stride.is_multiple_of(TEXEL_WORDS);
            let (sum, factor) = if is_whole { (&mut texels, stride / TEXEL_WORDS) } else { (&mut words, stride) };
            let term = self.with_constant(op::I_MUL, index, factor);
            *sum = self.emit(op::I_ADD, self.uint, &[*sum, term]);
        }
        let carried = self.with_constant(op::U_DIV, words, TEXEL_WORDS);
        (self.emit(op::I_ADD, self.uint, &[texels, carried]), self.with_constant(op::U_MOD, words, TEXEL_WORDS))
    }

    fn read(&mut self, place: &Place, address: u32) -> u32 {
        let image = self.emit(op::LOAD, self.image, &[place.image]);
        self.emit(op::IMAGE_READ, self.texel, &[image, address])
    }

    fn cast(&mut self, value: u32, from: u32, to: u32) -> u32 {
        if from == to { value } else { self.emit(op::BITCAST, to, &[value]) }
    }

    fn with_constant(&mut self, opcode: u32, left: u32, right: u32) -> u32 {
        let right = self.constant(right);
        self.emit(opcode, self.uint, &[left, right])
    }

    fn constant(&mut self, value: u32) -> u32 {
        let spare = self.new_id();
        *self.constants.entry(value).or_insert(spare)
    }

    /// Returns the id of the result.
    fn emit(&mut self, opcode: u32, kind: u32, operands: &[u32]) -> u32 {
        let result = self.new_id();
        self.code.extend(encode(opcode, &[&[kind, result], operands].concat()));
        result
    }

    fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }
}
