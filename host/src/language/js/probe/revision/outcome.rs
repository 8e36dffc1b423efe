//! How one run ended, and what a person is told of how two runs differ.

use std::sync::LazyLock;

use regex::Regex;

use super::values::Spot;
use crate::domain::text::clip;
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::observation::{How, Observation};
use crate::language::js::probe::outside::{Act, Fact, Sight};
use crate::language::js::probe::program::{Access, Callee, Program, Step};
use crate::language::js::probe::reply::{Fault, Sign};
use crate::language::js::probe::seen::Seen;
use crate::language::js::probe::worker::Ran;
use crate::probe::Divergence;
use crate::probe::text::excerpts;

/// Of what is shown of one side.
const ROOM: usize = 140;

/// It shows where a function was turned into text, which has our counters in it.
static COUNTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"cov_[0-9a-z]{6,}(\(|%28)").expect("it is fixed"));

const ENDLESS: &str = "does not end";

#[derive(Clone)]
pub struct Outcome {
    /// Or else how it failed to end, worded to follow "it".
    seen: Result<Observation, String>,
    /// Of an error that the engine threw. Its wording names variables, so it is never compared.
    crash: Option<String>,
    pub varies: bool,
    /// Whether it drew on chance, which any rewrite may draw on in another order.
    is_random: bool,
    /// Whether it asked for the working folder, which is another for each worker.
    pub is_placed: bool,
}

impl Outcome {
    /// None where the run says nothing of the package.
    pub fn of(ran: Ran) -> Option<Self> {
        let reply = match ran {
            Ok(reply) => reply,
            Err(how) => {
                return Some(Self {
                    seen: Err(how?),
                    crash: None,
                    varies: false,
                    is_random: false,
                    is_placed: false,
                });
            }
        };
        let (varies, is_random) = (reply.shows(Sign::Varies), reply.shows(Sign::Random));
        let is_placed = reply.shows(Sign::Placed);
        let message = reply.close.and_then(|close| close.message).unwrap_or_default();
        let crash = (reply.fault == Some(Fault::Engine)).then_some(message);
        let seen = reply.seen.filter(|_| reply.variables.iter().all(|name| name != "*"))?;
        let seen = match reply.fault {
            None | Some(Fault::Engine) => Ok(*seen),
            Some(Fault::Endless) => Err(ENDLESS.into()),
            Some(Fault::Exit) => Err("calls process.exit()".into()),
            // Where it threw, an earlier step may have, and that is a shorter program.
            Some(Fault::Loose) if !seen.threw => {
                Err("has not finished after 100 ms, or leaves an error unhandled".into())
            }
            Some(Fault::Loose | Fault::Outside) => return None,
        };
        Some(Self { seen, crash, varies, is_random, is_placed })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.seen == other.seen
    }

    pub fn is_endless(&self) -> bool {
        self.seen.as_ref().is_err_and(|how| how == ENDLESS)
    }

    pub fn lacks_method(&self, last: &Step) -> bool {
        let says = |part: &str| {
            self.crash.as_ref().is_some_and(|said| said.is_empty() || said.contains(part))
        };
        match &last.callee {
            Callee::Member { access: Access::Get, .. } => {
                self.seen.as_ref().is_ok_and(|seen| seen.value.is_undefined())
            }
            Callee::Member { key, .. } => says(&format!("{key} is not a function")),
            Callee::Outside { act: Act::Invoke, .. } => says("called on undefined"),
            _ => false,
        }
    }

    /// What two runs agree on.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let seen = match (&self.seen, &other.seen) {
            (Ok(ours), Ok(theirs)) => Ok(ours.and(theirs)?),
            (ours, theirs) => (ours == theirs).then(|| ours.clone())?,
        };
        Some(Self { seen, varies: self.varies || other.varies, ..self.clone() })
    }

    pub fn show(&self) -> String {
        let Ok(seen) = &self.seen else { return self.seen.clone().err().unwrap_or_default() };
        let crash = self.crash.as_ref().filter(|said| !said.is_empty() && !said.contains("$r"));
        let value = match crash {
            Some(said) => {
                said.replace("__probe.read(...)", "(…)").replace("__probe.index(...)", "(…)")
            }
            None => seen.value.show(),
        };
        match (seen.how, seen.threw) {
            (How::Awaited, true) => format!("rejects with {value}"),
            (_, true) => format!("throws {value}"),
            (How::Returned, _) => value,
            (How::Awaited, _) => format!("resolves to {value}"),
            (How::Spread | How::Streamed, _) => format!("yields {value}"),
            (How::Called, _) => format!("calls back with {value}"),
        }
    }

    pub fn gist(&self) -> Option<String> {
        let is_plain =
            |seen: &Observation| seen.threw || seen.value.tells() && seen.same != Some(0);
        self.seen.as_ref().is_ok_and(is_plain).then(|| clip(&self.show(), ROOM))
    }

    /// Its sort of ending, in a word.
    fn ending(&self) -> String {
        match &self.seen {
            Err(how) => how.clone(),
            _ if self.crash.is_some() => "crash".into(),
            Ok(seen) if seen.threw => format!("{:?} error", seen.how == How::Awaited),
            Ok(seen) => format!("{:?}", seen.how),
        }
    }
}

fn told(aspect: &str, spot: Option<Spot>, [before, after]: [String; 2]) -> Option<Divergence> {
    let Spot { path, is_rounding } = spot?;
    if [&before, &after].iter().any(|one| COUNTER.is_match(one)) {
        return None;
    }
    let [before, after] = excerpts([&before, &after], ROOM);
    let caveat = is_rounding.then_some("only the last digits differ");
    Some(Divergence { aspect: format!("{aspect}{path}"), before, after, caveat })
        .filter(|one| one.before != one.after)
}

