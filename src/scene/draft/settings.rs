//! `--set PATH=VALUE`.

use serde_json::{Map, Value};

use super::source::{self, MAX_DEPTH};
use crate::scene::advice::advise;
use crate::text::excerpt;

#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    path: String,
    value: Value,
}

/// JSON, or else the text itself, so that words need no quotes.
pub fn parse_value(text: &str) -> Result<Value, String> {
    let text = text.trim();
    match source::parse(text) {
        Err(why) if text.starts_with(['[', '{', '"']) => Err(format!("the value is not JSON: {why}")),
        parsed => Ok(parsed.unwrap_or_else(|_| text.into())),
    }
}

impl Setting {
    pub fn parse(text: &str) -> Result<Self, String> {
        const FORM: &str = "write it as PATH=VALUE, such as materials.sand.friction=0.3";
        let (path, value) = text.split_once('=').ok_or(FORM)?;
        let path = path.trim();
        if path.split('.').any(str::is_empty) || value.trim().is_empty() {
            return Err(FORM.to_owned());
        }
        Self::new(path, parse_value(value)?)
    }

    pub fn new(path: &str, value: Value) -> Result<Self, String> {
        if path.split('.').any(str::is_empty) {
            return Err("is not a path. Write its keys with one dot between, as in materials.sand.friction".to_owned());
        }
        if path.split('.').count() > MAX_DEPTH {
            return Err(format!("the path has more keys than the limit of {MAX_DEPTH}"));
        }
        Ok(Self { path: path.to_owned(), value })
    }

    /// Writes the value, adding the keys that are missing, or removes the key if the value is null. Gives the keys
    /// from the top down, with list items by index.
    pub fn apply(self, document: &mut Value) -> Result<Vec<String>, String> {
        let mut node = document;
        let mut rest = self.path.as_str();
        let mut keys = Vec::new();
        while !rest.is_empty() {
            let parent = self.path[..self.path.len() - rest.len()].trim_end_matches('.');
            if node.is_null() {
                if first_key(rest).parse::<usize>().is_ok() {
                    return Err(format!("the scene has no list {parent}. Set all of it, as in {parent}=[…]"));
                }
                *node = Map::new().into();
            }
            node = match node {
                Value::Object(map) => {
                    let key = longest_match(map.keys().map(String::as_str), rest).unwrap_or(first_key(rest));
                    rest = after(rest, key);
                    keys.push(key.to_owned());
                    if rest.is_empty() && self.value.is_null() {
                        map.shift_remove(key);
                        return Ok(keys);
                    }
                    map.entry(key).or_insert(Value::Null)
                }
                Value::Array(items) => {
                    let (index, key) = find_item(items, rest).map_err(|why| format!("{parent} {why}"))?;
                    rest = after(rest, key);
                    keys.push(index.to_string());
                    &mut items[index]
                }
                other => {
                    let value = excerpt(&other.to_string());
                    let key = first_key(rest);
                    return Err(format!("{parent} is {value}, which has no part \"{key}\". Set all of it"));
                }
            };
        }
        *node = self.value;
        Ok(keys)
    }
}

fn first_key(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

fn after<'a>(path: &'a str, key: &str) -> &'a str {
    path[key.len()..].trim_start_matches('.')
}

/// The start of `path` that is one of `names`, which may hold dots themselves.
fn longest_match<'a, 'b>(names: impl Iterator<Item = &'b str>, path: &'a str) -> Option<&'a str> {
    let starts = |name: &&str| path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    names.filter(starts).map(str::len).max().map(|length| &path[..length])
}

fn name_of(item: &Value) -> Option<&str> {
    item.get("name")?.as_str()
}

/// The index of the item that `path` starts with, and that start. A name wins over an index.
fn find_item<'a>(items: &[Value], path: &'a str) -> Result<(usize, &'a str), String> {
    let names = || items.iter().filter_map(name_of);
    let key = longest_match(names(), path).unwrap_or(first_key(path));
    let index = items.iter().position(|item| name_of(item) == Some(key)).or_else(|| key.parse().ok());
    match index {
        Some(index) if index < items.len() => Ok((index, key)),
        None if let Some(path) = path_to_child(items, key) => {
            Err(format!("has no item called \"{key}\", which is a child. Its path there is {path}"))
        }
        None if names().next().is_some() => Err(format!("has no item called \"{key}\". {}", advise(key, names()))),
        _ => Err(format!("has no item \"{key}\". Its {} items are numbered from 0", items.len())),
    }
}

/// The path from a list of objects to a child with this name, at any depth.
fn path_to_child(objects: &[Value], name: &str) -> Option<String> {
    objects.iter().find_map(|object| {
        let children = object.get("children")?.as_array()?;
        let is_here = children.iter().any(|child| name_of(child) == Some(name));
        let below = if is_here { name.to_owned() } else { path_to_child(children, name)? };
        Some(format!("{}.children.{below}", name_of(object)?))
    })
}

/// Keys as `--set` would take them, with list items by name where they have one of their own.
pub fn path_of(document: &Value, keys: &[String]) -> String {
    let mut node = Some(document);
    let mut parts = Vec::new();
    for key in keys {
        let name = node.and_then(|list| unique_name(list, key));
        parts.push(excerpt(name.unwrap_or(key)));
        node = node.and_then(|node| child(node, key));
    }
    parts.join(".")
}

/// The name of a list's item, if it has one that no other item has.
fn unique_name<'a>(list: &'a Value, index: &str) -> Option<&'a str> {
    let name = name_of(child(list, index)?)?;
    let bearers = list.as_array()?.iter().filter(|item| name_of(item) == Some(name)).count();
    (bearers == 1 && !name.is_empty()).then_some(name)
}

/// The value under a key or an index.
fn child<'a>(node: &'a Value, key: &str) -> Option<&'a Value> {
    match node {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => node.get(key),
    }
}
