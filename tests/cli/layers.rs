//! Modules depend one way, as the table in docs/architecture.md has it, and so do files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::imports::Imports;
use crate::support::{Lab, ROOT, files_under};

/// Each module's row, from the top.
fn rows() -> BTreeMap<String, usize> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let table =
        page.lines().skip_while(|line| !line.starts_with("| Modules")).skip(2).take_while(|line| line.starts_with('|'));
    let names = |line: &str| {
        line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>()
    };
    table.enumerate().flat_map(|(row, line)| names(line).into_iter().map(move |name| (name, row))).collect()
}

/// Each source file with its top-level module and its text.
fn sources() -> Vec<(PathBuf, String, String)> {
    let src = Path::new(ROOT).join("src");
    let describe = |path: PathBuf| {
        let top = Path::new(path.strip_prefix(&src).unwrap().iter().next().unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned();
        let text = fs::read_to_string(&path).unwrap();
        (path, top, text)
    };
    files_under(&src, "rs").into_iter().map(describe).filter(|(_, top, _)| top != "lib" && top != "main").collect()
}

/// The top-level modules that paths from `crate::` lead into.
fn modules_named(text: &str) -> Vec<&str> {
    fn first_word(path: &str) -> &str {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let paths = text.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split_once('}').unwrap().0.split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_word).filter(|word| !word.is_empty()).collect()
}

#[test]
fn a_module_uses_only_the_rows_below_its_own() {
    let rows = rows();
    assert_eq!(modules_named("use crate::{files, json}; crate::gpu::Gpu"), ["files", "json", "gpu"]);
    // A module's tests may use higher ones to make their data.
    for (path, module, text) in
        sources().iter().filter(|(path, ..)| !path.iter().any(|part| part == "tests" || part == "tests.rs"))
    {
        let row = rows.get(module).unwrap_or_else(|| panic!("`{module}` is missing from docs/architecture.md"));
        for used in modules_named(text) {
            assert!(used == module || rows[used] > *row, "{} uses `{used}`, which is not below it", path.display());
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = Imports::of_crate(&Path::new(ROOT).join("src")).circles();
    assert!(circles.is_empty(), "these files import each other:\n{}", circles.join("\n"));
}

#[test]
fn circles_are_found_through_re_exports_but_not_in_tests_or_comments() {
    let circles_with = |wheel: &str| {
        let lab = Lab::new();
        lab.write("lib.rs", "mod cart; mod road;");
        lab.write("road.rs", "use crate::cart::{self, Axle as Shaft}; pub struct Road(Shaft, cart::Wheel);");
        lab.write("cart/mod.rs", "mod axle; mod wheel; pub use {axle::Axle, wheel::Wheel}; pub struct Cart(Axle);");
        lab.write("cart/axle.rs", "pub struct Axle(super::Wheel);");
        lab.write("cart/wheel.rs", format!("pub struct Wheel; {wheel}"));
        Imports::of_crate(&lab.path("")).circles()
    };
    assert_eq!(circles_with("use super::Axle;"), ["cart/axle.rs, cart/wheel.rs"]);
    assert_eq!(circles_with("fn f() { vec![super::Cart::new()]; }"), ["cart/axle.rs, cart/mod.rs, cart/wheel.rs"]);
    assert_eq!(circles_with("use crate::road; fn f(_: road::Road) {}"), ["cart/axle.rs, cart/wheel.rs, road.rs"]);
    for harmless in ["#[cfg(test)] mod tests { use crate::road::Road; }", "// crate::road::Road", "use glam::Axle;"] {
        assert_eq!(circles_with(harmless), [""; 0], "{harmless}");
    }
}
