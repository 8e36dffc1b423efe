//! Changes a call a little, by chance or by what its comparisons wanted.

use fastrand::Rng;

use super::kinds::Form;
use super::scalars::{float_bits, resized};
use super::supply::{ROOT, Site, Supply, used};
use super::value::{Shape, Value};
use crate::probe::text;

const MOST_PARTS: usize = 80;
const LONGEST_TEXT: usize = 300;
const LONGEST_LIST: usize = 20;

/// One side of a comparison.
#[derive(Clone)]
pub enum Operand {
    Int(i128),
    Float(f64),
    Text(Vec<u8>),
}

impl Operand {
    /// From the two words in which a guest reports a comparison.
    pub fn pair(words: &str) -> Option<[Self; 2]> {
        let read = |word: &str| match word.split_at_checked(1)? {
            ("i", number) => number.parse().ok().map(Self::Int),
            ("f", bits) => u64::from_str_radix(bits, 16).ok().map(f64::from_bits).map(Self::Float),
            (_, bytes) => hex::decode(bytes).ok().map(Self::Text),
        };
        let (one, other) = words.split_once(' ')?;
        Some([read(one)?, read(other)?])
    }
}

/// With one of the places that have `found`, in any letter case, replaced.
fn replaced(text: &[u8], found: &[u8], wanted: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let starts = 0..=text.len().checked_sub(found.len())?;
    let starts = starts.filter(|&at| text[at..at + found.len()].eq_ignore_ascii_case(found));
    let at = match found {
        [] => text.len(),
        _ => random.choice(Vec::from_iter(starts))?,
    };
    Some([&text[..at], wanted, &text[at + found.len()..]].concat())
}

impl<'a> Supply<'a> {
    pub fn mutate(
        &self,
        call: &Value,
        compared: &[[Operand; 2]],
        donor: Option<&Value>,
        random: &mut Rng,
    ) -> Value {
        let mut child = call.clone();
        let is_guided = random.u8(..3) == 0
            && random.choice(compared).is_some_and(|[one, other]| {
                let (found, wanted) = if random.u8(..4) > 0 { (one, other) } else { (other, one) };
                self.satisfy(&mut child, found, wanted, random)
            });
        for _ in 0..if is_guided { 0 } else { [1, 1, 1, 2, 3][random.usize(..5)] } {
            self.descend(&mut child, ROOT, donor, random);
        }
        if !is_guided && random.u8(..10) == 0 {
            child.echo(random);
        }
        self.within_bounds(child).unwrap_or_else(|| call.clone())
    }

    /// Makes one of a call's numbers, or one of its lengths, this or next to it.
    pub fn aim_at(&self, call: &Value, wanted: i128, random: &mut Rng) -> Option<Value> {
        let found = call.all().into_iter().skip(1).filter_map(|value| match &value.shape {
            Shape::Int(number) => Some(*number),
            Shape::Float(bits) => Some(f64::from_bits(*bits) as i128),
            Shape::Text(text) => Some(text.len() as i128),
            Shape::List => Some(value.parts.len() as i128),
            _ => None,
        });
        let (found, mut child) = (random.choice(Vec::from_iter(found))?, call.clone());
        self.satisfy(&mut child, &Operand::Int(found), &Operand::Int(wanted), random);
        self.within_bounds(child)
    }

    pub fn within_bounds(&self, mut call: Value) -> Option<Value> {
        let mut fits = call.size() <= MOST_PARTS;
        call.each_mut(&mut |value| {
            let (kind, count) = (self.kind(value), value.parts.len());
            match &mut value.shape {
                Shape::Int(number) => *number = kind.limits().0.max(kind.limits().1.min(*number)),
                Shape::Text(text) if kind.form == Form::Array => text.truncate(kind.size),
                Shape::Text(text) => fits &= text.len() <= LONGEST_TEXT,
                Shape::List if kind.form == Form::Array => fits &= count <= kind.size,
                _ => {}
            }
        });
        fits.then_some(call)
    }

