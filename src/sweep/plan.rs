//! The members of a sweep: every combination of the values that it varies.

use std::collections::BTreeSet;

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::range;
use crate::scene::parse_value;

/// The path that `--seeds` varies.
pub const SEED: &str = "seed";
pub const MAX_MEMBERS: usize = 100_000;
/// A member's name is at most this many characters that spell out its values, and then a hash of this many bits.
const MAX_READABLE_CHARS: usize = 80;
const NAME_HASH_BITS: u32 = 40;

/// One path, and the values that it takes.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    pub path: String,
    pub values: Vec<Value>,
}

/// One run of a sweep.
#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    /// The name of its folder. That depends on its values alone, so a sweep over more values finds the earlier runs.
    pub name: String,
    /// Each varied path, with its value.
    pub values: Vec<(String, Value)>,
}

impl Parameter {
    /// `PATH=LIST`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (path, list) = text.split_once('=').ok_or("write it as PATH=A,B,C, such as dt=0.01,0.02")?;
        Self::of(path.trim(), list)
    }

    /// A list of seeds.
    pub fn seeds(list: &str) -> Result<Self, String> {
        let parameter = Self::of(SEED, list)?;
        match parameter.values.iter().find(|seed| !seed.is_u64()) {
            Some(seed) => Err(format!("{seed} is no seed. Write whole numbers and ranges, such as 1..20")),
            None => Ok(parameter),
        }
    }

    fn of(path: &str, list: &str) -> Result<Self, String> {
        let mut values = Vec::new();
        for item in split_list(list) {
            match item {
                "" => return Err("a value is empty. Put one comma between values".to_owned()),
                _ if range::is_range(item) => values.extend(range::values(item)?.take(MAX_MEMBERS + 1)),
                _ => values.push(parse_value(item)?),
            }
            if values.len() > MAX_MEMBERS {
                return Err(too_many());
            }
        }
        Ok(Self { path: path.to_owned(), values })
    }
}

fn too_many() -> String {
    format!("the sweep has more members than the limit of {MAX_MEMBERS}. Split it")
}

/// Splits at the commas that lie outside brackets and quotes.
fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let mut quoted = false;
    let mut escaped = false;
    let separates = move |c| {
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        match c {
            '[' | '{' if !quoted => depth += 1,
            ']' | '}' if !quoted => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && !quoted
    };
    list.split(separates).map(str::trim)
}

/// Every combination, with the last parameter changing fastest and the seeds faster still.
/// With `zip`, the parameters change together.
pub fn members(parameters: &[Parameter], zip: bool, seeds: Option<&Parameter>) -> Result<Vec<Member>, String> {
    let mut paths = BTreeSet::new();
    if let Some(twice) = parameters.iter().chain(seeds).find(|parameter| !paths.insert(&parameter.path)) {
        return Err(format!("{} is varied twice. Put its values in one list", twice.path));
    }
    // The parameters of one group change together, and each group multiplies the rows by its number of values.
    let together = if zip { parameters.len().max(1) } else { 1 };
    let mut rows = vec![Vec::new()];
    for group in parameters.chunks(together).chain(seeds.map(std::slice::from_ref)) {
        let length = group[0].values.len();
        if let Some(other) = group.iter().find(|parameter| parameter.values.len() != length) {
            return Err(format!("--zip needs lists of one length, but {} and {} differ", group[0].path, other.path));
        }
        if rows.len() * length > MAX_MEMBERS {
            return Err(too_many());
        }
        let extend = |row: &Vec<_>, at: usize| {
            row.iter()
                .cloned()
                .chain(group.iter().map(|parameter| (parameter.path.clone(), parameter.values[at].clone())))
                .collect()
        };
        rows = rows.iter().flat_map(|row| (0..length).map(move |at| extend(row, at))).collect();
    }
    let members: Vec<Member> = rows.into_iter().map(Member::new).collect();
    let mut names = BTreeSet::new();
    match members.iter().find(|member| !names.insert(&member.name)) {
        Some(twin) => Err(format!("{} comes up twice. Remove the repeated value", twin.settings().join(" "))),
        None => Ok(members),
    }
}

impl Member {
    fn new(values: Vec<(String, Value)>) -> Self {
        let label = |(path, value): &(String, Value)| {
            let key = path.rsplit('.').find(|key| key.parse::<usize>().is_err()).unwrap_or(path);
            format!("{key}-{}_", value.to_string().trim_matches(['"', '[', ']']))
        };
        let safe = |c: char| if c.is_ascii_alphanumeric() || "-_.".contains(c) { c } else { '_' };
        let readable: String =
            values.iter().map(label).collect::<String>().chars().map(safe).take(MAX_READABLE_CHARS).collect();
        let member = Self { name: String::new(), values };
        // The hash tells apart what the readable part has cut or replaced.
        let hash = xxh3_64(member.settings().join("\n").as_bytes()) >> (u64::BITS - NAME_HASH_BITS);
        Self { name: format!("{}{hash:010x}", readable.trim_start_matches(['-', '.'])), ..member }
    }

    /// Its values as `PATH=VALUE`.
    pub fn settings(&self) -> Vec<String> {
        self.values.iter().map(|(path, value)| format!("{path}={value}")).collect()
    }
}
