//! PLY, binary and ASCII: the places of its vertices, and its faces. Every other property is passed over.
//!
//! The ply-rs-bw crate reads the header and binary data. Its reader of ASCII data would not do: version 4.0 refuses a
//! normal that is `nan`, numbers such as `.5` and decimal commas, and it rounds to 32 bits.

use glam::DVec3;
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType};

use super::file::{MeshFile, check_triangle_count, check_vertex_count};
use crate::formats::archive::refuse_archive;
use crate::text::{self, Numbers, excerpt};

const AXES: [&str; 3] = ["x", "y", "z"];
const CORNER_LISTS: [&str; 2] = ["vertex_indices", "vertex_index"];
const END_OF_HEADER: &str = "end_header";

/// What Scree takes from one item of any element.
#[derive(Default)]
struct Item {
    position: DVec3,
    corners: Vec<f64>,
}

/// An error completes a sentence that starts with the file's name.
pub fn parse(bytes: Vec<u8>) -> Result<MeshFile, String> {
    refuse_archive(&bytes)?;
    // The header of a file in UTF-16 shows only once the file has been decoded.
    let header_bytes = end_of_header(&bytes).unwrap_or(bytes.len());
    let header = read_header(&text::from_bytes(&bytes[..header_bytes]))?;
    match header.encoding {
        Encoding::Ascii => read_text(&header, &text::from_bytes(&bytes)),
        _ => read_binary(&header, &bytes[header_bytes..]),
    }
}

fn end_of_header(bytes: &[u8]) -> Option<usize> {
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n').scan(0, |end, line| {
        *end += line.len();
        Some((line, *end))
    });
    lines.find(|(line, _)| line.trim_ascii() == END_OF_HEADER.as_bytes()).map(|(_, end)| end)
}

fn read_header(text: &str) -> Result<Header, String> {
    // The crate takes no empty or indented line.
    let lines = || text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    if lines().next().is_none_or(|(line, _)| line != "ply") {
        return Err("does not start with \"ply\", so it is no PLY file. Export it again".to_owned());
    }
    let last = lines().position(|(line, _)| line == END_OF_HEADER);
    let last = last.ok_or("has no \"end_header\", so it seems cut short. Export it again")?;
    let tidy: String = lines().take(last + 1).flat_map(|(line, _)| [line, "\n"]).collect();
    // A program that writes decimal commas may write one in the format's version too.
    let tidy = tidy.replace(" 1,0\n", " 1.0\n");
    let header = Parser::<Item>::new().read_ply_header(&mut tidy.as_bytes()).map_err(|error| {
        match error.line().and_then(|line| lines().nth(line.checked_sub(1)?)) {
            Some((line, number)) => {
                format!("line {number}: \"{}\" does not belong here in a PLY header", excerpt(line))
            }
            None => "has no \"format\" line in its header. Export it again".to_owned(),
        }
    })?;
    check_elements(&header).map(|()| header)
}

fn check_elements(header: &Header) -> Result<(), String> {
    let has = |element: &ElementDef, name: &str, is_list: bool| {
        let property = element.properties.get(name);
        property.is_some_and(|property| matches!(property.data_type, PropertyType::List(..)) == is_list)
    };
    let vertices = header.elements.get("vertex").filter(|vertices| AXES.iter().all(|axis| has(vertices, axis, false)));
    check_vertex_count(vertices.ok_or("has no element \"vertex\" with x, y and z. Export it again")?.count)?;
    for element in header.elements.values().filter(|element| element.count > 0) {
        match element.name.as_str() {
            "face" if !CORNER_LISTS.iter().any(|name| has(element, name, true)) => {
                return Err("has faces without a list \"vertex_indices\". Export it again".to_owned());
            }
            "face" => check_triangle_count(element.count)?,
            "tristrips" => return Err("holds triangle strips. Export it with faces".to_owned()),
            name if element.properties.is_empty() => {
                return Err(format!("has an element \"{}\" without properties. Export it again", excerpt(name)));
            }
            _ => {}
        }
    }
    Ok(())
}

fn read_binary(header: &Header, mut data: &[u8]) -> Result<MeshFile, String> {
    let parser = Parser::<Item>::new();
    let mesh = gather(header, |element, number| {
        let item = match header.encoding {
            Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut data, element),
            _ => parser.read_little_endian_element(&mut data, element),
        };
        item.map_err(|_| cut_short(element, number))
    })?;
    if !data.trim_ascii().iter().all(|&byte| byte == 0) {
        return Err("holds more data than its header says. Export it again".to_owned());
    }
    Ok(mesh)
}

