//! Columns of particles on the host, in the form that the device holds them.

use std::slice;

use bytemuck::Pod;
use rayon::prelude::*;

use super::interface::{Attribute, COLUMNS, DeviceColumn, SAVED, Scalar, SceneSwitches, WordPlace};

/// Sixteen bytes of one particle.
pub type Record = [u32; 4];

/// Some of the declared columns, for a number of particles. A column starts as zeros when it is first written, and may
/// not be read before that.
pub struct ParticleRecords {
    switches: SceneSwitches,
    count: u32,
    /// Every particle's first record, then every particle's second, and so on.
    columns: [Vec<Record>; COLUMNS.len()],
}

/// One word of each particle's row in a checkpoint.
#[derive(Debug, Clone, Copy)]
pub struct SavedWord {
    pub scalar: Scalar,
    place: WordPlace,
    repeat: u32,
}

impl ParticleRecords {
    pub fn new(switches: SceneSwitches, count: u32) -> Self {
        Self { switches, count, columns: std::array::from_fn(|_| Vec::new()) }
    }

    pub fn switches(&self) -> &SceneSwitches {
        &self.switches
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    /// All of a column's records, or none if it has never been written.
    pub fn column(&self, column: DeviceColumn) -> &[Record] {
        &self.columns[column as usize]
    }

    /// The records numbered `repeat` in a column, of every particle.
    pub fn repeat_mut(&mut self, column: DeviceColumn, repeat: u32) -> &mut [Record] {
        let count = self.count as usize;
        let records = &mut self.columns[column as usize];
        if records.is_empty() {
            *records = vec![[0; 4]; column.width(&self.switches) as usize * count];
        }
        &mut records[repeat as usize * count..][..count]
    }

    /// The record numbered `repeat` among those that particle `i` has in a column.
    pub fn record(&self, column: DeviceColumn, repeat: u32, i: u32) -> Record {
        self.column(column)[self.offset(repeat, i)]
    }

    pub fn record_mut(&mut self, column: DeviceColumn, repeat: u32, i: u32) -> &mut Record {
        &mut self.repeat_mut(column, repeat)[i as usize]
    }

    #[inline]
    pub fn get<T: Pod>(&self, attribute: Attribute<T>, i: u32) -> T {
        let mut value = T::zeroed();
        let words: &mut [u32] = bytemuck::cast_slice_mut(slice::from_mut(&mut value));
        for (word, &place) in words.iter_mut().zip(attribute.words.places(&self.switches)) {
            *word = self.word(place, 0, i);
        }
        value
    }

    #[inline]
    pub fn set<T: Pod>(&mut self, attribute: Attribute<T>, i: u32, value: T) {
        let words: &[u32] = bytemuck::cast_slice(slice::from_ref(&value));
        for (&word, &place) in words.iter().zip(attribute.words.places(&self.switches)) {
            self.set_word(place, 0, i, word);
        }
    }

    /// Puts the particles in a new order, which lists their old indices.
    pub fn reorder(&mut self, order: &[u32]) {
        let reordered = |old: &[Record]| order.iter().map(|&i| old[i as usize]).collect::<Vec<_>>();
        let repeats = self.columns.par_iter_mut().flat_map(|column| column.par_chunks_mut(order.len()));
        repeats.for_each(|records| records.copy_from_slice(&reordered(records)));
    }

    /// The particles with these indices, which may repeat.
    pub fn select(&self, indices: impl ExactSizeIterator<Item = u32> + Clone) -> Self {
        let selected = |column: &Vec<Record>| {
            let repeats = column.chunks(self.count.max(1) as usize);
            repeats.flat_map(|records| indices.clone().map(|i| records[i as usize])).collect()
        };
        Self { switches: self.switches, count: indices.len() as u32, columns: self.columns.each_ref().map(selected) }
    }

    /// The words of a particle's row in a checkpoint of this scene, in order.
    pub fn saved_words(&self) -> Vec<SavedWord> {
        let mut words = Vec::new();
        for attribute in SAVED {
            for repeat in 0..attribute.repeats(&self.switches) {
                let places = attribute.places(&self.switches).iter();
                words.extend(places.map(|&place| SavedWord { scalar: attribute.scalar, place, repeat }));
            }
        }
        words
    }

    pub fn saved_word(&self, word: SavedWord, i: u32) -> u32 {
        self.word(word.place, word.repeat, i)
    }

    pub fn set_saved_word(&mut self, word: SavedWord, i: u32, bits: u32) {
        self.set_word(word.place, word.repeat, i, bits);
    }

    /// What a checkpoint holds of the particles. Every other word is 0.
    pub fn select_saved(&self) -> Self {
        let mut selected = Self::new(self.switches, self.count);
        for word in self.saved_words() {
            for i in 0..self.count {
                selected.set_saved_word(word, i, self.saved_word(word, i));
            }
        }
        selected
    }

    #[inline]
    fn word(&self, place: WordPlace, repeat: u32, i: u32) -> u32 {
        place.map_or(0, |(column, word)| self.record(column, repeat, i)[word])
    }

    #[inline]
    fn set_word(&mut self, place: WordPlace, repeat: u32, i: u32, bits: u32) {
        if let Some((column, word)) = place {
            self.record_mut(column, repeat, i)[word] = bits;
        }
    }

    fn offset(&self, repeat: u32, i: u32) -> usize {
        debug_assert!(i < self.count);
        repeat as usize * self.count as usize + i as usize
    }
}
