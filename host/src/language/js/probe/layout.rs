//! Writes a program and what it was seen to do as a test.

use std::collections::BTreeSet;

use heck::ToLowerCamelCase;

use super::Notes;
use super::code::{Names, declared, furnishing, in_folder};
use super::contrast::Contrast;
use super::knowledge::{Knowledge, RESERVED};
use super::observation::{How, Observation};
use super::outside::{Act, Fact, Server, Sight, Staging};
use super::program::{Callee, Program, Step};
use super::proof::{Proof, Subject, with_proofs};
use super::seen::Seen;
use super::value::Value;
use crate::language::js::imports::{self, Import, What};
use crate::language::js::syntax::{self, is_identifier, quote};

/// A call that is used once, and is no longer than this, needs no variable.
const LONGEST_INLINE: usize = 48;

/// Of the assertions about a receiver that stand beside one about a result.
const LONGEST_ASIDE: usize = 100;

/// Of those that a call has changed, so many are asserted.
const MOST_FILES: usize = 4;

/// In milliseconds. A timer may fire a little early, and the package then set another.
const MARGIN: u32 = 20;

/// What a program may use of Node, beside the package.
pub fn of_node(esm: bool) -> impl Iterator<Item = Import> {
    let whole = ["assert", "events", "fs", "os", "path", "util"].map(|name| {
        Import::new(&format!("node:{name}"), if esm { What::Default } else { What::Whole }, name)
    });
    let readable = Import::new("node:stream", What::Named("Readable".into()), "Readable");
    whole.into_iter().chain([readable])
}

pub struct Page<'a> {
    pub known: &'a Knowledge,
    pub lines: Vec<String>,
    pub taken: BTreeSet<String>,
    pub proofs: &'a [&'a Proof],
    pub staging: Staging,
    pub usual_sight: Option<&'a Sight>,
    usual: Option<&'a Seen>,
    /// Whether the last function gives something at times, so that `undefined` from it says something.
    may_give: bool,
}

impl Page<'_> {
    /// Declares a variable, under this name if that is free.
    pub fn declare(&mut self, wanted: &str, value: &str) -> String {
        let base = Some(wanted.to_lower_camel_case())
            .filter(|name| is_identifier(name))
            .unwrap_or("value".into());
        let others = [base.clone(), format!("other {base}").to_lower_camel_case()]
            .into_iter()
            .chain((3..).map(|number| format!("{base}{number}")));
        let imported = |name: &String| self.known.imports.contains_key(name);
        let mut free = others.filter(|name| !RESERVED.contains(&name.as_str()) && !imported(name));
        let name = free.find(|name| !self.taken.contains(name)).unwrap_or(base);
        self.taken.insert(name.clone());
        self.lines.push(format!("const {name} = {value};"));
        name
    }

    fn claims(&self, seen: &Seen, subject: Subject, of: &str) -> Vec<String> {
        let usual = self.usual.filter(|_| subject == Subject::Result);
        with_proofs(seen.claims(of, usual), self.proofs, subject, of)
    }

    fn is_proved_by(&self, subject: Subject) -> bool {
        self.proofs.iter().any(|proof| matches!(proof, Proof::Claim(about, _) if *about == subject))
    }

    /// Asserts what an expression gives. It runs once, however many assertions there are.
    fn claim(&mut self, expression: &str, seen: &Seen, has_others: bool) {
        let is_told = seen.tells()
            || self.may_give && seen.is_undefined()
            || self.is_proved_by(Subject::Result);
        match &self.claims(seen, Subject::Result, expression)[..] {
            _ if has_others && !is_told => self.lines.push(format!("{expression};")),
            all if is_identifier(expression) => self.lines.extend_from_slice(all),
            [only]
                if expression.len() < 70
                    && !only.contains(&format!("{expression}."))
                    && !expression.contains("await")
                    || only.contains(&format!("({expression},")) =>
            {
                self.lines.push(only.clone());
            }
            _ => {
                self.lines.push(format!("const result = {expression};"));
                self.lines.extend(self.claims(seen, Subject::Result, "result"));
            }
        }
    }
}

