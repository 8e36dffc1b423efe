//! What the settings, steps and headers of a test do to its response, as its controls show.

use crate::language::go::guest::Reply;
use crate::language::go::probe::check::{Check, How, PRIMARY};

/// Of the headers that one control has and the response lacks, a test rules out so many.
const MOST_ABSENT: usize = 2;

#[derive(Default)]
pub struct Contrast {
    /// The keys of the checks that some control would fail.
    pub stressed: Vec<String>,
    /// Of the headers that only a control has.
    pub absent: Vec<Check>,
}

impl Contrast {
    /// Says whether the control has a header that the whole lacks.
    pub fn note(&mut self, whole: &Reply, control: &Reply) -> bool {
        if whole.status == 0 || control.status == 0 {
            return false;
        }
        let failed = whole.checks.iter().filter(|one| !control.checks.contains(one));
        self.stressed.extend(failed.filter(|one| !one.is_content_type()).map(Check::key));
        let extra = control.checks.iter().filter(|one| one.is_header() && !one.is_content_type());
        let extra = extra.filter_map(|one| Some((one, one.member()?)));
        // Another status says enough.
        let extra = extra.filter(|(_, name)| {
            whole.status == control.status && whole.headers.iter().all(|own| own != name)
        });
        let absent = Vec::from_iter(extra.take(MOST_ABSENT).map(|(one, name)| Check {
            path: format!("$.Header().Get(\"{name}\")"),
            how: How::Equal,
            kind: "string".to_owned(),
            want: "\"\"".to_owned(),
            rank: PRIMARY,
            ..one.clone()
        }));
        for check in &absent {
            self.stressed.push(check.key());
            self.absent.extend((!self.absent.contains(check)).then(|| check.clone()));
        }
        !absent.is_empty()
    }

    /// The less, the earlier the part that decides it. A handler's settings come before its request.
    pub fn weight(&self, check: &Check) -> usize {
        let first = self.stressed.iter().position(|key| *key == check.key());
        first.unwrap_or(usize::MAX)
    }

    pub fn stresses(&self, check: &Check) -> bool {
        self.stressed.contains(&check.key())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reply(status: u16, headers: &[&str]) -> Reply {
        let check = |name| {
            let path = format!("$.Header().Get(\"{name}\")");
            json!({ "of": "a1", "path": path, "how": "equal", "type": "string", "want": "\"x\"", "rank": 3 })
        };
        let checks = Vec::from_iter(headers.iter().map(check));
        serde_json::from_value(json!({ "status": status, "headers": headers, "checks": checks }))
            .unwrap()
    }

    #[test]
    fn a_test_rules_out_the_header_that_its_setting_takes_away() {
        let (whole, mut contrast) = (reply(200, &["Allow", "Vary"]), Contrast::default());
        assert!(!contrast.note(&whole, &reply(401, &["Allow", "Vary", "Www-Authenticate"])));
        assert!(contrast.note(&whole, &reply(200, &["Server", "Vary"])));
        assert_eq!(Vec::from_iter(contrast.absent.iter().map(Check::member)), [Some("Server")]);
        assert_eq!(
            Vec::from_iter(whole.checks.iter().map(|one| contrast.stresses(one))),
            [true, false]
        );
    }
}
