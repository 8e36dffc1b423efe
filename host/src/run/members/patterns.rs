//! Patterns that name files from the root of a workspace.

use globset::Glob;

/// Each pattern, and with it what it says of the files in a member, from that member's folder.
pub fn within(member: &str, patterns: &[String]) -> Vec<String> {
    let inner = patterns.iter().filter_map(|pattern| inside(member, pattern));
    patterns.iter().cloned().chain(inner).collect()
}

fn inside(member: &str, pattern: &str) -> Option<String> {
    let mut rest = pattern.trim_start_matches("./").trim_end_matches('/');
    // With no slash it is a function's name, or a file's in any member.
    if member == "." || !pattern.contains('/') {
        return None;
    }
    for folder in member.split('/') {
        if rest.is_empty() || rest.starts_with("**") {
            break;
        }
        let (first, after) = rest.split_once('/').unwrap_or((rest, ""));
        Glob::new(first).ok()?.compile_matcher().is_match(folder).then_some(())?;
        rest = after;
    }
    Some(if rest.is_empty() { "**" } else { rest }.to_owned())
}

#[cfg(test)]
mod tests {
    use super::inside;

    #[test]
    fn a_pattern_from_the_root_is_turned_into_one_from_the_member() {
        for (pattern, inner) in [
            ("packages/core/src/a.ts", Some("src/a.ts")),
            ("./packages/*/src/*", Some("src/*")),
            ("packages/**", Some("**")),
            ("packages/", Some("**")),
            ("packages/core", Some("**")),
            ("packages/**/a.ts", Some("**/a.ts")),
            ("packages/other/src/a.ts", None),
            ("src/a.ts", None),
            ("p*", None),
        ] {
            assert_eq!(inside("packages/core", pattern).as_deref(), inner, "{pattern}");
        }
    }
}
