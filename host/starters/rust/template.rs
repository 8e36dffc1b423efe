//! Asks for tests in one message.

use testwright_plugin::{Message, Prompt, Result, Template, setting};

struct Plugin;

impl Template for Plugin {
    fn render(prompt: &Prompt) -> Result<Vec<Message>> {
        let (target, advice) = (prompt.target(), setting::<String>("advice")?);
        let mut parts =
            vec![format!("In one block of code, test `{}`. {advice}", target.signature())];
        for section in prompt.sections() {
            parts.push(format!("{}:\n{}", section.title, section.text));
        }
        parts.push(format!("The file begins like this:\n{}", target.opening()));
        Ok(vec![Message::user(parts.join("\n\n"))])
    }
}

testwright_plugin::export!(Plugin as Template);
