//! Finds out whether the package's runner takes a test in JSX, by trying one of each kind.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::launch::Launch;
use crate::language::js::JavaScript;
use crate::language::js::package::layout::Layout;
use crate::language::js::package::{Package, is_source};
use crate::language::private::keys::pattern;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum JsxRuntime {
    Automatic,
    /// A file must import `React`.
    Classic,
}

impl Package {
    /// Whether the tests of this source file are likely to render something.
    pub(in crate::language::js) fn is_of_react(&self, source: &str) -> bool {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"['"]react['"]|/>"#));
        self.read(&self.root.join(source)).is_ok_and(|text| IMPORT.is_match(&text))
    }

    /// If not, its linters and its `tsc` may not be set up to read any.
    fn has_jsx(&self) -> bool {
        let is_plain =
            |file| !self.style.typescript && is_source(file) && self.covered(file).is_some();
        self.tree.files.iter().any(|file| {
            file.extension().is_some_and(|one| one == self.style.jsx_extension())
                || is_plain(file) && self.read(file).is_ok_and(|text| text.contains(" />"))
        })
    }
}

impl JavaScript {
    /// Once a place for the suite has been found, this is final.
    pub(in crate::language::js) fn jsx(&self) -> Option<JsxRuntime> {
        self.placing.get()?.jsx
    }

    pub(super) async fn try_jsx(
        &self,
        launch: &Launch,
        layout: &Layout,
    ) -> Result<Option<JsxRuntime>> {
        static CLASSIC: LazyLock<Regex> = LazyLock::new(|| pattern(r#""jsx"\s*:\s*"react""#));
        let (package, style) = (&self.package, self.package.style);
        if !style.esm || self.lack_for_react().is_some() || !package.has_jsx() {
            return Ok(None);
        }
        let mut kinds = vec![
            (JsxRuntime::Automatic, ""),
            (JsxRuntime::Classic, "import * as React from 'react';\n"),
        ];
        // The runner may compile by other settings than `tsc` checks by.
        let settings = self.settings_for_tests().and_then(|file| package.read(&file).ok());
        if settings.is_some_and(|text| CLASSIC.is_match(&text)) {
            kinds.remove(0);
        }
        let extension = style.jsx_extension();
        let canaries = Vec::from_iter(kinds.iter().enumerate().map(|(at, (_, start))| {
            let suffix = format!("{at}{}", layout.suffix);
            let file = self.sample_file(&Layout::new(layout.place.clone(), &suffix, extension));
            (file, format!("{start}Object(<p />);\n"))
        }));
        let find = async {
            let (_, reached) = self.reached(launch, &canaries).await?;
            Ok(reached.first().map(|&at| kinds[at].0))
        };
        self.recall_or(&("jsx", layout), find).await
    }
}
