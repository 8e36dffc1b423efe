//! Shows the model how the package itself calls the function. It helps most where there are no docs.

use testwright_plugin::{Refiner, Result, Section, Span, Turn, setting, sources};

struct CallSites;

impl Refiner for CallSites {
    fn refine(turn: &Turn) -> Result<()> {
        let (target, context) = (turn.target(), setting::<usize>("context")?);
        let (path, own) = (target.path(), target.location());
        let call = format!("{}(", path.rsplit('.').next().unwrap_or(&path));
        let is_elsewhere = |hit: &&Span| {
            own.as_ref().is_none_or(|own| {
                own.path != hit.path || !(own.first_line..=own.last_line).contains(&hit.first_line)
            })
        };
        let excerpt = |hit: &Span| {
            let text = sources::read(&hit.path)?;
            let lines: Vec<_> = text.lines().take(hit.first_line as usize).collect();
            let shown = lines[lines.len().saturating_sub(context + 1)..].join("\n");
            // A very long line is minified code, which teaches nothing.
            (shown.len() < 1000 && calls(lines.last()?, &call))
                .then(|| format!("// {}\n{shown}", hit.path))
        };
        let hits = sources::search(&call, 200);
        let found: Vec<_> =
            hits.iter().filter(is_elsewhere).filter_map(excerpt).take(setting("count")?).collect();
        if !found.is_empty() {
            let section =
                Section::code("call-sites/calls", "How the package calls it", found.join("\n\n"));
            turn.propose(turn.prompt().with(section));
        }
        Ok(())
    }
}

/// Not a comment, a declaration, or the end of a longer name.
fn calls(line: &str, call: &str) -> bool {
    let is_call = |(at, _)| {
        let before: &str = &line[..at];
        !before.ends_with(|c: char| c.is_alphanumeric() || c == '_')
            && !before.ends_with("function ")
    };
    !line.trim_start().starts_with(['*', '/']) && line.match_indices(call).any(is_call)
}

testwright_plugin::export!(CallSites as Refiner);
