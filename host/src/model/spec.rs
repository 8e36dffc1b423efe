//! The value of `--model`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::local;
use super::service::{Protocol, SERVICES, Service};
use crate::domain::Problem;

const DEFAULT_REPOSITORY: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spec {
    None,
    Local(Weights),
    Hosted(&'static Service, String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Weights {
    File(PathBuf),
    Hub { repository: String, file: Option<String> },
}

impl Spec {
    /// A file is looked for in `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        let (provider, name) = text.split_once(':').unwrap_or((text, ""));
        Ok(match (provider.to_lowercase().as_str(), name) {
            ("none", "") => Self::None,
            ("local", "") => {
                Self::Local(Weights::Hub { repository: DEFAULT_REPOSITORY.to_owned(), file: None })
            }
            ("local", _) => Self::Local(Weights::parse(name, folder)?),
            (prefix, _)
                if !name.is_empty()
                    && let Some(service) = SERVICES.iter().find(|one| one.prefix == prefix) =>
            {
                Self::Hosted(service, name.to_owned())
            }
            _ => bail!(Problem::input(
                format!("`{text}` names no model"),
                format!(
                    "use none, local, local:FILE.gguf, local:OWNER/REPO[/FILE], or SERVICE:NAME with one of {}",
                    Vec::from_iter(SERVICES.iter().map(|one| one.prefix)).join(", ")
                ),
            )),
        })
    }

    /// Whether it can go on from an answer that is already begun.
    pub fn continues(&self) -> bool {
        matches!(self, Self::Local(_)) || self.completes()
    }

    /// Whether it takes bare text, and not messages.
    pub fn completes(&self) -> bool {
        matches!(self, Self::Hosted(service, _) if service.protocol == Protocol::Completions)
    }

    /// Whether what an answer costs is known with no price from the user.
    pub fn knows_cost(&self) -> bool {
        !matches!(self, Self::Hosted(service, _) if !service.reports_cost)
    }

    /// In tokens, if it is known and a longer prompt would be cut with no error.
    pub fn context(&self) -> Option<u32> {
        match self {
            Self::None => None,
            Self::Local(_) => Some(local::CONTEXT),
            Self::Hosted(service, _) => service.context,
        }
    }

    /// The same on every machine: it holds no folder and no address.
    pub fn label(&self) -> String {
        match self {
            Self::None => "none".to_owned(),
            Self::Local(Weights::File(file)) => {
                format!("local:{}", file.file_name().unwrap_or_default().display())
            }
            Self::Local(Weights::Hub { repository, file: None }) => format!("local:{repository}"),
            Self::Local(Weights::Hub { repository, file: Some(file) }) => {
                format!("local:{repository}/{file}")
            }
            Self::Hosted(service, name) => format!("{}:{name}", service.prefix),
        }
    }
}

impl Weights {
    fn parse(name: &str, folder: &Path) -> Result<Self> {
        let file = folder.join(name);
        let plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let parts: Vec<_> = name.split('/').collect();
        let gguf = name.to_lowercase().ends_with(".gguf");
        match parts[..] {
            _ if file.is_file() => Ok(Self::File(file)),
            [owner, repository, ref rest @ ..]
                if parts.iter().all(|part| plain(part)) && gguf != rest.is_empty() =>
            {
                Ok(Self::Hub {
                    repository: format!("{owner}/{repository}"),
                    file: gguf.then(|| rest.join("/")),
                })
            }
            // A replay needs only its name.
            _ if gguf => Ok(Self::File(file)),
            _ => bail!(Problem::input(
                format!("there is no model file {name}"),
                "name a .gguf file, or a repository on the model hub as OWNER/REPO or OWNER/REPO/FILE.gguf",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn specs_name_a_provider_and_a_model() {
        let parent = tempfile::tempdir().unwrap();
        // Nested, so that `../b` is no file of the machine's.
        let folder = tempfile::tempdir_in(&parent).unwrap();
        std::fs::write(folder.path().join("é m.GGUF"), "").unwrap();
        let parse = |text| Spec::parse(text, folder.path()).ok();
        let hub = |file: Option<&str>| {
            Some(Spec::Local(Weights::Hub {
                repository: "a/b.c".into(),
                file: file.map(String::from),
            }))
        };
        assert_eq!(parse("OpenAI:qwen:7b"), Some(Spec::Hosted(&SERVICES[0], "qwen:7b".into())));
        assert_eq!(parse("local:a/b.c"), hub(None));
        assert_eq!(parse("local:a/b.c/q/m.gguf"), hub(Some("q/m.gguf")));
        assert_eq!(
            parse("local:é m.GGUF"),
            Some(Spec::Local(Weights::File(folder.path().join("é m.GGUF"))))
        );
        for wrong in ["", "gpt-5", "openai:", "local:gone", "local:../b", "local:a/b/c"] {
            assert_eq!(parse(wrong), None, "{wrong}");
        }
    }
}
