//! The exports of an earlier revision that callers can no longer use as they did.

use super::package::Declared;
use super::{Go, Package};
use crate::probe::text::excerpts;
use crate::probe::{Difference, Script};

const GONE: &str = "does not compile: it is gone";

/// As a value of a function's type: its expression, and that type. None for a generic one.
fn as_value(package: &Package, function: &Declared) -> Option<(String, String)> {
    let analysis = &package.analysis;
    let callee = Some(&analysis.callees[function.callee?]).filter(|one| !one.code.contains('['))?;
    let names = |kinds: &[usize]| {
        Vec::from_iter(kinds.iter().map(|&kind| analysis.kinds[kind].name.clone()))
    };
    let mut parameters =
        names(&callee.parameters[..callee.parameters.len().checked_sub(callee.scenes.len())?]);
    if let Some(last) = parameters.last_mut().filter(|_| callee.variadic) {
        *last = last.replacen("[]", "...", 1);
    }
    let expression = match function.name.split_once('.') {
        Some((_, method)) => {
            format!("({}).{method}", parameters.first().filter(|one| !one.contains('['))?)
        }
        None => function.name.clone(),
    };
    let results = match names(&callee.results).join(", ") {
        several if callee.results.len() > 1 => format!(" ({several})"),
        one => format!(" {one}"),
    };
    Some((expression, format!("func({}){}", parameters.join(", "), results.trim_end())))
}

impl Go {
    pub fn gone_from(&self, earlier: &Self) -> Vec<Difference> {
        let mut all = Vec::new();
        for old in earlier.packages.iter().filter(|one| one.analysis.name != "main") {
            let new = self.packages.iter().find(|one| one.path == old.path);
            // It is still there if it only fails to build, which is told elsewhere.
            let relative = old.folder.strip_prefix(&earlier.selection.root).unwrap_or(&old.folder);
            if new.is_none() && super::selection::holds_go(&self.selection.root.join(relative)) {
                continue;
            }
            let caveat = old
                .path
                .split('/')
                .any(|part| part == "internal")
                .then_some("only the module's own code may import it");
            for (name, was) in &old.analysis.exports {
                let now = new.and_then(|new| new.analysis.exports.get(name));
                let is_value = |one: &str| !["type", "var"].contains(&one);
                let (call, before, after) = match now {
                    Some(now) if now != was && is_value(was) && is_value(now) => {
                        (name.clone(), was.as_str(), now.as_str())
                    }
                    _ if new.is_some_and(|new| new.analysis.reserved.contains(name)) => continue,
                    _ if was == "type" => (format!("var _ *{name}"), "compiles", GONE),
                    _ => (format!("_ = {name}"), "compiles", GONE),
                };
                let [before, after] = excerpts([before, after], 140);
                all.push(Difference {
                    function: format!("{}.{name}", old.analysis.name),
                    script: Script { call, imports: String::new() },
                    before,
                    after,
                    path: None,
                    line: None,
                    caveat,
                });
            }
            for (was, function) in
                old.analysis.functions.iter().zip(&old.functions).filter(|(one, _)| one.exported)
            {
                let Some((expression, kind)) = as_value(old, was) else { continue };
                let now = new.and_then(|new| {
                    Some((new, new.analysis.functions.iter().position(|one| one.name == was.name)?))
                });
                // It may have become a variable, or a method of something that its type embeds.
                let method = was.name.split_once('.').map(|(_, method)| format!(".{method}"));
                let may_remain = new.is_some_and(|new| match &method {
                    Some(method) => new.analysis.functions.iter().any(|one| {
                        one.name.ends_with(method)
                            && old.analysis.functions.iter().all(|own| own.name != one.name)
                    }),
                    None => new.analysis.reserved.contains(&was.name),
                });
                let (call, after) =
                    match now.map(|(new, at)| as_value(new, &new.analysis.functions[at])) {
                        None if !may_remain => (format!("_ = {expression}"), GONE.to_owned()),
                        Some(Some((_, now)))
                            if now != kind
                                && method.as_ref().is_none_or(|_| {
                                    now.replacen("(*", "(", 1) != kind.replacen("(*", "(", 1)
                                }) =>
                        {
                            (
                                format!("var _ {kind} = {expression}"),
                                format!("does not compile: it is a {now}"),
                            )
                        }
                        _ => continue,
                    };
                let span = now.and_then(|(new, at)| new.functions[at].location.as_ref());
                all.push(Difference {
                    function: function.path.clone(),
                    script: Script { call, imports: String::new() },
                    before: "compiles".into(),
                    after,
                    path: span.or(function.location.as_ref()).map(|span| span.path.clone()),
                    line: span.map(|span| span.first_line),
                    caveat,
                });
            }
        }
        all
    }
}
