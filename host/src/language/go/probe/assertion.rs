//! Writes a check as the statement that makes it, with the standard library or with testify.

use heck::ToUpperCamelCase;

use super::check::{Check, How};
use super::code::{Manner, Writer, bare};
use super::literal::{converted, quote};

/// A thing that a test looks at.
pub struct Subject {
    pub expression: String,
    /// How a failure's message names it.
    pub label: String,
    /// What follows `want` in the heading of its column.
    pub suffix: String,
    /// The argument that follows the receiver.
    pub key: String,
}

fn follow(path: &str, subject: &str, key: &str) -> String {
    let part = |path: &str| match subject.strip_prefix('&') {
        Some(variable) if path == "*$" => variable.to_owned(),
        _ => path.replace("$.", &format!("{}.", bare(subject))).replace('$', subject),
    };
    Vec::from_iter(path.split('#').map(part)).join(key)
}

/// A literal that has its type wherever it stands.
fn typed(check: &Check) -> String {
    let want = &check.want;
    let usual = match want.chars().next() {
        Some('0'..='9' | '-') if want.contains(" * ") => &check.kind,
        Some('"' | '`') => "string",
        Some('0'..='9' | '-') if want.contains(['.', 'e']) => "float64",
        Some('0'..='9' | '-') => "int",
        _ if want == "true" || want == "false" => "bool",
        _ if want.starts_with("complex(") => "complex128",
        _ if want == "nil" => "",
        _ => &check.kind,
    };
    let is_open = ["any", "interface{}"].contains(&check.kind.as_str());
    match () {
        () if usual == check.kind || is_open => want.clone(),
        () if usual == "int" && check.kind == "float64" => format!("{want}.0"),
        () => converted(&check.kind, want),
    }
}

impl Writer<'_, '_> {
    pub fn assertion(&mut self, check: &Check, subject: &Subject) -> String {
        let before = follow(&check.before, &subject.expression, &subject.key);
        [before, self.comparison(check, subject)].join("\n").trim_start().to_owned()
    }

