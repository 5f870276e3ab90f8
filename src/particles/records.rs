//! Columns of particles on the host, in the form that the device holds them.

use std::slice;

use bytemuck::Pod;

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

    pub fn column_mut(&mut self, column: DeviceColumn) -> &mut [Record] {
        let records = &mut self.columns[column as usize];
        if records.is_empty() {
            *records = vec![[0; 4]; column.width(&self.switches) as usize * self.count as usize];
        }
        records
    }

    /// The record numbered `repeat` among those that particle `i` has in a column.
    pub fn record(&self, column: DeviceColumn, repeat: u32, i: u32) -> Record {
        self.column(column)[self.offset(repeat, i)]
    }

    pub fn record_mut(&mut self, column: DeviceColumn, repeat: u32, i: u32) -> &mut Record {
        let offset = self.offset(repeat, i);
        &mut self.column_mut(column)[offset]
    }

    #[inline]
    pub fn get<T: Pod>(&self, attribute: Attribute<T>, i: u32) -> T {
        self.get_repeat(attribute, 0, i)
    }

    /// The same for a column in which each particle has several records.
    #[inline]
    pub fn get_repeat<T: Pod>(&self, attribute: Attribute<T>, repeat: u32, i: u32) -> T {
        let mut value = T::zeroed();
        let words: &mut [u32] = bytemuck::cast_slice_mut(slice::from_mut(&mut value));
        for (word, &place) in words.iter_mut().zip(attribute.words.places(&self.switches)) {
            *word = self.word(place, repeat, i);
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

    /// Sets an attribute of every particle.
    pub fn set_all<T: Pod>(&mut self, attribute: Attribute<T>, values: impl ExactSizeIterator<Item = T>) {
        debug_assert_eq!(values.len(), self.count as usize);
        for (value, i) in values.zip(0..) {
            self.set(attribute, i, value);
        }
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

    /// What a checkpoint holds of the particles at these indices, in their order. Every other word is 0.
    pub fn select_saved(&self, indices: &[u32]) -> Self {
        let mut selected = Self::new(self.switches, indices.len() as u32);
        let words = self.saved_words();
        for (&old, new) in indices.iter().zip(0..) {
            for &word in &words {
                selected.set_saved_word(word, new, self.saved_word(word, old));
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
