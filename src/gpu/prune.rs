//! Drops the calls that a module's constants rule out.
//!
//! A scene's switches turn most of a shader off. Mesa would still inline every call before it looks at a branch, and
//! that takes most of the time in which a run starts.

use std::collections::{BTreeMap, BTreeSet};

use super::spirv::{HEADER_WORDS, encode, instructions};

const OP_UNDEF: u32 = 1;
const OP_TYPE_VOID: u32 = 19;
const OP_CONSTANT_TRUE: u32 = 41;
const OP_CONSTANT_FALSE: u32 = 42;
const OP_SPEC_CONSTANT_OP: u32 = 52;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_CALL: u32 = 57;
const OP_LOGICAL_OR: u32 = 166;
const OP_LOGICAL_AND: u32 = 167;
const OP_LOGICAL_NOT: u32 = 168;
const OP_PHI: u32 = 245;
const OP_LABEL: u32 = 248;
const OP_BRANCH: u32 = 249;
const OP_BRANCH_CONDITIONAL: u32 = 250;
const OP_SWITCH: u32 = 251;

/// Follows the flow of control through a module, one instruction after another.
///
/// One pass is enough, since the compiler puts a block after every block that leads to it, except along a loop's back
/// edge. A block that has not been seen yet is taken to be live.
#[derive(Default)]
struct Flow {
    /// The booleans that are known, by their ids.
    truths: BTreeMap<u32, bool>,
    /// The labels that some jump can lead to.
    reached: BTreeSet<u32>,
    /// The labels of the blocks that nothing leads to.
    dead_blocks: BTreeSet<u32>,
    /// Nothing leads to the present block.
    is_dead: bool,
    starts_function: bool,
}

/// The module must have been baked. The branches stay, so its control flow is as well structured as before.
pub fn prune(module: &[u32]) -> Vec<u32> {
    let mut pruned = module[..HEADER_WORDS].to_vec();
    let mut flow = Flow::default();
    let mut void = None;
    for (opcode, instruction) in instructions(module) {
        flow.follow(opcode, &instruction[1..]);
        if let (OP_TYPE_VOID, &[_, id]) = (opcode, instruction) {
            void = Some(id);
        }
        match (opcode, instruction) {
            (OP_FUNCTION_CALL, &[_, kind, result, ..]) if flow.is_dead => {
                if Some(kind) != void {
                    pruned.extend(encode(OP_UNDEF, &[kind, result]));
                }
            }
            _ => pruned.extend(instruction),
        }
    }
    pruned
}

impl Flow {
    fn follow(&mut self, opcode: u32, operands: &[u32]) {
        match (opcode, operands) {
            (OP_FUNCTION, _) => self.starts_function = true,
            (OP_LABEL, &[label]) => {
                self.is_dead = !(std::mem::take(&mut self.starts_function) || self.reached.contains(&label));
                if self.is_dead {
                    self.dead_blocks.insert(label);
                }
            }
            (OP_BRANCH, &[target]) => self.jump_to(&[target]),
            (OP_BRANCH_CONDITIONAL, &[condition, if_true, if_false, ..]) => match self.truths.get(&condition) {
                Some(true) => self.jump_to(&[if_true]),
                Some(false) => self.jump_to(&[if_false]),
                None => self.jump_to(&[if_true, if_false]),
            },
            // Taking the cases' numbers for labels too can only keep more.
            (OP_SWITCH, [_, targets @ ..]) => self.jump_to(targets),
            (OP_SPEC_CONSTANT_OP, [_, result, operation, inputs @ ..]) => self.learn(*result, *operation, inputs),
            (_, [_, result, inputs @ ..]) => self.learn(*result, opcode, inputs),
            _ => {}
        }
    }

    fn jump_to(&mut self, targets: &[u32]) {
        if !self.is_dead {
            self.reached.extend(targets);
        }
    }

