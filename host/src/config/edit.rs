//! Changes the plugins and the strategy in `testwright.toml`, and leaves the rest as it is written.

use std::path::Path;

use anyhow::Result;
use toml_edit::{Array, Item, Value};

use super::{FILE, Reference, Settings, document};

/// Makes the file name the same plugins and strategy as `wanted`, and hold settings for no others.
pub fn write_plugins(root: &Path, wanted: &Settings) -> Result<()> {
    let written = |reference: &Reference| reference.seen_from(root).to_string();
    let meaning = |value: &Value| {
        value.as_str().map(|text| written(&Reference::from(text.to_owned()).within(root)))
    };
    document::edit(&document::find(root, FILE)?, |document| {
        if document.is_empty() {
            document["version"] = i64::from(document::VERSION).into();
        }
        match wanted.strategy.as_ref().map(written) {
            None => _ = document.remove("strategy"),
            same if same == document.get("strategy").and_then(Item::as_value).and_then(meaning) => {
            }
            Some(strategy) => document["strategy"] = strategy.into(),
        }
        let plugins: Vec<_> = wanted.plugins.iter().map(written).collect();
        if plugins.is_empty() {
            document.remove("plugins");
        } else if let Some(list) = document["plugins"].or_insert(Array::new().into()).as_array_mut()
        {
            list.retain(|old| meaning(old).is_some_and(|old| plugins.contains(&old)));
            for (place, plugin) in plugins.iter().enumerate() {
                if list.iter().all(|old| meaning(old).as_ref() != Some(plugin)) {
                    list.insert(place.min(list.len()), plugin);
                }
            }
            if !list.to_string().contains('\n') {
                list.fmt();
            }
        }
        if let Some(settings) = document.get_mut("settings").and_then(Item::as_table_mut) {
            settings.retain(|plugin, _| wanted.settings.contains_key(plugin));
        }
    })
}
