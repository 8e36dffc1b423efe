//! Makes up what a file of the user's may hold, so that code which finds it goes on to use it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::Hidden;
use super::variables::DECOY;
use crate::language::private::keys::pattern;

const MOST_FIELDS: usize = 300;

/// So many fields get all the others inside them.
const MOST_GROUPS: usize = 40;

impl Hidden<'_> {
    /// As JSON, as JSON with groups, and as lines of `name=value`. Each has every field that the
    /// code beside the file's name might read.
    pub(super) fn decoys(&self, file: &Path) -> [String; 3] {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let make = || {
            let fields = self.fields_near(&name);
            let object = |most: usize, value: Value| {
                let all = fields.iter().take(most).map(|field| (field.clone(), value.clone()));
                Value::from(Map::from_iter(all))
            };
            let grouped = object(MOST_GROUPS, object(MOST_GROUPS, DECOY.into()));
            let lines = fields.iter().map(|field| format!("{field}={DECOY}\n")).collect();
            [object(MOST_FIELDS, DECOY.into()).to_string(), grouped.to_string(), lines]
        };
        self.memo.decoys.borrow_mut().entry(name.clone()).or_insert_with(make).clone()
    }

    /// The nearest first.
    fn fields_near(&self, name: &str) -> Vec<String> {
        static FIELD: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"\.([A-Za-z_]\w*)\b(?:[^(]|$)|["'](\w+)["',]|[{,] *(\w+) *[,}=]"#)
        });
        let mut texts =
            Vec::from_iter(self.private.texts().map(|text| {
                text.find(name).map_or((true, text.as_str()), |at| (false, &text[at..]))
            }));
        texts.sort_by_key(|(is_far, _)| *is_far);
        let all = texts.into_iter().flat_map(|(_, text)| FIELD.captures_iter(text));
        let mut seen = BTreeSet::new();
        let fields = all.filter_map(|one| Some(one.iter().flatten().last()?.as_str()));
        fields.filter(|field| seen.insert(*field)).take(MOST_FIELDS).map(String::from).collect()
    }
}
