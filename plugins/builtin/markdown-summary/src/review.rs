//! The page for a review.

use results::review::{Difference, Review, Survivor, Test, Uncovered};

use crate::escape;

/// Of one kind, and the characters of each. With these, all kinds together fit in a comment.
const MOST: usize = 10;
const LONGEST_BLOCK: usize = 600;

/// Code stays text between fences that are longer than any in it.
fn block(code: &str) -> String {
    let visible =
        code.chars().take(LONGEST_BLOCK).map(|c| if c.is_control() && c != '\n' { ' ' } else { c });
    let code = String::from_iter(visible.chain(code.chars().nth(LONGEST_BLOCK).map(|_| '…')));
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}\n{code}\n{fence}\n")
}

fn place(path: &str, line: Option<u32>) -> String {
    escape(path) + &line.map(|line| format!(":{line}")).unwrap_or_default()
}

/// Nothing if there are no items.
fn section<T>(heading: &str, items: &[T], draw: impl Fn(&T) -> String) -> String {
    let drawn = String::from_iter(items.iter().take(MOST).map(|one| draw(one) + "\n"));
    match items.len() {
        0 => String::new(),
        all @ 1..=MOST => format!("## {heading} ({all})\n\n{drawn}"),
        all => format!("## {heading} ({all})\n\n{drawn}And {} more.\n\n", all - MOST),
    }
}

fn difference(Difference { call, before, after, path, line, caveat }: &Difference) -> String {
    let caveat = caveat.as_ref().map(|caveat| format!(": {}", escape(caveat))).unwrap_or_default();
    let code = block(&format!(
        "{}\n  before  {before}\n  now     {after}",
        String::from_iter(call.chars().take(300))
    ));
    format!("{}{caveat}\n{code}", place(path.as_deref().unwrap_or(""), *line))
}

fn failing(Test { file, line, title, message }: &Test) -> String {
    format!("{} {}\n{}", place(file, *line), escape(title), block(message))
}

fn uncovered(Uncovered { path, first_line, last_line, call }: &Uncovered) -> String {
    let end = if last_line > first_line { format!("-{last_line}") } else { String::new() };
    let call = call.as_ref().map(|call| format!(", which this call reaches:\n{}", block(call)));
    format!("{}{end}{}", place(path, Some(*first_line)), call.unwrap_or("\n".into()))
}

fn survivor(one: &&Survivor) -> String {
    let call = one.call.as_ref().map(|call| format!("\n  killed by {call}")).unwrap_or_default();
    format!("{}\n{}", place(&one.path, Some(one.range[0])), block(&(one.change() + &call)))
}

pub fn page(review: &Review) -> String {
    let since = escape(&review.since);
    let mut page = format!("# Review of {} since {since}\n\n", escape(&review.package));
    if review.changed_files == 0 {
        return page + "Nothing has changed.\n";
    }
    if let Some(compared) = &review.compared {
        let is_same =
            review.differences.len() + review.newly_passing.len() + review.minor_differences.len()
                == 0;
        let found = if is_same { "No difference was found. " } else { "" };
        page += &format!(
            "- {found}Of {} calls on both sides, {} reached the change, and they ran {} of {} changed lines.\n",
            compared.calls, compared.reaching, compared.lines.covered, compared.lines.total
        );
    }
    if let Some(lines) = &review.lines {
        page += &format!("- The tests run {} of {} changed lines.\n", lines.covered, lines.total);
    }
    for gate in &review.unmet_gates {
        page += &format!("- **Not met:** {} {}%\n", escape(&gate.name), gate.wanted);
    }
    let (killable, others): (Vec<_>, Vec<_>) =
        review.survivors.iter().partition(|one| one.call.is_some());
    let sections = [
        section("Failing tests", &review.failing, failing),
        section("Differences in behaviour", &review.differences, difference),
        section(
            "Tests that pass now, and fail with the earlier code",
            &review.newly_passing,
            failing,
        ),
        section("Weakened tests", &review.weakened, |one| {
            format!(
                "{} \"{}\" {}\n",
                place(&one.file, one.line),
                escape(&one.title),
                escape(&one.message)
            )
        }),
        section("Changed lines that no test runs", &review.uncovered, uncovered),
        section("Changes that no test would notice", &killable, survivor),
        section(
            "Changes that no test would notice, and for which no call was found",
            &others,
            survivor,
        ),
        section("Differences that may not matter", &review.minor_differences, difference),
        section(&format!("Failing on {since} too"), &review.failing_before, |one| {
            format!("{} {}\n", place(&one.file, one.line), escape(&one.title))
        }),
        section(
            "Changed dependencies, of which both sides ran today's",
            &review.dependencies,
            |one| escape(one) + "\n",
        ),
        section("Not checked in full", &review.unchecked, |one| {
            format!("{}: {}\n", escape(&one.check), escape(&one.reason))
        }),
    ];
    page + "\n" + &sections.concat()
}
