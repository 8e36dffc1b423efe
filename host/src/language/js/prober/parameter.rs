//! A function's parameters and result, as read from its signature.

use heck::ToSnakeCase;

use super::wish::Wish;

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub wish: Wish,
    /// Whether the wish is the author's word, and not our guess.
    pub declared: bool,
    /// Whether a value of another kind is surely a misuse.
    pub firm: bool,
    pub optional: bool,
    /// Whether it is optional only by its name.
    pub presumed: bool,
    pub rest: bool,
    /// Whether the body looks to see if it was given, or of what kind it is.
    pub may_lack: bool,
    /// Whether the result of a function passed for it is used.
    pub wants_answer: bool,
    amount: Option<Amount>,
}

/// What a number of some name says.
#[derive(Clone, Copy, Debug)]
enum Amount {
    /// How many.
    Count,
    /// How large, or for how long.
    Measure,
}

impl Amount {
    fn by_name(name: &str) -> Option<Self> {
        let measure = ends_in(name, "size wait delay timeout interval").then_some(Self::Measure);
        ends_in(name, "count length len times").then_some(Self::Count).or(measure)
    }
}

/// By the name of a parameter or a field.
pub fn wants_answer(name: &str) -> bool {
    let names = "predicate test filter reducer map mapper comparator compare sort iteratee replacer reviver";
    ends_in(name, names)
}

/// Whether the last word of a name is one of these.
fn ends_in(name: &str, words: &str) -> bool {
    let name = name.to_snake_case();
    words.split(' ').any(|word| name.rsplit('_').next() == Some(word))
}

impl Parameter {
    /// The kind that our guess favours, which it does by listing it twice at the front.
    pub fn usual(&self) -> Option<&Wish> {
        let Wish::OneOf(kinds) = &self.wish else { return None };
        kinds.first().filter(|&first| !self.declared && kinds.get(1) == Some(first))
    }

    /// Whether it says how many, or for how long, and this number cannot.
    pub fn is_no_amount(&self, number: f64, follows_list: bool) -> bool {
        match self.amount.or((follows_list && self.name == "n").then_some(Amount::Count)) {
            Some(Amount::Count) => number < 0.0 || number.fract() > 0.0,
            Some(Amount::Measure) => number < 0.0,
            None => false,
        }
    }

    /// Whether it is a function that makes a generator.
    pub fn is_generator(&self) -> bool {
        let name = self.name.to_snake_case();
        !self.declared
            && matches!(&*name, "make_generator" | "generator_function" | "generator_fn" | "gen_fn")
    }

    /// Whether a function passed for it may be the one that is called at the end.
    pub fn may_end(&self) -> bool {
        let names =
            "cb callback done complete end finish next x success fulfilled rejected listener";
        self.rest || ends_in(&self.name, names)
    }
}

pub fn at(parameters: &[Parameter], place: usize) -> Option<&Parameter> {
    parameters.get(place).or(parameters.last().filter(|last| last.rest))
}

/// Splits at a mark that stands outside all brackets.
fn split_outside(text: &str, mark: char) -> Vec<&str> {
    let (mut depth, mut start, mut parts) = (0, 0, Vec::new());
    for (at, c) in text.char_indices() {
        let in_arrow = text[at..].starts_with("=>") || c == '>' && text[..at].ends_with('=');
        depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c) && !in_arrow);
        if depth < 0 {
            return [parts, vec![text[start..at].trim()]].concat();
        } else if depth == 0 && c == mark && !in_arrow {
            parts.push(text[start..at].trim());
            start = at + 1;
        }
    }
    [parts, vec![text[start..].trim()]].concat()
}

/// The signatures in a list of overloads.
pub fn signatures(list: &str) -> Vec<&str> {
    split_outside(list, ';')
}

/// What a signature declares after its parameters.
pub fn result(signature: &str) -> Wish {
    match split_outside(signature, ':')[..] {
        [_, declared] => Wish::parse(declared),
        _ => Wish::Any,
    }
}

/// A signature may hold JSDoc's types, which no parser of ours reads whole.
pub fn parameters(signature: &str) -> Vec<Parameter> {
    let list = signature.split_once('(').map_or("", |(_, list)| list);
    let written = split_outside(list, ',')
        .into_iter()
        .filter(|one| !one.is_empty() && !one.starts_with("this:"));
    let read = |text: &str| {
        let halves = split_outside(text, '=');
        let (name, declared) = match split_outside(halves[0], ':')[..] {
            [name, declared, ..] => (name, Some(declared)),
            _ => (halves[0], None),
        };
        let bare = name.trim_start_matches('.').trim_end_matches('?');
        let rest = name.starts_with("...") || declared.is_some_and(|text| text.starts_with("..."));
        let guess = || match halves
            .get(1)
            .and_then(|default| default.chars().next())
            .or(bare.chars().next().filter(|c| "{[".contains(*c)))
        {
            Some('0'..='9' | '-') => Wish::Number,
            Some('\'' | '"' | '`') => Wish::Text,
            Some('{') => Wish::of_kind("object"),
            Some('[') => Wish::of_kind("array"),
            _ if matches!(halves.get(1), Some(&"true" | &"false")) => Wish::Bool,
            _ if rest => Wish::Any,
            _ => Wish::by_name(bare),
        };
        let wish = match declared.map(Wish::parse) {
            Some(Wish::List(item)) if name.starts_with("...") => *item,
            Some(Wish::Text) if Wish::by_name(bare) == Wish::Path => Wish::Path,
            Some(wish) => wish,
            None => guess(),
        };
        let is_options = declared.is_none() && ["options", "opts"].contains(&bare);
        let is_optional = rest || name.ends_with('?') || halves.len() > 1;
        Parameter {
            name: bare.to_owned(),
            declared: declared.is_some() && wish != Wish::Any,
            firm: wish == Wish::Function || declared.is_some(),
            optional: is_optional || is_options,
            presumed: is_options && !is_optional,
            wish,
            rest,
            may_lack: false,
            wants_answer: wants_answer(bare),
            amount: Amount::by_name(bare),
        }
    };
    let mut all = Vec::from_iter(written.map(read));
    // With no start before it, an end is not a place. It says that something is over.
    if let [first, next, ..] = &mut all[..]
        && (first.name.as_str(), &first.wish, &next.wish) == ("end", &Wish::Any, &Wish::Function)
    {
        first.wish = Wish::by_name("ended");
    }
    all
}

#[cfg(test)]
mod tests {
    use super::parameters;

    #[test]
    fn a_count_is_whole_and_no_amount_is_negative() {
        for (name, follows_list, refused) in [
            ("retryCount", false, [true, true, false]),
            ("max_size", false, [true, false, false]),
            ("n", true, [true, true, false]),
            ("n", false, [false; 3]),
            ("account", false, [false; 3]),
        ] {
            let parameter = &parameters(&format!("({name})"))[0];
            let found = [-1.0, 1.5, 2.0].map(|one| parameter.is_no_amount(one, follows_list));
            assert_eq!(found, refused, "{name}");
        }
    }
}
