//! Values that come twice in a call, as a key does that is stored and then looked up.

use fastrand::Rng;

use super::value::{Shape, Value};

fn is_word(value: &Value) -> bool {
    matches!(value.shape, Shape::Text(_) | Shape::Int(_))
}

impl Value {
    /// Copies a text or a number among a call's arguments into the making of its first.
    pub fn echo(&mut self, random: &mut Rng) {
        let Some((first, others)) = self.parts.split_first_mut() else { return };
        let words = others.iter().flat_map(Self::all).filter(|one| is_word(one));
        let Some(word) = random.choice(Vec::from_iter(words)) else { return };
        let is_alike = |one: &Self| is_word(one) && one.kind == word.kind;
        let count = first.all().into_iter().skip(1).filter(|one| is_alike(one)).count();
        let (chosen, mut place) = (random.choice(0..count), 0);
        first.each_mut(&mut |one| {
            if is_alike(one) {
                if Some(place) == chosen {
                    one.clone_from(word);
                }
                place += 1;
            }
        });
    }

    /// Each of its texts and numbers that stands in more than one place.
    pub fn echoes(&self) -> Vec<&Self> {
        let words = Vec::from_iter(self.all().into_iter().filter(|one| is_word(one)));
        let is_second = |(at, word): &(usize, &&Self)| {
            words[..*at].iter().filter(|earlier| earlier == word).count() == 1
        };
        words.iter().enumerate().filter(is_second).map(|(_, word)| *word).collect()
    }

    pub fn replacing(&self, old: &Self, new: &Self) -> Self {
        let mut whole = self.clone();
        whole.each_mut(&mut |one| {
            if one == old {
                one.clone_from(new);
            }
        });
        whole
    }
}
