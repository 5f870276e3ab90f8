//! Writes the structs and functions by which shaders reach the particles' columns.
//!
//! A column `links` gets `links_address`, and if it declares its attributes, `struct Links`, `load_links` and
//! `save_links`. The moving state is saved only as a whole `Particle`, because 2D packs its columns together.

use crate::declaration::{Access, Attribute, Column, ColumnSet, NOTHING, Scalar};
use crate::source::{Source, camel_case};

/// An attribute with the column that declares it.
type Member<'a> = (&'a Column, &'a Attribute);

const WORD_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

pub fn write(glsl: &mut Source, sets: &[ColumnSet]) {
    for set in sets {
        for column in &set.columns {
            write_column(glsl, set, column);
        }
        match set.access {
            Access::WholeParticle => write_particle(glsl, set),
            Access::Lasting(buffer) => write_clearing(glsl, set, buffer),
            Access::ShortLived(_) => {}
        }
    }
}

fn write_column(glsl: &mut Source, set: &ColumnSet, column: &Column) {
    let name = column.name;
    let first = format!("{}_COLUMN", name.to_uppercase());
    let (parameters, arguments, offset) = match column.is_repeated() {
        true => ("uint i, uint k", "i, k", format!("({first} + k)")),
        false => ("uint i", "i", first),
    };
    glsl.line(format!("uint {name}_address({parameters}) {{ return {offset} * params.capacity + i; }}"));
    if column.attributes.is_empty() {
        return;
    }

    let type_name = camel_case(name);
    let members = members_of(std::slice::from_ref(column));
    let address = format!("{name}_address({arguments})");
    let buffer = match set.access {
        Access::WholeParticle => "current",
        Access::Lasting(buffer) | Access::ShortLived(buffer) => buffer,
    };
    // A column whose attributes lie elsewhere in 2D cannot be loaded alone.
    let is_self_contained = members.iter().all(|&(home, attribute)| {
        set.find(home, attribute, true).into_iter().flatten().all(|(holder, _)| holder.name == name)
    });
    if is_self_contained {
        write_struct(glsl, &type_name, &members);
        glsl.line(format!("{type_name} load_{name}({parameters}) {{"));
        glsl.line(format!("    uvec4 {name} = read_{buffer}({address});"));
        write_return(glsl, set, &type_name, &members);
        glsl.line("}");
    }
    if !matches!(set.access, Access::WholeParticle) {
        glsl.line(format!("void save_{name}({parameters}, {type_name} value) {{"));
        glsl.line(format!("    write_{buffer}({address}, {});\n}}", packed(column, &members)));
    }
}

fn write_particle(glsl: &mut Source, set: &ColumnSet) {
    let members = members_of(&set.columns);
    write_struct(glsl, "Particle", &members);

    let zeros: Vec<String> = members.iter().map(|(_, attribute)| format!("{}(0)", type_of(attribute))).collect();
    glsl.line(format!("Particle blank_particle() {{ return Particle({}); }}", zeros.join(", ")));

    glsl.line("Particle load_particle(uint i) {");
    for column in &set.columns {
        let name = column.name;
        assert!(!column.is_repeated(), "`{name}` is part of the moving state, so it cannot be repeated");
        let read = format!("read_current({name}_address(i))");
        glsl.line(match condition(column) {
            Some(exists) => format!("    uvec4 {name} = {exists} ? {read} : uvec4(0u);"),
            None => format!("    uvec4 {name} = {read};"),
        });
    }
    write_return(glsl, set, "Particle", &members);
    glsl.line("}");

    for buffer in ["current", "next"] {
        glsl.line(format!("void save_{buffer}_particle(uint i, Particle value) {{"));
        for column in &set.columns {
            let write = format!("write_{buffer}({}_address(i), {});", column.name, packed(column, &members));
            write_if_it_exists(glsl, column, &write);
        }
        glsl.line("}");
    }
}

