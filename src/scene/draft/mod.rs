//! A scene's document, before it is checked.

mod document;
mod fingerprint;
mod input_digests;
mod settings;
mod source;

pub use document::{AppliedSetting, Draft};
pub use input_digests::InputDigests;
pub use settings::{Setting, parse_value, path_of};
pub use source::parse as parse_json;
