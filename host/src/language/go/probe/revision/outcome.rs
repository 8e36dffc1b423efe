//! How one run ended, and what a person is told of how two runs differ.

use crate::domain::text::clip;
use crate::language::go::guest::{End, Reply};
use crate::language::go::probe::Ran;
use crate::language::go::probe::check::{Check, How, SECONDARY};
use crate::language::go::probe::supply::Supply;
use crate::language::go::probe::value::{Shape, Value};
use crate::language::go::probe::worker::Death;
use crate::probe::Divergence;
use crate::probe::text::excerpts;

/// Of what is shown of one side.
const ROOM: usize = 140;

pub fn is_given_up(ran: &Ran) -> bool {
    matches!(ran, Some(Ok(Reply { end: End::Endless, .. }) | Err(Death { is_hasty: true, .. })))
}

/// What two runs agree on.
pub fn agreed(one: Ran, other: Ran) -> Ran {
    match (one?, other?) {
        (Ok(mut one), Ok(other)) if one.end == other.end => {
            one.varies |= other.varies || one.checks != other.checks;
            one.checks.retain(|check| other.checks.contains(check));
            Some(Ok(one))
        }
        (Err(one), Err(_)) => Some(Err(one)),
        _ => None,
    }
}

/// Those that a caller could make. The name of a type or a variable may be the package's own affair.
fn public(reply: &Reply) -> impl Iterator<Item = &Check> {
    reply.checks.iter().filter(|check| {
        let variable = check.of.strip_prefix('g');
        !check.private
            && !check.path.contains("%T")
            && variable.is_none_or(|name| name.starts_with(char::is_uppercase))
    })
}

fn wanted(check: &Check) -> String {
    match check.how {
        How::Ok | How::Nil => "nil".into(),
        How::Some | How::Fails => "not nil".into(),
        How::Nan => "NaN".into(),
        How::Prefix => format!("{}…", check.want),
        _ if check.want.starts_with('{') => format!("{}{}", check.kind, check.want),
        _ => check.want.clone(),
    }
}

/// Its sort of ending, and that in words. None where the run says nothing of the package.
fn ending(ran: &Ran) -> Option<(&'static str, String)> {
    let reply = match ran.as_ref()? {
        Ok(reply) => reply,
        Err(death) if death.is_hasty => return Some(("endless", "does not return".into())),
        Err(death) => {
            return Some((
                if death.message == "does not return" { "endless" } else { "death" },
                death.message.clone(),
            ));
        }
    };
    let of_results = Vec::from_iter(public(reply).filter(|check| check.of.starts_with('r')));
    Some(match reply.end {
        End::Well => {
            let each =
                of_results.chunk_by(|one, next| one.of == next.of).map(|own| match &own[0] {
                    first if first.member().is_none() && !first.is_length() => wanted(first),
                    _ => {
                        let parts = own
                            .iter()
                            .filter_map(|one| Some(format!("{}: {}", one.member()?, wanted(one))));
                        format!(
                            "{{{}}}",
                            Vec::from_iter(parts.take(4).chain(["…".into()])).join(", ")
                        )
                    }
                });
            let all = Vec::from_iter(each).join(", ");
            ("well", if all.is_empty() { "returns".into() } else { all })
        }
        End::Error => {
            let message = of_results.iter().find(|check| check.how == How::Message);
            ("error", message.map_or("an error".into(), |check| format!("error {}", check.want)))
        }
        End::Panic => ("panic", format!("panics with {}", reply.message)),
        End::Crash => ("crash", format!("panics with {}", reply.message)),
        End::Endless => ("endless", "does not return".into()),
        _ => return None,
    })
}

pub fn gist(ran: &Ran) -> Option<String> {
    ending(ran).filter(|(_, words)| words != "returns").map(|(_, words)| clip(&words, ROOM))
}

/// None if they agree, and else whether they differ only by rounding.
fn contradiction(old: &Check, new: &Check) -> Option<bool> {
    let is_vague = |one: &Check| matches!(one.how, How::Some | How::Fails);
    let is_nil = |one: &Check| matches!(one.how, How::Nil | How::Ok);
    match (old.want.parse::<f64>(), new.want.parse::<f64>()) {
        _ if is_vague(old) || is_vague(new) => (is_nil(old) || is_nil(new)).then_some(false),
        _ if (old.how == How::Prefix) != (new.how == How::Prefix) || wanted(old) == wanted(new) => {
            None
        }
        (Ok(before), Ok(after)) if [old.how, new.how].contains(&How::Near) => {
            Some((before - after).abs() <= 1e-12 * before.abs())
        }
        _ => Some(false),
    }
}

