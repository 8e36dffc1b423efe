//! Begins a test file, with the context in comments, for a completion model to finish.

use testwright_plugin::{Message, Prompt, Result, Template};

struct Completion;

impl Template for Completion {
    fn render(prompt: &Prompt) -> Result<Vec<Message>> {
        let target = prompt.target();
        let mut context = format!("Unit tests of {}\n", target.signature());
        for section in prompt.sections() {
            context += &format!("\n{}:\n{}\n", section.title, section.text.trim_end());
        }
        let comment: String =
            context.lines().map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect();
        Ok(vec![Message::user(comment), Message::assistant(target.opening())])
    }
}

testwright_plugin::export!(Completion as Template);