    /// Puts what a comparison wanted in a place from which what it found may have come.
    fn satisfy(
        &self,
        call: &mut Value,
        found: &Operand,
        wanted: &Operand,
        random: &mut Rng,
    ) -> bool {
        let (mut choices, mut place) = (Vec::new(), 0);
        call.each_mut(&mut |value| {
            choices.extend(self.satisfied(value, found, wanted, random).map(|new| (place, new)));
            place += 1;
        });
        let Some((chosen, new)) = random.choice(choices) else { return false };
        place = 0;
        call.each_mut(&mut |value| {
            if place == chosen {
                *value = new.clone();
            }
            place += 1;
        });
        true
    }

    fn satisfied(
        &self,
        value: &Value,
        found: &Operand,
        wanted: &Operand,
        random: &mut Rng,
    ) -> Option<Value> {
        use Operand::{Float, Int, Text};
        let nudge = [0, 0, 0, 1, -1][random.usize(..5)];
        let float = |number: f64| Shape::Float(float_bits(number, self.kind(value).size));
        let length =
            |wanted: i128, most| usize::try_from(wanted + nudge).ok().filter(|&n| n <= most);
        Some(value.with(match (&value.shape, found, wanted) {
            (Shape::Int(own), Int(found), Int(wanted)) if own == found => {
                Shape::Int(wanted + nudge)
            }
            // What was compared may be a sum or a quotient of it.
            (Shape::Int(own), Int(found), Int(wanted)) if random.u8(..3) == 0 => {
                let scaled = own.checked_mul(*wanted).and_then(|all| all.checked_div(*found));
                Shape::Int(scaled.filter(|_| random.bool()).unwrap_or(own + wanted - found) + nudge)
            }
            (Shape::Int(own), Float(found), Float(wanted)) if *own as f64 == *found => {
                Shape::Int(i128::from(*wanted as i64) + nudge)
            }
            (Shape::Float(own), Float(found), Float(wanted)) => match f64::from_bits(*own) {
                own if own.abs() == found.abs() => float(wanted + nudge as f64),
                own => float(own * wanted / found),
            },
            (Shape::Float(own), Int(found), Int(wanted))
                if f64::from_bits(*own) as i128 == *found =>
            {
                float((wanted + nudge) as f64)
            }
            (Shape::Text(own), Text(found), Text(wanted)) => {
                Shape::Text(replaced(own, found, wanted, random)?)
            }
            (Shape::Text(own), Int(found), Int(wanted)) => {
                let letter = |code: i128| {
                    Some(char::from_u32(code.try_into().ok()?)?.to_string().into_bytes())
                };
                let byte = |code: i128| u8::try_from(code).ok().map(|byte| vec![byte]);
                let unit = if self.kind(value).form == Form::String { letter } else { byte };
                let digits = |number: i128| number.to_string().into_bytes();
                let is_length = own.len() as i128 == *found;
                let ways = [
                    length(*wanted, 80).filter(|_| is_length).map(|length| resized(own, length)),
                    unit(*found)
                        .zip(unit(wanted + nudge))
                        .and_then(|(found, wanted)| replaced(own, &found, &wanted, random)),
                    replaced(own, &digits(*found), &digits(wanted + nudge), random),
                ];
                Shape::Text(random.choice(Vec::from_iter(ways.into_iter().flatten()))?)
            }
            (Shape::List, Int(found), Int(wanted)) if value.parts.len() as i128 == *found => {
                let parts = value.parts.iter().cycle().take(length(*wanted, LONGEST_LIST)?);
                return Some(Value { parts: parts.cloned().collect(), ..value.with(Shape::List) });
            }
            _ => return None,
        }))
    }