impl Knowledge {
    /// One case, without its imports. None if there is nothing to assert.
    pub fn case(
        &self,
        title: &str,
        program: &Program,
        notes: &Notes,
        seen: &Observation,
        proofs: &[&Proof],
        contrast: &Contrast,
    ) -> Option<String> {
        let records = program.has(|value| matches!(value, Value::Spy { .. }));
        let (original, sight) = (&self.with_factories(program), &*seen.sight());
        let mut page = Page {
            known: self,
            lines: Vec::new(),
            staging: Staging::default(),
            usual_sight: contrast.usual_sight.as_ref(),
            taken: BTreeSet::new(),
            proofs,
            usual: contrast.usual.as_ref(),
            may_give: program.last().is_call()
                && program.last().target().is_some_and(|one| self.giving.contains(&one)),
        };
        let (shared, program) = &declared(&page.stage(original, sight));
        page.lines.extend(shared.clone());
        let last = program.last();
        let done =
            if seen.how == How::Called { "(...given) => resolve(given)" } else { "() => {}" };
        let given: Vec<_> = [&last.receiver].into_iter().chain(&last.arguments).collect();
        let watched: Vec<_> = seen
            .changes
            .iter()
            .map(|(place, ..)| *place)
            .chain(seen.same)
            .chain(seen.copy.filter(|_| seen.how == How::Returned))
            .chain((0..given.len()).filter(|&place| page.is_proved_by(Subject::Given(place))))
            .filter(|_| !seen.threw && seen.how != How::Called)
            .collect();

        let mut results = Vec::new();
        let users = |step: usize| -> Vec<_> {
            (0..program.0.len())
                .flat_map(|user| {
                    program.0[user].uses().filter(move |used| *used == step).map(move |_| user)
                })
                .collect()
        };
        for (number, step) in program.0[..program.0.len() - 1].iter().enumerate() {
            let names = Names { results: &results, done };
            if step.act().is_some() {
                let result = page.act(program, number, &names, notes, sight);
                results.push(result);
                continue;
            }
            let call = self.expression(program, number, &names);
            let is_watched = watched.iter().any(|&place| *given[place] == Value::Var(number));
            results.push(match users(number)[..] {
                [] => {
                    page.lines.push(format!("{call};"));
                    String::new()
                }
                [_] if !step.is_call() && program.does(Act::Request) => call,
                [user]
                    if !is_watched
                        && step.is_call()
                        && !self.is_awaited(program, number)
                        && call.len() <= LONGEST_INLINE
                        && (number..user).all(|between| !users(between).is_empty()) =>
                {
                    call
                }
                _ => page.declare(&self.noun(step, notes, number), &call),
            });
        }
        let names = Names { results: &results, done };
        let mut texts: Vec<_> = given.iter().map(|value| names.value(value)).collect();
        for place in (1..given.len())
            .filter(|place| watched.contains(place) && !matches!(given[*place], Value::Var(_)))
        {
            let parameter =
                last.target().and_then(|target| self.targets[target].parameter(place - 1));
            let name = parameter
                .map(|one| one.name.as_str())
                .filter(|name| name.len() > 2 && is_identifier(name));
            texts[place] = page.declare(name.unwrap_or(given[place].kind()), &texts[place]);
        }
        let call = match self.call(&last.callee, &texts[0], &texts[1..]) {
            call if sight.get(&Fact::Elapsed).is_some() => format!("runTimers({call})"),
            call => call,
        };

        let mut after = Vec::from_iter(seen.waits.map(|time| match time {
            0 => "await new Promise((resolve) => setImmediate(resolve));".to_owned(),
            _ => format!("await new Promise((resolve) => setTimeout(resolve, {}));", time + MARGIN),
        }));
        if let Some((_, lines)) = &seen.printed {
            after.extend(page.claims(lines, Subject::Printed, "printed"));
        }
        if records {
            after.extend(page.claims(&seen.calls, Subject::Calls, "calls"));
        }
        for place in (0..texts.len()).filter(|place| watched.contains(place)) {
            let change = seen.changes.iter().find(|(at, ..)| *at == place);
            if !texts[..place].contains(&texts[place]) {
                let claims = change.map(|(_, before, now)| now.claims(&texts[place], Some(before)));
                // Beside an answer, what it leaves deep inside its object is that one's own affair.
                let is_incidental = place == 0 && seen.value.tells() && seen.same.is_none();
                let claims =
                    claims.filter(|all| !is_incidental || all.concat().len() <= LONGEST_ASIDE);
                after.extend(with_proofs(
                    claims.unwrap_or_default(),
                    proofs,
                    Subject::Given(place),
                    &texts[place],
                ));
            }
        }
        for (name, content) in seen.files.iter().take(MOST_FILES) {
            let path = in_folder(name);
            after.extend(match content {
                Some(text) if text.tells() => {
                    text.claims(&format!("fs.readFileSync({path}, 'utf8')"), None)
                }
                _ => vec![format!(
                    "assert.strictEqual(fs.existsSync({path}), {});",
                    content.is_some()
                )],
            });
        }
        after.extend(seen.patches.iter().flat_map(|(name, value)| value.claims(name, None)));
        let call =
            match seen.copy.filter(|place| watched.contains(place) && seen.how == How::Returned) {
                Some(place) => {
                    let copy = page.declare("copy", &call);
                    after.insert(0, format!("assert.notStrictEqual({copy}, {});", texts[place]));
                    copy
                }
                None => call,
            };
        if last.act().is_some() {
            let thrown = if seen.threw { Some(seen.value.matcher()?) } else { None };
            after.extend(page.finish(program, &names, notes, sight, thrown));
            after.extend(page.claim_calls(sight, after.is_empty() && !seen.threw));
        } else {
            after.extend(page.claim_facts(program, sight, ""));
            after.extend(page.claim_calls(sight, seen.threw || !seen.value.tells()));
            let same = seen.same.filter(|place| watched.contains(place));
            page.conclude(&call, seen, same.map(|place| texts[place].as_str()), !after.is_empty())?;
        }
        let mut body = [std::mem::take(&mut page.lines), after].concat();
        if !body.iter().any(|line| line.contains("assert.") || line.starts_with("expect(")) {
            return None;
        }
        if records {
            body.insert(0, "const calls = [];".into());
        }
        let mut body = body.join("\n");
        let (mut first, mut undoing) = (
            String::new(),
            Vec::from_iter(seen.patches.iter().map(|(name, _)| format!("delete {name};"))),
        );
        if let Some(statements) = furnishing(program) {
            first += "const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'test-'));\n";
            body = [statements, vec![body]].concat().join("\n");
            undoing.push("fs.rmSync(folder, { recursive: true, force: true });".into());
        }
        if let Some((method, _)) = &seen.printed {
            first += &format!(
                "const printed = [];\nconst original = console.{method};\nconsole.{method} = (...parts) => printed.push(parts);\n"
            );
            undoing.push(format!("console.{method} = original;"));
        }
        if !undoing.is_empty() {
            body = format!("{first}try {{\n{body}\n}} finally {{\n{}\n}}", undoing.join("\n"));
        }
        let is_prompt = matches!(seen.how, How::Returned | How::Spread)
            && seen.waits.is_none()
            && sight.settling.is_empty()
            && !program.does(Act::Request)
            && !self.awaits(program);
        let start = if is_prompt { "()" } else { "async ()" };
        Some(page.surround(format!("it({}, {start} => {{\n{body}\n}});\n", quote(title))))
    }

