//! Takes the scripts of a `package.json` apart into the commands that they come to.

use std::collections::HashSet;
use std::sync::LazyLock;

use globset::Glob;
use regex::Regex;
use serde_json::Value;

use crate::language::private::keys::pattern;

const MANAGERS: &[&str] = &["npm", "yarn", "pnpm", "bun"];

/// These run several scripts, which they take by name or by pattern.
const SEQUENCERS: &[&str] = &["run-s", "run-p", "npm-run-all", "npm-run-all2"];

/// These only start the program that follows them.
const STARTERS: &[&str] = &["npx", "pnpx", "cross-env", "env"];

/// One command, in the shell's words with their quotes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    /// Each as `NAME=value`.
    pub variables: Vec<String>,
    pub words: Vec<String>,
}

impl Step {
    pub fn of(command: &str) -> Self {
        split(command).into_iter().next().unwrap_or_default()
    }

    /// Without any folder.
    pub fn program(&self) -> &str {
        self.words.first().and_then(|word| word.rsplit('/').next()).unwrap_or("")
    }

    pub fn text(&self) -> String {
        [&self.variables[..], &self.words].concat().join(" ")
    }

    /// As it must be typed outside a script.
    pub fn typed(&self) -> String {
        let npx = (self.program() != "node").then(|| "npx".to_owned());
        let words = self.variables.iter().chain(&npx).chain(&self.words);
        Vec::from_iter(words.map(String::as_str)).join(" ")
    }

    /// Less each option that has one of these starts. Those that are `valued` may take the next word.
    pub fn without(&self, starts: &[&str], valued: &[&str]) -> Self {
        let mut is_value = false;
        let words = self.words.iter().filter(|word| {
            let was_value = std::mem::replace(&mut is_value, valued.contains(&word.as_str()));
            let is_joined = word.split_once('=').is_some_and(|(name, _)| valued.contains(&name));
            !(was_value || is_value || is_joined || starts.iter().any(|one| word.starts_with(one)))
        });
        Self { variables: self.variables.clone(), words: words.cloned().collect() }
    }

    /// Those of its options that have one of these names, with their values and a space before each.
    pub fn options(&self, names: &[&str]) -> String {
        let kept = self.words.iter().enumerate().filter(|&(at, word)| {
            names.contains(&word.split('=').next().unwrap_or(""))
                || at > 0 && names.contains(&self.words[at - 1].as_str())
        });
        kept.map(|(_, word)| format!(" {word}")).collect()
    }
}

pub fn unquoted(word: &str) -> String {
    shlex::split(word).map_or(word.to_owned(), |words| words.join(" "))
}

fn split(script: &str) -> Vec<Step> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"&&|\|\||;|\n|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|>&|[^\s;&|"'\\])+|[&|]"#)
    });
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\w+="));
    let words = Vec::from_iter(WORD.find_iter(script).map(|word| word.as_str()));
    let commands = words.split(|word| ["&&", "||", ";", "&", "\n"].contains(word));
    let steps = commands.map(|mut words| {
        let mut variables = Vec::new();
        loop {
            words = match words {
                [first, rest @ ..] if VARIABLE.is_match(first) => {
                    variables.push((*first).to_owned());
                    rest
                }
                [first, "exec", rest @ ..] if MANAGERS.contains(first) => rest,
                [first, rest @ ..] if STARTERS.contains(first) || first.starts_with('-') => rest,
                _ => {
                    break Step { variables, words: words.iter().map(|&one| one.into()).collect() };
                }
            };
        }
    });
    steps.filter(|step| !step.words.is_empty()).collect()
}

/// The commands that `npm run NAME` comes to, in order. A script that is met again is left out.
pub fn steps(manifest: &Value, name: &str) -> Vec<Step> {
    expand(&manifest["scripts"], name, &mut HashSet::new())
}

fn expand(scripts: &Value, name: &str, seen: &mut HashSet<String>) -> Vec<Step> {
    let mut steps = Vec::new();
    for name in [format!("pre{name}"), name.to_owned(), format!("post{name}")] {
        let Some(script) = scripts[&name].as_str().filter(|_| seen.insert(name.clone())) else {
            continue;
        };
        for step in split(script) {
            let Some((names, more)) = called(scripts, &step) else {
                steps.push(without_manager(step));
                continue;
            };
            let mut inner =
                Vec::from_iter(names.iter().flat_map(|name| expand(scripts, name, seen)));
            inner.iter_mut().for_each(|one| _ = one.variables.splice(..0, step.variables.clone()));
            inner.last_mut().into_iter().for_each(|last| last.words.extend_from_slice(more));
            steps.extend(inner);
        }
    }
    steps
}

