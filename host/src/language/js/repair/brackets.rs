//! Mends code that does not parse: a stray bracket, one broken case, or an end that was cut off.

use oxc::ast::AstKind;
use oxc::span::GetSpan;

use crate::language::js::syntax::{self, Chain, SyntaxError};

const MOST_MENDS: usize = 8;
const MOST_OPEN: usize = 24;

/// How many statement ends are tried, going back from the error.
const MOST_CUTS: usize = 60;

/// The error is the first syntax error, in words.
pub fn mend(code: &str, typescript: bool) -> Result<String, String> {
    let fatal = |code: &str| {
        syntax::parse(code, typescript, |tree| tree.error.clone().filter(|error| error.fatal))
    };
    let Some(first) = fatal(code) else { return Ok(code.to_owned()) };
    let mut mended = code.to_owned();
    for _ in 0..MOST_MENDS {
        let Some(error) = fatal(&mended) else { return Ok(mended) };
        let at = mended.floor_char_boundary(error.offset);
        // A mend must carry the parser past the line of the error, or to the end.
        let rest = mended[at..].split_once('\n').map_or(0, |(_, rest)| rest.trim_end().len());
        let helps = |code: &String| {
            fatal(code).is_none_or(|error: SyntaxError| {
                rest > 0 && code.trim_end().len().saturating_sub(error.offset) < rest
            })
        };
        let next =
            one_bracket(&mended, at).into_iter().chain(without_case(&mended, at)).find(helps);
        match next {
            Some(next) => mended = next,
            None => break,
        }
    }
    let end = fatal(&mended).map_or(mended.len(), |error| mended.floor_char_boundary(error.offset));
    let cuts = mended[..end].rmatch_indices([';', '\n', '}']).map(|(at, _)| at + 1);
    let mut closed = cuts.take(MOST_CUTS).filter_map(|cut| close(&mended[..cut], typescript));
    closed
        .find(|code| code.contains("assert") || code.contains("expect"))
        .ok_or_else(|| first.describe(code))
}

/// The code less the closing bracket at the error, or with the one that a `;` there lacks.
fn one_bracket(code: &str, at: usize) -> Vec<String> {
    let (before, after) = code.split_at(at);
    match after.chars().next() {
        Some(')' | ']' | '}') => vec![format!("{before}{}", &after[1..])],
        Some(';') => vec![format!("{before}){after}")],
        _ => Vec::new(),
    }
}

/// The code less the case that holds the error, going by where the next case starts.
fn without_case(code: &str, at: usize) -> Option<String> {
    let line_starts = || std::iter::once(0).chain(code.match_indices('\n').map(|(at, _)| at + 1));
    let opens_case = |start: &usize| {
        ["it(", "test("]
            .iter()
            .any(|call| code[*start..].trim_start_matches([' ', '\t']).starts_with(call))
    };
    let start = line_starts().filter(opens_case).take_while(|&start| start <= at).last()?;
    let next = line_starts().filter(opens_case).find(|&next| next > at)?;
    Some(format!("{}{}", &code[..start], &code[next..]))
}

/// Closes the blocks and calls that are open at the end of `start`, if it ends between statements
/// and inside no assertion.
fn close(start: &str, typescript: bool) -> Option<String> {
    let mut code = format!("{}\n", start.trim_end());
    let cut = code.len() as u32 - 1;
    let error_in = |code: &str| {
        syntax::parse(code, typescript, |tree| tree.error.clone().filter(|error| error.fatal))
    };
    for _ in 0..MOST_OPEN {
        if error_in(&code).is_none() {
            return ends_between_statements(&code, cut, typescript).then_some(code);
        }
        let longer = ["}", ")"].map(|bracket| format!("{code}{bracket}"));
        code = longer
            .into_iter()
            .find(|longer| error_in(longer).is_none_or(|error| error.offset >= longer.len()))?;
    }
    None
}

fn ends_between_statements(code: &str, cut: u32, typescript: bool) -> bool {
    syntax::parse(code, typescript, |tree| {
        let open: Vec<_> = tree
            .nodes()
            .map(|node| node.kind())
            .filter(|kind| kind.span().start < cut && cut < kind.span().end)
            .collect();
        let asserting = |kind: &AstKind| {
            kind.as_call_expression()
                .is_some_and(|call| matches!(Chain::of(&call.callee).name(), "assert" | "expect"))
        };
        // `expect(x)` at the end of a line is whole, but may have been about to go on.
        let finished = code[..cut as usize].ends_with([';', '}', '{', ')'])
            || tree.semantic.is_inside_comment(cut.saturating_sub(1));
        let in_block = open.last().is_none_or(|kind| {
            matches!(
                kind,
                AstKind::Program(_) | AstKind::FunctionBody(_) | AstKind::BlockStatement(_)
            )
        });
        let after_function = code[..cut as usize].ends_with('}')
            && open.last().is_some_and(|kind| kind.as_call_expression().is_some());
        finished && (in_block || after_function) && !open.iter().any(asserting)
    })
}
