//! Turning serde's refusal into the key at fault and its mend.
//!
//! serde loses its place inside enums, and speaks of Rust's types. So the part that it refused is walked again beside
//! the schema, which knows every form that a value may take.

use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use crate::scene::advice::{advise, nearest};
use crate::scene::draft::parse_json;
use crate::scene::fault::{Checked, Fault, Within};
use crate::text::excerpt;

pub fn diagnose(schema: &Value, document: &Value, error: &serde_path_to_error::Error<serde_json::Error>) -> Fault {
    let keys: Vec<String> = (error.path().iter())
        .map_while(|segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(key.clone()),
            Segment::Unknown => None,
        })
        .collect();
    let found = Walker { root: schema }.check(schema, document, &keys).err();
    found.unwrap_or_else(|| Fault { keys, message: error.inner().to_string() })
}

/// Refuses what serde lets through and the schema does not, such as a list in place of an object.
pub fn validate(schema: &Value, document: &Value) -> Checked<()> {
    Walker { root: schema }.check(schema, document, &[])
}

/// A value as a message quotes it.
pub fn show(value: &Value) -> String {
    match value {
        Value::Object(_) => "an object".to_owned(),
        _ => excerpt(&value.to_string()),
    }
}

struct Walker<'a> {
    root: &'a Value,
}

impl<'a> Walker<'a> {
    /// The first fault that lies along `route` or below its end.
    fn check(&self, schema: &'a Value, value: &Value, route: &[String]) -> Checked<()> {
        let mut forms = Vec::new();
        self.gather_forms(schema, &mut forms);
        self.check_forms(&forms, value, route)
    }

    fn check_forms(&self, forms: &[&'a Value], value: &Value, route: &[String]) -> Checked<()> {
        let fitting: Vec<&Value> = forms.iter().copied().filter(|form| fits(form, value)).collect();
        if fitting.is_empty() {
            return Err(Fault::new(explain_misfit(forms, value)));
        }
        let mut faults = Vec::new();
        for form in narrow_by_tag(fitting, value)? {
            match self.check_parts(form, value, route) {
                Ok(()) => return Ok(()),
                Err(fault) => faults.push((shared_keys(form, value), fault)),
            }
        }
        // The form that was meant is the one that the value resembles most.
        let likeliest = faults.into_iter().rev().max_by_key(|(shared, fault)| (*shared, fault.keys.len()));
        likeliest.map_or(Ok(()), |(_, fault)| Err(fault))
    }

    /// The plain schemas that references and choices lead to.
    fn gather_forms(&self, schema: &'a Value, forms: &mut Vec<&'a Value>) {
        let target = schema["$ref"].as_str().and_then(|target| self.root.pointer(target.trim_start_matches('#')));
        let choices = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
        match (target, choices) {
            _ if schema.get("properties").is_some() => forms.push(schema),
            (Some(target), _) => self.gather_forms(target, forms),
            (_, Some(choices)) => choices.iter().for_each(|choice| self.gather_forms(choice, forms)),
            _ => forms.push(schema),
        }
    }

    fn check_parts(&self, form: &'a Value, value: &Value, route: &[String]) -> Checked<()> {
        match value {
            Value::Array(items) => self.check_items(form, items, route),
            Value::Object(entries) => self.check_entries(form, entries, route),
            _ => Ok(()),
        }
    }

    fn check_items(&self, form: &'a Value, items: &[Value], route: &[String]) -> Checked<()> {
        let onward = route.get(1..).unwrap_or_default();
        let mut forms = Vec::new();
        self.gather_forms(&form["items"], &mut forms);
        // Lists of heights and positions can be long, so plain numbers take a short cut.
        let takes_numbers = forms.iter().any(|form| is_any_number(form));
        for (index, item) in items.iter().enumerate() {
            if route.first().is_some_and(|next| *next != index.to_string()) {
                continue;
            }
            match form["prefixItems"].get(index) {
                Some(schema) => self.check(schema, item, onward).within(index)?,
                None if takes_numbers && item.is_number() => {}
                None => self.check_forms(&forms, item, onward).within(index)?,
            }
        }
        Ok(())
    }

    fn check_entries(&self, form: &'a Value, entries: &Map<String, Value>, route: &[String]) -> Checked<()> {
        let onward = route.get(1..).unwrap_or_default();
        for (key, entry) in entries {
            if route.first().is_some_and(|next| next != key) {
                continue;
            }
            match form["properties"].get(key).unwrap_or(&form["additionalProperties"]) {
                Value::Bool(false) => return Err(Fault::at(key, format!("unknown key. {}", advise(key, keys(form))))),
                schema => self.check(schema, entry, onward).within(key)?,
            }
        }
        if route.is_empty()
            && let Some(key) = strings(&form["required"]).find(|key| !entries.contains_key(*key))
        {
            return Err(Fault::at(key, "is missing. Add it"));
        }
        Ok(())
    }
}

/// The texts of a schema's value that is one text or a list of them.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}

fn keys(form: &Value) -> impl Iterator<Item = &str> {
    form["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str())
}

fn shared_keys(form: &Value, value: &Value) -> usize {
    keys(form).filter(|key| value.get(key).is_some()).count()
}

/// The only values that a form allows; none if it is not that kind of form.
fn choices(form: &Value) -> impl Iterator<Item = &Value> {
    form["enum"].as_array().into_iter().flatten().chain(form.get("const"))
}

/// Whether the value itself has this form, whatever its parts are.
fn fits(form: &Value, value: &Value) -> bool {
    let is_kind = |kind: &str| match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || (kind == "integer" && !number.is_f64()),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    };
    let within = |amount: f64, low: &str, high: &str| {
        form[low].as_f64().is_none_or(|low| amount >= low) && form[high].as_f64().is_none_or(|high| amount <= high)
    };
    let has_kind = form.get("type").is_none() || strings(&form["type"]).any(is_kind);
    let is_allowed = || choices(form).next().is_none() || choices(form).any(|choice| choice == value);
    let has_length = || value.as_array().is_none_or(|items| within(items.len() as f64, "minItems", "maxItems"));
    let is_in_range =
        || value.as_f64().is_none_or(|number| within(number, "minimum", "maximum") && number <= largest(form));
    has_kind && is_allowed() && has_length() && is_in_range()
}

fn is_any_number(form: &Value) -> bool {
    [f64::MIN, 0.5, f64::MAX].into_iter().all(|number| fits(form, &number.into()))
}

fn largest(form: &Value) -> f64 {
    if form["format"] == "uint32" { u32::MAX.into() } else { f64::INFINITY }
}

/// Of forms that one key tells apart, as `type` does shapes, the one that the value names.
fn narrow_by_tag<'a>(forms: Vec<&'a Value>, value: &Value) -> Checked<Vec<&'a Value>> {
    let is_tag = |key: &&str| forms.iter().all(|form| choices(&form["properties"][key]).next().is_some());
    if forms.len() == 1 {
        return Ok(forms);
    }
    let Some(tag) = keys(forms[0]).find(is_tag) else { return Ok(forms) };
    let tags: Vec<&Value> = forms.iter().map(|form| &form["properties"][tag]).collect();
    let Some(given) = value.get(tag) else {
        return Err(Fault::at(tag, format!("is missing. Add it as {}", describe_all(&tags))));
    };
    let named: Vec<&Value> = forms.iter().copied().filter(|form| fits(&form["properties"][tag], given)).collect();
    if named.is_empty() { Err(Fault::at(tag, explain_misfit(&tags, given))) } else { Ok(named) }
}

