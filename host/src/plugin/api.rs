//! The host's side of `wit/plugin.wit`.

use std::sync::Arc;

use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker, Resource};

use super::Permission;
use super::state::{Offence, State, offend_if};
use crate::domain::text::clip;
use crate::domain::{Attempt, Context, Function, Line, Message, Mutant, Prompt, Role, Section};
pub use testwright::plugin::{host, sources, types};

// No world imports more than this one, so its bindings serve all.
wasmtime::component::bindgen!({
    path: "wit",
    world: "reading-template-plugin",
    imports: { default: trappable },
    with: {
        "testwright:plugin/host.target": Target,
        "testwright:plugin/host.prompt": crate::domain::Prompt,
        "testwright:plugin/host.attempt": crate::domain::Attempt,
        "testwright:plugin/host.turn": crate::domain::Turn,
        "testwright:plugin/host.run": Run,
        "testwright:plugin/host.step": Step,
    },
});

const MOST_NOTES: usize = 100;
const MOST_FILES: usize = 50_000;
pub const PROMPT_KIB: usize = 1024;

pub struct Target(Arc<Function>);

/// The results document.
pub struct Run(pub Arc<str>);

/// The document of a scenario's step.
pub struct Step(pub Arc<str>);

pub fn link(linker: &mut Linker<State>) -> Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)?;
    ReadingTemplatePlugin::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
}

impl From<types::Message> for Message {
    fn from(message: types::Message) -> Self {
        let role = match message.role {
            types::Role::System => Role::System,
            types::Role::User => Role::User,
            types::Role::Assistant => Role::Assistant,
        };
        Self { role, text: message.text }
    }
}

impl State {
    fn function(&self, target: &Resource<Target>) -> Result<&Function> {
        Ok(&self.table.get(target)?.0)
    }

    fn context(&self, target: &Resource<Target>) -> Result<Context> {
        let may_read = self.surroundings.permissions.contains(&Permission::Sources);
        Ok(if may_read { self.function(target)?.context.clone() } else { Context::default() })
    }

    pub(super) fn hand_out_prompt(&mut self, prompt: Prompt) -> Result<Resource<Prompt>> {
        let sizes = prompt.sections.iter().map(|part| {
            size_of::<Section>() + part.kind.len() + part.title.len() + part.text.len()
        });
        let size = sizes.chain(prompt.exchanges.iter().flatten().map(String::len)).sum();
        offend_if(size > PROMPT_KIB << 10, || {
            format!("made a prompt of more than {PROMPT_KIB} KiB")
        })?;
        self.charge(size)?;
        self.hand_out(prompt)
    }

    pub(super) fn release<T: 'static>(&mut self, handle: Resource<T>) -> Result<()> {
        Ok(self.table.delete(handle).map(drop)?)
    }
}

impl types::Host for State {}

impl host::Host for State {
    fn setting(&mut self, name: String) -> Result<Option<String>> {
        Ok(self.surroundings.settings.get(&name).map(ToString::to_string))
    }

    fn log(&mut self, text: String) -> Result<()> {
        self.write_log(&text)
    }

    fn abort(&mut self, message: String) -> Result<()> {
        Err(Offence(format!("gave up: {}", clip(&message, 600))).into())
    }
}

impl host::HostTarget for State {
    fn language(&mut self, _: Resource<Target>) -> Result<String> {
        Ok(self.surroundings.dialect.language.to_owned())
    }

    fn framework(&mut self, _: Resource<Target>) -> Result<String> {
        Ok(self.surroundings.dialect.framework.to_owned())
    }

    fn module(&mut self, target: Resource<Target>) -> Result<String> {
        Ok(self.function(&target)?.module.clone())
    }

    fn path(&mut self, target: Resource<Target>) -> Result<String> {
        Ok(self.function(&target)?.path.clone())
    }

    fn signature(&mut self, target: Resource<Target>) -> Result<String> {
        Ok(self.function(&target)?.call.clone())
    }

    fn doc(&mut self, target: Resource<Target>) -> Result<Option<String>> {
        Ok(self.function(&target)?.doc.clone())
    }

    fn body(&mut self, target: Resource<Target>) -> Result<Option<String>> {
        Ok(self.function(&target)?.body.clone())
    }

    fn location(&mut self, target: Resource<Target>) -> Result<Option<types::Span>> {
        let location = self.function(&target)?.location.clone();
        Ok(location.map(|at| types::Span {
            path: at.path,
            first_line: at.first_line,
            last_line: at.last_line,
        }))
    }

    fn usages(&mut self, target: Resource<Target>) -> Result<Vec<String>> {
        Ok(self.function(&target)?.usages.clone())
    }

    fn working_calls(&mut self, target: Resource<Target>) -> Result<Vec<String>> {
        Ok(self.function(&target)?.evidence.calls.clone())
    }

    fn uncovered(&mut self, target: Resource<Target>) -> Result<Vec<types::Line>> {
        let lines = self.function(&target)?.evidence.uncovered.iter().cloned();
        Ok(lines.map(|Line { number, text }| types::Line { number, text }).collect())
    }

    fn survivors(&mut self, target: Resource<Target>) -> Result<Vec<types::Mutant>> {
        let mutants = self.function(&target)?.evidence.survivors.iter().cloned();
        let told = mutants.map(|Mutant { range, mutator, original, replacement, .. }| {
            types::Mutant { line: range[0], mutator, original, replacement }
        });
        Ok(told.collect())
    }

    fn opening(&mut self, target: Resource<Target>) -> Result<String> {
        Ok(self.function(&target)?.opening.clone())
    }

    fn rules(&mut self, _: Resource<Target>) -> Result<Vec<String>> {
        Ok(self.surroundings.dialect.rules.iter().map(ToString::to_string).collect())
    }

