//! Asks a chat model for one block of tests.

use testwright_plugin::{Message, Prompt, Result, Template};

struct Chat;

impl Template for Chat {
    fn render(prompt: &Prompt) -> Result<Vec<Message>> {
        let target = prompt.target();
        let language = target.language();

        // What is the same for every function comes first, so that a model can reuse it.
        let system = format!(
            "You write {} unit tests in {language}. Answer with one block of code that holds a \
             few short tests, each of a different behaviour. {}",
            target.framework(),
            target.rules().join(" "),
        );

        let mut request =
            format!("From the package `{}`, test `{}`.\n", target.module(), target.signature());
        for section in prompt.sections() {
            let text =
                if section.is_code { fenced(&language, &section.text) } else { section.text };
            request += &format!("\n{}:\n{text}\n", section.title);
        }

        // A model that is handed the opening spends no tokens on prose or imports.
        let start =
            prompt.model_continues().then(|| format!("```{language}\n{}", target.opening()));
        if start.is_none() {
            // A small model would copy an unfinished line as it stands, and stop there.
            let opening = target.opening();
            let imports = opening.rsplit_once("\n\n").map_or(&*opening, |(imports, _)| imports);
            let imports = fenced(&language, imports);
            request += &format!("\nThe file begins like this:\n{imports}\nWrite the tests.\n");
        }
        let messages = [Message::system(system), Message::user(request)];
        Ok(messages.into_iter().chain(start.map(Message::assistant)).collect())
    }
}

/// The fence is longer than any inside the code, which therefore cannot close it.
fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}

testwright_plugin::export!(Chat as Template);