    fn descend(&self, value: &mut Value, site: Site<'a>, donor: Option<&Value>, random: &mut Rng) {
        if value.parts.is_empty() {
            return;
        }
        let request = value.parts.iter().position(|part| self.is_request(part.kind));
        let place = request.filter(|_| random.bool()).unwrap_or(random.usize(..value.parts.len()));
        let site = self.inside(value, place, site);
        let part = &mut value.parts[place];
        let odds = if self.is_request(part.kind) { 1 } else { 6 };
        if matches!(part.shape, Shape::Step(_)) || !part.parts.is_empty() && random.u8(..10) < odds
        {
            return self.descend(part, site, donor, random);
        }
        if random.u8(..5) > 0
            && let Some(other) = self.vary_request(part, site, random)
        {
            return *part = other;
        }
        let gifts = donor.into_iter().flat_map(|donor| donor.all().into_iter().skip(1));
        let gifts =
            gifts.filter(|gift| gift.kind == part.kind && !matches!(gift.shape, Shape::Step(_)));
        match random.u8(..10) {
            0 if let Some(gift) = random.choice(Vec::from_iter(gifts)) => *part = gift.clone(),
            1 | 2 => *part = self.draw(part.kind, site, random),
            3..6 if let Some(step) = self.step(part.kind, site, random) => {
                *part = used(part.clone(), step)
            }
            // Two things that are alike, or nearly so, meet many conditions that others never do.
            6 => {
                let (kind, twin) = (part.kind, random.choice(&value.parts).cloned());
                let twin =
                    twin.filter(|twin| twin.kind == kind && !matches!(twin.shape, Shape::Step(_)));
                value.parts[place] = twin.unwrap_or_else(|| self.draw(kind, site, random));
            }
            _ => self.alter(part, site, random),
        }
    }

    fn alter(&self, value: &mut Value, site: Site<'a>, random: &mut Rng) {
        let (kind, count) = (self.kind(value), value.parts.len());
        let inner = Site { depth: site.depth + 1, ..site };
        match &mut value.shape {
            _ if site.is_wire => *value = self.draw(value.kind, site, random),
            Shape::Bool(truth) => *truth = !*truth,
            Shape::Int(n) => {
                *n = [*n + 1, *n - 1, -*n, *n * 2, *n * 10, *n / 10, *n * 1000][random.usize(..7)]
            }
            Shape::Float(bits) => {
                let x = f64::from_bits(*bits);
                let others =
                    [x + 1.0, x - 1.0, x + 0.5, -x, x * 10.0, x / 10.0, x * 1000.0, x.round()];
                *bits = float_bits(others[random.usize(..others.len())], kind.size);
            }
            Shape::Text(text) => self.edit(text, kind.form == Form::String, site, random),
            Shape::List | Shape::Channel { .. } => match random.u8(..4) {
                0 if count > 0 => drop(value.parts.remove(random.usize(..count))),
                1 if count > 0 => value.parts.push(value.parts[random.usize(..count)].clone()),
                2 if count > 1 => random.shuffle(&mut value.parts),
                _ => value
                    .parts
                    .insert(random.usize(..=count), self.draw(kind.element, inner, random)),
            },
            Shape::Map => value
                .parts
                .extend([kind.key, kind.element].map(|one| self.draw(one, inner, random))),
            Shape::Used => {
                value.parts.push(value.parts[random.usize(1..count)].clone());
                self.descend(&mut value.parts[count], inner, None, random);
            }
            _ => *value = self.draw(value.kind, site, random),
        }
    }

    fn edit(&self, bytes: &mut Vec<u8>, is_string: bool, site: Site, random: &mut Rng) {
        let other = self.piece(site, random);
        match std::str::from_utf8(bytes) {
            Ok(old) if bytes.is_empty() || random.u8(..if is_string { 60 } else { 4 }) > 0 => {
                *bytes = text::mutate(old, &String::from_utf8_lossy(&other), random).into()
            }
            _ => {
                let at = random.usize(..bytes.len());
                bytes.splice(at..at + random.usize(..2), random.bool().then(|| random.u8(..)));
            }
        }
    }
}