impl Supply<'_> {
    /// What a check is about, as code.
    fn subject_of(&self, call: &Value, check: &Check) -> String {
        let names = call.callee().map_or(&[][..], |callee| &self.callee(callee).names);
        let place = check.of[1..].parse::<usize>().unwrap_or(0);
        let name = match check.of.split_at(1) {
            ("r", _) if check.path.contains("errors.Is(") || check.how == How::Message => {
                "err".to_owned()
            }
            ("r", "0") => "result".to_owned(),
            ("r", _) => format!("result{}", place + 1),
            ("a", _) => names
                .get(place)
                .filter(|name| !name.is_empty() && *name != "_")
                .cloned()
                .unwrap_or(format!("argument{}", place + 1)),
            ("g" | "f", name) => name.to_owned(),
            _ => check.of.clone(),
        };
        check.path.replace('$', &name).replace('#', names.get(1).map_or("key", String::as_str))
    }

    fn of_checks(
        &self,
        call: &Value,
        [old, new]: [&Reply; 2],
    ) -> Option<(String, [String; 2], bool)> {
        let pairs = public(old).flat_map(|one| {
            public(new).filter(|other| other.key() == one.key()).map(move |other| (one, other))
        });
        let differing = pairs.filter_map(|(old, new)| Some((old, new, contradiction(old, new)?)));
        if let Some((old, new, is_rounding)) =
            differing.min_by_key(|(old, _, is_rounding)| (*is_rounding, u8::MAX - old.rank))
        {
            let subject = self.subject_of(call, old);
            let is_whole = old.of == "r0"
                && old.member().is_none()
                && !old.is_length()
                && old.how != How::Message
                && !old.path.contains("errors.Is(");
            let shown = [old, new].map(|one| {
                if is_whole { wanted(one) } else { format!("{subject} is {}", wanted(one)) }
            });
            return Some((
                format!("{} {} {}", old.key(), old.is_dull(), new.is_dull()),
                shown,
                is_rounding,
            ));
        }
        // What only one of them did: to an argument, a fake, a callback or a header.
        let lone = |(side, [own, other]): (usize, [&Reply; 2])| {
            let is_lone = |check: &&Check| match check.member().filter(|_| check.is_header()) {
                Some(header) => other.status > 0 && other.headers.iter().all(|name| name != header),
                None => {
                    !check.of.starts_with('r')
                        && check.rank >= SECONDARY
                        && other.checks.iter().all(|one| one.of != check.of)
                }
            };
            let check = public(own)
                .find(is_lone)
                .filter(|_| !other.varies && !other.leaks && !own.leaks)?;
            let subject = self.subject_of(call, check);
            let mut shown =
                [format!("{subject} is {}", wanted(check)), format!("leaves {subject} as it is")];
            shown.rotate_left(side);
            Some((check.key(), shown, false))
        };
        [[old, new], [new, old]].into_iter().enumerate().find_map(lone)
    }

    pub(super) fn divergence(&self, call: &Value, runs: &[Ran; 2]) -> Option<Divergence> {
        let [(old, before), (new, after)] = [ending(&runs[0])?, ending(&runs[1])?];
        let (aspect, [before, after], is_rounding) = match runs {
            _ if old != new => (format!("{old} to {new}"), [before, after], false),
            [Some(Ok(old)), Some(Ok(new))] if old.end != End::Crash && old.end != End::Endless => {
                self.of_checks(call, [old, new])?
            }
            _ => return None,
        };
        let sets_private = |value: &&Value| {
            value.shape == Shape::Record && self.set_fields(value).any(|(field, _)| !field.exported)
        };
        let is_unexported =
            |callee| self.declared(callee).is_some_and(|one| !one.exported && self.has_surface);
        let is_inside = call
            .all()
            .iter()
            .any(|one| sets_private(one) || one.callee().is_some_and(is_unexported));
        let caveat = match is_inside && self.package.analysis.name != "main" {
            true => Some("only the package's own code can make this call"),
            false => is_rounding.then_some("only the last digits differ"),
        };
        let [before, after] = excerpts([&before, &after], ROOM);
        Some(Divergence { aspect, before, after, caveat }).filter(|one| one.before != one.after)
    }
}