    fn learn(&mut self, result: u32, opcode: u32, inputs: &[u32]) {
        let truth_of = |id: &u32| self.truths.get(id).copied();
        // One side can decide the whole, as `true` does for an "or".
        let decided_by = |deciding: bool| match inputs.iter().any(|id| truth_of(id) == Some(deciding)) {
            true => Some(deciding),
            false => inputs.iter().all(|id| truth_of(id).is_some()).then_some(!deciding),
        };
        let truth = match opcode {
            OP_CONSTANT_TRUE => Some(true),
            OP_CONSTANT_FALSE => Some(false),
            OP_LOGICAL_NOT => truth_of(&inputs[0]).map(|holds| !holds),
            OP_LOGICAL_AND => decided_by(false),
            OP_LOGICAL_OR => decided_by(true),
            OP_PHI => {
                let from_live_blocks = inputs.chunks(2).filter(|pair| !self.dead_blocks.contains(&pair[1]));
                let possible = from_live_blocks.map(|pair| truth_of(&pair[0]));
                possible.reduce(|one, other| if one == other { one } else { None }).flatten()
            }
            _ => None,
        };
        self.truths.extend(truth.map(|truth| (result, truth)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VOID: u32 = 1;
    const FLOAT: u32 = 2;
    const ON: u32 = 3;
    const OFF: u32 = 4;
    const UNKNOWN: u32 = 5;
    const CONDITION: u32 = 6;

    /// The results of the calls that are left of `if (CONDITION) call 30; else call 31; call 32;`.
    fn calls_left(finding_condition: &[Vec<u32>]) -> Vec<u32> {
        let start = [
            vec![0; HEADER_WORDS],
            encode(OP_TYPE_VOID, &[VOID]),
            encode(OP_CONSTANT_TRUE, &[0, ON]),
            encode(OP_CONSTANT_FALSE, &[0, OFF]),
            encode(OP_FUNCTION, &[VOID, 9, 0, 0]),
            encode(OP_LABEL, &[10]),
        ];
        let branches = [
            encode(OP_BRANCH_CONDITIONAL, &[CONDITION, 20, 21]),
            encode(OP_LABEL, &[20]),
            encode(OP_FUNCTION_CALL, &[FLOAT, 30, 40]),
            encode(OP_BRANCH, &[22]),
            encode(OP_LABEL, &[21]),
            encode(OP_FUNCTION_CALL, &[VOID, 31, 41]),
            encode(OP_BRANCH, &[22]),
            encode(OP_LABEL, &[22]),
            encode(OP_FUNCTION_CALL, &[VOID, 32, 41]),
        ];
        let pruned = prune(&[&start, finding_condition, &branches].concat().concat());
        let results_of = |wanted: u32| -> Vec<u32> {
            instructions(&pruned).filter(|&(opcode, _)| opcode == wanted).map(|(_, words)| words[2]).collect()
        };
        let calls = results_of(OP_FUNCTION_CALL);
        assert_eq!(results_of(OP_UNDEF) == [30], !calls.contains(&30), "a value keeps its id");
        calls
    }

    #[test]
    fn a_call_goes_only_if_the_constants_alone_rule_it_out() {
        for (opcode, inputs, wanted) in [
            (OP_LOGICAL_NOT, &[ON][..], &[31, 32][..]),
            (OP_LOGICAL_NOT, &[UNKNOWN], &[30, 31, 32]),
            (OP_LOGICAL_AND, &[UNKNOWN, OFF], &[31, 32]),
            (OP_LOGICAL_AND, &[ON, UNKNOWN], &[30, 31, 32]),
            (OP_LOGICAL_AND, &[ON, ON], &[30, 32]),
            (OP_LOGICAL_OR, &[UNKNOWN, ON], &[30, 32]),
            (OP_LOGICAL_OR, &[OFF, UNKNOWN], &[30, 31, 32]),
        ] {
            assert_eq!(calls_left(&[encode(opcode, &[&[0, CONDITION], inputs].concat())]), wanted);
            let as_constant = encode(OP_SPEC_CONSTANT_OP, &[&[0, CONDITION, opcode], inputs].concat());
            assert_eq!(calls_left(&[as_constant]), wanted);
        }
    }

    #[test]
    fn a_value_that_a_loop_changes_is_unknown() {
        let loop_header =
            [encode(OP_BRANCH, &[11]), encode(OP_LABEL, &[11]), encode(OP_PHI, &[0, CONDITION, OFF, 10, ON, 22])];
        assert_eq!(calls_left(&loop_header), [30, 31, 32]);
    }

    #[test]
    fn a_short_circuit_is_known_if_its_first_side_decides_it() {
        for (first, wanted) in [(OFF, &[31, 32][..]), (ON, &[30, 31, 32]), (UNKNOWN, &[30, 31, 32])] {
            let first_and_unknown = [
                encode(OP_BRANCH_CONDITIONAL, &[first, 11, 12]),
                encode(OP_LABEL, &[11]),
                encode(OP_BRANCH, &[12]),
                encode(OP_LABEL, &[12]),
                encode(OP_PHI, &[0, CONDITION, first, 10, UNKNOWN, 11]),
            ];
            assert_eq!(calls_left(&first_and_unknown), wanted);
        }
    }
}
