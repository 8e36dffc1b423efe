//! Puts tests back into their groups, so that set-up which they share is written once.

use std::collections::BTreeSet;

use crate::language::js::nest::{self, Frame, Nest, Part};
use crate::language::js::repair;
use crate::language::js::syntax::{self, Callback, Edit, quote};

/// A `describe`.
#[derive(Default)]
pub struct Group {
    frame: Frame,
    members: Vec<Member>,
    /// What its members and its set-up take from around it.
    uses: BTreeSet<String>,
}

enum Member {
    /// With the caller's number for it, and its title.
    Test(usize, String, Part),
    Group(Group),
}

fn hooks(set_up: &[Part]) -> Vec<&str> {
    set_up.iter().filter(|one| one.declares.is_none()).map(|one| &*one.gist).collect()
}

impl Group {
    /// Each test comes with the caller's number for it.
    pub fn of(title: &str, tests: Vec<(usize, Nest)>) -> Self {
        let uses = tests.iter().flat_map(|(_, nest)| nest.uses()).collect();
        let mut group = Self { uses, ..Self::new(title) };
        for (number, mut nest) in tests {
            let own = nest.frames.iter_mut().take_while(|one| ["", title].contains(&&*one.title));
            own.for_each(|frame| frame.title.clear());
            let Nest { frames, test, title } = nest.tidied();
            group.insert(&frames, Member::Test(number, title, test.clone()), &test);
        }
        group
    }

    fn new(title: &str) -> Self {
        Self { frame: Frame { title: title.to_owned(), set_up: Vec::new() }, ..Self::default() }
    }

    fn insert(&mut self, frames: &[Frame], member: Member, test: &Part) {
        let Some((first, rest)) = frames.split_first() else {
            return self.push(member, test);
        };
        let outer = nest::uses(frames, test);
        if first.title.is_empty() && hooks(&first.set_up).is_empty() && self.admits(first, &outer) {
            self.share(first);
            self.note(outer);
            return self.insert(rest, member, test);
        }
        let fits = |known: &Member| {
            matches!(known, Member::Group(group) if group.frame.title == first.title
                && hooks(&group.frame.set_up) == hooks(&first.set_up)
                && group.admits(first, &outer))
        };
        let place = self.members.iter().position(fits).unwrap_or_else(|| {
            self.members.push(Member::Group(Self::new(&first.title)));
            self.members.len() - 1
        });
        self.note(outer.clone());
        if let Member::Group(group) = &mut self.members[place] {
            group.share(first);
            group.note(outer);
            group.insert(rest, member, test);
        }
    }

    fn push(&mut self, member: Member, test: &Part) {
        self.note(test.uses.clone());
        self.members.push(member);
    }

    fn declaring(&self, name: &str) -> Option<&Part> {
        self.frame.set_up.iter().find(|part| part.names().any(|own| own == name))
    }

    fn note(&mut self, names: BTreeSet<String>) {
        let outer = Vec::from_iter(names.into_iter().filter(|one| self.declaring(one).is_none()));
        self.uses.extend(outer);
    }

    /// Whether every name would still stand for what it did. `outer` are those that the newcomer
    /// takes from around its frame.
    fn admits(&self, frame: &Frame, outer: &BTreeSet<String>) -> bool {
        let is_welcome = |part: &Part| {
            part.names().all(|name| match self.declaring(name) {
                Some(known) => known.gist == part.gist,
                None => !self.uses.contains(name),
            })
        };
        frame.set_up.iter().all(is_welcome) && outer.iter().all(|one| self.declaring(one).is_none())
    }

    /// Each new statement goes after those that came before it in its own frame.
    fn share(&mut self, frame: &Frame) {
        let (own, mut next) = (&mut self.frame.set_up, 0);
        if own.is_empty() {
            return own.clone_from(&frame.set_up);
        }
        for part in &frame.set_up {
            next = match own.iter().position(|known| known.gist == part.gist) {
                Some(place) => next.max(place + 1),
                None => (own.insert(next, part.clone()), next + 1).1,
            };
        }
    }

    /// Hooks that all its tests have need no group of their own.
    fn unwrap_only_member(&mut self) {
        if let [Member::Group(only)] = &mut self.members[..]
            && only.frame.title.is_empty()
            && self.frame.set_up.is_empty()
        {
            self.frame.set_up = std::mem::take(&mut only.frame.set_up);
            self.members = std::mem::take(&mut only.members);
        }
    }

    /// For hooks that only some of a function's tests have: it names what they prepare.
    fn made_up_title(&self) -> String {
        let hooks = self.frame.set_up.iter().filter(|one| one.declares.is_none());
        let used = BTreeSet::from_iter(hooks.flat_map(|one| &one.uses));
        let names = self.frame.set_up.iter().flat_map(Part::names);
        let names = Vec::from_iter(names.filter(|one| used.is_empty() || used.contains(one)));
        match &names[..] {
            [] => "with shared hooks".to_owned(),
            [only] => format!("with {only}"),
            [first, second, ..] => format!("with {first} and {second}"),
        }
    }