    /// What to call a step's result.
    fn noun(&self, step: &Step, notes: &Notes, number: usize) -> String {
        let class = notes.shapes.get(number).and_then(|shape| Some(shape.as_ref()?.name.as_str()));
        let class =
            class.filter(|name| name.len() > 2 && !["Object", "Function", "Array"].contains(name));
        let free = |name: &&str| !self.imports.contains_key(&name.to_lower_camel_case());
        let shape = notes.shapes.get(number).and_then(Option::as_ref);
        match &step.callee {
            _ if shape.is_some_and(|shape| shape.members.iter().any(|one| &*one.key == "then")) => {
                "promise".into()
            }
            _ if let Some(server) = shape.and_then(|shape| shape.server) => {
                if matches!(server, Server::Handler | Server::Middleware) {
                    "handler"
                } else {
                    "app"
                }
                .into()
            }
            _ if let Some(class) = class.filter(free) => class.to_owned(),
            Callee::Member { key, .. } => key.to_string(),
            Callee::Function { target, construct: false }
                if free(&self.targets[*target].name()) =>
            {
                self.targets[*target].name().to_owned()
            }
            _ => "subject".to_owned(),
        }
    }

    pub fn with_imports(&self, case: &str, esm: bool) -> String {
        let used = syntax::parse(case, true, |tree| {
            BTreeSet::from_iter(tree.globals().map(|name| name.name.to_string()))
        });
        let all =
            used.iter().filter_map(|name| self.imports.get(name).cloned()).chain(of_node(esm));
        format!(
            "{}\n{case}",
            imports::print(&all.filter(|import| used.contains(&import.local)).collect(), esm)
        )
    }
}

