//! A GLB file in the making: the lists of its document, and the buffer that holds its numbers.

use std::collections::BTreeMap;
use std::io::{self, Write};

use gltf::Glb;
use gltf::binary::Header;
use serde_json::{Value, json};

// The format takes these codes from OpenGL.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The file's length is a 32-bit number, and this leaves room for its headers.
const MAX_BYTES: usize = u32::MAX as usize - 64;

#[derive(Default)]
pub struct GlbFile {
    /// The format allows no empty list, so each is made by its first entry.
    lists: BTreeMap<&'static str, Vec<Value>>,
    buffer: Vec<u8>,
}

impl GlbFile {
    /// Returns the entry's index in its list.
    pub fn add(&mut self, list: &'static str, entry: Value) -> usize {
        let entries = self.lists.entry(list).or_default();
        entries.push(entry);
        entries.len() - 1
    }

    /// Returns the index of the new accessor, as `add_keys` and `add_triangles` do.
    pub fn add_vertices(&mut self, vectors: &[[f32; 3]]) -> usize {
        self.add_floats(vectors, Some(ARRAY_BUFFER))
    }

    pub fn add_keys<const N: usize>(&mut self, keys: &[[f32; N]]) -> usize {
        self.add_floats(keys, None)
    }

    pub fn add_triangles(&mut self, triangles: &[[u32; 3]]) -> usize {
        let corners = triangles.as_flattened();
        let view = self.add_view(corners.iter().map(|corner| corner.to_le_bytes()), Some(ELEMENT_ARRAY_BUFFER));
        let accessor =
            json!({"bufferView": view, "componentType": UNSIGNED_INT, "count": corners.len(), "type": "SCALAR"});
        self.add("accessors", accessor)
    }

    fn add_floats<const N: usize>(&mut self, items: &[[f32; N]], target: Option<u32>) -> usize {
        // Drivers may differ in the sign of a zero, which adding 0 removes.
        let view = self.add_view(items.as_flattened().iter().map(|number| (number + 0.0).to_le_bytes()), target);
        let extreme = |pick: fn(f32, f32) -> f32| -> Vec<Option<f64>> {
            let of_axis = |axis: usize| items.iter().map(|item| item[axis] + 0.0).reduce(pick).map(f64::from);
            (0..N).map(of_axis).collect()
        };
        let kind = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        let accessor = json!({"bufferView": view, "componentType": FLOAT, "count": items.len(), "type": kind,
            "min": extreme(f32::min), "max": extreme(f32::max)});
        self.add("accessors", accessor)
    }

    fn add_view(&mut self, words: impl Iterator<Item = [u8; 4]>, target: Option<u32>) -> usize {
        let start = self.buffer.len();
        for word in words {
            self.buffer.extend_from_slice(&word);
        }
        let mut view = json!({"buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.add("bufferViews", view)
    }

    pub fn write(mut self, file: &mut dyn Write) -> io::Result<()> {
        if !self.buffer.is_empty() {
            self.add("buffers", json!({"byteLength": self.buffer.len()}));
        }
        let mut document = json!({"asset": {"version": "2.0", "generator": "Scree"}, "scene": 0});
        for (list, entries) in self.lists {
            document[list] = entries.into();
        }
        let json = serde_json::to_vec(&document)?;
        check_size(json.len() + self.buffer.len())?;
        // The crate works out the length.
        let header = Header { magic: *b"glTF", version: 2, length: 0 };
        let bin = (!self.buffer.is_empty()).then_some(self.buffer.into());
        Glb { header, json: json.into(), bin }.to_writer(file).map_err(io::Error::other)
    }
}

pub fn check_size(bytes: usize) -> io::Result<()> {
    if bytes > MAX_BYTES {
        return Err(io::Error::other(
            "it would pass the 4 GiB that a GLB file can hold. Raise `report.every` and `render.every`",
        ));
    }
    Ok(())
}
