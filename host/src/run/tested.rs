//! Runs all of a package's tests as they are on disk, its own and the generated ones.

use std::path::PathBuf;

use anyhow::Result;

use crate::domain::Coverage;
use crate::domain::text::decode;
use crate::language::{Language, Specimen, Survey};
use crate::suite::earlier::{self, Regression};
use crate::suite::{File, journal};

pub struct Tested {
    /// Of its own tests.
    pub survey: Survey,
    /// The generated tests that fail.
    pub regressions: Vec<Regression>,
    /// The files of both kinds that have a passing test, and what all of them reach.
    pub files: Vec<PathBuf>,
    pub coverage: Coverage,
}

impl Tested {
    pub async fn of(language: &Language) -> Result<Self> {
        let suite = journal::read(language)?;
        let read = |file: &File| Ok((file.path.clone(), decode(&std::fs::read(&file.path)?)));
        let generated =
            earlier::test_files(language, &suite).map(read).collect::<Result<Vec<_>>>()?;
        let survey = language.survey(super::SURVEY_LIMIT).await?;
        let (mut coverage, regressions) = if generated.is_empty() {
            Default::default()
        } else {
            earlier::failures(language, &suite, &generated).await?
        };
        survey.coverage.iter().for_each(|own| coverage.add(own));
        let files = survey.tests.iter().cloned().chain(generated.into_iter().map(|(path, _)| path));
        Ok(Self { files: files.collect(), survey, regressions, coverage })
    }

    pub fn specimens(&self) -> Vec<(Specimen, u32)> {
        self.files.iter().map(|path| (Specimen::File(path.clone()), 0)).collect()
    }

    /// Why none of its own tests count, if it has some and that is so.
    pub fn obstacle(&self) -> Option<&String> {
        self.survey.troubles.first().filter(|_| self.survey.coverage.is_none())
    }
}
