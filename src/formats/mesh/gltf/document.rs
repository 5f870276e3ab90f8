//! A model's JSON, and the buffers that it names.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::Glb;
use gltf::json::root::Get;
use gltf::json::{Buffer, Index, Root};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::formats::archive::refuse_archive;
use crate::formats::mesh::file::MAX_BYTES;
use crate::text::{self, excerpt};

/// The parts of a document that decide its shape.
const SHAPE_KEYS: [&str; 8] = ["asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"];

/// A model may require extensions whose names start with one of these. All but the last change only how it looks.
const HARMLESS_EXTENSIONS: [&str; 6] =
    ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_", "EXT_lights_", "KHR_mesh_quantization"];

/// This extension is refused even if a model only uses it, since ignoring it would lose all but one copy of a mesh.
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// The magic word, the version and the length.
const GLB_HEADER_BYTES: usize = 12;

pub struct Document<'a> {
    pub root: Root,
    /// The binary chunk of a GLB file.
    chunk: Option<Cow<'a, [u8]>>,
}

/// Reads each buffer when it is first needed.
pub struct Buffers<'a> {
    document: &'a Document<'a>,
    folder: &'a Path,
    loaded: Vec<OnceCell<Result<Cow<'a, [u8]>, String>>>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        refuse_archive(bytes)?;
        let (json, chunk) = if bytes.starts_with(b"glTF") { split(bytes)? } else { (bytes.into(), None) };
        // Some programs pad the text with zeros.
        let mut json: Value = serde_json::from_str(text::from_bytes(&json).trim_end_matches('\0'))
            .map_err(|error| format!("is no glTF model, or is damaged: {error}. Export it again"))?;
        check_version(&json)?;
        check_extensions(&json)?;
        keep_only_shape(&mut json);
        let root = serde_path_to_error::deserialize(json)
            .map_err(|error| format!("is damaged at {}. Export it again", excerpt(&error.to_string())))?;
        Ok(Self { root, chunk })
    }
}

/// The JSON of a GLB file, and its binary chunk.
type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

fn split(bytes: &[u8]) -> Result<Chunks<'_>, String> {
    let stated = bytes.first_chunk().map(|&[.., a, b, c, d]: &[u8; GLB_HEADER_BYTES]| u32::from_le_bytes([a, b, c, d]));
    let whole = stated.and_then(|length| bytes.get(..length as usize)).filter(|whole| whole.len() >= GLB_HEADER_BYTES);
    let glb = Glb::from_slice(whole.ok_or("is cut short. Export it again")?)
        .map_err(|error| format!("cannot be read: {error}. Export it again, as glTF 2.0"))?;
    Ok((glb.json, glb.bin))
}

fn check_version(json: &Value) -> Result<(), String> {
    match json["asset"]["version"].as_str() {
        Some(version) if version.starts_with("2.") => Ok(()),
        Some(version) => Err(format!("is glTF {}. Export it as glTF 2.0", excerpt(version))),
        None => Err("has no asset.version, so it is no glTF model. Export it as glTF 2.0".to_owned()),
    }
}

fn check_extensions(json: &Value) -> Result<(), String> {
    let listed = |key: &str| json[key].as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_harmless = |name: &str| HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start));
    let required = listed("extensionsRequired").find(|name| !is_harmless(name));
    let Some(name) = required.or(listed("extensionsUsed").find(|&name| name == INSTANCING)) else { return Ok(()) };
    let feature = match name {
        "KHR_draco_mesh_compression" => "Draco compression",
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => "meshopt compression",
        INSTANCING => "GPU instancing",
        _ => "that extension",
    };
    Err(format!("needs the extension {}, which Scree does not read. Export it without {feature}", excerpt(name)))
}

/// Drops the parts that do not decide the shape, so that a fault in them cannot get the model refused.
fn keep_only_shape(json: &mut Value) {
    if let Some(entries) = json.as_object_mut() {
        entries.retain(|key, _| SHAPE_KEYS.contains(&key.as_str()));
    }
    // The format lets a scene be empty, but the crate does not.
    let scenes = json.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    for scene in scenes.filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
}

/// An entry of one of the document's lists. `noun` says which.
pub fn entry<'a, T>(root: &'a Root, index: Index<T>, noun: &str) -> Result<&'a T, String>
where
    Root: Get<T>,
{
    let number = index.value();
    root.get(index).ok_or_else(|| format!("refers to {noun} {number}, which it does not have. Export it again"))
}

/// The file that a buffer's URI names. None if the URI holds the data itself, or is an address on a network.
pub fn file_of(uri: &str, folder: &Path) -> Option<PathBuf> {
    let is_file = !uri.starts_with("data:") && !uri.contains("://");
    is_file.then(|| folder.join(&*percent_decode_str(uri).decode_utf8_lossy()))
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document<'a>, folder: &'a Path) -> Self {
        Self { document, folder, loaded: vec![OnceCell::new(); document.root.buffers.len()] }
    }

    pub fn get(&self, index: Index<Buffer>) -> Result<&[u8], String> {
        let buffer = entry(&self.document.root, index, "buffer")?;
        let loaded = self.loaded[index.value()].get_or_init(|| self.load(buffer));
        loaded.as_deref().map_err(|problem| format!("has no data for buffer {}: {problem}", index.value()))
    }

    fn load(&self, buffer: &Buffer) -> Result<Cow<'a, [u8]>, String> {
        let Some(uri) = &buffer.uri else {
            let chunk = self.document.chunk.as_deref().ok_or("it names no file. Export the model again")?;
            return Ok(chunk.into());
        };
        if let Some(file) = file_of(uri, self.folder) {
            return text::read_bytes(&file, MAX_BYTES).map(Cow::from);
        }
        let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) else {
            return Err(format!("\"{}\" is no file beside the model. Export the model as one .glb", excerpt(uri)));
        };
        let decoded = STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
        decoded.map(Cow::from).map_err(|_| "its Base64 is damaged. Export the model again".to_owned())
    }
}
