//! A scene's text: JSON with comments and trailing commas.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::{Map, Value};

use crate::text::excerpt;

pub const MAX_DEPTH: usize = 100;
const MAX_VALUES: usize = 10_000_000;

/// The document. Whole numbers become integers, so that 20.0 serves as a count. An error starts with the line.
pub fn parse(text: &str) -> Result<Value, String> {
    // Every value but the outermost follows one of these marks, so counting them spares building too large a tree.
    let most_values = text.bytes().filter(|byte| b",[{".contains(byte)).count();
    if most_values > MAX_VALUES {
        return Err(format!(
            "line 1: the scene holds more values than the limit of {MAX_VALUES}. \
             Move heights and particles into files of their own"
        ));
    }
    match tree(text).map_err(|error| explain_syntax(text, &error))? {
        Some(root) => convert(text, &root, 0),
        None => Err("line 1: the file is empty. `scree init` writes a scene to start from".to_owned()),
    }
}

/// The line of the deepest of `keys` that the text holds, and how many of them it holds.
pub fn locate(text: &str, keys: &[String]) -> (usize, usize) {
    let Ok(Some(root)) = tree(text) else { return (1, 0) };
    let mut node = &root;
    let mut start = root.start();
    let mut found = 0;
    for key in keys {
        let child = match node {
            ast::Value::Object(object) => object.get(key).map(|entry| (&entry.value, entry.start())),
            ast::Value::Array(list) => {
                key.parse().ok().and_then(|index: usize| list.elements.get(index)).map(|item| (item, item.start()))
            }
            _ => None,
        };
        let Some(child) = child else { break };
        (node, start) = child;
        found += 1;
    }
    (line_at(text, start), found)
}

fn tree(text: &str) -> Result<Option<ast::Value<'_>>, ParseError> {
    // A missing comma may be a slip in a number, as in [1 000, 2].
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_hexadecimal_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    };
    Ok(parse_to_ast(text, &CollectOptions::default(), &options)?.value)
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

fn too_deep() -> String {
    format!("lists and objects are nested deeper than the limit of {MAX_DEPTH}")
}

fn explain_syntax(text: &str, error: &ParseError) -> String {
    let rest = text.get(error.range().start..).unwrap_or_default();
    let near = excerpt(rest.lines().next().unwrap_or_default().trim());
    let advice = match error.kind() {
        ParseErrorKind::NestingDepthExceeded => return format!("line {}: {}", error.line_display(), too_deep()),
        _ if rest.starts_with(['“', '”', '„', '‘', '’']) => "Use straight quotes",
        _ if rest.starts_with('#') => "Start a comment with //",
        ParseErrorKind::String(_) => "Close each string on its line, and write paths with / or \\\\",
        ParseErrorKind::UnexpectedWord => "Put text in double quotes, and write true, false and null in lower case",
        ParseErrorKind::UnterminatedArray | ParseErrorKind::UnterminatedObject => {
            "Close its bracket, or see whether the file was cut short"
        }
        _ => "Check the commas, quotes and brackets there, and that numbers have decimal points",
    };
    let what = error.kind().to_string().to_lowercase();
    format!("line {}, column {}: {what} at `{near}`. {advice}", error.line_display(), error.column_display())
}

fn convert(text: &str, node: &ast::Value, depth: usize) -> Result<Value, String> {
    let refuse = |offset, why: String| format!("line {}: {why}", line_at(text, offset));
    if depth > MAX_DEPTH {
        return Err(refuse(node.start(), too_deep()));
    }
    Ok(match node {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(boolean) => boolean.value.into(),
        ast::Value::StringLit(string) => string.value.as_ref().into(),
        ast::Value::NumberLit(literal) => number(literal.value)
            .ok_or_else(|| refuse(node.start(), format!("the number {} is too large", excerpt(literal.value))))?,
        ast::Value::Array(list) => {
            list.elements.iter().map(|item| convert(text, item, depth + 1)).collect::<Result<_, _>>()?
        }
        ast::Value::Object(object) => {
            let mut map = Map::new();
            for entry in &object.properties {
                let key = entry.name.as_str();
                if map.insert(key.to_owned(), convert(text, &entry.value, depth + 1)?).is_some() {
                    let first = line_at(text, object.get(key).unwrap_or(entry).start());
                    let key = excerpt(key);
                    let why = format!("duplicate key \"{key}\", first given on line {first}. Remove one");
                    return Err(refuse(entry.start(), why));
                }
            }
            map.into()
        }
    })
}

fn number(literal: &str) -> Option<Value> {
    if let Ok(whole) = literal.parse::<u64>() {
        return Some(whole.into());
    }
    let value = literal.parse::<f64>().ok().filter(|value| value.is_finite())?;
    let is_whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
    Some(if is_whole { (value as i64).into() } else { value.into() })
}
