//! The host's side of the `sources` interface. It serves only the texts that it was handed.

use wasmtime::Result;

use super::api::{sources, types};
use super::state::State;

const MOST_MATCHES: u32 = 10_000;

impl sources::Host for State {
    fn files(&mut self) -> Result<Vec<String>> {
        Ok(self.surroundings.sources.keys().cloned().collect())
    }

    fn read(&mut self, path: String) -> Result<Option<String>> {
        Ok(self.surroundings.sources.get(&path).cloned())
    }

    fn search(&mut self, literal: String, limit: u32) -> Result<Vec<types::Span>> {
        let files = self.surroundings.sources.iter().filter(|(_, text)| text.contains(&literal));
        let spans = files.flat_map(|(path, text)| {
            let lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains(&literal));
            lines.map(|(line, _)| types::Span {
                path: path.clone(),
                first_line: line,
                last_line: line,
            })
        });
        Ok(spans.take(limit.min(MOST_MATCHES) as usize).collect())
    }
}
