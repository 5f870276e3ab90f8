//! Cut and altered files, for the property test of every parser.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// What is likeliest to upset a parser.
const FRAGMENTS: [&[u8]; 22] = [
    b"",
    b"0",
    b"-1",
    b"1e999",
    b"1e-320",
    b"nan",
    b"4294967296",
    b"null",
    b"\"",
    b",",
    b";",
    b".",
    b"\n",
    b" ",
    b"[",
    b"}",
    b"\xc3\xa9",
    b"\0",
    b"\x01",
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
];

#[derive(Debug, Clone)]
enum Edit {
    Cut,
    Flip(u8),
    Overwrite(&'static [u8]),
    Splice(usize, &'static [u8]),
}

/// Gives `parse` this many damaged copies of `sample`, the same ones every time. It fails if `parse` panics.
pub fn feed(sample: &[u8], cases: u32, parse: impl Fn(Vec<u8>)) {
    let edit = prop_oneof![
        1 => Just(Edit::Cut),
        4 => (0..8u8).prop_map(Edit::Flip),
        4 => select(&FRAGMENTS).prop_map(Edit::Overwrite),
        3 => (0..4usize, select(&FRAGMENTS)).prop_map(|(removed, fragment)| Edit::Splice(removed, fragment)),
    ];
    // A longer search sets this to a multiple.
    let rounds: u32 = std::env::var("SCREE_DAMAGE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let config =
        Config { cases: cases * rounds, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&vec((any::<Index>(), edit), 1..4), |edits| {
        parse(edits.into_iter().fold(sample.to_vec(), |bytes, (place, edit)| apply(bytes, place, &edit)));
        Ok(())
    });
    result.unwrap();
}

fn apply(mut bytes: Vec<u8>, place: Index, edit: &Edit) -> Vec<u8> {
    let at = place.index(bytes.len() + 1);
    let span = |length: usize| at..bytes.len().min(at + length);
    match *edit {
        Edit::Cut => bytes.truncate(at),
        Edit::Flip(bit) => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << bit),
        Edit::Overwrite(fragment) => drop(bytes.splice(span(fragment.len()), fragment.iter().copied())),
        Edit::Splice(removed, fragment) => drop(bytes.splice(span(removed), fragment.iter().copied())),
    }
    bytes
}

/// Asserts that something was refused with all of `words`, and returns the message.
#[track_caller]
pub fn assert_refused<T, E: ToString>(result: Result<T, E>, words: &[&str]) -> String {
    let message = result.err().unwrap_or_else(|| panic!("it should be refused with {words:?}")).to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} should hold {words:?}");
    message
}
