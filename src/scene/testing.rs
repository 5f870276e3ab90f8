//! Scenes for unit tests.

use std::path::Path;

use serde_json::Value;

use super::Scene;
use crate::text::damage::assert_refused;

/// Loads a scene as if it were in `folder`. An error is its message.
pub fn load_in(folder: &Path, mut scene: Value) -> Result<Scene, String> {
    scene["version"] = 1.into();
    Scene::from_text(&scene.to_string(), &folder.join("scene.json"), &[]).map_err(|error| error.to_string())
}

#[track_caller]
pub fn load(scene: Value) -> Scene {
    load_in(Path::new(""), scene).unwrap()
}

/// Asserts that a scene is refused with all of `words` in the message, and returns that.
#[track_caller]
pub fn refused(scene: Value, words: &[&str]) -> String {
    assert_refused(load_in(Path::new(""), scene), words)
}