impl Page<'_> {
    /// Makes the last call, and asserts how it ends. `same` names the object that it gives back.
    fn conclude(
        &mut self,
        call: &str,
        seen: &Observation,
        same: Option<&str>,
        has_others: bool,
    ) -> Option<()> {
        let gather =
            format!("const items = [];\nfor await (const item of {call}) items.push(item);");
        let expression = match seen.how {
            How::Awaited if !seen.threw => format!("await {call}"),
            How::Spread => format!("[...{call}]"),
            _ => call.to_owned(),
        };
        match (seen.how, &seen.value) {
            (How::Streamed, _) if seen.threw => return None,
            // `assert.rejects` takes hold a moment late, when such a promise may have been reported as unhandled.
            (How::Awaited, error) if seen.threw && seen.foreign => {
                self.lines.push(format!("const reason = await {call}.then(() => assert.fail('it resolved'), (error) => error);"));
                self.lines.extend(error.claims("reason", None));
            }
            (How::Awaited, error) if seen.threw => {
                self.lines.push(format!(
                    "await assert.rejects(async () => {call}, {});",
                    error.matcher()?
                ));
            }
            (How::Called, _) if seen.threw => return None,
            (_, error) if seen.threw => {
                self.lines.push(format!("assert.throws(() => {expression}, {});", error.matcher()?))
            }
            (How::Streamed, items) => self
                .lines
                .extend([vec![gather], self.claims(items, Subject::Result, "items")].concat()),
            (How::Called, Seen::List(items, ..)) => {
                let has_error = items.first().is_some_and(|first| {
                    matches!(first, Seen::Error(_))
                        || matches!(first.literal().as_deref(), Some("null" | "undefined"))
                });
                let names = if has_error || items.is_empty() {
                    ["error", "result", "extra"]
                } else {
                    ["result", "second", "third"]
                };
                let told =
                    items.iter().rposition(|item| !item.is_undefined()).map_or(0, |last| last + 1);
                let shown = if told == 0 {
                    vec![Seen::Code("undefined".into())]
                } else {
                    items[..told.min(3)].to_vec()
                };
                let claims: Vec<_> = shown
                    .iter()
                    .zip(names)
                    .enumerate()
                    .map(|(place, (item, name))| {
                        (name, self.claims(item, Subject::Told(place), name))
                    })
                    .collect();
                let pattern: Vec<_> = claims
                    .iter()
                    .map(|(name, claims)| if claims.is_empty() { "" } else { name })
                    .collect();
                let steps =
                    [std::mem::take(&mut self.lines), vec![format!("{call};")]].concat().join("\n");
                self.lines.push(format!(
                    "const [{}] = await new Promise((resolve) => {{\n{steps}\n}});",
                    pattern.join(", ")
                ));
                self.lines.extend(claims.into_iter().flat_map(|(_, claims)| claims));
            }
            (How::Called, _) => return None,
            _ if let Some(same) = same => {
                self.lines.push(format!("assert.strictEqual({expression}, {same});"))
            }
            (_, value) => self.claim(&expression, value, has_others),
        }
        Some(())
    }
}
