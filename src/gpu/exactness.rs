//! Scans the simulation's SPIR-V for arithmetic that may differ between drivers.

use std::collections::BTreeSet;
use std::fs;

use super::spirv::instructions;

const OP_EXT_INST: u32 = 12;
const OP_TYPE_FLOAT: u32 = 22;
const OP_DECORATE: u32 = 71;
const RELAXED_PRECISION: u32 = 0;
const NO_CONTRACTION: u32 = 42;
/// Negate, add, subtract and multiply: correctly rounded as long as they are not fused or reordered.
const EXACT_IF_MARKED: [u32; 4] = [127, 129, 131, 133];
/// Float division, remainder and modulo, the matrix products and the dot product; and a vector times a scalar, whose
/// mark SPIRV-Cross ignores.
const INEXACT: [u32; 10] = [136, 140, 141, 142, 143, 144, 145, 146, 147, 148];
/// From GLSL.std.450: FAbs, SAbs, FSign, Floor, the float and integer minima, maxima and clamps, and FindILsb.
const EXACT_EXTENDED: [u32; 14] = [4, 5, 6, 8, 37, 38, 39, 40, 41, 42, 43, 44, 45, 73];
/// Subgroup operations, whose result depends on the driver's width; and float atomics, which depend on timing.
const ORDER_DEPENDENT: [std::ops::RangeInclusive<u32>; 3] = [333..=366, 5614..=5615, 6035..=6035];
/// One shader hands whole contacts from lane to lane, which does no arithmetic. The particles' tests show that it gives the
/// same bits without.
const SHUFFLING_SHADER: &str = "software-substep.spv";
const SHUFFLE: &str = "opcode 345";

fn faults(module: &[u32]) -> Vec<String> {
    let instructions: Vec<_> = instructions(module).collect();
    let decorated = |decoration: u32| -> BTreeSet<u32> {
        let found = instructions.iter().filter(|(opcode, words)| *opcode == OP_DECORATE && words[2] == decoration);
        found.map(|(_, words)| words[1]).collect()
    };
    let marked = decorated(NO_CONTRACTION);
    let fault = |&(opcode, words): &(u32, &[u32])| match opcode {
        OP_EXT_INST if !EXACT_EXTENDED.contains(&words[4]) => Some(format!("extended instruction {}", words[4])),
        OP_TYPE_FLOAT if words[2] != 32 => Some(format!("{}-bit floats", words[2])),
        OP_DECORATE if words[2] == RELAXED_PRECISION => Some("relaxed precision".to_owned()),
        _ if EXACT_IF_MARKED.contains(&opcode) && !marked.contains(&words[2]) => {
            Some(format!("unmarked opcode {opcode}"))
        }
        _ if INEXACT.contains(&opcode) || ORDER_DEPENDENT.iter().any(|range| range.contains(&opcode)) => {
            Some(format!("opcode {opcode}"))
        }
        _ => None,
    };
    instructions.iter().filter_map(fault).collect()
}

#[test]
fn every_simulation_shader_is_exact() {
    let mut scanned = Vec::new();
    for entry in fs::read_dir(concat!(env!("OUT_DIR"), "/spirv")).unwrap() {
        let entry = entry.unwrap();
        let module = vulkano::shader::spirv::bytes_to_words(&fs::read(entry.path()).unwrap()).unwrap().into_owned();
        let mut found = faults(&module);
        found.retain(|fault| !(entry.file_name() == SHUFFLING_SHADER && fault == SHUFFLE));
        assert_eq!(found, Vec::<String>::new(), "in {:?}", entry.file_name());
        scanned.push(entry.file_name());
    }
    assert!(
        ["particles-substep.spv", "software-boundary.spv"].iter().all(|name| scanned.iter().any(|found| found == name))
    );
}

#[test]
fn the_scan_finds_a_division_a_root_and_an_unmarked_sum() {
    let module = [
        &[0x0723_0203, 0x0001_0300, 0, 20, 0][..],
        &[3 << 16 | OP_DECORATE, 10, NO_CONTRACTION],
        &[5 << 16 | 129, 1, 10, 2, 3],
        &[5 << 16 | 129, 1, 11, 2, 3],
        &[5 << 16 | 136, 1, 12, 2, 3],
        &[6 << 16 | OP_EXT_INST, 1, 13, 4, 31, 2],
    ];
    assert_eq!(faults(&module.concat()), ["unmarked opcode 129", "opcode 136", "extended instruction 31"]);
}

#[test]
fn every_loop_in_a_simulation_shader_has_its_test_at_the_top() {
    for folder in ["common", "particles", "objects"] {
        for entry in fs::read_dir(format!("{}/shaders/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let path = entry.unwrap().path();
            let source = fs::read_to_string(&path).unwrap();
            assert!(
                !["do {", ";;", "while (true)"].iter().any(|form| source.contains(form)),
                "{path:?}: see exact.glsl"
            );
        }
    }
}
