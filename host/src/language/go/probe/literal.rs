//! Numbers and texts as Go source.

use std::fmt::Write;

use super::kinds::{Form, Kind};
use super::scalars::DURATIONS;
use super::supply::Supply;
use super::value::{Shape, Value};
use super::web::status_name;

/// What the code around an expression says of its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// Nothing, as for an interface or a new variable.
    Untyped,
    Typed,
    /// It is in a slice or a map, where a composite literal needs no type.
    Element,
}

fn is_shown(letter: char) -> bool {
    letter == ' ' || letter.is_ascii_graphic() || letter.is_alphanumeric()
}

fn escape(letter: char, mark: char, text: &mut String) {
    let _ = match letter {
        '\n' => text.write_str("\\n"),
        '\r' => text.write_str("\\r"),
        '\t' => text.write_str("\\t"),
        _ if letter == mark || letter == '\\' => write!(text, "\\{letter}"),
        _ if is_shown(letter) => text.write_char(letter),
        '\0'..='\x7f' => write!(text, "\\x{:02x}", letter as u32),
        '\0'..='\u{ffff}' => write!(text, "\\u{:04x}", letter as u32),
        _ => write!(text, "\\U{:08x}", letter as u32),
    };
}

pub fn quote(bytes: impl AsRef<[u8]>) -> String {
    let whole = std::str::from_utf8(bytes.as_ref()).unwrap_or("");
    if whole.contains(['"', '\\']) && whole.chars().all(|letter| is_shown(letter) && letter != '`')
    {
        return format!("`{whole}`");
    }
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        chunk.valid().chars().for_each(|letter| escape(letter, '"', &mut text));
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    format!("\"{text}\"")
}

impl Supply<'_> {
    /// The name by which tests know a package of the standard library.
    pub fn alias<'s>(&'s self, path: &'s str) -> &'s str {
        self.package.analysis.aliases.get(path).map_or(path, String::as_str)
    }

    /// By its name, if it has a common one.
    pub fn status(&self, code: &str) -> String {
        status_name(code)
            .map_or(code.to_owned(), |name| format!("{}.Status{name}", self.alias("net/http")))
    }

    /// For a value that has no parts, and is no call.
    pub fn scalar(&self, value: &Value, context: Context) -> String {
        let kind = self.kind(value);
        // With the type that the text has where nothing says otherwise, and whether it can have others.
        let (text, usual, adapts) = match &value.shape {
            Shape::Bool(truth) => (truth.to_string(), "bool", true),
            &Shape::Int(number) => self.spell_integer(number, kind),
            &Shape::Float(bits) => {
                let (text, adapts) = self.spell_float(bits, kind.size);
                let is_whole = adapts && !text.contains(['.', 'e']);
                match (is_whole, context, kind.name.as_str()) {
                    (true, Context::Untyped, "float64") => (text + ".0", "float64", true),
                    _ => (text, if is_whole { "int" } else { "float64" }, adapts),
                }
            }
            &Shape::Complex(real, imaginary) => {
                let [(real, one), (imaginary, other)] =
                    [real, imaginary].map(|bits| self.spell_float(bits, kind.size / 2));
                (format!("complex({real}, {imaginary})"), "complex128", one && other)
            }
            Shape::Text(text) if kind.form == Form::String => (quote(text), "string", true),
            Shape::Text(bytes) => {
                let is_readable = std::str::from_utf8(bytes).is_ok_and(|text| {
                    2 * text.matches(|c| !is_shown(c) && !"\n\r\t".contains(c)).count() < text.len()
                });
                if is_readable && kind.form == Form::Slice && !bytes.is_empty() {
                    return format!("{}({})", kind.name, quote(bytes));
                }
                let bytes = Vec::from_iter(bytes.iter().map(|byte| format!("0x{byte:02x}")));
                return composite(kind, &bytes, context);
            }
            _ if !kind.can_be_nil() => return composite(kind, &[], context),
            _ if kind.form == Form::Interface => return "nil".to_owned(),
            _ => ("nil".to_owned(), "", true),
        };
        if kind.name == usual || adapts && context != Context::Untyped {
            text
        } else {
            converted(&kind.name, &text)
        }
    }

    fn spell_integer<'k>(&self, number: i128, kind: &'k Kind) -> (String, &'k str, bool) {
        let letter = u32::try_from(number).ok().and_then(char::from_u32);
        let letter = letter.filter(|&c| {
            (is_shown(c) || c == '\n')
                && (kind.name == "rune" || kind.name == "byte" && c.is_ascii())
        });
        let unit = DURATIONS
            .iter()
            .find(|(unit, _)| kind.is_duration() && number != 0 && number % unit == 0);
        let (family, (least, most)) =
            (if kind.form == Form::Uint { "Uint" } else { "Int" }, kind.limits());
        let limit =
            |end| (format!("{}.{end}{family}{}", self.alias("math"), kind.size), "int", true);
        match (letter, unit) {
            (Some(letter), _) => {
                let mut text = String::new();
                escape(letter, '\'', &mut text);
                (format!("'{text}'"), "rune", true)
            }
            (_, Some((unit, name))) => {
                let factor =
                    if number == *unit { String::new() } else { format!("{} * ", number / unit) };
                (format!("{factor}{}.{name}", self.alias("time")), &kind.name, true)
            }
            _ if kind.is_file_mode() && number != 0 => (format!("0{number:o}"), "int", true),
            _ if number == most && kind.size > 8 => limit("Max"),
            _ if number == least && kind.size > 8 && number < 0 => limit("Min"),
            _ => (number.to_string(), "int", true),
        }
    }

    /// With whether it is a constant.
    fn spell_float(&self, bits: u64, size: usize) -> (String, bool) {
        match f64::from_bits(bits) {
            x if x.is_nan() => (format!("{}.NaN()", self.alias("math")), false),
            x if x.is_infinite() => (format!("{}.Inf({})", self.alias("math"), x.signum()), false),
            x => {
                let is_ordinary = x == 0.0 || (1e-4..1e9).contains(&x.abs());
                let text = match (size, is_ordinary) {
                    (32, true) => (x as f32).to_string(),
                    (32, false) => format!("{:e}", x as f32),
                    (_, true) => x.to_string(),
                    (_, false) => format!("{x:e}"),
                };
                (text, true)
            }
        }
    }
}

pub fn converted(kind: &str, expression: &str) -> String {
    let needs_brackets =
        kind.starts_with(['*', '<']) || kind.starts_with("func(") || kind.starts_with("chan");
    if needs_brackets { format!("({kind})({expression})") } else { format!("{kind}({expression})") }
}

pub fn composite(kind: &Kind, parts: &[String], context: Context) -> String {
    format!("{}{{{}}}", if context == Context::Element { "" } else { &kind.name }, parts.join(", "))
}
