//! Where two values surely differ, and how a value reads. What a run could not describe is no difference.

use crate::language::js::probe::code;
use crate::language::js::probe::seen::{Fields, Seen};
use crate::language::js::syntax::member;

/// A worker describes no more of an object's fields.
const MOST_FIELDS: usize = 24;

/// Closer than this share of their size, two numbers differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// The first place where two values differ.
pub struct Spot {
    /// Such as `.port`, or `[]` for any item. Empty for the whole.
    pub path: String,
    pub is_rounding: bool,
}

fn whole(differs: bool) -> Option<Spot> {
    differs.then(|| Spot { path: String::new(), is_rounding: false })
}

fn under(step: &str, spot: Option<Spot>) -> Option<Spot> {
    spot.map(|spot| Spot { path: format!("{step}{}", spot.path), ..spot })
}

/// One that is more than rounding, if there is any.
fn first(spots: impl Iterator<Item = Option<Spot>>) -> Option<Spot> {
    spots.flatten().min_by_key(|spot| spot.is_rounding)
}

/// With `all_count`, so does a field that only the second has.
fn of_fields(old: &Fields, new: &Fields, all_count: bool) -> Option<Spot> {
    let find = |all: &Fields, key: &str| all.iter().position(|(own, _)| own == key);
    let is_complete = old.len().max(new.len()) < MOST_FIELDS;
    let changed = old.iter().map(|(key, was)| match find(new, key) {
        Some(at) => under(&member(key), was.spot(&new[at].1)),
        None => under(&member(key), whole(is_complete)),
    });
    let added = new.iter().filter(|(key, _)| all_count && is_complete && find(old, key).is_none());
    first(changed.chain(added.map(|(key, _)| under(&member(key), whole(true)))))
}

impl Seen {
    /// What `typeof` says, where that is known.
    fn type_name(&self) -> Option<&str> {
        match self {
            Self::Unknown => None,
            _ if let Some(kind) = self.kind() => Some(kind),
            Self::Code(code) if code == "undefined" => Some("undefined"),
            Self::Code(code) if code.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => {
                Some("bigint")
            }
            _ => Some("object"),
        }
    }

    /// `self` is the earlier value.
    pub fn spot(&self, new: &Self) -> Option<Spot> {
        match (self, new) {
            _ if self == new => None,
            _ if self.type_name()? != new.type_name()? => whole(true),
            (Self::Type(_), other) | (other, Self::Type(_)) => {
                whole(other.literal().is_some_and(|code| code == "null"))
            }
            (Self::Ends(..) | Self::Path(_), _) | (_, Self::Ends(..))
                if !matches!(new, Self::Path(_)) =>
            {
                None
            }
            _ if let Some((old, new)) = self.number().zip(new.number()) => {
                let is_rounding = (old - new).abs() <= ROUNDING * old.abs() && old.is_finite();
                Some(Spot { path: String::new(), is_rounding })
            }
            (Self::Date(_), Self::Date(_)) => whole(self.tells() == new.tells()),
            (Self::List(old, length, _), Self::List(new, same, _)) if length == same => {
                first(old.iter().zip(new).map(|(old, new)| under("[]", old.spot(new))))
            }
            (Self::Record(old, _), Self::Record(new, _)) => of_fields(old, new, true),
            (Self::Error(old), Self::Error(new)) => of_fields(old, new, true),
            (Self::Made(maker, old), Self::Made(same, new)) if maker == same => old.spot(new),
            (Self::Instance(class, old, view), Self::Instance(same, new, other)) => {
                let views = view.as_ref().zip(other.as_ref()).filter(|(old, new)| old.0 == new.0);
                let of_class =
                    whole(class.as_ref().zip(same.as_ref()).is_some_and(|(old, new)| old != new));
                first(
                    [
                        of_class,
                        views.and_then(|(old, new)| old.1.spot(&new.1)),
                        of_fields(old, new, false),
                    ]
                    .into_iter(),
                )
            }
            // Which of these an object with methods is described as depends on how it was made.
            (Self::Record(old, false), Self::Instance(_, new, _))
            | (Self::Instance(_, old, _), Self::Record(new, false)) => of_fields(old, new, false),
            _ => whole(true),
        }
    }

    /// As code, as far as it is known.
    pub fn show(&self) -> String {
        let record =
            |fields: &Fields| code::object(fields.iter().map(|(key, one)| (key, one.show())));
        match self {
            // JSON has lost its sign.
            Self::Near(0.0) => "-0".into(),
            Self::Near(number) => code::number(*number),
            Self::Ends(start, end) => Self::Text(format!("{start}…{end}")).show(),
            Self::Type(kind) => format!("[{kind}]"),
            Self::List(items, length, _) => {
                let more =
                    (items.len() < *length).then(|| format!("… {} more", length - items.len()));
                format!("[{}]", Vec::from_iter(items.iter().map(Self::show).chain(more)).join(", "))
            }
            Self::Record(fields, _) => record(fields),
            Self::Made(maker, from) => format!("{maker}({})", from.show()),
            Self::Instance(None, _, Some((form, view)))
                if form == "{ ...$ }" || form.starts_with("JSON.") =>
            {
                format!("{} with no prototype", view.show())
            }
            Self::Instance(class, fields, view) => {
                let name = class
                    .as_deref()
                    .and_then(|code| code.rsplit('.').next())
                    .unwrap_or("[instance]");
                let view = view.as_ref().map(|(_, view)| format!("({})", view.show()));
                let fields =
                    (!fields.is_empty() || view.is_none()).then(|| format!(" {}", record(fields)));
                format!("{name}{}{}", view.unwrap_or_default(), fields.unwrap_or_default())
            }
            Self::Error(fields) => {
                let each = fields.iter().map(|(key, one)| match one {
                    Self::Text(text) if key != "code" => text.clone(),
                    _ => format!("{key} {}", one.show()),
                });
                Vec::from_iter(each).join(": ")
            }
            _ => self.literal().unwrap_or("…".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spot(old: &str, new: &str) -> Option<String> {
        let [old, new]: [Seen; 2] = [old, new].map(|text| serde_json::from_str(text).unwrap());
        old.spot(&new).map(|spot| spot.path + if spot.is_rounding { "~" } else { "" })
    }

    #[test]
    fn only_what_is_known_on_both_sides_can_differ() {
        let port = |seen: &str| format!(r#"{{"record": [[["port", {seen}]], true]}}"#);
        for (old, new, path) in [
            (port(r#"{"code": "80"}"#), port(r#"{"text": "80"}"#), Some(".port")),
            (port(r#"{"code": "80"}"#), port(r#""unknown""#), None),
            (port(r#"{"type": "string"}"#), port(r#"{"text": "a"}"#), None),
            (port(r#"{"type": "object"}"#), port(r#"{"code": "null"}"#), Some(".port")),
            (port(r#"{"code": "0.3"}"#), port(r#"{"near": 0.30000000000000004}"#), Some(".port~")),
            (port(r#"{"code": "NaN"}"#), port(r#"{"code": "NaN"}"#), None),
            (port(r#"{"code": "1"}"#), r#"{"record": [[], true]}"#.into(), Some(".port")),
            (
                r#"{"instance": ["A", [], null]}"#.into(),
                r#"{"instance": ["A", [["a", {"code": "1"}]], null]}"#.into(),
                None,
            ),
        ] {
            assert_eq!(spot(&old, &new).as_deref(), path, "{old} and {new}");
        }
    }
}
