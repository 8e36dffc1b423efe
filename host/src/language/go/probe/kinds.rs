//! The package's types, what can be called, and its constants, as the helper describes them.

use serde::Deserialize;

use super::fakes::Fake;
use crate::language::go::Package;

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Bool,
    Int,
    Uint,
    Float,
    Complex,
    String,
    Slice,
    Array,
    Map,
    Struct,
    Pointer,
    Interface,
    Func,
    Chan,
    /// A test cannot name it.
    #[default]
    Opaque,
}

/// A type. It names others by their places in the package's table.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Kind {
    /// As a test writes it.
    pub name: String,
    pub form: Form,
    /// The bits of a number, or the length of an array.
    pub size: usize,
    pub key: usize,
    pub element: usize,
    pub fields: Vec<Field>,
    /// Its name without a package, if it has one.
    pub label: String,
    pub own: bool,
    pub parameters: Vec<usize>,
    pub results: Vec<usize>,
    pub variadic: bool,
    /// Whether a channel is only read from.
    pub receives: bool,
    /// Whether an interface has no methods.
    pub open: bool,
    pub implementers: Vec<usize>,
    pub fake: Option<Fake>,
}

#[derive(Deserialize)]
pub struct Field {
    pub name: String,
    pub index: usize,
    #[serde(rename = "type")]
    pub kind: usize,
    pub exported: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    #[default]
    Function,
    /// Its first parameter is its receiver.
    Method,
    /// In its code, `$0` is the first argument, and all lines but the last are statements.
    Expression,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Callee {
    pub code: String,
    pub style: Style,
    pub names: Vec<String>,
    pub parameters: Vec<usize>,
    pub results: Vec<usize>,
    /// The names of its results.
    pub outputs: Vec<String>,
    pub variadic: bool,
    /// How a title names what it makes, if not by its arguments.
    pub manner: String,
    /// Whether what it makes is the same in any test, as an empty buffer is.
    pub is_prop: bool,
    /// Whether its texts are parts of a request.
    pub is_wire: bool,
    /// Whether it only makes a handler of its first argument.
    pub is_adapter: bool,
    /// Whether it runs with a fake clock.
    pub is_timed: bool,
    /// Statements that come before the call, one for each of its last parameters, which `$` stands for.
    pub scenes: Vec<String>,
}

/// Constants that may serve as inputs.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Words {
    pub texts: Vec<String>,
    pub patterns: Vec<String>,
    /// In decimal.
    pub integers: Vec<String>,
    pub floats: Vec<f64>,
}

/// Why a function returns or panics at once.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    pub text: String,
    /// The counter of the function that it is in.
    pub function: u32,
}

impl Callee {
    /// Without its type arguments.
    pub fn name(&self) -> &str {
        self.code.split('[').next().unwrap_or("")
    }

    pub fn makes_buffer(&self) -> bool {
        self.manner == "a buffer"
    }

    /// Whether it is a step that only lets time pass.
    pub fn is_pause(&self) -> bool {
        self.style == Style::Expression && self.is_timed
    }

    /// Whether it is a constant or a variable.
    pub fn is_named_value(&self) -> bool {
        self.style == Style::Expression && !self.code.contains(['(', '{'])
    }
}

impl Kind {
    pub fn is_basic(&self) -> bool {
        use Form::{Bool, Complex, Float, Int, String, Uint};
        matches!(self.form, Bool | Int | Uint | Float | Complex | String)
    }

    pub fn can_be_nil(&self) -> bool {
        !self.is_basic() && !matches!(self.form, Form::Struct | Form::Array)
    }

    pub fn has_private_fields(&self) -> bool {
        self.fields.iter().any(|field| !field.exported)
    }

    pub fn is_duration(&self) -> bool {
        self.label == "Duration" && !self.own && self.form == Form::Int
    }

    pub fn is_file_mode(&self) -> bool {
        self.label == "FileMode" && !self.own
    }

    /// The least and the greatest value of an integer type.
    pub fn limits(&self) -> (i128, i128) {
        match self.form {
            Form::Uint => (0, (1 << self.size) - 1),
            _ => (-(1 << (self.size - 1)), (1 << (self.size - 1)) - 1),
        }
    }
}

/// For each function, why no arguments can be made for it.
pub fn obstacles(package: &Package) -> Vec<Option<String>> {
    let analysis = &package.analysis;
    let is_made = |kind| analysis.callees.iter().any(|one| one.results.first() == Some(&kind));
    let obstacle = |&number: &usize| {
        let kind = &analysis.kinds[number];
        let is_bare = !kind.open && kind.implementers.is_empty() && !is_made(number);
        match kind.form {
            Form::Opaque => Some(format!("a test cannot make a value of type {}", kind.name)),
            Form::Interface if is_bare => {
                Some(format!("nothing in the package implements {}", kind.name))
            }
            _ => None,
        }
    };
    let of = |callee: usize| analysis.callees[callee].parameters.iter().find_map(obstacle);
    analysis.functions.iter().map(|function| function.callee.and_then(of)).collect()
}
