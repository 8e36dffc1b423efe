//! Writes the SDK and the WIT that came with this binary into a plugin's `sdk` folder.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Language;
use crate::tools::write_atomically;

type Files = &'static [(&'static str, &'static str)];

macro_rules! embed {
    ($to:literal, $from:literal: $($name:literal),*) => {
        &[$((concat!($to, $name), include_str!(concat!("../../../sdk/", $from, $name)))),*]
    };
}

const WIT: &str = include_str!("../../../wit/plugin.wit");

const COMMON: Files = &[(".gitignore", "*\n"), ("wit/plugin.wit", WIT)];

/// `cargo package` leaves out any folder that holds a Cargo.toml, so it has another name here.
const CRATE: Files =
    &[("rust/Cargo.toml", include_str!("../../../sdk/rust.toml")), ("rust/wit/plugin.wit", WIT)];

const RUST: Files = embed!("rust/src/", "rust/": "lib.rs", "bindings.rs", "export.rs");

const JAVASCRIPT: Files = embed!("js/", "js/": "api.d.ts", "host.d.ts", "exports.js", "plugin.js", "shapes.js", "sources.js");

const ENTRY: Files = &[("entry.js", include_str!("../../../starters/js/entry.js"))];

const PYTHON: Files = embed!("python/testwright_plugin/", "python/testwright_plugin/":
    "__init__.py", "__init__.pyi", "exports.py", "sources.py"
);

pub fn write(project: &Path, language: Language) -> Result<()> {
    let own = match language {
        Language::Rust => [CRATE, RUST].concat(),
        Language::JavaScript => [ENTRY, JAVASCRIPT].concat(),
        Language::Python => PYTHON.to_vec(),
    };
    for (name, text) in COMMON.iter().chain(&own) {
        let file = project.join("sdk").join(name);
        // Cargo builds again whatever has been touched.
        if !fs::read_to_string(&file).is_ok_and(|old| old == *text) {
            write_atomically(&file, text.as_bytes())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use heck::{ToLowerCamelCase, ToSnakeCase};

    use super::*;

    #[test]
    fn the_types_for_editors_name_every_function_of_the_host() {
        let imported = WIT.split("\ninterface refiner").next().unwrap();
        let names = imported.lines().filter_map(|line| Some(line.split_once(": func(")?.0.trim()));
        let names: Vec<_> = names.filter(|name| *name != "abort").collect();
        assert!(names.len() > 30);
        let typed = |files: Files| files.iter().map(|(_, text)| *text).collect::<String>();
        for name in names {
            assert!(
                typed(JAVASCRIPT).contains(&format!("  {}(", name.to_lower_camel_case())),
                "{name}"
            );
            assert!(typed(PYTHON).contains(&format!("def {}(", name.to_snake_case())), "{name}");
        }
    }
}