    fn comparison(&mut self, check: &Check, subject: &Subject) -> String {
        let (supply, got) = (self.supply, follow(&check.path, &subject.expression, &subject.key));
        let has_value = !check.want.is_empty();
        let column = (has_value && self.manner == Manner::Table).then(|| {
            let member = check.member().unwrap_or("");
            let member = match check.how {
                How::Prefix => &format!("{member} prefix"),
                _ if !check.before.is_empty() => check.variable(),
                _ if check.is_length() => &format!("{member} len"),
                _ => member,
            };
            let name = format!("want{}{}", subject.suffix, member.to_upper_camel_case());
            self.column(&name, &check.kind, check.want.clone())
        });
        let float = |number: &str| {
            if check.kind == "float64" { number.to_owned() } else { format!("float64({number})") }
        };
        let tolerance = if check.kind == "float32" { "1e-5" } else { "1e-9" };
        if supply.package.testify {
            let want = column.unwrap_or_else(|| typed(check));
            let err = &subject.expression;
            return match check.how {
                How::Ok => format!("require.NoError(t, {got})"),
                How::Some => format!("assert.NotNil(t, {got})"),
                How::Nil => format!("assert.Nil(t, {got})"),
                How::Nan => {
                    format!("assert.True(t, {}.IsNaN({}))", supply.alias("math"), float(&got))
                }
                How::Equal | How::Deep => format!("assert.Equal(t, {want}, {got})"),
                How::Prefix => format!(
                    "assert.True(t, {}.HasPrefix({got}, {want}), {got})",
                    supply.alias("strings")
                ),
                How::Near => {
                    format!("assert.InEpsilon(t, {}, {}, {tolerance})", float(&want), float(&got))
                }
                How::Is => format!(
                    "assert.True(t, {}.Is({got}, {want}), \"the error is %v\", {got})",
                    supply.alias("errors")
                ),
                How::Fails => format!("assert.Error(t, {got})"),
                How::Message => format!("assert.EqualError(t, {err}, {want})"),
            };
        }

        let label = match check.how {
            How::Message => subject.label.clone(),
            _ if check.of == "panic" || check.path.starts_with("$.UTC()") => subject.label.clone(),
            _ if check.path == "string($)" => subject.label.clone(),
            _ if !check.before.is_empty() => check.variable().to_owned(),
            _ if check.is_status() => "status".to_owned(),
            _ if check.is_body() => "body".to_owned(),
            _ if check.is_header() => check.member().unwrap_or("").replace('%', "%%"),
            _ => follow(&check.path, &subject.label, "").replace('%', "%%"),
        };
        let verb =
            if check.kind == "string" || check.of.starts_with('f') && check.kind == "[]string" {
                "%q"
            } else {
                "%v"
            };
        let report = |how: &str, message: String, values: &[&str]| {
            let how = if values.is_empty() { how.to_owned() } else { format!("{how}f") };
            format!("{{\nt.{how}({})\n}}", [&[quote(message).as_str()], values].concat().join(", "))
        };
        let (opening, want) = match &column {
            Some(column) => (String::new(), column.as_str()),
            None if check.how == How::Is => (String::new(), check.want.as_str()),
            None => (format!("want := ({}); ", typed(check)), "want"),
        };
        let differs = report("Error", format!("{label} = {verb}, want {verb}"), &[&got, want]);
        let math = supply.alias("math");
        let rest = match check.how {
            How::Ok => {
                format!("{got} != nil {}", report("Fatal", format!("{label} = %v"), &[&got]))
            }
            How::Some if check.of == "panic" => {
                format!("{got} == nil {}", report("Error", format!("{label} is missing"), &[]))
            }
            How::Some => format!("{got} == nil {}", report("Error", format!("{label} = nil"), &[])),
            How::Fails => format!(
                "{got} == nil {}",
                report("Error", format!("{label} = nil, want an error"), &[])
            ),
            How::Nil => {
                format!("{got} != nil {}", report("Error", format!("{label} is not nil"), &[]))
            }
            How::Nan => format!(
                "!{math}.IsNaN({}) {}",
                float(&got),
                report("Error", format!("{label} = %v, want NaN"), &[&got])
            ),
            How::Deep if column.is_none() && check.want == "nil" => {
                format!(
                    "{got} != nil {}",
                    report("Error", format!("{label} = %v, want nil"), &[&got])
                )
            }
            How::Equal if column.is_none() && check.kind == "bool" => {
                let (not, other) = if check.want == "true" { ("!", "false") } else { ("", "true") };
                format!(
                    "{not}{got} {}",
                    report("Error", format!("{label} = {other}, want {}", check.want), &[])
                )
            }
            How::Equal => format!("{opening}{got} != {want} {differs}"),
            How::Deep => {
                format!("{opening}!{}.DeepEqual({got}, {want}) {differs}", supply.alias("reflect"))
            }
            How::Prefix => {
                let differs =
                    report("Error", format!("{label} = %q, want prefix %q"), &[&got, want]);
                format!("{opening}!{}.HasPrefix({got}, {want}) {differs}", supply.alias("strings"))
            }
            // Written so that NaN fails it.
            How::Near => {
                let gap = float(&format!("{got}-{want}"));
                format!(
                    "{opening}!({math}.Abs({gap}) <= {tolerance}*{math}.Abs({})) {differs}",
                    float(want)
                )
            }
            How::Is => format!("!{}.Is({got}, {want}) {differs}", supply.alias("errors")),
            How::Message => {
                let err = &subject.expression;
                let differs = report("Error", format!("{label} = %v, want %q"), &[err, want]);
                format!("{opening}{err} == nil || {got} != {want} {differs}")
            }
        };
        // Only a composite literal needs the brackets, in the head of an `if`.
        match rest
            .strip_prefix(&opening)
            .filter(|_| !opening.is_empty() && !check.want.ends_with('}'))
        {
            Some(condition) => format!("if want := {}; {condition}", typed(check)),
            None => format!("if {rest}"),
        }
    }
}
