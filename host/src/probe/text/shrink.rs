//! The texts that may be plainer than a given one.

use super::lexicon::MOST_EXAMPLES;
use super::{Lexicon, WORDS, class, tokens};

/// Of a longer text, whole lines and halves go first.
const MOST_TOKENS: usize = 24;

impl Lexicon {
    /// `examples` are known to suit its place. Only its cost says whether one is plainer.
    pub fn shrink<'a>(&self, text: &str, examples: impl Iterator<Item = &'a str>) -> Vec<String> {
        let examples = Vec::from_iter(examples.take(MOST_EXAMPLES));
        let mut all = Vec::from_iter(examples.iter().chain(&WORDS[..2]).map(|one| one.to_string()));
        let (parts, lower) = (Vec::from_iter(tokens(text)), text.to_lowercase());
        let with = |at: usize, count: usize, new: &str| {
            [&parts[..at], &[new], &parts[parts.len().min(at + count)..]].concat().concat()
        };
        all.extend([with(0, parts.len() / 2, ""), with(parts.len() / 2, parts.len(), "")]);
        let lines = Vec::from_iter(text.split_inclusive(['\n', '>']).take(MOST_TOKENS));
        all.extend(lines.iter().filter(|_| lines.len() > 2).map(|one| text.replacen(one, "", 1)));
        for (at, part) in parts.iter().enumerate().take(MOST_TOKENS) {
            all.extend((1..=3).map(|count| with(at, count, "")));
            match part.chars().next().map(class) {
                Some('0') => all.extend(["1", "2", "10"].map(|new| with(at, 1, new))),
                Some('a') => {
                    let letters = Vec::from_iter(part.char_indices().map(|(at, _)| at).take(8));
                    let ends =
                        letters.into_iter().skip(1).flat_map(|at| [&part[..at], &part[at..]]);
                    all.extend(WORDS[..3].iter().copied().chain(ends).map(|new| with(at, 1, new)));
                }
                // A reader expects a word or a number between two marks.
                _ => {
                    let between = |new| [with(at, 0, new), with(at + 1, 0, new)];
                    all.extend([WORDS[at % 2], "1"].into_iter().flat_map(between));
                    all.push([WORDS[0], part, WORDS[1]].concat());
                }
            }
        }
        if let [word] = parts[..] {
            // What counts of a word is often how it ends or begins.
            let last = &lower[lower.floor_char_boundary(lower.len() - 1)..];
            let ending = |end| self.words.iter().filter(move |one| one.ends_with(end)).take(6);
            let starting = self.words.iter().filter(|one| one.starts_with(word)).take(2);
            all.extend([&*lower, last].into_iter().flat_map(ending).chain(starting).cloned());
        }
        // What sets it apart may do as well in an example.
        for example in examples.iter().take(2).filter(|_| text.len() < 16) {
            all.extend([[example, text].concat(), [text, example].concat()]);
        }
        all.push(lower);
        all
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::{ASSORTED, mutate};
    use super::*;

    #[test]
    fn any_mutated_text_shrinks_to_the_plainest_that_keeps_its_mark() {
        let lexicon = Lexicon::default();
        let cost = |text: &String| lexicon.cost(text, [].into_iter());
        for seed in 0..100 {
            let random = &mut Rng::with_seed(seed);
            let mut text = (0..4).fold(String::new(), |text, _| {
                mutate(&text, ASSORTED[random.usize(..ASSORTED.len())], random)
            }) + "|é";
            while let Some(plainer) = (lexicon.shrink(&text, [].into_iter()).into_iter())
                .filter(|one| one.contains('|') && cost(one) < cost(&text))
                .min_by_key(cost)
            {
                text = plainer;
            }
            assert_eq!(lexicon.rules([&*text]), Default::default(), "{text}");
        }
    }
}
