//! The calls that are one step plainer than a given one.

use super::kinds::{Form, Style};
use super::scalars::{DURATIONS, MODES, float_bits, usual_range};
use super::supply::{ROOT, Site, Supply};
use super::value::{Shape, Value};
use crate::probe::number;

impl<'a> Supply<'a> {
    pub fn simpler(&self, call: &Value, values_too: bool) -> Vec<Value> {
        let (site, cost) = (ROOT, self.cost(call));
        let mut all = self.with_plainer_part(call, site, values_too);
        for word in if values_too { call.echoes() } else { Vec::new() } {
            let forms = self
                .smaller(word)
                .into_iter()
                .chain(self.plainer(word, self.inside(call, 0, site)));
            all.extend(forms.map(|form| call.replacing(word, &form)));
        }
        all.retain(|one| self.cost(one) < cost);
        all
    }

    /// The call with each object among its arguments in turn made in the plainest way that is known.
    pub fn plainly_made(&self, call: &Value) -> Vec<Value> {
        let each = call.parts.iter().enumerate().filter_map(|(place, part)| {
            let made = part.history().0;
            let is_rival = |one: &&Value| one.callee().is_some() && one.callee() == made.callee();
            let plainest =
                self.kept[made.kind].iter().filter(is_rival).min_by_key(|one| self.cost(one))?;
            let mut whole = call.clone();
            whole.parts[place] = part.replacing(made, plainest);
            (self.cost(plainest) < self.cost(made)).then_some(whole)
        });
        each.collect()
    }

    fn with_plainer_part(&self, value: &Value, site: Site<'a>, values_too: bool) -> Vec<Value> {
        let mut all = Vec::new();
        for (place, part) in value.parts.iter().enumerate() {
            let site = self.inside(value, place, site);
            let mut forms = self.smaller(part);
            forms.extend(
                matches!(value.shape, Shape::Record | Shape::Pointer).then(|| self.zero(part.kind)),
            );
            forms.extend(if values_too { self.plainer(part, site) } else { Vec::new() });
            forms.extend(self.with_plainer_part(part, site, values_too));
            all.extend(forms.into_iter().filter(|form| form != part).map(|form| {
                let mut whole = value.clone();
                whole.parts[place] = form;
                whole
            }));
        }
        all
    }

    fn smaller(&self, value: &Value) -> Vec<Value> {
        let without = |at: usize, count: usize| {
            let mut less = value.clone();
            less.parts.drain(at..at + count);
            less
        };
        let count = value.parts.len();
        let inner = value.all().into_iter().skip(1);
        let inner =
            inner.filter(|one| one.kind == value.kind && !matches!(one.shape, Shape::Step(_)));
        let mut all = match &value.shape {
            Shape::Step(_) => return Vec::new(),
            Shape::List | Shape::Channel { .. } | Shape::Path { .. } => {
                (0..count).map(|at| without(at, 1)).collect()
            }
            Shape::Map => (0..count).step_by(2).map(|at| without(at, 2)).collect(),
            Shape::Call(_) if self.is_wire(value) && count == 3 => {
                let shorter = self.makers[value.kind]
                    .iter()
                    .filter(|&&one| self.callee(one).parameters.len() == 2);
                shorter.map(|&one| Value { shape: Shape::Call(one), ..without(2, 1) }).collect()
            }
            Shape::Used if count > 2 => (1..count).map(|at| without(at, 1)).collect(),
            Shape::Text(text) if text.len() > 8 => {
                let (front, back) = text.split_at(text.len() / 2);
                [front, back].map(|half| value.with(Shape::Text(half.to_vec()))).into()
            }
            _ => Vec::new(),
        };
        all.extend(inner.take(4).cloned());
        all
    }

    fn plainer(&self, value: &Value, site: Site) -> Vec<Value> {
        let kind = self.kind(value);
        let shapes: Vec<_> = match &value.shape {
            Shape::Step(_) => return Vec::new(),
            Shape::Int(_) if site.is_wire => vec![Shape::Int(200), Shape::Int(500)],
            Shape::Text(text) if site.is_wire => {
                self.plainer_wire(text, site).into_iter().map(Shape::Text).collect()
            }
            &Shape::Int(n) => {
                let usual = usual_range(site.name).map_or(2, |(low, _)| low);
                let all = [usual, 3, 1, 0, -1, 5, 10, 100, -n, n / 2, n / 10, n - n.signum()];
                let units = DURATIONS.iter().map(|(unit, _)| *unit).filter(|_| kind.is_duration());
                let modes = MODES.into_iter().filter(|_| kind.is_file_mode());
                let all = all.into_iter().chain(rounded(n)).chain(units).chain(modes);
                all.filter(|n| (kind.limits().0..=kind.limits().1).contains(n))
                    .map(Shape::Int)
                    .collect()
            }
            &Shape::Float(bits) => {
                let all = number::plainer(f64::from_bits(bits)).chain([2.5, 0.25, 0.75]);
                all.map(|x| Shape::Float(float_bits(x, kind.size))).collect()
            }
            Shape::Complex(..) => vec![Shape::Complex(1_f64.to_bits(), 2_f64.to_bits())],
            Shape::Text(text) => {
                let words =
                    self.lexicon.shrink(&String::from_utf8_lossy(text), self.examples(site));
                let words = words.into_iter().filter(|_| kind.form != Form::Array).map(Vec::from);
                let counted = (kind.form != Form::String).then(|| (1..=text.len() as u8).collect());
                words.chain(counted).map(Shape::Text).collect()
            }
            _ => Vec::new(),
        }
        .into_iter()
        .collect();
        // Another constructor may take the same arguments.
        let takes = |callee: usize| &self.callee(callee).parameters;
        let rivals = self.makers[value.kind].iter().filter(|&&maker| matches!(value.shape, Shape::Call(own) if takes(own) == takes(maker) && self.callee(maker).style == Style::Function));
        let rivals =
            rivals.take(6).map(|&maker| Value { shape: Shape::Call(maker), ..value.clone() });
        let mut kept = Vec::from_iter(&self.kept[value.kind]);
        kept.sort_by_key(|one| self.cost(one));
        let named = self.makers[value.kind].iter().filter(|&&maker| {
            self.callee(maker).parameters.is_empty() && self.callee(maker).style != Style::Method
        });
        let named = named.take(32).map(|&maker| Shape::Call(maker));
        let leaves = shapes.into_iter().chain(named).map(|shape| value.with(shape));
        leaves.chain(rivals).chain(kept.into_iter().take(6).cloned()).collect()
    }
}

/// To one, two and three digits, down and up.
fn rounded(number: i128) -> impl Iterator<Item = i128> {
    let digits = number.unsigned_abs().checked_ilog10().unwrap_or(0);
    let units = (0..3).filter_map(move |kept| Some(10_i128.pow(digits.checked_sub(kept)?)));
    units.flat_map(move |unit| [number / unit * unit, (number / unit + number.signum()) * unit])
}
