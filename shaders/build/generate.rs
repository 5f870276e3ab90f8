//! Writes the GLSL side and the Rust side of each declared interface.

use crate::declaration::{ColumnSet, Interface, Item, Named, Scalar, Switch};
use crate::source::{Source, camel_case};
use crate::{columns_glsl, columns_rust};

/// The two sides of one interface.
#[derive(Default)]
pub struct Sides {
    pub glsl: Source,
    pub rust: Source,
}

/// Hands out numbers. They are unique across the interfaces, so a shader may include any of them together.
#[derive(Default)]
pub struct Generator {
    next_binding: u32,
    next_constant_id: u32,
}

impl Generator {
    pub fn generate(&mut self, interface: &Interface) -> Sides {
        let mut sides = Sides::default();
        let guard = format!("GENERATED_{}_GLSL", interface.name.to_uppercase());
        sides.glsl.line(format!("#ifndef {guard}\n#define {guard}"));
        for item in &interface.items {
            match item {
                Item::Uint(name, value, doc) => sides.uint(name, *value, doc),
                Item::Int(name, value, doc) => {
                    sides.glsl.documented(doc, format!("const int {name} = {value};"));
                    sides.rust.documented(doc, format!("pub const {name}: i32 = {value};"));
                }
                Item::Float(name, value, doc) => {
                    sides.glsl.documented(doc, format!("const float {name} = {value:?};"));
                    sides.rust.documented(doc, format!("pub const {name}: f32 = {value:?};"));
                }
                Item::Choice { name, prefix, stored_as, doc, variants } => {
                    sides.choice(name, prefix, *stored_as, doc, variants);
                }
                Item::Flags { module, doc, bits } => sides.flags(module, doc, bits),
                Item::Binding(name, doc) => self.binding(&mut sides, name, doc, 1),
                Item::BindingPair(name, doc) => self.binding(&mut sides, name, doc, 2),
                Item::Switches { name, doc, members } => self.switches(&mut sides, name, doc, members),
                Item::Columns { sets, saved_first } => self.columns(&mut sides, sets, saved_first),
            }
        }
        sides.glsl.line("#endif");
        sides
    }

    fn binding(&mut self, sides: &mut Sides, name: &str, doc: &str, numbers: u32) {
        sides.uint(&format!("{name}_BINDING"), self.next_binding, doc);
        self.next_binding += numbers;
    }

    /// Declares a specialisation constant in GLSL, and returns its id. The host gives every one its value.
    fn specialize(&mut self, glsl: &mut Source, declaration: &str, doc: &str) -> u32 {
        let id = self.next_constant_id;
        self.next_constant_id += 1;
        glsl.documented(doc, format!("layout(constant_id = {id}) const {declaration};"));
        id
    }

    fn switches(&mut self, sides: &mut Sides, name: &str, doc: &str, members: &[Switch]) {
        let mut values = Vec::new();
        sides.rust.documented(doc, "#[derive(Debug, Clone, Copy, PartialEq, Eq)]");
        sides.rust.line(format!("pub struct {name} {{"));
        for member in members {
            let (constant, doc, declaration, rust_type, conversion) = match member {
                Switch::Bool(name, doc) => (name, doc, format!("bool {name} = false"), "bool", ".into()"),
                Switch::Count(name, doc) => (name, doc, format!("uint {name} = 1u"), "u32", ""),
            };
            let id = self.specialize(&mut sides.glsl, &declaration, doc);
            let field = constant.to_lowercase();
            sides.rust.documented(doc, format!("pub {field}: {rust_type},"));
            values.push(format!("({id}, self.{field}{conversion})"));
        }
        sides.rust.line(format!("}}\nimpl {name} {{"));
        sides.rust.line("pub fn constants(&self) -> Vec<crate::gpu::Constant> {");
        sides.rust.line(format!("vec![{}]\n}}\n}}", values.join(", ")));
    }

    /// Where a column starts depends on which others the scene has, so the host sets that as a constant.
    fn columns(&mut self, sides: &mut Sides, sets: &[ColumnSet], saved_first: &[&str]) {
        let first_constant_id = self.next_constant_id;
        for column in sets.iter().flat_map(|set| &set.columns) {
            let declaration = format!("uint {}_COLUMN = 0u", column.name.to_uppercase());
            self.specialize(&mut sides.glsl, &declaration, column.doc);
        }
        columns_glsl::write(&mut sides.glsl, sets);
        columns_rust::write(&mut sides.rust, sets, saved_first, first_constant_id);
    }
}

impl Sides {
    fn uint(&mut self, name: &str, value: u32, doc: &str) {
        self.glsl.documented(doc, format!("const uint {name} = {value}u;"));
        self.rust.documented(doc, format!("pub const {name}: u32 = {value};"));
    }

    fn choice(&mut self, name: &str, prefix: &str, stored_as: Scalar, doc: &str, variants: &[Named]) {
        let (glsl_type, suffix, rust_type) = match stored_as {
            Scalar::Uint => ("uint", "u", "u32"),
            Scalar::Int => ("int", "", "i32"),
            Scalar::Float => ("float", ".0", "f32"),
        };
        self.rust.documented(doc, "#[derive(Debug, Clone, Copy, PartialEq, Eq)]");
        self.rust.line(format!("pub enum {name} {{"));
        for (code, (variant, doc)) in variants.iter().enumerate() {
            self.glsl.documented(doc, format!("const {glsl_type} {prefix}_{variant} = {code}{suffix};"));
            self.rust.documented(doc, format!("{},", camel_case(variant)));
        }
        self.glsl.line(format!("const uint {prefix}_COUNT = {}u;", variants.len()));
        self.rust.line(format!("}}\nimpl {name} {{"));
        self.rust.line("#[allow(dead_code, reason = \"few choices are counted\")]");
        self.rust.line(format!("pub const COUNT: usize = {};", variants.len()));
        self.rust.line(format!("pub fn code(self) -> {rust_type} {{ {rust_type}::from(self as u8) }}\n}}"));
    }

    fn flags(&mut self, module: &str, doc: &str, bits: &[Named]) {
        self.rust.documented(doc, format!("pub mod {module} {{"));
        for (bit, (name, doc)) in bits.iter().enumerate() {
            self.uint(name, 1 << bit, doc);
        }
        self.rust.line("}");
    }
}