fn explain_misfit(forms: &[&Value], value: &Value) -> String {
    let mut message = format!("is {}, but must be {}", show(value), describe_all(forms));
    if let Some(text) = value.as_str() {
        let words = forms.iter().flat_map(|form| choices(form)).filter_map(Value::as_str);
        let unquoted = parse_json(text).ok().filter(|inner| forms.iter().any(|form| fits(form, inner)));
        match nearest(text, words) {
            Some(word) => message += &format!(". Did you mean \"{word}\"?"),
            None if unquoted.is_some() => message += ". Remove the quotes",
            None => {}
        }
    }
    message
}

fn describe_all(forms: &[&Value]) -> String {
    let mut all: Vec<String> = Vec::new();
    for description in forms.iter().flat_map(|form| describe(form)) {
        if !all.contains(&description) {
            all.push(description);
        }
    }
    match all.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => all.concat(),
    }
}

fn describe(form: &Value) -> Vec<String> {
    if choices(form).next().is_some() {
        return choices(form).filter(|choice| !choice.is_null()).map(Value::to_string).collect();
    }
    let high = form["maximum"].as_f64().unwrap_or(largest(form));
    let range = match form["minimum"].as_f64() {
        Some(low) if high.is_finite() => format!(" from {low} to {high}"),
        Some(low) => format!(" from {low} up"),
        None => String::new(),
    };
    let kind = |kind| match (kind, form["minItems"].as_u64(), form["maxItems"].as_u64()) {
        ("boolean", ..) => Some("true or false".to_owned()),
        ("integer", ..) => Some(format!("a whole number{range}")),
        ("number", ..) => Some(format!("a number{range}")),
        ("string", ..) => Some("text in quotes".to_owned()),
        ("array", Some(low), Some(high)) if low == high => Some(format!("a list of {low} values")),
        ("array", Some(low), Some(high)) => Some(format!("a list of {low} to {high} values")),
        ("array", ..) => Some("a list".to_owned()),
        ("object", ..) => Some("an object in braces".to_owned()),
        _ => None,
    };
    strings(&form["type"]).filter_map(kind).collect()
}