    fn fact(&mut self, target: Resource<Target>, key: String) -> Result<Option<String>> {
        Ok(self.function(&target)?.facts.get(&key).cloned())
    }

    fn find_code(&mut self, _: Resource<Target>, answer: String) -> Result<Vec<String>> {
        // The deadline cannot interrupt the host.
        offend_if(answer.len() > 8 << 20, || {
            "looked for code in more than 8 MiB of text".to_owned()
        })?;
        Ok((self.surroundings.dialect.find_code)(&answer))
    }

    fn definitions(&mut self, target: Resource<Target>) -> Result<Vec<String>> {
        Ok(self.context(&target)?.definitions)
    }

    fn example(&mut self, target: Resource<Target>) -> Result<Option<String>> {
        Ok(self.context(&target)?.example.as_deref().map(String::from))
    }

    fn drop(&mut self, target: Resource<Target>) -> Result<()> {
        self.release(target)
    }
}

impl host::HostPrompt for State {
    fn target(&mut self, prompt: Resource<Prompt>) -> Result<Resource<Target>> {
        self.hand_out(Target(self.table.get(&prompt)?.function.clone()))
    }

    fn sections(&mut self, prompt: Resource<Prompt>) -> Result<Vec<types::Section>> {
        let sections = self.table.get(&prompt)?.sections.iter().cloned();
        Ok(sections
            .map(|Section { kind, title, text, is_code }| types::Section {
                kind,
                title,
                text,
                is_code,
            })
            .collect())
    }

    fn lineage(&mut self, prompt: Resource<Prompt>) -> Result<Vec<String>> {
        Ok(self.table.get(&prompt)?.lineage.clone())
    }

    fn with_section(
        &mut self,
        prompt: Resource<Prompt>,
        section: types::Section,
    ) -> Result<Resource<Prompt>> {
        let types::Section { kind, title, text, is_code } = section;
        let mut prompt = self.table.get(&prompt)?.clone();
        prompt.sections.insert(Section { kind, title, text, is_code });
        self.hand_out_prompt(prompt)
    }

    fn without_kind(&mut self, prompt: Resource<Prompt>, kind: String) -> Result<Resource<Prompt>> {
        let mut prompt = self.table.get(&prompt)?.clone();
        prompt.sections.retain(|section| section.kind != kind);
        self.hand_out_prompt(prompt)
    }

    fn model_continues(&mut self, _: Resource<Prompt>) -> Result<bool> {
        Ok(self.surroundings.model_continues)
    }

    fn with_exchange(
        &mut self,
        prompt: Resource<Prompt>,
        answer: String,
        reply: String,
    ) -> Result<Resource<Prompt>> {
        let mut prompt = self.table.get(&prompt)?.clone();
        prompt.exchanges.push([answer, reply]);
        self.hand_out_prompt(prompt)
    }

    fn exchanges(&mut self, prompt: Resource<Prompt>) -> Result<u32> {
        Ok(self.table.get(&prompt)?.exchanges.len() as u32)
    }

    fn drop(&mut self, prompt: Resource<Prompt>) -> Result<()> {
        self.release(prompt)
    }
}

impl host::HostAttempt for State {
    fn answer(&mut self, attempt: Resource<Attempt>) -> Result<String> {
        Ok(self.table.get(&attempt)?.answer.clone())
    }

    fn source(&mut self, attempt: Resource<Attempt>) -> Result<String> {
        Ok(self.table.get(&attempt)?.source.clone())
    }

    fn verdict(&mut self, attempt: Resource<Attempt>) -> Result<String> {
        Ok(self.table.get(&attempt)?.verdict.to_string())
    }

    fn failure_kind(&mut self, attempt: Resource<Attempt>) -> Result<Option<String>> {
        Ok(self
            .table
            .get(&attempt)?
            .failure
            .as_ref()
            .and_then(|failure| Some(failure.kind?.to_string())))
    }

    fn failure_message(&mut self, attempt: Resource<Attempt>) -> Result<Option<String>> {
        Ok(self.table.get(&attempt)?.failure.as_ref().map(|failure| failure.message.clone()))
    }

    fn drop(&mut self, attempt: Resource<Attempt>) -> Result<()> {
        self.release(attempt)
    }
}

impl host::HostRun for State {
    fn json(&mut self, run: Resource<Run>) -> Result<String> {
        Ok(self.table.get(&run)?.0.to_string())
    }

    fn emit(&mut self, _: Resource<Run>, path: String, contents: Vec<u8>) -> Result<()> {
        let leads_out = |part: &str| matches!(part, "" | "." | "..") || part.contains(['\\', '\0']);
        offend_if(path.split('/').any(leads_out), || {
            format!("emitted `{}`, which is no path inside its folder", clip(&path, 200))
        })?;
        offend_if(self.files.len() >= MOST_FILES, || {
            format!("emitted more than {MOST_FILES} files")
        })?;
        self.charge(path.len() + contents.len())?;
        self.files.insert(path, contents);
        Ok(())
    }

    fn drop(&mut self, run: Resource<Run>) -> Result<()> {
        self.release(run)
    }
}

impl host::HostStep for State {
    fn json(&mut self, step: Resource<Step>) -> Result<String> {
        Ok(self.table.get(&step)?.0.to_string())
    }

    fn annotate(&mut self, _: Resource<Step>, message: String) -> Result<()> {
        offend_if(self.notes.len() >= MOST_NOTES, || {
            format!("made more than {MOST_NOTES} annotations")
        })?;
        self.notes.push(clip(&message, 600));
        Ok(())
    }

    fn drop(&mut self, step: Resource<Step>) -> Result<()> {
        self.release(step)
    }
}
