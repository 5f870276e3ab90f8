//! The JSON Schema of a scene file, which editors, error messages and the scene reference share.

use std::sync::LazyLock;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use crate::scene::spec::SceneSpec;

pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(tidy));
    settings.into_generator().into_root_schema_for::<SceneSpec>().to_value()
});

fn tidy(schema: &mut Schema) {
    // An editor would fill in a section's default, which is a heap of nulls.
    if schema.get("default").is_some_and(|default| default.is_object() || default.is_null()) {
        schema.remove("default");
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    }
}
