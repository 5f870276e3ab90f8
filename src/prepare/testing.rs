//! Prepared scenes for unit tests.

use std::path::Path;

use serde_json::Value;

use super::PreparedScene;
use crate::scene;
use crate::text::damage::assert_refused;

/// Loads and prepares a scene as if it were in `folder`. An error is its message.
pub fn load_in(folder: &Path, scene: Value) -> Result<PreparedScene, String> {
    PreparedScene::new(scene::testing::load_in(folder, scene)?).map_err(|error| error.to_string())
}

#[track_caller]
pub fn load(scene: Value) -> PreparedScene {
    load_in(Path::new(""), scene).unwrap()
}

/// Asserts that some stage refuses a scene with all of `words` in the message, and returns that.
#[track_caller]
pub fn refused(scene: Value, words: &[&str]) -> String {
    assert_refused(load_in(Path::new(""), scene), words)
}