fn differs(is_so: bool) -> Option<Spot> {
    is_so.then(|| Spot { path: String::new(), is_rounding: false })
}

/// Of two things that a run may or may not have done. Each is worded by `word`, or else is `none`.
fn of_deeds(
    aspect: &str,
    both: [Option<&Seen>; 2],
    word: impl Fn(String) -> String,
    none: &str,
) -> Option<Divergence> {
    let spot = match both {
        [Some(old), Some(new)] => old.spot(new),
        [old, new] => differs(old.or(new).is_some()),
    };
    told(aspect, spot, both.map(|one| one.map_or(none.to_owned(), |seen| word(seen.show()))))
}

fn of_facts(sights: [&Sight; 2]) -> Option<Divergence> {
    let mut facts = Vec::from_iter(sights.iter().flat_map(|sight| &sight.shown));
    facts.sort_by_key(|(fact, seen)| (*fact != Fact::Status, fact.weight(seen)));
    facts.into_iter().find_map(|(fact, _)| {
        let ([old, new], name) = (sights.map(|sight| sight.get(fact)), fact.name());
        // A page has too much for all of it to be described, but a response has not.
        let is_known = old.is_some() && new.is_some() || matches!(fact, Fact::Header(_));
        let both = [old.as_ref(), new.as_ref()];
        of_deeds(&name, both, |value| format!("{name} is {value}"), &format!("there is no {name}"))
            .filter(|_| is_known)
    })
}

impl Knowledge {
    pub fn divergence(&self, program: &Program, both: &[Outcome; 2]) -> Option<Divergence> {
        let (shown, endings) =
            (|| both.each_ref().map(Outcome::show), both.each_ref().map(Outcome::ending));
        if endings[0] != endings[1] {
            return told(&endings.join(" to "), differs(true), shown());
        }
        let [Ok(old), Ok(new)] = both.each_ref().map(|one| one.seen.as_ref()) else { return None };
        if old == new || both.iter().any(|one| one.is_random || one.crash.is_some()) {
            return None;
        }
        // To say yes where it said no is another difference than the reverse.
        let aspect = match [old, new]
            .map(|one| Some(&one.value).filter(|one| one.is_blank() || one.is_undefined()))
        {
            [None, None] => "result",
            [Some(_), _] => "result from nothing",
            _ => "result to nothing",
        };
        let place = |at: usize| match at {
            0 => "the object".to_owned(),
            _ => format!("argument {at}"),
        };
        let of_identity = || {
            let word = |one: &Observation| {
                one.same.map_or(format!("a new {}", one.value.show()), |at| {
                    format!("{} itself", place(at))
                })
            };
            told("identity", differs(old.same != new.same && !old.threw), [word(old), word(new)])
        };
        let of_place = |at: usize| {
            let (name, changes) =
                (place(at), [old, new].map(|one| one.changes.iter().find(|(own, ..)| *own == at)));
            // What it changes out of sight, or only of what varies, does not show.
            let ends = changes.map(|one| {
                one.filter(|(_, was, now)| was.spot(now).is_some()).map(|(.., now)| now)
            });
            let is_fair = at > 0
                || changes.iter().all(Option::is_some)
                || !matches!(ends, [None, Some(Seen::Instance(..))])
                || old.same == Some(0)
                || old.value.is_undefined();
            of_deeds(
                &name,
                ends,
                |now| format!("changes {name} to {now}"),
                &format!("leaves {name} as it is"),
            )
            .filter(|_| is_fair)
        };
        let of_file = |name: &String| {
            let gone = Seen::Code("nothing".into());
            let both = [old, new].map(|one| {
                one.files
                    .iter()
                    .find(|(own, _)| own == name)
                    .map(|(_, now)| now.as_ref().unwrap_or(&gone))
            });
            of_deeds(
                "file",
                both,
                |now| format!("leaves {now} in {name}"),
                &format!("leaves {name} alone"),
            )
        };
        let sights = [old.sight(), new.sight()];
        let of_stub = |(number, site): (usize, &Vec<usize>)| {
            // How often it reads through one is the code's own affair.
            let [old, new] = sights.each_ref().map(|sight| sight.asked.get(number));
            let calls = [old?, new?].map(|asked| {
                let each = asked
                    .1
                    .as_ref()?
                    .iter()
                    .map(|given| Seen::List(given.clone(), given.len(), true));
                Some(Seen::List(each.collect(), asked.0, true))
            });
            let name = self.name_at(program, site);
            let both = calls
                .each_ref()
                .map(|one| one.as_ref().filter(|all| !matches!(all, Seen::List(_, 0, _))));
            of_deeds(
                &name,
                both,
                |all| format!("calls {name} with {all}"),
                &format!("does not call {name}"),
            )
        };
        let of_calls = [old, new]
            .map(|one| Some(&one.calls).filter(|all| !matches!(all, Seen::List(_, 0, _))));
        let printed = [old, new].map(|one| one.printed.as_ref().map(|(_, lines)| lines));
        told(aspect, old.value.spot(&new.value), shown())
            .or_else(|| of_facts([&sights[0], &sights[1]]))
            .or_else(|| (1..=program.last().arguments.len()).find_map(of_place))
            .or_else(|| program.stubs().iter().enumerate().find_map(of_stub))
            .or_else(|| {
                of_deeds(
                    "calls",
                    of_calls,
                    |all| format!("makes the calls {all}"),
                    "calls no callback",
                )
            })
            .or_else(|| old.files.iter().chain(&new.files).find_map(|(name, _)| of_file(name)))
            .or_else(|| of_place(0))
            .or_else(|| {
                of_deeds("printed", printed, |all| format!("prints {all}"), "prints nothing")
            })
            .or_else(of_identity)
    }
}
