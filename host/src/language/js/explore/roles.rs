//! Tells the functions that only a framework calls: hooks, components, and handlers of requests.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::js::JavaScript;
use crate::language::private::keys::pattern;

const LIBRARY: &str = "@testing-library/react";

/// Of that, the first versions that have `screen` and `renderHook`.
const OLDEST_FOR_COMPONENTS: u32 = 10;
const OLDEST_FOR_HOOKS: u32 = 13;

impl JavaScript {
    /// For the fact `js/role`. `parameters` are their bare names.
    pub(super) fn role(&self, name: &str, parameters: &str, body: &str) -> Option<&'static str> {
        static ROLES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            [
                r"^use[A-Z]",
                r"</|/>|createElement|\bjsx|\buse[A-Z]\w*\(|extends [\w.]*Component",
                r"^_?req(uest)?, _?res(p|ponse)?(, _?next)?$",
                r"^(\w+, _?req(uest)?, _?res(p|ponse)?, \w+|(c|ctx)(, next)?|request, reply)$",
            ]
            .map(pattern)
        });
        let ([hook, markup, handler, part], has_react) =
            (&*ROLES, || self.package.installed("react").is_some());
        match () {
            () if hook.is_match(name) && has_react() => Some("hook"),
            () if name.starts_with(char::is_uppercase) && markup.is_match(body) && has_react() => {
                Some("component")
            }
            () if handler.is_match(parameters) => Some("handler"),
            () if part.is_match(parameters) => Some("inner handler"),
            () => None,
        }
    }

    /// What the package's tests lack in order to render anything.
    pub(in crate::language::js) fn lack_for_react(&self) -> Option<String> {
        self.lack_for("component")
    }

    /// The same for a function of this role.
    pub(super) fn lack_for(&self, role: &str) -> Option<String> {
        let oldest = match role {
            "component" => OLDEST_FOR_COMPONENTS,
            "hook" => OLDEST_FOR_HOOKS,
            _ => return None,
        };
        let has_library = self.package.major_version_of(LIBRARY) >= Some(oldest);
        let library =
            (!has_library).then(|| format!("{LIBRARY} {oldest} or later as a dev dependency"));
        let page = self
            .page()
            .is_none()
            .then(|| "Vitest with jsdom, or Jest with jest-environment-jsdom".to_owned());
        let all = Vec::from_iter(library.into_iter().chain(page));
        (!all.is_empty()).then(|| format!("with {}, {role}s would get tests", all.join(", and ")))
    }
}
