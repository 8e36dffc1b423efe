//! Text that stays text in XML.

use std::fmt::{self, Write};

/// Fit for an attribute and for an element's content.
pub struct Xml<'a>(pub &'a str);

impl fmt::Display for Xml<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' | '\n' | '\r' | '\t' => {
                write!(formatter, "&#{};", u32::from(c))
            }
            // XML has no way to write most of these.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                write!(formatter, "{}", c.escape_unicode())
            }
            _ => formatter.write_char(c),
        })
    }
}