/// Yarn and pnpm run a program where there is no script by its name.
fn without_manager(mut step: Step) -> Step {
    let is_own_word = |word: &String| {
        word.starts_with('-')
            || ["run", "workspace", "workspaces", "dlx", "audit"].contains(&&**word)
    };
    if ["yarn", "pnpm"].contains(&step.program()) && !step.words.get(1).is_none_or(is_own_word) {
        step.words.remove(0);
    }
    step
}

/// The scripts that a step runs, and the words that it adds to them.
fn called<'a>(scripts: &Value, step: &'a Step) -> Option<(Vec<String>, &'a [String])> {
    let all = Vec::from_iter(scripts.as_object()?.keys());
    let matching = |word: &String| {
        let word = unquoted(word);
        let regex =
            word.strip_prefix('/').and_then(|rest| Regex::new(rest.strip_suffix('/')?).ok());
        let glob = Glob::new(&word).ok().map(|glob| glob.compile_matcher());
        let is_named = move |name: &&&String| match &regex {
            Some(regex) => regex.is_match(name),
            None => glob.as_ref().is_some_and(|glob| glob.is_match(name)),
        };
        Vec::from_iter(all.iter().filter(is_named).map(|&name| name.clone()))
    };
    let (program, rest) = (step.program(), &step.words[1..]);
    if SEQUENCERS.contains(&program) {
        return Some((rest.iter().flat_map(matching).collect(), &[]));
    }
    let is_for_members = |word: &String| {
        ["-r", "--recursive", "-ws", "-w", "-F"].contains(&word.as_str())
            || word.starts_with("--workspace")
            || word.starts_with("--filter")
    };
    let is_by_node = program == "node" && rest.first().is_some_and(|word| word == "--run");
    if !(MANAGERS.contains(&program) || is_by_node) || rest.iter().any(is_for_members) {
        return None;
    }
    let at = rest.iter().position(|word| !word.starts_with('-') && !word.starts_with("run"))?;
    let more = &rest[at + 1..];
    let more = match more.iter().position(|word| word == "--") {
        Some(dashes) => &more[dashes + 1..],
        None if program == "npm" => &[],
        None => more,
    };
    Some((matching(&rest[at]), more)).filter(|(names, _)| !names.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn scripts_come_to_their_commands() {
        let others = json!({ "lint": "eslint 'a && b' || exit 1", "t:a": "npx -y tsc", "t:b": "A=\"1 2\" jest", "pret:b": "make" });
        let cases: [(&str, &[&str]); 7] = [
            ("npm run lint;mocha 2>&1", &["eslint 'a && b'", "exit 1", "mocha 2>&1"]),
            ("cross-env B=1 npm run t:b -- --ci", &["B=1 make", "B=1 A=\"1 2\" jest --ci"]),
            ("run-s -n t:*", &["tsc", "make", "A=\"1 2\" jest"]),
            ("pnpm run \"/^t:a/\" && yarn vitest run", &["tsc", "vitest run"]),
            ("pnpm exec jest && npm test", &["jest"]),
            ("pnpm -r t:a", &["pnpm -r t:a"]),
            ("", &[]),
        ];
        for (script, expected) in cases {
            let mut manifest = json!({ "scripts": others });
            manifest["scripts"]["test"] = script.into();
            assert_eq!(Vec::from_iter(steps(&manifest, "test").iter().map(Step::text)), expected);
        }
    }

    #[test]
    fn any_script_ends_and_its_steps_read_back_as_themselves() {
        let parts =
            ["npm", "run", "test", "a", "&&", ";", "'x y'", "\"", "A=1", "--", "run-s", "*"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut script =
                || Vec::from_iter((0..8).filter_map(|_| random.choice(parts))).join(" ");
            let manifest = json!({ "scripts": { "test": script(), "a": script() } });
            for step in steps(&manifest, "test") {
                assert_eq!(Step::of(&step.text()), step, "{manifest}");
            }
        }
    }
}
