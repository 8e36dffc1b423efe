//! Writes the run as one page. Its script draws each part from the results when that is opened.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use testwright_plugin::{Collector, Result, Run, sources};

const PAGE: &str = include_str!("../page/index.html");
const STYLE: &str = include_str!("../page/style.css");

/// Modules. Joined, they are one, once their imports of each other are left out. So each import
/// must fit on one line, and no two modules may declare the same name.
const SCRIPTS: &[&str] = &[
    include_str!("../page/elements.js"),
    include_str!("../page/words.js"),
    include_str!("../page/sections.js"),
    include_str!("../page/figures.js"),
    include_str!("../page/findings.js"),
    include_str!("../page/untested.js"),
    include_str!("../page/mutants.js"),
    include_str!("../page/checks.js"),
    include_str!("../page/plugins.js"),
    include_str!("../page/timeline.js"),
    include_str!("../page/files.js"),
    include_str!("../page/functions.js"),
    include_str!("../page/generate-steps.js"),
    include_str!("../page/generate.js"),
    include_str!("../page/review-steps.js"),
    include_str!("../page/review.js"),
    include_str!("../page/main.js"),
];

#[derive(Deserialize)]
struct Results {
    coverage: BTreeMap<String, IgnoredAny>,
}

struct HtmlReport;

impl Collector for HtmlReport {
    fn collect(run: &Run) -> Result<()> {
        let results = run.json();
        let Results { coverage } = serde_json::from_str(&results)?;
        let texts: BTreeMap<_, _> =
            coverage.keys().filter_map(|path| Some((path, sources::read(path)?))).collect();
        // With no `<` in it, nothing can end its element.
        let data =
            format!("[{results},{}]", serde_json::to_string(&texts)?).replace('<', r"\u003c");
        let lines = SCRIPTS
            .iter()
            .flat_map(|script| script.lines())
            .filter(|line| !line.starts_with("import "));
        let script = Vec::from_iter(lines).join("\n");
        let parts = format!(
            "<style>{STYLE}</style>\n<script type=\"application/json\" id=\"data\">{data}</script>\n<script type=\"module\">{script}</script>"
        );
        run.emit("index.html", PAGE.replace("<!-- parts -->", &parts).as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(HtmlReport as Collector);
