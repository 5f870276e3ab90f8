use std::io::Cursor;

use glam::{DQuat, DVec3};
use xxhash_rust::xxh3::xxh3_128;

use super::{Checkpoint, CheckpointHeader, Sections};
use crate::geometry::Pose;
use crate::state::{
    Bond, BondState, ContactCounts, Fate, GroupTally, JointState, MadeChange, ObjectId, ObjectState, Particle,
    ParticleColumns, SensorTally, State,
};

const PIECES: [&[u8]; 3] = [&[3], &[], &[5, 6]];

/// No two of its numbers are the same, so that a swapped column shows.
fn example() -> Checkpoint {
    let vector = |first: f64| DVec3::new(first, first + 0.1, first + 0.2);
    let bonds = [Fate::Intact, Fate::Broken { time: 28.0 }, Fate::Gone { time: 29.0 }].map(|fate| Bond {
        kind: 30,
        ends: [31, 32],
        frames: [33.0, 34.0].map(|first| DQuat::from_vec4(vector(first).extend(first + 0.3))),
        length: 35.0,
        radius: 36.0,
        shear_modulus: 37.0,
        damping_time: 38.0,
        fate,
    });
    let state = State {
        sums: Default::default(),
        measures: Vec::new(),
        step: 160,
        time: 0.8,
        objects: vec![ObjectState {
            present: true,
            pose: Pose { position: vector(2.0), rotation: DQuat::from_xyzw(0.1, 0.2, 0.3, 0.9) },
            velocity: vector(3.0),
            spin: vector(4.0),
            particle_force: vector(5.0),
            particle_torque: vector(6.0),
        }],
        joints: vec![JointState {
            present: true,
            position: 22.0,
            speed: 23.0,
            force: vector(24.0),
            torque: vector(25.0),
        }],
        changes: vec![MadeChange { index: 26, step: 27 }],
        particles: ParticleColumns::from_iter([Particle {
            id: u32::MAX,
            group: 0.into(),
            position: vector(7.0),
            radius: 0.05,
            velocity: vector(8.0),
            spin: vector(9.0),
            load: 10.0,
            rotation: DQuat::from_xyzw(0.4, 0.5, 0.6, 0.7),
        }]),
        bonds: BondState { list: bonds.into(), ..BondState::default() },
        groups: vec![GroupTally { emitted: 11, removed: 12 }],
        sensors: vec![SensorTally {
            object: ObjectId::new(0),
            inside: 13,
            inside_mass: 14.5,
            passed: 15,
            passed_mass: 16.5,
        }],
        contacts: ContactCounts {
            particle_particle: 17,
            particle_terrain: 18,
            particle_object: 19,
            particle_wall: 20,
            max_overlap: 1e-4,
        },
    };
    let header =
        CheckpointHeader { objects: vec!["gate".into()], groups: vec!["sand".into()], ..CheckpointHeader::default() };
    Checkpoint {
        header,
        state: state.into(),
        report: b"{}".to_vec(),
        samples: Some(vec![4]),
        object_solver: vec![1, 2],
        measures: vec![3],
    }
}

fn example_bytes() -> Vec<u8> {
    let mut bytes = Vec::new();
    example().encode(&mut bytes, Box::new(PIECES.into_iter().map(|piece| Ok(piece.to_vec())))).unwrap();
    bytes
}

fn decode(bytes: &[u8]) -> Result<Checkpoint, String> {
    Checkpoint::decode(&mut Sections::parse(Cursor::new(bytes), bytes.len() as u64)?)
}

fn with_fresh_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 16);
    bytes.extend(xxh3_128(&bytes).to_le_bytes());
    bytes
}

#[test]
fn what_is_written_is_read_back() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, example_bytes()).unwrap();
    let (checkpoint, pieces) = Checkpoint::read(file.path()).unwrap();
    assert_eq!(checkpoint, example());
    assert_eq!(pieces.map(Result::unwrap).collect::<Vec<_>>(), PIECES);
}

#[test]
fn every_cut_and_every_flipped_byte_is_refused() {
    let bytes = example_bytes();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x41;
        assert!(decode(&bytes[..at]).is_err(), "cut at {at}");
        assert!(decode(&flipped).unwrap_err().contains("damaged"), "flipped at {at}");
        // A writer with a bug would give such a file. It may be read or refused, but without a panic.
        let _ = decode(&with_fresh_checksum(flipped));
    }
}

#[test]
fn a_later_version_is_named_as_such() {
    let mut bytes = example_bytes();
    bytes[8] = 3;
    assert!(decode(&with_fresh_checksum(bytes)).unwrap_err().contains("version 3"));
}
