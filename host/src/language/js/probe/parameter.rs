//! A function's parameters: what it declares of them, and what their names and defaults suggest.

use heck::ToSnakeCase;
use oxc::ast::ast::{BindingPattern, Expression, FormalParameters};

use super::types::Type;
use crate::probe::text::Format;

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    /// Whether the type is the author's word, and not our guess.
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
    pub format: Option<&'static Format>,
    pub is_folder: bool,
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
        let measure = ends_in(name, "size wait delay timeout interval age ttl width")
            .then_some(Self::Measure);
        ends_in(name, "count length len times limit depth").then_some(Self::Count).or(measure)
    }
}

/// By the name of a parameter or a field.
pub fn wants_answer(name: &str) -> bool {
    let names = "predicate test filter reducer map mapper comparator compare sort iteratee replacer reviver";
    ends_in(name, names)
}

pub fn names_a_folder(name: &str) -> bool {
    ends_in(name, "dir directory dirname folder cwd")
}

/// Whether the last word of a name is one of these.
fn ends_in(name: &str, words: &str) -> bool {
    let name = name.to_snake_case();
    words.split(' ').any(|word| name.rsplit('_').next() == Some(word))
}

impl Parameter {
    /// With all that its name suggests.
    pub fn named(name: &str, rest: bool) -> Self {
        let (ty, is_options) = (
            if rest { Type::Any } else { Type::by_name(name) },
            ["options", "opts"].contains(&name),
        );
        Self {
            name: name.to_owned(),
            declared: false,
            firm: ty.is_function() || matches!(ty, Type::Dictionary(_)),
            optional: rest || is_options,
            presumed: is_options && !rest,
            ty,
            rest,
            may_lack: false,
            wants_answer: wants_answer(name),
            format: Format::named(name),
            is_folder: names_a_folder(name),
            amount: Amount::by_name(name),
        }
    }

    pub fn declare(&mut self, ty: Type, optional: bool) {
        let is_path = ty == Type::Text && Type::by_name(&self.name) == Type::Path;
        self.ty = if is_path { Type::Path } else { ty };
        self.optional = self.optional && !self.presumed || optional;
        (self.declared, self.firm, self.presumed) = (true, true, false);
    }

    /// The kind that our guess favours, which it does by listing it twice at the front.
    pub fn usual(&self) -> Option<&Type> {
        let Type::OneOf(kinds) = &self.ty else { return None };
        kinds.first().filter(|&first| !self.declared && kinds.get(1) == Some(first))
    }

    /// Whether it says how many, or for how long, and this number cannot.
    pub fn is_no_amount(&self, number: f64) -> bool {
        match self.amount {
            Some(Amount::Count) => number < 0.0 || number.fract() > 0.0,
            Some(Amount::Measure) => number < 0.0,
            None => false,
        }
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

/// From a list of names in brackets.
pub fn listed(signature: &str) -> Vec<Parameter> {
    let names = signature.trim_matches(['(', ')']).split(',').map(str::trim);
    let names = names.filter(|name| !name.is_empty());
    names
        .map(|name| Parameter::named(name.trim_start_matches('.'), name.starts_with("...")))
        .collect()
}

/// As the code has them. A default or a pattern says more than a name.
pub fn written(all: &FormalParameters) -> Vec<Parameter> {
    let each = all.items.iter().map(|one| {
        let (name, of_pattern) = match &one.pattern {
            BindingPattern::ObjectPattern(_) => ("options", Some("object")),
            BindingPattern::ArrayPattern(_) => ("items", Some("array")),
            other => (other.get_identifier_name().map_or("", |name| name.as_str()), None),
        };
        let of_default = one.initializer.as_deref().and_then(|default| match default {
            Expression::NumericLiteral(_) | Expression::UnaryExpression(_) => Some("number"),
            Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => Some("string"),
            Expression::BooleanLiteral(_) => Some("boolean"),
            Expression::ObjectExpression(_) => Some("object"),
            Expression::ArrayExpression(_) => Some("array"),
            _ => None,
        });
        let mut parameter = Parameter::named(name, false);
        parameter.ty = of_default.or(of_pattern).map_or(parameter.ty, Type::of_kind);
        if one.initializer.is_some() || of_pattern.is_some() {
            (parameter.optional, parameter.presumed) = (one.initializer.is_some(), false);
        }
        parameter
    });
    let rest = all.rest.iter().map(|one| {
        Parameter::named(
            one.rest.argument.get_identifier_name().map_or("", |name| name.as_str()),
            true,
        )
    });
    each.chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::Parameter;

    #[test]
    fn a_count_is_whole_and_no_amount_is_negative() {
        for (name, refused) in [
            ("retryCount", [true, true, false]),
            ("max_size", [true, false, false]),
            ("n", [false; 3]),
            ("account", [false; 3]),
        ] {
            let parameter = Parameter::named(name, false);
            let found = [-1.0, 1.5, 2.0].map(|one| parameter.is_no_amount(one));
            assert_eq!(found, refused, "{name}");
        }
    }
}
