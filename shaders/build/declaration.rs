//! The words in which `interface/` declares what the host and the shaders share.

type Text = &'static str;

/// What one family of shaders shares with the host. It becomes `generated/NAME.glsl` and `interface/NAME.rs`.
pub struct Interface {
    pub name: Text,
    pub items: Vec<Item>,
}

/// A name with its documentation.
pub type Named = (Text, Text);

pub enum Item {
    Uint(Text, u32, Text),
    Int(Text, i32, Text),
    Float(Text, f32, Text),
    /// An enum in Rust, and the constants `PREFIX_VARIANT` and `PREFIX_COUNT` in GLSL.
    Choice {
        name: Text,
        prefix: Text,
        stored_as: Scalar,
        doc: Text,
        variants: Vec<Named>,
    },
    /// One bit for each name. Rust has them in a module.
    Flags {
        module: Text,
        doc: Text,
        bits: Vec<Named>,
    },
    /// The constant `NAME_BINDING`.
    Binding(Text, Text),
    /// The constant `NAME_BINDING`, with the next number reserved too: the software build reads by the first and writes
    /// by the second.
    BindingPair(Text, Text),
    /// Specialisation constants. Rust has them as the fields of a struct, so that the host cannot forget one.
    Switches {
        name: Text,
        doc: Text,
        members: Vec<Switch>,
    },
    /// `saved_first` names the attributes with which each particle starts in a checkpoint, as `column.attribute`.
    Columns {
        sets: Vec<ColumnSet>,
        saved_first: Vec<Text>,
    },
}

pub enum Switch {
    Bool(Text, Text),
    Count(Text, Text),
}

/// The type of one 32-bit word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Uint,
    Int,
    Float,
}

/// Columns that lie one after another in a buffer, from its start.
pub struct ColumnSet {
    pub name: Text,
    pub doc: Text,
    pub access: Access,
    pub columns: Vec<Column>,
}

/// How shaders reach the columns of a set. A buffer is named as in its `read_NAME` and `write_NAME`.
pub enum Access {
    /// Together as a `Particle`, in the buffers `current` and `next`. A checkpoint holds them.
    WholeParticle,
    /// One by one in this buffer. A checkpoint holds them, and they are cleared for each particle that is emitted.
    Lasting(Text),
    /// One by one in this buffer, for as long as a few dispatches take.
    ShortLived(Text),
}

/// Records of four words, one or more for every particle.
pub struct Column {
    pub name: Text,
    pub doc: Text,
    /// Empty if the shaders give the words their meaning by hand.
    pub attributes: Vec<Attribute>,
    pub words_in_2d: Option<[Text; 4]>,
    /// The column exists if each of these boolean switches has the value beside it.
    pub conditions: Vec<(Text, bool)>,
    /// The switch that counts each particle's records, if it has more than one.
    pub repeat_switch: Option<Text>,
    pub is_cleared: bool,
}

/// A number or a vector in a column.
pub struct Attribute {
    pub name: Text,
    pub doc: Text,
    pub scalar: Scalar,
    pub length: usize,
    pub is_saved: bool,
}

/// In a column's words in 2D, a word that holds nothing.
pub const NOTHING: &str = "";

pub fn column(name: Text, doc: Text) -> Column {
    Column {
        name,
        doc,
        attributes: Vec::new(),
        words_in_2d: None,
        conditions: Vec::new(),
        repeat_switch: None,
        is_cleared: true,
    }
}

impl Column {
    /// Gives the column's next words to an attribute of this GLSL type.
    pub fn holds(mut self, glsl_type: Text, name: Text, doc: Text) -> Self {
        let (scalar, length) = match glsl_type.split_once("vec") {
            Some(("u", length)) => (Scalar::Uint, length),
            Some(("i", length)) => (Scalar::Int, length),
            Some(("", length)) => (Scalar::Float, length),
            None if glsl_type == "uint" => (Scalar::Uint, "1"),
            None if glsl_type == "int" => (Scalar::Int, "1"),
            None if glsl_type == "float" => (Scalar::Float, "1"),
            _ => panic!("`{name}` has the type `{glsl_type}`, which no column can hold"),
        };
        let length = length.parse().expect("a vector's type ends with its length");
        self.attributes.push(Attribute { name, doc, scalar, length, is_saved: true });
        let words: usize = self.attributes.iter().map(|attribute| attribute.length).sum();
        assert!(words <= 4, "the column `{}` has no room for `{name}`", self.name);
        self
    }

    /// As [`Self::holds`], for an attribute that a checkpoint's row for the particle leaves out.
    pub fn holds_unsaved(self, glsl_type: Text, name: Text, doc: Text) -> Self {
        let mut column = self.holds(glsl_type, name, doc);
        column.attributes.last_mut().expect("one has just been added").is_saved = false;
        column
    }

    /// Gives the column another layout in 2D. A word is `attribute` or `attribute.x`, from any column of the set.
    /// A component that no column names is 0.
    pub fn in_2d(self, words: [Text; 4]) -> Self {
        Self { words_in_2d: Some(words), ..self }
    }

    /// The column takes no memory and no time in a scene without this switch.
    pub fn when(mut self, switch: Text) -> Self {
        self.conditions.push((switch, true));
        self
    }

    pub fn only_in_3d(mut self) -> Self {
        self.conditions.push(("PLANAR", false));
        self
    }

    /// Gives each particle as many records as a switch says. The column's functions then take the record's number too.
    pub fn repeated_by(self, switch: Text) -> Self {
        Self { repeat_switch: Some(switch), ..self }
    }

    /// For a column that is always written before it is read, so that a new particle need not clear it.
    pub fn uncleared(self) -> Self {
        Self { is_cleared: false, ..self }
    }

    pub fn is_repeated(&self) -> bool {
        self.repeat_switch.is_some()
    }

    /// What each word holds, in the form that [`Self::in_2d`] takes.
    pub fn words(&self, planar: bool) -> Vec<String> {
        if planar && self.conditions.contains(&("PLANAR", false)) {
            return Vec::new();
        }
        match self.words_in_2d {
            Some(words) if planar => words.map(str::to_owned).to_vec(),
            _ => self.attributes.iter().flat_map(Attribute::components).collect(),
        }
    }
}

impl Attribute {
    pub fn components(&self) -> Vec<String> {
        if self.length == 1 {
            return vec![self.name.to_owned()];
        }
        "xyzw".chars().take(self.length).map(|axis| format!("{}.{axis}", self.name)).collect()
    }
}

impl ColumnSet {
    /// The column and the word that hold each component of an attribute of `home`.
    pub fn find<'a>(
        &'a self,
        home: &'a Column,
        attribute: &Attribute,
        planar: bool,
    ) -> Vec<Option<(&'a Column, usize)>> {
        // Only a whole particle's attributes may move between columns.
        let columns = match self.access {
            Access::WholeParticle => &self.columns[..],
            _ => std::slice::from_ref(home),
        };
        let find = |component: &String| {
            columns.iter().find_map(|column| {
                let word = column.words(planar).iter().position(|word| word == component)?;
                Some((column, word))
            })
        };
        attribute.components().iter().map(find).collect()
    }
}
