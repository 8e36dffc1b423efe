//! The rules by which a run is scored. A language says which apply, and this table what follows.

use std::fmt;

use heck::ToKebabCase;

/// How good a test a program would make, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Sound,
    /// It is kept for code that no sound program reaches, and never for a mutant alone.
    Flawed,
    /// Its input seems to be none that a person would write. That may be our mistake.
    Odd,
    /// The run itself showed that its input is wrong.
    Misused,
    /// There is little to assert.
    Weak,
    /// There is nothing to assert, though a later call may show what it did.
    Silent,
    Nonsense,
    /// It hung, crashed, or did what no test may do.
    Unfit,
}

macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident: $grade:ident, $fine:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule { $($(#[$doc])* $name,)* }

        const TABLE: &[(Rule, Grade, u32)] = &[$((Rule::$name, Grade::$grade, $fine),)*];
    };
}

// The worst first. A fine is in the units of `Trace::reading`, and decides within a grade.
rules! {
    /// It did not end, ended its process, or left work running.
    Unfinished: Unfit, 0;
    /// It used the network, a process, a variable or a foreign file, or changed what tests share.
    Outside: Unfit, 0;
    /// A test of it would hold the package to a suspected bug.
    ShowsBug: Unfit, 0;
    /// The language threw, and not the package.
    Crash: Nonsense, 0;
    /// The code computed with what makes no sense, or gave text such as `[object Object]`.
    Garbage: Nonsense, 0;
    /// The call went to another function than the one that was meant, or to one that gets no tests.
    WrongFunction: Nonsense, 0;
    /// An argument breaks the types, and no guard says so.
    BreaksTypes: Nonsense, 0;
    /// An earlier call makes no difference to what is asserted.
    IdleStep: Nonsense, 0;
    /// It gives nothing or only its receiver, and changes nothing public.
    ShowsNothing: Silent, 0;
    /// It shows no more than a type, or that something is there.
    ShowsLittle: Weak, 0;
    /// Only private fields show what it did.
    PinsPrivate: Weak, 0;
    /// The code took a value for what it is not, such as a number for a text.
    Miscast: Misused, 0;
    /// A field or an optional argument changes neither the result nor the path taken.
    UnusedInput: Misused, 0;
    /// An option or a field takes another path, and the test would pass without it.
    IdleOption: Misused, 0;
    /// Its last act changes nothing that a user could see, and nothing in the test is the reason.
    IdleAct: Misused, 0;
    /// An argument is not what its name, its use or its type's constructor calls for.
    Misfit: Odd, 0;
    /// A text has marks in an order that nothing in the package has.
    GarbledText: Odd, 0;
    /// A number is near the limits of its type.
    ExtremeNumber: Odd, 0;
    /// `undefined` has got into a message, a list or a field.
    Hole: Odd, 0;
    /// A value is of another kind than all that the examples pass there.
    UnlikeExamples: Odd, 0;
    /// The function is there for the package's own use: it is unexported, or nothing documents it.
    PrivateHelper: Odd, 80;
    /// It ends with an error that the language made, such as that of `JSON.parse`.
    LeakedError: Flawed, 0;
    /// Its result is so large that a test would assert only how it begins.
    TooLarge: Flawed, 0;
    /// An argument is left out, and neither the code nor an example provides for that.
    MissingArgument: Flawed, 0;
    /// The code computed with `undefined`, `null` or a truth value.
    Doubtful: Flawed, 0;
    /// Its texts differ from those that people have written in more than one way.
    StrangeText: Flawed, 0;
    /// The code puts a text in lower case that is so already, and would do as well without.
    IdleCase: Sound, 160;
    /// Its result depends on chance, the clock or the machine, or its test waits for real time.
    Unsteady: Sound, 112;
    /// A text is like none of the examples, though those have a form.
    OutOfForm: Sound, 76;
    /// It ends with an error, so another call is the better first test.
    Fails: Sound, 64;
    /// It prints, or changes one of the package's variables, and its test must see to that.
    SideEffect: Sound, 48;
    /// Its result is nothing, an empty list, `NaN`, or one of its arguments.
    DullResult: Sound, 48;
    /// A function that it passes is never called.
    IdleCallback: Sound, 48;
}

impl fmt::Display for Rule {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str(&format!("{self:?}").to_kebab_case())
    }
}

/// Those that apply to one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules(u64);

impl Rules {
    pub fn of(all: impl IntoIterator<Item = (Rule, bool)>) -> Self {
        Self(all.into_iter().fold(0, |bits, (rule, holds)| bits | u64::from(holds) << rule as u8))
    }

    pub fn only(rule: Rule) -> Self {
        Self::of([(rule, true)])
    }

    pub fn note(&mut self, rule: Rule, holds: bool) {
        *self = self.and(Self::of([(rule, holds)]));
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, rule: Rule) -> Self {
        Self(self.0 & !Self::only(rule).0)
    }

    pub fn has(self, rule: Rule) -> bool {
        self != self.without(rule)
    }

    /// The worst first.
    pub fn iter(self) -> impl Iterator<Item = Rule> {
        let rest = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|bits| *bits != 0).map(|bits| TABLE[bits.trailing_zeros() as usize].0)
    }

    /// That of the worst, but two flaws make a program odd.
    pub fn grade(self) -> Grade {
        let mut grades = self.iter().map(|rule| TABLE[rule as usize].1);
        match grades.next() {
            Some(Grade::Flawed) if grades.next() == Some(Grade::Flawed) => Grade::Odd,
            worst => worst.unwrap_or(Grade::Sound),
        }
    }

    pub fn fine(self) -> u32 {
        self.iter().map(|rule| TABLE[rule as usize].2).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worst_rule_gives_the_grade_and_the_fines_add_up() {
        assert!(TABLE.is_sorted_by(|one, next| one.1 >= next.1));
        let rules = Rules::of([(Rule::Fails, true), (Rule::Crash, false), (Rule::Misfit, true)])
            .and(Rules::only(Rule::Unsteady));
        assert_eq!((rules.grade(), rules.fine()), (Grade::Odd, 176));
        assert_eq!(rules.without(Rule::Misfit).grade(), Grade::Sound);
        assert_eq!(
            Rules::only(Rule::TooLarge).and(Rules::only(Rule::Doubtful)).grade(),
            Grade::Odd
        );
        let names = Vec::from_iter(rules.iter().map(|rule| rule.to_string()));
        assert_eq!(names, ["misfit", "unsteady", "fails"]);
    }
}
