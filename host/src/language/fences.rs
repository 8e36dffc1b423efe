//! Finds code among prose: in a package's Markdown, and in a model's answer.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// How a language's code is known.
pub struct Marks {
    /// What may follow an opening fence.
    pub languages: &'static [&'static str],
    /// How a line of a test file begins, where a sentence would not.
    pub openings: &'static [&'static str],
    /// What shows that a block is a test, the surest first.
    pub signs: &'static [&'static [&'static str]],
}

impl Marks {
    /// The blocks that are, or may be, in the language.
    pub fn code_blocks(&self, markdown: &str, indented_too: bool) -> Vec<String> {
        let (mut blocks, mut open) = (Vec::new(), None);
        for event in Parser::new(markdown) {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    let language =
                        info.split([' ', ',', '{', ':']).next().unwrap_or("").to_lowercase();
                    open = self.languages.contains(&language.as_str()).then(String::new);
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    open = indented_too.then(String::new)
                }
                Event::Text(text) => open.iter_mut().for_each(|block| *block += &text),
                Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
                _ => {}
            }
        }
        blocks
    }

    pub fn find_code(&self, answer: &str) -> Vec<String> {
        let answer = without_reasoning(answer).replace("\r\n", "\n");
        // Models indent fences, and put them at the end of a sentence, where Markdown sees none.
        let unindented = answer.lines().map(|line| match line.trim().split_once("```") {
            Some(("", _)) => line.trim().to_owned(),
            Some((before, language))
                if self.languages.contains(&language) && !self.is_code(before) =>
            {
                format!("{before}\n\n```{language}")
            }
            _ => line.to_owned(),
        });
        let text = unindented.collect::<Vec<_>>().join("\n");
        // Bare code may end at a fence that was opened in the prompt.
        let bare = text
            .lines()
            .take_while(|line| !line.starts_with("```"))
            .skip_while(|line| !self.is_code(line));
        let mut blocks = vec![bare.collect::<Vec<_>>().join("\n")];
        blocks.extend(self.code_blocks(&text, false));
        blocks.retain(|block| !block.trim().is_empty());
        // Blocks beside a test are mostly the function's own source, or what the test prints.
        for signs in self.signs {
            let is_test = |block: &String| signs.iter().any(|sign| block.contains(sign));
            if blocks.iter().any(is_test) {
                blocks.retain(is_test);
                break;
            }
        }
        blocks
    }

    fn is_code(&self, line: &str) -> bool {
        self.openings.iter().any(|opening| line.trim_start().starts_with(opening))
    }
}

fn without_reasoning(answer: &str) -> &str {
    for tag in ["think", "thinking", "reasoning"] {
        let closing = format!("</{tag}>");
        let opens = answer.trim_start().starts_with(&format!("<{tag}>"));
        // Some servers put the opening tag in the prompt.
        match answer.split_once(&closing) {
            Some((before, after)) if opens || before.is_empty() || before.ends_with('\n') => {
                return after;
            }
            None if opens => return "",
            _ => {}
        }
    }
    answer
}