fn write_clearing(glsl: &mut Source, set: &ColumnSet, buffer: &str) {
    glsl.line(format!("void clear_{}_columns(uint i) {{", set.name));
    for column in set.columns.iter().filter(|column| column.is_cleared) {
        let name = column.name;
        assert!(!column.is_repeated(), "`{name}` is repeated, so it must be `uncleared`");
        write_if_it_exists(glsl, column, &format!("write_{buffer}({name}_address(i), uvec4(0u));"));
    }
    glsl.line("}");
}

fn write_struct(glsl: &mut Source, type_name: &str, members: &[Member]) {
    glsl.line(format!("struct {type_name} {{"));
    for (_, attribute) in members {
        glsl.documented(attribute.doc, format!("    {} {};", type_of(attribute), attribute.name));
    }
    glsl.line("};");
}

/// Returns a struct from records that are held in variables with their columns' names.
fn write_return(glsl: &mut Source, set: &ColumnSet, type_name: &str, members: &[Member]) {
    let [in_2d, in_3d] = [true, false].map(|planar| {
        let values: Vec<String> = members.iter().map(|&member| unpacked(set, member, planar)).collect();
        format!("{type_name}({})", values.join(", "))
    });
    if in_2d != in_3d {
        glsl.line(format!("    if (PLANAR) return {in_2d};"));
    }
    glsl.line(format!("    return {in_3d};"));
}

fn write_if_it_exists(glsl: &mut Source, column: &Column, statement: &str) {
    glsl.line(match condition(column) {
        Some(exists) => format!("    if ({exists}) {statement}"),
        None => format!("    {statement}"),
    });
}

fn unpacked(set: &ColumnSet, (home, attribute): Member, planar: bool) -> String {
    let word = |found: Option<(&Column, usize)>| match found {
        Some((column, word)) => format!("{}.{}", column.name, WORD_NAMES[word]),
        None => "0u".to_owned(),
    };
    let words: Vec<String> = set.find(home, attribute, planar).into_iter().map(word).collect();
    let bits = match attribute.length {
        1 => words.concat(),
        length => format!("uvec{length}({})", words.join(", ")),
    };
    match attribute.scalar {
        Scalar::Uint => bits,
        Scalar::Int => format!("{}({bits})", type_of(attribute)),
        Scalar::Float => format!("uintBitsToFloat({bits})"),
    }
}

/// A column's record, from a struct that is called `value`.
fn packed(column: &Column, members: &[Member]) -> String {
    let bits = |word: &String| {
        if word == NOTHING {
            return "0u".to_owned();
        }
        let found = members.iter().find(|(_, attribute)| attribute.components().contains(word));
        let (_, attribute) = found.unwrap_or_else(|| panic!("`{}` names `{word}`, which is not declared", column.name));
        match attribute.scalar {
            Scalar::Uint => format!("value.{word}"),
            Scalar::Int => format!("uint(value.{word})"),
            Scalar::Float => format!("floatBitsToUint(value.{word})"),
        }
    };
    let [in_2d, in_3d] = [true, false].map(|planar| {
        let mut words: Vec<String> = column.words(planar).iter().map(bits).collect();
        words.resize(4, "0u".to_owned());
        format!("uvec4({})", words.join(", "))
    });
    if column.words_in_2d.is_some() { format!("PLANAR ? {in_2d} : {in_3d}") } else { in_3d }
}

/// None for a column that every scene has.
fn condition(column: &Column) -> Option<String> {
    let term = |&(switch, wanted): &(&str, bool)| if wanted { switch.to_owned() } else { format!("!{switch}") };
    let terms: Vec<String> = column.conditions.iter().map(term).collect();
    (!terms.is_empty()).then(|| terms.join(" && "))
}

fn members_of(columns: &[Column]) -> Vec<Member<'_>> {
    columns.iter().flat_map(|column| column.attributes.iter().map(move |attribute| (column, attribute))).collect()
}

fn type_of(attribute: &Attribute) -> String {
    let (scalar, vector) = match attribute.scalar {
        Scalar::Uint => ("uint", "uvec"),
        Scalar::Int => ("int", "ivec"),
        Scalar::Float => ("float", "vec"),
    };
    if attribute.length == 1 { scalar.to_owned() } else { format!("{vector}{}", attribute.length) }
}
