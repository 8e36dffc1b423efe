//! Names a plugin or a strategy: a built-in one, a file, or one that is shared.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use reqwest::Url;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Reference {
    BuiltIn(String),
    File(PathBuf),
    Web(String),
    /// `URL#REVISION:PATH`. Either of the last two may be empty.
    Git {
        url: String,
        revision: String,
        path: String,
    },
    /// `REGISTRY/NAME:TAG`, and after a `#` the file of a plugin that a strategy came with.
    Oci {
        image: String,
        file: String,
    },
}

impl From<String> for Reference {
    fn from(text: String) -> Self {
        let (head, fragment) = text.split_once('#').unwrap_or((&text, ""));
        let lower = head.to_lowercase();
        let starts = |starts: &[&str]| starts.iter().any(|start| lower.starts_with(start));
        let is_registry = |(host, _): (&str, &str)| {
            !host.starts_with('.') && (host.contains(['.', ':']) || host == "localhost")
        };
        let is_file = lower.ends_with(".wasm") || lower.ends_with(".toml");
        if starts(&["git+", "git@", "ssh://", "file://"]) || lower.ends_with(".git") {
            let (revision, path) = fragment.split_once(':').unwrap_or((fragment, ""));
            let url = head.trim_start_matches("git+").to_owned();
            Self::Git { url, revision: revision.to_owned(), path: path.to_owned() }
        } else if starts(&["https://", "http://"]) {
            Self::Web(head.to_owned())
        } else if starts(&["oci://"]) || !is_file && head.split_once('/').is_some_and(is_registry) {
            Self::Oci { image: head.trim_start_matches("oci://").into(), file: fragment.into() }
        } else if text.contains(['/', '.']) {
            Self::File(text.into())
        } else {
            Self::BuiltIn(lower)
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let after = |mark: char, text: &str| match text {
            "" => String::new(),
            _ => format!("{mark}{text}"),
        };
        match self {
            Self::BuiltIn(text) | Self::Web(text) => out.write_str(text),
            Self::File(path) => path.display().fmt(out),
            Self::Git { url, revision, path } => {
                write!(out, "git+{url}{}", after('#', &(revision.clone() + &after(':', path))))
            }
            Self::Oci { image, file } => {
                let plain = matches!(Self::from(image.clone()), Self::Oci { .. });
                write!(out, "{}{image}{}", if plain { "" } else { "oci://" }, after('#', file))
            }
        }
    }
}

impl From<Reference> for String {
    fn from(reference: Reference) -> Self {
        reference.to_string()
    }
}

impl Reference {
    pub fn is_shared(&self) -> bool {
        !matches!(self, Self::BuiltIn(_) | Self::File(_))
    }

    /// Such an address would end up in files that are committed.
    pub fn has_password(&self) -> bool {
        let (Self::Web(url) | Self::Git { url, .. }) = self else { return false };
        Url::parse(url).is_ok_and(|url| {
            url.password().is_some() || url.scheme().starts_with("http") && url.username() != ""
        })
    }

    /// What stays the same from one version to the next.
    pub fn origin(&self) -> String {
        match self {
            Self::Git { url, .. } => url.clone(),
            Self::Oci { image, .. } => {
                let (folder, name) = image.rsplit_once('/').unwrap_or(("", image));
                format!("{folder}/{}", name.split([':', '@']).next().unwrap_or(name))
            }
            other => other.to_string(),
        }
    }

    /// As a file in `folder` means it.
    pub fn within(self, folder: &Path) -> Self {
        match self {
            Self::File(path) => Self::File(folder.join(path.strip_prefix(".").unwrap_or(&path))),
            other => other,
        }
    }