    /// `titles` gets the whole title of each test, by its number.
    pub fn print(mut self, above: &str, titles: &mut [String], typescript: bool) -> String {
        self.unwrap_only_member();
        let whole = format!("{above}{} ", self.frame.title);
        let (mut of_tests, mut of_groups) = (BTreeSet::new(), BTreeSet::new());
        let members = self.members.into_iter().map(|member| match member {
            Member::Test(number, title, test) => {
                let (title, text) = entitle(&title, &test.text, &mut of_tests, typescript);
                titles[number] = format!("{whole}{title}").trim_end().to_owned();
                text
            }
            Member::Group(mut group) => {
                let title = Some(group.frame.title.clone()).filter(|one| !one.is_empty());
                let title = title.unwrap_or_else(|| group.made_up_title());
                group.frame.title = unique(&title, None, &mut of_groups);
                group.print(&whole, titles, typescript)
            }
        });
        let members = Vec::from_iter(members).join("\n\n");
        nest::describe(&self.frame.title, &(nest::print_set_up(&self.frame.set_up) + &members))
    }
}

fn unique(title: &str, other: Option<String>, taken: &mut BTreeSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{title} ({number})"));
    let mut choices = [title.to_owned()].into_iter().chain(other).chain(numbered);
    choices.find(|choice| taken.insert(choice.clone())).unwrap_or_default()
}

/// A test's title, and its text with that title made unlike those that are taken.
fn entitle(
    title: &str,
    text: &str,
    taken: &mut BTreeSet<String>,
    typescript: bool,
) -> (String, String) {
    if taken.insert(title.to_owned()) {
        return (title.to_owned(), text.to_owned());
    }
    syntax::parse(text, typescript, |tree| {
        let call = tree.program.body.iter().find_map(syntax::call_in);
        let Some(call) = call.filter(|call| syntax::title_of(call).is_some()) else {
            return (title.to_owned(), text.to_owned());
        };
        let telling = Callback::last_of(call)
            .filter(|_| syntax::is_case(call))
            .and_then(|case| repair::describe(tree, case))
            .filter(|telling| telling.contains(' ') && !telling.starts_with("gives "));
        let chosen = unique(title, telling, taken);
        let edit = Edit::replace(&call.arguments[0], quote(&chosen));
        (chosen, syntax::apply(text, vec![edit]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nests_in(text: &str) -> Vec<Nest> {
        syntax::parse(text, false, |tree| {
            assert!(tree.error.is_none(), "{text}");
            nest::nests(tree, &Vec::from_iter(&tree.program.body))
        })
    }

    /// Each test goes through a text of its own, as it does in a run.
    fn printed(files: &[&str]) -> (String, Vec<String>) {
        let alone = files.iter().flat_map(|one| nests_in(one)).map(|one| one.tidied().print());
        let tests = Vec::from_iter(alone.map(|one| nests_in(&one).remove(0)).enumerate());
        let (mut titles, group) = (vec![String::new(); tests.len()], Group::of("f", tests));
        (group.print("", &mut titles, false), titles)
    }

    #[test]
    fn an_answer_comes_out_as_it_went_in() {
        let answer = "describe('f', () => {
            let dir;
            const read = () => f(dir);
            beforeEach(() => { dir = 1; });
            // Why.
            it('reads', () => read());
            describe('options', () => {
              const rows = [1, 2];
              for (const row of rows) { it(`takes ${row}`, () => f(row)); }
              it.each([3])('takes %d', (row) => f(row));
            });
          });";
        let (text, titles) = printed(&[answer]);
        assert_eq!(nest::gist(&text), nest::gist(answer));
        assert_eq!(titles, ["f reads", "f options takes ${row}", "f options takes %d"]);
    }

    #[test]
    fn hooks_and_names_reach_only_the_tests_that_had_them() {
        let (_, titles) = printed(&[
            "it('a', () => f(x));",
            "let dir; beforeEach(() => { dir = 1; }); it('b', () => f(dir)); it('c', () => f());",
            "const x = 1; it('d', () => f(x));",
            "const y = 1; it('e', () => f(y));",
            "const y = 2; it('g', () => f(y));",
        ]);
        assert_eq!(
            titles,
            ["f a", "f with dir b", "f with dir c", "f with y and x d", "f e", "f with y and x g"]
        );
    }

    fn group(random: &mut fastrand::Rng, depth: u8, count: &mut u32) -> String {
        let mut text = String::new();
        for name in ["a", "b"].into_iter().filter(|_| random.bool()).collect::<Vec<_>>() {
            text += &format!("const {name} = {};\n", random.u8(..2));
        }
        text += random
            .choice(["", "", "beforeEach(() => one());\n", "after(() => two(a));\n"])
            .unwrap();
        for _ in 0..random.u8(1..3) {
            *count += 1;
            text += &match random.bool() && depth < 2 {
                true => {
                    nest::describe(["x", "y"][random.usize(..2)], &group(random, depth + 1, count))
                }
                false => {
                    format!("it('{count}', () => f({}));\n", ["a", "b", "a, b"][random.usize(..3)])
                }
            };
        }
        text
    }

    #[test]
    fn each_test_keeps_its_own_set_up_whatever_it_is_printed_with() {
        let set_up = |nest: &Nest| {
            let parts = nest.frames.iter().flat_map(|frame| &frame.set_up);
            (nest.title.clone(), BTreeSet::from_iter(parts.map(|one| one.gist.clone())))
        };
        for seed in 0..500 {
            let (random, count) = (&mut fastrand::Rng::with_seed(seed), &mut 0);
            let files = Vec::from_iter((0..3).map(|_| group(random, 0, count)));
            let before = BTreeSet::from_iter(
                files.iter().flat_map(|one| nests_in(one)).map(|one| set_up(&one)),
            );
            let (text, _) = printed(&Vec::from_iter(files.iter().map(String::as_str)));
            assert_eq!(BTreeSet::from_iter(nests_in(&text).iter().map(set_up)), before, "{text}");
        }
    }
}
