//! A handler that is called with no router before it gets only what its route would let through.

use super::text_of;
use crate::language::go::probe::supply::{Supply, used};
use crate::language::go::probe::value::{Shape, Value};

impl Supply<'_> {
    /// Each call of a handler in it gets the method of its route, and the path that its wildcards make.
    pub fn routed(&self, mut call: Value) -> Value {
        if self.package.analysis.routes.is_empty() {
            return call;
        }
        call.parts = call.parts.into_iter().map(|part| self.routed(part)).collect();
        let function = call.callee().and_then(|callee| self.declared(callee));
        let analysis = &self.package.analysis;
        let is_own = |handler: usize| analysis.functions[handler].callee == call.callee();
        let route = analysis
            .routes
            .iter()
            .find(|one| function.is_some() && one.handler.is_some_and(is_own));
        let request = call.parts.iter().position(|part| self.is_wire(part.history().0));
        let (Some(function), Some(route), Some(place)) = (function, route, request) else {
            return call;
        };
        let (method, pattern) = route.pattern.split_once(' ').unwrap_or(("", &route.pattern));
        let (made, steps) = call.parts[place].history();
        let told = |name: &str| {
            let mut all = steps.iter().rev().map(|step| [0, 1].map(|at| text_of(&step.parts[at])));
            all.find(|[own, _]| *own == name).map(|[_, segment]| segment)
        };
        let segments = pattern.split('/').map(|segment| match segment.strip_prefix('{') {
            Some("$}") => Some(""),
            Some(rest) => {
                let name = rest.trim_end_matches(['}', '.']);
                // One that the handler does not read may be anything.
                told(name).or(function.web.wildcards.iter().all(|one| one != name).then_some("1"))
            }
            None => Some(segment),
        });
        let (old, mut new) = (text_of(&made.parts[1]), made.clone());
        let (old_path, query) = old.split_at(old.find('?').unwrap_or(old.len()));
        let path = match Option::<Vec<_>>::from_iter(segments).map(|all| all.join("/")) {
            Some(start)
                if start.ends_with('/') && old_path.starts_with(&start) && method.is_empty() =>
            {
                old_path.into()
            }
            Some(path) => path,
            // No client sends this, so the call is refused.
            None => String::new(),
        };
        new.parts[1].shape = Shape::Text(format!("{path}{query}").into());
        if !method.is_empty() {
            new.parts[0].shape = Shape::Text(method.into());
        }
        // A wildcard has one value.
        let is_last = |(at, step): &(usize, &&Value)| {
            steps[at + 1..]
                .iter()
                .all(|later| later.shape != step.shape || later.parts[0] != step.parts[0])
        };
        let kept = steps.iter().enumerate().filter(is_last);
        call.parts[place] = kept.fold(new, |request, (_, step)| used(request, (*step).clone()));
        call
    }
}
