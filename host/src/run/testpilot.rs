//! Reads what a run of TestPilot has left: its list of functions, and its model's answers.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::setup::Setup;
use crate::domain::text::decode;
use crate::domain::{Answer, Function, Message, Problem, Role};
use crate::generate::{Asked, Basis, Origin, Trail, Tried};
use crate::language::{Candidate, Tester};

const SIZE_LIMIT_MIB: u64 = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    access_path: String,
}

#[derive(Deserialize)]
struct Prompts {
    prompts: Vec<Prompt>,
}

#[derive(Deserialize)]
struct Prompt {
    file: String,
    temperature: f64,
    completions: Vec<String>,
}

fn text_of(file: &Path) -> Result<String> {
    let metadata = fs::metadata(file)?;
    ensure!(
        metadata.is_file() && metadata.len() <= SIZE_LIMIT_MIB << 20,
        "it must be a file of at most {SIZE_LIMIT_MIB} MiB"
    );
    Ok(decode(&fs::read(file)?))
}

fn read<T: DeserializeOwned>(file: &Path, usual_name: &str) -> Result<T> {
    text_of(file).and_then(|text| Ok(serde_json::from_str(&text)?)).with_context(|| {
        Problem::input(
            format!("cannot read {}", file.display()),
            format!("name the {usual_name} in TestPilot's output folder"),
        )
    })
}

/// As patterns.
pub fn functions(file: &Path) -> Result<Vec<String>> {
    let members: Vec<Member> = read(file, "api.json")?;
    ensure!(
        !members.is_empty(),
        Problem::input(format!("{} lists no function", file.display()), "leave out --import-api")
    );
    Ok(members.iter().map(|one| globset::escape(&one.access_path)).collect())
}

/// Each with the path of its function, which TestPilot names only in the title of a test.
pub fn answers(file: &Path, functions: &[Function]) -> Result<Vec<(String, Asked)>> {
    let Prompts { prompts } = read(file, "prompts.json")?;
    let answers = Vec::from_iter(prompts.into_iter().filter_map(
        |Prompt { file: name, temperature, completions }| {
            let prompt =
                text_of(&file.with_file_name("prompts").join(Path::new(&name).file_name()?))
                    .unwrap_or_default();
            let texts = || [&prompt].into_iter().chain(&completions);
            let named = functions.iter().filter(|one| texts().any(|text| text.contains(&one.path)));
            let function = named.max_by_key(|one| one.path.len())?;
            // A completion model goes on from a test that the prompt has begun.
            let lead_in = |text: &str| {
                if text.contains("```") || prompt.contains("```") { "" } else { &prompt }
            };
            let answers = completions.iter().map(|text| Answer {
                text: format!("{}{text}", lead_in(text)),
                ..Answer::default()
            });
            let asked = Asked {
                temperature,
                sections: Default::default(),
                evidence: Default::default(),
                template: "imported".into(),
                origins: vec![Origin { parent: None, lineage: Vec::new() }],
                answers: answers.collect(),
                messages: vec![Message { role: Role::User, text: prompt }],
            };
            Some((function.first_path().clone(), asked))
        },
    ));
    ensure!(
        !answers.is_empty(),
        Problem::input(
            format!("no answer in {} is about a function of this package", file.display()),
            "run it on the package that TestPilot ran on"
        )
    );
    Ok(answers)
}

/// One for each function, with the tests in its imported answers.
pub async fn trails(setup: &Setup, tester: &impl Tester) -> Result<Vec<Trail>> {
    let find_code = setup.workbench.language.dialect().find_code;
    try_join_all(setup.functions.iter().map(async |function| {
        let mut trail = Trail::new(function.clone());
        let own = setup.imported.iter().filter(|(path, _)| path == function.first_path());
        for (place, (_, asked)) in own.enumerate() {
            let pieces = asked.answers.iter().flat_map(|answer| find_code(&answer.text));
            for Candidate { source, refusal } in
                pieces.flat_map(|code| tester.repair(function, &code))
            {
                if let Some(known) = trail.tests.iter_mut().find(|test| test.source == source) {
                    known.prompts.push(place);
                    continue;
                }
                let outcome = Rc::new(if let Some(refusal) = refusal {
                    refusal
                } else {
                    tester.validate(&source).await?
                });
                trail.tests.push(Tried {
                    group: None,
                    source,
                    outcome,
                    prompts: vec![place],
                    basis: Basis::Expected,
                });
            }
            trail.prompts.push(asked.clone());
        }
        Ok(trail)
    }))
    .await
}
