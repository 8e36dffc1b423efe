//! Says a value in a few words, for a title or a message.

use super::seen::{SORTED, Seen};
use crate::domain::text::{clip, count};
use crate::language::js::syntax::quote;
use crate::probe::title::{a, gist, list};

/// The room for a value that is mentioned in passing.
pub const BRIEF: usize = 32;

/// Code with its texts as they are, in double quotes, since the title will be escaped once more.
fn unescaped(code: &str) -> String {
    let (mut plain, mut symbols, mut quote) = (String::new(), code.chars(), None);
    while let Some(symbol) = symbols.next() {
        match (symbol, quote) {
            ('\'' | '"', None) => (quote = Some(symbol), plain.push('"')).0,
            _ if Some(symbol) == quote => (quote = None, plain.push('"')).0,
            ('\\', Some(_)) => match symbols.next() {
                Some('n') => plain.push('↵'),
                Some(mark @ ('\\' | '\'' | '"')) => plain.push(mark),
                other => plain.extend([symbol].into_iter().chain(other)),
            },
            _ => plain.push(symbol),
        }
    }
    plain
}

pub fn short(code: String, room: usize) -> Option<String> {
    let is_plain =
        !code.contains("(folder") && !code.contains("calls.push") && !code.contains('\n');
    Some(unescaped(&code)).filter(|code| code.chars().count() <= room && is_plain)
}

pub fn noun(object: &Seen) -> String {
    let class = if let Seen::Instance(class, ..) = object { class.as_deref() } else { None };
    a(class.and_then(|class| class.rsplit('.').next()).unwrap_or("object"))
}

/// All of a short message, or else its cause.
fn cause(message: &str) -> Option<String> {
    let line = message.lines().next()?.trim_end_matches(['.', ' ']);
    let cause = Some(line).filter(|line| line.len() <= 60).or_else(|| gist(line, &[]))?;
    Some(format!("\"{}\"", cause.replace('"', "'")))
}

pub fn quoted(text: &str) -> String {
    unescaped(&quote(text))
}

/// None if it takes more than the room to say more than its kind.
pub fn exactly(seen: &Seen, room: usize) -> Option<String> {
    let text =
        |fields: &[(String, Seen)], name: &str| match fields.iter().find(|(key, _)| key == name) {
            Some((_, Seen::Text(text))) => Some(text.clone()),
            _ => None,
        };
    seen.literal().and_then(|code| short(code, room)).or_else(|| match seen {
        Seen::Near(number) if number.abs() < 1e-12 => Some("about 0".into()),
        Seen::Near(number) => {
            Some(format!("about {}", super::code::number(format!("{number:.3e}").parse().ok()?)))
        }
        Seen::Ends(start, _) => {
            Some(format!("a text that begins {}", exactly(&Seen::Text(start.clone()), room)?))
        }
        Seen::Path(name) => {
            Some(format!("the path of {}", if name.is_empty() { "its folder" } else { name }))
        }
        Seen::Error(fields) => (text(fields, "message").and_then(|message| cause(&message)))
            .or(text(fields, "code"))
            .or(Some(a(&text(fields, "name").unwrap_or("error".into())))),
        Seen::Instance(_, _, Some((form, view))) => {
            let (noun, view) = (noun(seen), exactly(view, room)?);
            Some(match form.strip_prefix("$.") {
                Some(method) => format!("{noun} whose {method} is {view}"),
                None if form == SORTED => format!("{view} in some order"),
                None if form == "String($)" => format!("{noun} that prints as {view}"),
                None if form == "[...$]" && view == "[]" => {
                    format!("an empty {}", noun.split_once(' ')?.1)
                }
                None if form == "[...$]" => format!("{noun} of {view}"),
                None => view,
            })
        }
        Seen::Instance(_, fields, _) | Seen::Record(fields, _) => {
            let told = fields.iter().filter(|(_, seen)| seen.tells());
            let parts = told.map(|(key, seen)| Some(format!("{key} {}", exactly(seen, room)?)));
            let parts = list(&parts.collect::<Option<Vec<_>>>()?);
            (1..=room).contains(&parts.len()).then(|| format!("{} with {parts}", noun(seen)))
        }
        _ => None,
    })
}

pub fn result(seen: &Seen, room: usize) -> String {
    exactly(seen, room).unwrap_or_else(|| match seen {
        Seen::Text(text) if text.trim().contains('\n') => {
            count(text.trim().lines().count(), "line")
        }
        Seen::Text(text) => quoted(&clip(text, room)),
        Seen::Date(..) => "a Date".into(),
        Seen::Type(kind) => a(kind),
        Seen::List(_, length, _) => count(*length, "item"),
        Seen::Made(maker, _) => a(maker.trim_start_matches("new ").trim_end_matches(".from")),
        Seen::Instance(_, fields, _) | Seen::Record(fields, _) => {
            let mut told = fields.iter().filter(|(_, one)| one.tells() && !one.is_blank());
            let first =
                told.find_map(|(key, one)| Some(format!(" with {key} {}", exactly(one, BRIEF)?)));
            noun(seen) + &first.unwrap_or_default()
        }
        _ => noun(seen),
    })
}