fn read_text(header: &Header, text: &str) -> Result<MeshFile, String> {
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    let mut lines = lines.skip_while(|&(line, _)| line != END_OF_HEADER).skip(1);
    let mut numbers = Numbers::default();
    let mesh = gather(header, |element, number| {
        let (words, line) = lines.next().ok_or_else(|| cut_short(element, number))?;
        Item::of_line(words, element, |word| numbers.read(word, line)).map_err(|why| format!("line {line}: {why}"))
    })?;
    numbers.finish()?;
    match lines.next() {
        Some((_, line)) => Err(format!("line {line}: there is more than the header says. Export it again")),
        None => Ok(mesh),
    }
}

fn cut_short(element: &ElementDef, number: usize) -> String {
    let name = excerpt(&element.name);
    format!("is cut short or damaged at {name} {number} of {}. Export it again", element.count)
}

/// Takes every item that the header announces from `read`, which is told its number from 1.
fn gather(
    header: &Header,
    mut read: impl FnMut(&ElementDef, usize) -> Result<Item, String>,
) -> Result<MeshFile, String> {
    let mut mesh = MeshFile::default();
    // The faces may come before their vertices.
    let mut faces = Vec::new();
    for element in header.elements.values() {
        for number in 1..=element.count {
            let item = read(element, number)?;
            match element.name.as_str() {
                "vertex" if item.position.as_vec3().is_finite() => mesh.vertices.push(item.position),
                "vertex" => return Err(format!("vertex {number}: its place is not a finite number. Export it again")),
                "face" => faces.push(item.corners),
                _ => {}
            }
        }
    }
    let count = mesh.vertices.len();
    for (face, number) in faces.into_iter().zip(1..) {
        if let Some(stray) = face.iter().find(|&index| index.fract() != 0.0 || !(0.0..count as f64).contains(index)) {
            return Err(format!("face {number}: {stray} names no vertex. The file has {count}, counted from 0"));
        }
        let corners: Vec<u32> = face.into_iter().map(|index| index as u32).collect();
        mesh.add_face(&corners, format_args!("face {number}"))?;
    }
    Ok(mesh)
}

impl Item {
    fn of_line(line: &str, element: &ElementDef, mut read: impl FnMut(&str) -> Option<f64>) -> Result<Self, String> {
        let mut item = Self::default();
        let mut words = line.split_whitespace();
        for (name, property) in &element.properties {
            let mut next = || words.next().ok_or_else(|| format!("it ends before its {}", excerpt(name)));
            let mut number = |word: &str| read(word).ok_or_else(|| format!("\"{}\" is not a number", excerpt(word)));
            let word = next()?;
            if matches!(property.data_type, PropertyType::List(..)) {
                for _ in 0..number(word)? as usize {
                    let word = next()?;
                    if CORNER_LISTS.contains(&name.as_str()) {
                        item.corners.push(number(word)?);
                    }
                }
            } else if let Some(axis) = AXES.iter().position(|axis| axis == name) {
                item.position[axis] = number(word)?;
            }
        }
        match words.next() {
            Some(_) => Err(format!("it has more numbers than the header gives a {}", excerpt(&element.name))),
            None => Ok(item),
        }
    }
}

impl PropertyAccess for Item {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        if let Some(axis) = AXES.iter().position(|&axis| axis == name) {
            self.position[axis] = scalar(&property);
        } else if CORNER_LISTS.contains(&name) {
            self.corners = list(property);
        }
        PropertyAccessResult::Set
    }
}

fn scalar(property: &Property) -> f64 {
    match *property {
        Property::Char(number) => number.into(),
        Property::UChar(number) => number.into(),
        Property::Short(number) => number.into(),
        Property::UShort(number) => number.into(),
        Property::Int(number) => number.into(),
        Property::UInt(number) => number.into(),
        Property::Float(number) => number.into(),
        Property::Double(number) => number,
        _ => f64::NAN,
    }
}

fn list(property: Property) -> Vec<f64> {
    fn widened(numbers: Vec<impl Into<f64>>) -> Vec<f64> {
        numbers.into_iter().map(Into::into).collect()
    }
    match property {
        Property::ListChar(numbers) => widened(numbers),
        Property::ListUChar(numbers) => widened(numbers),
        Property::ListShort(numbers) => widened(numbers),
        Property::ListUShort(numbers) => widened(numbers),
        Property::ListInt(numbers) => widened(numbers),
        Property::ListUInt(numbers) => widened(numbers),
        Property::ListFloat(numbers) => widened(numbers),
        Property::ListDouble(numbers) => numbers,
        _ => Vec::new(),
    }
}
