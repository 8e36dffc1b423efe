//! How JavaScript and TypeScript are known among prose.

use crate::language::fences::Marks;

const LANGUAGES: &[&str] =
    &["", "js", "javascript", "cjs", "mjs", "jsx", "node", "nodejs", "ts", "typescript", "tsx"];

const OPENINGS: &[&str] = &[
    "const ",
    "let ",
    "var ",
    "import ",
    "describe(",
    "it(",
    "test(",
    "assert",
    "'use ",
    "function ",
];

const MARKS: Marks = Marks {
    languages: LANGUAGES,
    openings: OPENINGS,
    signs: &[&["it(", "test("], &["assert", "expect("]],
};

pub fn code_blocks(markdown: &str, indented_too: bool) -> Vec<String> {
    MARKS.code_blocks(markdown, indented_too)
}

pub fn find_code(answer: &str) -> Vec<String> {
    MARKS.find_code(answer)
}
