//! JSON that reads well in an editor and in a diff.

use std::path::Path;

use serde::Serialize;

use crate::error::Result;
use crate::files;

/// Writes [`readable`] JSON as a whole file.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    files::write_bytes(path, readable(value).as_bytes())
}

pub fn value(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).expect("Scree's maps have strings for keys")
}

/// Indented JSON in which anything that holds no further `{…}`, such as a vector or an event, takes one line.
pub fn readable(value: &impl Serialize) -> String {
    let compact = serde_json::to_string(value).expect("Scree's maps have strings for keys");
    let mut text = String::with_capacity(compact.len() * 5 / 4);
    // For each open bracket, whether its items take a line each.
    let mut spread: Vec<bool> = Vec::new();
    let new_line = |text: &mut String, depth: usize| {
        text.push('\n');
        text.extend(std::iter::repeat_n("  ", depth));
    };
    let mut copied = 0;
    for (at, mark) in punctuation(&compact) {
        text.push_str(&compact[copied..at]);
        copied = at + 1;
        if matches!(mark, b'}' | b']') && spread.pop() == Some(true) {
            new_line(&mut text, spread.len());
        }
        text.push(mark.into());
        if matches!(mark, b'{' | b'[') {
            let is_outermost_object = at == 0 && mark == b'{' && compact != "{}";
            spread.push(is_outermost_object || holds_an_object(&compact[copied..]));
        }
        match mark {
            b'{' | b'[' | b',' if spread.last() == Some(&true) => new_line(&mut text, spread.len()),
            b',' | b':' => text.push(' '),
            _ => {}
        }
    }
    text + &compact[copied..] + "\n"
}

/// Whether a `{` comes before the bracket that closes `inside`.
fn holds_an_object(inside: &str) -> bool {
    let mut depth = 0;
    for (_, mark) in punctuation(inside) {
        match mark {
            b'{' => return true,
            b'[' => depth += 1,
            b']' if depth > 0 => depth -= 1,
            b']' | b'}' => break,
            _ => {}
        }
    }
    false
}

/// The brackets, commas and colons outside strings, with their offsets.
fn punctuation(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quoted = false;
    let mut escaped = false;
    json.bytes().enumerate().filter(move |&(_, byte)| {
        if byte == b'"' && !escaped {
            quoted = !quoted;
        }
        escaped = byte == b'\\' && !escaped;
        !quoted && b"{}[],:".contains(&byte)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::readable;

    #[test]
    fn innermost_objects_take_one_line() {
        let text = readable(&json!({"a": [1, 2], "events": [{"b": [[3], 4]}, {}], "none": []}));
        let wanted = "{\n  \"a\": [1, 2],\n  \"events\": [\n    {\"b\": [[3], 4]},\n    {}\n  ],\n  \"none\": []\n}\n";
        assert_eq!(text, wanted);
    }

    #[test]
    fn punctuation_in_names_stays_as_it_is() {
        let value = json!({"a{,:\"]\\": {"é\\\"{": ["}", "\\"]}});
        assert_eq!(serde_json::from_str::<Value>(&readable(&value)).unwrap(), value);
    }
}
