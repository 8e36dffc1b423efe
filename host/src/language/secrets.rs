//! The files of a package that its tests must not read.

/// Kept from tests wherever they are in the package, as are `.env.*` and `*.env`.
const SECRETS: &[&str] = &[
    ".env",
    ".envrc",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".netrc",
    ".git",
    ".git-credentials",
    ".hg",
    ".ssh",
    ".aws",
    ".testwright",
];

pub fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRETS.contains(&name.as_str()) || name.starts_with(".env.") || name.ends_with(".env")
}

/// Whether a folder is, or holds, the user's home.
pub fn holds_home(folder: &std::path::Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}
