//! Writes the suite as JUnit XML. A regression is a failure, and a suspected bug is skipped.

use std::collections::BTreeMap;
use std::fmt::Write;

use results::{Summary, Xml};
use serde::Deserialize;
use testwright_plugin::{Collector, Result, Run};

#[derive(Deserialize)]
struct Results {
    summary: Summary,
    suite: Vec<Test>,
}

#[derive(Deserialize)]
struct Test {
    file: String,
    group: String,
    title: String,
}

struct Case<'a> {
    class: &'a str,
    name: &'a str,
    /// An element's name, and its message.
    trouble: Option<(&'static str, &'a str)>,
}

struct Junit;

impl Collector for Junit {
    fn collect(run: &Run) -> Result<()> {
        let Results { summary, suite } = serde_json::from_str(&run.json())?;
        let mut files = BTreeMap::<&str, Vec<_>>::new();
        for Test { file, group, title } in &suite {
            files.entry(file).or_default().push(Case { class: group, name: title, trouble: None });
        }
        for one in summary.regressions.iter().filter(|one| !one.removed) {
            let trouble = Some(("failure", one.message.as_str()));
            files.entry(&one.file).or_default().push(Case {
                class: &one.file,
                name: &one.title,
                trouble,
            });
        }
        for one in &summary.findings {
            let trouble = Some(("skipped", one.message.as_str()));
            files.entry("suspected bugs").or_default().push(Case {
                class: &one.function,
                name: &one.reproduction,
                trouble,
            });
        }

        let mut page = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        writeln!(
            page,
            r#"<testsuites name="{}" time="{}">"#,
            Xml(&summary.package),
            summary.seconds
        )?;
        for (file, cases) in files {
            let count = |kind| {
                cases.iter().filter(|case| case.trouble.is_some_and(|(own, _)| own == kind)).count()
            };
            let (tests, failures, skipped) = (cases.len(), count("failure"), count("skipped"));
            writeln!(
                page,
                r#"<testsuite name="{}" tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}">"#,
                Xml(file)
            )?;
            for Case { class, name, trouble } in cases {
                let inside = trouble
                    .map(|(kind, message)| format!(r#"<{kind} message="{}"/>"#, Xml(message)));
                writeln!(
                    page,
                    r#"<testcase classname="{}" name="{}">{}</testcase>"#,
                    Xml(class),
                    Xml(name),
                    inside.unwrap_or_default()
                )?;
            }
            page += "</testsuite>\n";
        }
        run.emit("junit.xml", (page + "</testsuites>\n").as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(Junit as Collector);