    /// As a file in `root` would write it. `root` is a real path.
    pub fn seen_from(&self, root: &Path) -> Self {
        let Self::File(path) = self else { return self.clone() };
        let real = std::path::absolute(path)
            .ok()
            .and_then(|whole| Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?)));
        let relative = root.ancestors().enumerate().find_map(|(steps, folder)| {
            let up = if steps == 0 { "./".to_owned() } else { "../".repeat(steps) };
            Some(Path::new(&up).join(real.as_ref()?.strip_prefix(folder).ok()?))
        });
        Self::File(relative.unwrap_or(path.clone()))
    }

    /// As the strategy at `parent` means it. A shared one cannot reach the user's files.
    pub fn beside(self, parent: &Self) -> Result<Self> {
        let path = match (&self, parent) {
            (_, Self::File(file)) => return Ok(self.within(file.parent().unwrap_or(file))),
            (Self::File(path), _) => path,
            (Self::Git { url, .. }, _) => {
                let remote = ["https://", "ssh://", "git@"].iter().any(|way| url.starts_with(way));
                ensure!(remote, "a shared strategy cannot name `{url}`");
                return Ok(self);
            }
            _ => return Ok(self),
        };
        let outside = || format!("a shared strategy cannot name the file `{}`", path.display());
        let from = |file: &str| step(file, path).with_context(outside);
        Ok(match parent.clone() {
            Self::Git { url, revision, path } => Self::Git { url, revision, path: from(&path)? },
            Self::Oci { image, .. } => Self::Oci { image, file: from("")? },
            other => {
                let mut url = Url::parse(&other.to_string())?;
                url.set_path(&from(url.path())?);
                Self::Web(url.into())
            }
        })
    }
}

/// Where a relative path leads from the folder of `file`. None if it leaves the top.
fn step(file: &str, relative: &Path) -> Option<String> {
    let mut parts: Vec<_> = file.split('/').filter(|part| !part.is_empty()).collect();
    parts.pop();
    for part in relative.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = parts.pop()?,
            Component::Normal(name) => parts.push(name.to_str()?),
            _ => return None,
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Reference {
        text.to_owned().into()
    }

    #[test]
    fn the_form_of_a_reference_says_what_it_is() {
        let forms = [
            ("BuiltIn", "snippets Classic"),
            ("File", "a.wasm ./a ../a.b/c /a v1.2/a.WASM a/b"),
            ("Web", "https://a.example/b.wasm"),
            ("Git", "git@a:b/c https://a.example/b.git#v1:c.wasm git+https://a/b file:///a"),
            ("Oci", "a.example/b:1 localhost/b localhost:5000/b@sha256:0#c.wasm oci://a/b"),
        ];
        for (kind, texts) in forms {
            for text in texts.split(' ') {
                assert!(format!("{:?}", read(text)).starts_with(kind), "{text}");
            }
        }
    }

    #[test]
    fn what_is_printed_reads_back_the_same() {
        let parts = "git+ oci:// https:// a é / . : # @ .git .wasm localhost".split(' ');
        let (parts, mut random) = (Vec::from_iter(parts), fastrand::Rng::with_seed(1));
        for _ in 0..20_000 {
            let text: String =
                (0..random.u8(1..7)).filter_map(|_| random.choice(&parts)).copied().collect();
            let reference = read(&text);
            assert_eq!(read(&reference.to_string()), reference, "{text}");
        }
    }

    #[test]
    fn a_shared_strategy_reaches_only_what_it_came_with() {
        let beside = |text, parent| Some(read(text).beside(&read(parent)).ok()?.to_string());
        let git = "git+https://h/r#c0:plans/s.toml";
        assert_eq!(beside("../a.wasm", git).unwrap(), "git+https://h/r#c0:a.wasm");
        assert_eq!(beside("a.wasm", "https://h/p/s.toml").unwrap(), "https://h/p/a.wasm");
        assert_eq!(beside("./a.wasm", "h.example/s:1").unwrap(), "h.example/s:1#a.wasm");
        for local in ["/a.wasm", "../../a.wasm", "file:///a", "/a.git"] {
            for parent in [git, "https://h/p/s.toml", "h.example/s:1"] {
                assert_eq!(beside(local, parent), None, "{local} in {parent}");
            }
        }
    }
}
