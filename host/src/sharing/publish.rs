//! Publishes a plugin, or a strategy with all that it uses, to an OCI registry.

use anyhow::{Result, bail};

use super::{Desk, get, of_strategy};
use crate::config::{Reference, lock};
use crate::domain::Problem;
use crate::plugin::Member;
use crate::plugin::share::oci;

impl Desk {
    /// Gives the reference that names this very content.
    pub async fn push(&self, what: &Reference, target: &Reference) -> Result<Reference> {
        let Reference::Oci { image, .. } = target else {
            bail!(Problem::input(
                "that is no place in a registry",
                "write it as REGISTRY/NAME:TAG"
            ));
        };
        let here = std::env::current_dir()?;
        let shelf = self.shelf(&here, lock::read(&here)?);
        let artifact = get(&shelf, what).await?;
        let (members, files) = if artifact.is_strategy() {
            let roster = of_strategy(&shelf, what).await?;
            let files = roster.bundle()?;
            (roster.members, files)
        } else {
            let member = Member::of(artifact)?;
            let file = (format!("{}.wasm", member.manifest.name), member.artifact.bytes.to_vec());
            (vec![member], vec![file])
        };
        self.check(&members)?;
        oci::push(image, files).await.map_err(|error| match error.is::<Problem>() {
            true => error,
            false => error.context(Problem::environment(
                format!("cannot push to {image}"),
                "check the address, and log in with `docker login` or `oras login`",
            )),
        })
    }
}
