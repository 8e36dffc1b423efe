//! Chooses the outcome and the causes that the title of a test with an outside names.

use super::phrases::{MOST_CAUSES, times};
use super::{Act, Fact, Sight, react};
use crate::language::js::probe::seen::Seen;
use crate::language::js::probe::title::Speaker;
use crate::language::js::probe::value::Value;
use crate::language::js::probe::wording::{BRIEF, result};
use crate::probe::title::list;

impl Speaker<'_> {
    pub fn staged_title(&self, sight: &Sight) -> String {
        let (program, last) = (self.program, self.program.last());
        let is_first = last.act().is_some_and(Act::renders);
        let earlier = sight.earlier.as_deref().filter(|_| !is_first);
        let effect = sight
            .effects()
            .filter(|(stub, asked)| earlier.is_none_or(|one| one.calls(*stub) != asked.0))
            .last();
        let point = sight.points(program, self.contrast.usual_sight.as_ref()).into_iter().next();
        let is_question = point.as_ref().is_some_and(|(fact, _)| *fact == Fact::Gives);
        let has_changed = earlier.is_none_or(|earlier| sight.news(earlier).next().is_some());
        let unheard = sight.asked.iter().enumerate().find(|(_, asked)| asked.1.is_some());
        // Where a driver is asked something, what the code makes of the answer is the point.
        let is_for_answer = |stub: usize| {
            let site = &program.stubs()[stub];
            program.0[site[0]].is_scene()
                && program.get(site).parts().iter().any(|one| **one != Value::Undefined)
        };
        let outcome = match (sight.status(), effect, point) {
            _ if self.seen.threw => self.outcome(),
            (Some(status), ..) => Some(self.response(sight, status)),
            (.., Some((_, seen))) if is_question => {
                Some(format!("answers {} to {}", result(&seen, self.room), self.act(last)))
            }
            (_, _, Some((fact, seen))) if has_changed && last.act().is_some() => {
                Some(self.fact(&fact, &seen, is_first))
            }
            (_, Some((stub, asked)), _)
                if !self.seen.value.tells()
                    || asked.1.iter().flatten().flatten().any(Seen::tells)
                        && !is_for_answer(stub) =>
            {
                Some(self.calls(stub, asked))
            }
            _ if last.act().is_none() => self.outcome(),
            _ if let Some((stub, asked)) = unheard => Some(self.calls(stub, asked)),
            (.., point) => {
                point.map(|(fact, seen)| format!("still {}", self.fact(&fact, &seen, false)))
            }
        };
        let mut title = outcome.unwrap_or_else(|| {
            let first = sight.shown.iter().find(|(_, seen)| seen.tells());
            first.map_or("works".into(), |(fact, seen)| self.fact(fact, seen, is_first))
        });
        let own = program
            .rendering()
            .or(program.0.iter().rposition(|step| !step.is_ambient()))
            .unwrap_or(0);
        let is_said = |one: &&Value| {
            one.kind() != "function"
                && !one.is_stub()
                && !one.is_fake()
                && one.sort() != react::ELEMENT.0
        };
        let inputs = match (last.act(), &program.0[own].arguments[..]) {
            (Some(Act::Request), _) => self.request(),
            _ if program.does(Act::File) => Vec::new(),
            _ if program.0[own].act() == Some(Act::Render) => self.props(own),
            (_, [Value::Object(fields)]) => {
                let fields = fields.iter().filter(|(_, one)| is_said(&one));
                fields.take(3).map(|(key, one)| format!("{key} {}", self.input(one))).collect()
            }
            (_, given) => {
                let said = given.iter().enumerate().filter(|(_, one)| is_said(one));
                let named =
                    said.map(|(place, one)| match self.known.name_at(program, &[own, place]) {
                        name if name.len() > 2
                            && name != "callback"
                            && ["number", "boolean"].contains(&one.kind()) =>
                        {
                            format!("{name} {}", self.input(one))
                        }
                        _ => self.input(one),
                    });
                named.collect()
            }
        };
        let is_echo = inputs.len() == 1 && title.ends_with(&inputs[0]);
        let is_cause = |at: &usize| {
            let step = &program.0[*at];
            *at != own
                && !step.is_scene()
                && (step.act().is_some() && !program.is_used(*at)
                    || *at < own && self.known.is_for_effect(program, *at))
        };
        let causes = Vec::from_iter((0..program.0.len()).filter(is_cause));
        let mut steps = Vec::from_iter(causes.iter().map(|&at| match program.0[at].act() {
            Some(Act::Wait) if causes.len() > 1 => format!("a wait of {}", self.steps[at]),
            // What the title has named already.
            Some(Act::Fire)
                if let Some((.., target)) =
                    program.0[at].outside().and_then(|one| react::event(one.1))
                    && causes.len() == 1
                    && title.contains(&target.in_words()) =>
            {
                self.steps[at].replace(&target.in_words(), "it")
            }
            _ => self.steps[at].clone(),
        }));
        if is_question {
            steps.pop();
        }
        let mut steps =
            Vec::from_iter(steps.chunk_by(|one, next| one == next).map(|alike| match alike {
                [one] => one.clone(),
                _ if alike[0] == "a call" => format!("{} calls", alike.len()),
                _ => format!("{} {}", alike[0], times(alike.len())),
            }));
        steps.drain(..steps.len().saturating_sub(MOST_CAUSES + 1));
        let mut conditions = self.conditions(sight);
        conditions.truncate(MOST_CAUSES);
        let inputs = if is_echo
            || !conditions.is_empty() && self.room == BRIEF && last.act().is_none()
            || !steps.is_empty() && self.room == BRIEF && sight.stressed.is_empty()
        {
            Vec::new()
        } else {
            inputs
        };
        let scene = program.0.iter().position(|step| step.act() == Some(Act::Provider));
        let around = scene.and_then(|at| Some((program.0[at].outside()?.1, self.props(at))));
        let around = Vec::from_iter(around.map(|(tag, props)| match props[..] {
            [] => tag.to_string(),
            _ => format!("{tag} with {}", list(&props)),
        }));
        let hook = last.target().filter(|_| last.act() == Some(Act::Hook));
        let body = hook.and_then(|one| self.known.targets[one].function.body.as_deref());
        let reads_context = body.is_some_and(|body| body.contains("useContext("));
        if let Some(tag) = self.known.providers().next().filter(|_| {
            (self.seen.threw || reads_context) && is_first && scene.is_none() && inputs.is_empty()
        }) {
            title += &format!(" outside {tag}");
        }
        let given = match program.does(Act::Render) {
            true if title.contains(" with ") => "given",
            true => "with",
            false => "for",
        };
        for (word, parts) in
            [(given, inputs), ("inside", around), ("after", steps), ("when", conditions)]
        {
            title.extend((!parts.is_empty()).then(|| format!(" {word} {}", list(&parts))));
        }
        title
    }
}
