//! Writes the suite's coverage in Cobertura's format.

use std::collections::BTreeMap;
use std::fmt::Write;

use results::{Covered, File, Share, Xml};
use testwright_plugin::{Collector, Result, Run};

struct Cobertura;

fn shares(files: &[File]) -> (Share, Share) {
    (
        Share::of(files.iter().flat_map(|file| file.lines().into_values())),
        Share::of(files.iter().flat_map(File::arms)),
    )
}

fn rates(files: &[File]) -> String {
    let (lines, branches) = shares(files);
    format!(r#"line-rate="{}" branch-rate="{}" complexity="0""#, lines.rate(), branches.rate())
}

fn class(file: &File, page: &mut String) -> Result<()> {
    let (path, rates) = (Xml(&file.path), rates(std::slice::from_ref(file)));
    writeln!(page, r#"<class name="{path}" filename="{path}" {rates}><methods/><lines>"#)?;
    let mut arms = BTreeMap::<_, Vec<_>>::new();
    for branch in file.branches.iter().filter(|branch| !branch.is_empty()) {
        arms.entry(branch[0].0[0]).or_default().extend(branch.iter().map(|(_, count)| *count));
    }
    for (line, hits) in file.lines() {
        let branch = arms.remove(&line).map(Share::of).map(|Share { covered, total }| {
            format!(
                r#" branch="true" condition-coverage="{}% ({covered}/{total})""#,
                100 * covered / total
            )
        });
        writeln!(page, r#"<line number="{line}" hits="{hits}"{}/>"#, branch.unwrap_or_default())?;
    }
    Ok(writeln!(page, "</lines></class>")?)
}

impl Collector for Cobertura {
    fn collect(run: &Run) -> Result<()> {
        let files = serde_json::from_str::<Covered>(&run.json())?.files();
        let (lines, branches) = shares(&files);
        let mut page = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        writeln!(
            page,
            r#"<coverage {} lines-covered="{}" lines-valid="{}" branches-covered="{}" branches-valid="{}" version="1" timestamp="0">"#,
            rates(&files),
            lines.covered,
            lines.total,
            branches.covered,
            branches.total
        )?;
        writeln!(
            page,
            r#"<sources><source>.</source></sources><packages><package name="." {}><classes>"#,
            rates(&files)
        )?;
        files.iter().try_for_each(|file| class(file, &mut page))?;
        page += "</classes></package></packages></coverage>\n";
        run.emit("cobertura.xml", page.as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(Cobertura as Collector);
