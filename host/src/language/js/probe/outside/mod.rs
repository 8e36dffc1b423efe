//! What the outside answers is an input, and what the code asked of it is a result.
//!
//! A program sets up the outside with scenes, such as a fixed clock or a stub, and acts on it with
//! steps such as a request or a click. The worker has an act of the same name for each.

mod act;
mod claims;
mod elements;
mod fact;
mod fit;
mod hints;
mod kit;
mod layout;
mod phrases;
mod react;
mod requests;
mod routes;
mod rules;
mod scenes;
mod seams;
mod stubs;
mod time;
mod title;
mod uses;
mod vary;

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value as Json, json};

use super::program::Program;
use super::value::Text;
use crate::language::js::JavaScript;
use crate::language::js::imports::{Import, What};
use crate::language::js::package::Style;
pub use act::Act;
pub use elements::{BROKEN, CHILDREN, MARKUP};
pub use fact::{Fact, Sight};
pub use kit::Kit;
pub use layout::Staging;
pub use react::{ELEMENT, path};
pub use routes::{Routes, Server};
pub use stubs::Manner;
pub use time::{Form, cost as cost_of_time};
pub use uses::Uses;

/// The means that the package's tests have, and what is known of its boundaries.
#[derive(Default)]
pub struct Outside {
    pub kit: Kit,
    pub style: Style,
    seams: Vec<seams::Seam>,
    routes: Routes,
    /// Whether it exports a server, whose parts are then tested through that.
    pub has_app: bool,
    has_supertest: bool,
    has_express: bool,
    pub has_react: bool,
    /// Whether `expect` has the matchers of jest-dom.
    has_dom_matchers: bool,
    /// By name, what a test may import beside the package's functions.
    pub imports: HashMap<String, Import>,
    /// By function, the scenes that its runs have had a use for.
    needs: HashMap<usize, BTreeSet<(Act, Text)>>,
    /// Requests that have made something, each with the keys that lead to its id in the response.
    creations: Vec<(Program, Vec<Text>)>,
}

impl Outside {
    pub fn new(js: &JavaScript, routes: Routes, has_app: bool) -> Self {
        let (package, style) = (&js.package, js.package.style);
        let has = |name: &str| package.depends_on(name) && package.installed(name).is_some();
        let mentions = |file| package.read(file).is_ok_and(|text| text.contains("jest-dom"));
        let mut outside = Self {
            kit: Kit::of(style.framework),
            style,
            routes,
            has_app,
            has_supertest: has("supertest"),
            has_express: has("express"),
            has_react: js.lack_for_react().is_none(),
            has_dom_matchers: package.setup_files.iter().any(|file| mentions(file)),
            ..Self::default()
        };
        let main = if style.esm { What::Default } else { What::Whole };
        let named = |module, name: &str| Import::new(module, What::Named(name.into()), name);
        let of_library = ["act", "cleanup", "fireEvent", "render", "renderHook", "screen"];
        let of_react = of_library.map(|name| named(react::LIBRARY, name)).into_iter();
        let of_react =
            of_react.chain(["createElement", "Fragment"].map(|name| named("react", name)));
        let others = [
            (outside.kit == Kit::Node, named("node:test", "mock")),
            (outside.has_supertest, Import::new("supertest", main.clone(), "request")),
            (outside.has_express, Import::new("express", main.clone(), "express")),
            (true, Import::new("node:http", main, "http")),
        ];
        let all = of_react.map(|one| (outside.has_react, one)).chain(others);
        outside.imports =
            all.filter(|one| one.0).map(|(_, one)| (one.local.clone(), one)).collect();
        outside
    }

    /// What a worker is told, and the modules that it must be able to load for that.
    pub fn job(&self) -> (Json, BTreeSet<&str>) {
        let tools = [
            ("library", react::LIBRARY, self.has_react),
            ("react", "react", self.has_react),
            ("express", "express", self.has_express),
        ];
        let tools = tools.into_iter().filter(|tool| tool.2).map(|(name, module, _)| (name, module));
        let of_seams = self.seams.iter().filter_map(|seam| Some(&*seam.import.as_ref()?.module));
        let modules = of_seams.chain(tools.clone().map(|(_, module)| module));
        let job = json!({
            "tools": HashMap::<_, _>::from_iter(tools),
            "seams": Vec::from_iter(self.seams.iter().map(seams::Seam::for_worker)),
            "servers": { "paths": self.routes.paths, "hasApp": self.has_app },
        });
        (job, modules.filter(|module| !module.starts_with("node:")).collect())
    }
}
