//! A package's own `TestMain` and the like, which run before our tests as they will under `go test`.

use anyhow::Result;

use super::build::{Beside, Binary, Code};
use super::guest::Silence;
use super::place::Place;
use super::{Go, Package};
use crate::domain::Event;
use crate::domain::text::clip;

impl Go {
    /// Where they can run. None if the package has none, or they cannot.
    pub(super) async fn preparation(&self, package: &Package) -> Result<Option<Place>> {
        let find = async || {
            let Some(file) = package.analysis.own.iter().find(|file| file.prepares) else {
                return anyhow::Ok(None);
            };
            let found = self.try_preparation(package).await?.inspect_err(|why| {
                (self.progress)(Event::Warning(format!(
                    "the tests of {} are made without what {} prepares: {}",
                    package.path,
                    file.name,
                    clip(why, 300)
                )));
            });
            Ok(found.ok())
        };
        package.preparation.get_or_try_init(find).await.copied()
    }

    async fn try_preparation(&self, package: &Package) -> Result<Result<Place, String>> {
        let registry = [("testwright0_test.go".to_owned(), &*package.analysis.registries[1])];
        let mut binary =
            match self.compile(package, Code::Counted, Beside::Support, &registry, false).await? {
                Ok(binary) => binary,
                Err(why) => return Ok(Err(why)),
            };
        let mut obstacle = String::new();
        for place in [Place::Folder, Place::Copy] {
            binary.place = place;
            obstacle = match self.start(&binary, false).await? {
                Ok(process) => {
                    let report = process.stop(Silence::Blocked).await?;
                    match report.denied {
                        Some(what) => format!("it tries to {what}; see the --allow flags"),
                        // Or else each of our tests would be blamed for it.
                        None if report.stray_write.is_some() && place != Place::Copy => continue,
                        None => return Ok(Ok(place)),
                    }
                }
                Err(why) => why,
            };
        }
        Ok(Err(obstacle))
    }

    /// What generated tests need of the package's own.
    pub(super) async fn beside(&self, package: &Package) -> Result<Beside> {
        let is_needed = package.analysis.borrows || self.preparation(package).await?.is_some();
        Ok(if is_needed { Beside::Support } else { Beside::Nothing })
    }

    /// A binary that a guest is to run in. `helped` adds what the package's test files declare.
    pub(super) async fn compile_guest(
        &self,
        package: &Package,
        files: &[(String, &str)],
        helped: bool,
        optimise: bool,
    ) -> Result<Result<Binary, String>> {
        let place = self.preparation(package).await?;
        let beside = if helped { Beside::Support } else { self.beside(package).await? };
        let binary = self.compile(package, Code::Counted, beside, files, optimise).await?;
        Ok(binary.map(|binary| Binary { place: place.unwrap_or_default(), ..binary }))
    }
}
