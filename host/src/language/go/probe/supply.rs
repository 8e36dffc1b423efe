//! What values can be made of in one package: its constructors, its words, and what has worked.

use std::collections::{HashMap, HashSet};

use super::kinds::{Callee, Field, Form, Kind, Style};
use super::value::{Shape, Value};
use crate::language::go::Package;
use crate::language::go::package::Declared;
use crate::probe::text::{Format, Lexicon, outline};

/// How many values are kept of one type, and how many texts that the package has given.
const MOST_KEPT: usize = 48;
const MOST_OUTPUTS: usize = 300;

pub struct Supply<'a> {
    pub package: &'a Package,
    /// By callee, its place among the package's functions.
    declared: HashMap<usize, usize>,
    /// By the name of a parameter or a field: the literals that examples give it, each with its function.
    pub passed: HashMap<&'a str, Vec<(usize, Shape)>>,
    /// By callee: its plainest call that has worked, and the cost of that.
    usual: HashMap<usize, (u32, Value)>,
    /// By type: the callees that give one, the methods that may change one, and some that work.
    pub makers: Vec<Vec<usize>>,
    pub changers: Vec<Vec<usize>>,
    pub kept: Vec<Vec<Value>>,
    /// What one function prints, another often parses.
    pub outputs: Vec<Vec<u8>>,
    pub lexicon: Lexicon,
    pub web_words: HashSet<&'a str>,
    /// By callee: how its results print, one text for each outline. Such text suits it as input.
    pub forms: HashMap<usize, Vec<String>>,
    /// The constructors that give another value each time.
    pub fickle: HashSet<usize>,
    /// Whether an exported function is among those to test.
    pub has_surface: bool,
    /// Whether the docs speak of numbers from 0 to 1 often enough for that to be the usual range.
    pub has_fractions: bool,
}

/// Where a value is to go.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The function whose words suit it.
    pub function: usize,
    /// The function under test, which may be what looks at it in the end.
    pub root: usize,
    /// Of its parameter or field.
    pub name: &'a str,
    pub depth: usize,
    /// Whether it is a part of a request, or of a response from a fake.
    pub is_wire: bool,
}

/// The name of the site of a file's content.
pub const CONTENT: &str = "content";

pub const ROOT: Site = Site { function: 0, root: 0, name: "", depth: 0, is_wire: false };

fn names_fractions(doc: &str) -> bool {
    let doc = doc.replace(".0", "").replace(' ', "");
    ["[0..1]", "[0,1]", "[0,1)", "between0and1", "from0to1"].iter().any(|range| doc.contains(range))
}

impl<'a> Supply<'a> {
    /// `is_allowed` takes a place among the package's functions.
    pub fn new(
        package: &'a Package,
        has_surface: bool,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Self {
        let analysis = &package.analysis;
        let functions = analysis.functions.iter().enumerate();
        let mut lexicon = Lexicon::default();
        analysis.functions.iter().for_each(|one| lexicon.note_prose(&one.doc));
        analysis.words.patterns.iter().for_each(|pattern| lexicon.note_code(pattern));
        let constants =
            analysis.words.texts.iter().filter(|text| !text.contains(' ') || text.len() < 8);
        constants.for_each(|text| _ = lexicon.note_constant(text));
        let texts = analysis.functions.iter().flat_map(|one| &one.samples.texts);
        texts.for_each(|text| _ = lexicon.note_text(text));
        let mut supply = Self {
            package,
            declared: functions
                .flat_map(|(place, one)| one.callees().map(move |callee| (callee, place)))
                .collect(),
            lexicon,
            web_words: analysis.web.words(),
            passed: HashMap::new(),
            usual: HashMap::new(),
            makers: Vec::new(),
            changers: Vec::new(),
            kept: vec![Vec::new(); analysis.kinds.len()],
            outputs: Vec::new(),
            forms: HashMap::new(),
            fickle: HashSet::new(),
            has_surface,
            has_fractions: analysis
                .functions
                .iter()
                .filter(|one| names_fractions(&one.doc))
                .count()
                > 2,
        };
        let usable = Vec::from_iter((0..analysis.callees.len()).filter(|&callee| {
            let mut parameters = analysis.callees[callee].parameters.iter();
            supply.declared.get(&callee).is_none_or(|&function| is_allowed(function))
                && parameters.all(|&kind| analysis.kinds[kind].form != Form::Opaque)
        }));
        for kind in 0..analysis.kinds.len() {
            let those = |suits: fn(&Self, &Callee, usize) -> bool| {
                let all = usable.iter().copied();
                let mut all =
                    Vec::from_iter(all.filter(|&one| suits(&supply, supply.callee(one), kind)));
                // What users have is preferred to what they have not.
                let is_public =
                    |one: &usize| supply.declared(*one).map(|function| function.exported);
                let is_known = has_surface
                    && analysis.kinds[supply.base(kind)].label.starts_with(char::is_uppercase);
                if is_known || all.iter().any(|one| is_public(one) == Some(true)) {
                    all.retain(|one| is_public(one) != Some(false));
                }
                // What the standard library makes is no business of the package's own functions.
                let is_stock = |one: &usize| supply.callee(*one).style == Style::Expression;
                if !analysis.kinds[supply.base(kind)].own && all.iter().any(is_stock) {
                    all.retain(is_stock);
                }
                all
            };
            let (makers, changers) = (those(Self::makes), those(Self::changes));
            supply.makers.push(makers);
            supply.changers.push(changers);
        }
        supply
    }

    fn makes(&self, callee: &Callee, kind: usize) -> bool {
        let Some(&result) = callee.results.first() else { return false };
        let (wanted, base) = (&self.kinds()[kind], &self.kinds()[self.base(kind)]);
        let is_special = base.own
            || base.form == Form::Func
            || !base.label.is_empty() && !base.is_basic() && base.label != "error";
        let is_stock = callee.style == Style::Expression;
        let is_near = self.base(result) == self.base(kind) && base.form != Form::Interface;
        // A number is plainer than the arithmetic that gives it.
        let is_roundabout = base.is_basic() && callee.style == Style::Method;
        wanted.form != Form::Opaque
            && !callee.is_adapter
            && !is_roundabout
            && (result == kind || is_near)
            && (is_special || is_stock)
    }

    fn changes(&self, callee: &Callee, kind: usize) -> bool {
        (callee.style == Style::Method || callee.is_pause())
            && self.base(callee.parameters[0]) == self.base(kind)
            && self.kinds()[callee.parameters[0]].can_be_nil()
    }

    pub fn kinds(&self) -> &'a [Kind] {
        &self.package.analysis.kinds
    }

    pub fn kind(&self, value: &Value) -> &'a Kind {
        &self.kinds()[value.kind]
    }

    /// What a type points to, or else itself.
    pub fn base(&self, number: usize) -> usize {
        let kind = &self.kinds()[number];
        if kind.form == Form::Pointer { kind.element } else { number }
    }

    pub fn callee(&self, number: usize) -> &'a Callee {
        &self.package.analysis.callees[number]
    }

    /// None for a constant, or for one of the standard library's.
    pub fn declared(&self, callee: usize) -> Option<&'a Declared> {
        Some(&self.package.analysis.functions[*self.declared.get(&callee)?])
    }

    /// Whether a call gives nothing for its variadic parameter.
    pub fn lacks_rest(&self, call: &Value) -> bool {
        call.callee().is_some_and(|callee| self.callee(callee).variadic)
            && call.parts.last().is_some_and(Value::is_empty_list)
    }

    /// Whether its last result is an error.
    pub fn can_fail(&self, callee: &Callee) -> bool {
        callee.results.last().is_some_and(|&kind| self.kinds()[kind].name == "error")
    }

    /// Whether its values are written as text.
    pub fn is_text(&self, kind: &Kind) -> bool {
        let is_list = matches!(kind.form, Form::Slice | Form::Array);
        kind.form == Form::String
            || is_list && ["byte", "uint8"].contains(&self.kinds()[kind.element].name.as_str())
    }

    /// Whether only the package's own functions call it, which are then the way to test it.
    pub fn is_helper(&self, function: &Declared) -> bool {
        self.has_surface && !function.exported && function.is_called
    }

    /// The condition on which a callee itself leaves, where a counter stands for one.
    pub fn exit(&self, callee: usize, counter: u32) -> Option<&'a str> {
        let condition = self.package.analysis.conditions.get(&counter)?;
        (condition.function == self.declared(callee)?.counter).then_some(&condition.text)
    }

    /// How many of its results are no error.
    pub fn values(&self, callee: &Callee) -> usize {
        callee.results.len() - usize::from(self.can_fail(callee))
    }

    /// The constants or the variables that a type has.
    pub fn members(&self, kind: usize) -> usize {
        self.makers[kind].iter().filter(|&&maker| self.callee(maker).is_named_value()).count()
    }

    pub fn is_inner(&self, call: &Value) -> bool {
        let function = call.callee().and_then(|callee| self.declared(callee));
        self.has_surface && function.is_some_and(|one| !one.exported)
    }

    /// What examples pass at a site, or else to other functions under the same name.
    pub fn passed(&self, site: Site) -> impl Iterator<Item = &Shape> {
        let all = self.passed.get(site.name).map_or(&[][..], Vec::as_slice);
        let is_shared =
            site.name.len() > 2 && all.iter().all(|(function, _)| *function != site.function);
        all.iter()
            .filter(move |(function, _)| is_shared || *function == site.function)
            .map(|(_, shape)| shape)
    }

    /// The texts that suit a site: from examples, its function's docs, its name, and as its function's results print.
    pub fn examples(&self, site: Site) -> impl Iterator<Item = &str> {
        let function = &self.package.analysis.functions[site.function];
        let passed = self.passed(site).filter_map(|shape| match shape {
            Shape::Text(text) => std::str::from_utf8(text).ok().filter(|text| !text.is_empty()),
            _ => None,
        });
        let forms =
            function.callee.and_then(|callee| self.forms.get(&callee)).into_iter().flatten();
        let names = function.callee.map_or(&[][..], |callee| &self.callee(callee).names);
        let is_first = names
            .get(usize::from(function.name.contains('.')))
            .is_some_and(|name| name == site.name);
        let is_of_web = self.package.analysis.callees.last().is_some_and(|one| one.is_wire);
        let settings = if is_of_web { super::web::usual_settings(site.name) } else { &[] };
        let format = Format::named(site.name)
            .or_else(|| Format::named(site.name.strip_suffix('s').filter(|_| is_of_web)?))
            .or_else(|| is_first.then(|| Format::taken_by(&function.name))?);
        let documented = function.samples.texts.iter().take(8).map(String::as_str);
        let named = format.into_iter().flat_map(|format| format.samples).copied();
        // Go is tested only where paths have slashes.
        let named = named.filter(|text| !text.contains('\\'));
        passed
            .chain(settings.iter().copied())
            .chain(documented)
            .chain(named)
            .chain(forms.map(String::as_str))
    }

    pub fn note_usual(&mut self, call: &Value, cost: u32) {
        let Some(callee) = call.callee() else { return };
        if self.usual.get(&callee).is_none_or(|(least, _)| cost < *least) {
            self.usual.insert(callee, (cost, call.clone()));
        }
    }

    /// Whether a call is about as plain as the plainest of its function that has worked.
    pub fn is_usual(&self, call: &Value) -> bool {
        let usual = call.callee().and_then(|callee| self.usual.get(&callee));
        usual.is_some_and(|(least, _)| 2 * self.cost(call) <= 3 * least)
    }

    /// The call with each argument in turn as its function's ordinary use has it. A call that fails
    /// should have one thing wrong with it.
    pub fn mended<'v>(&'v self, call: &'v Value) -> impl Iterator<Item = Value> + 'v {
        let usual = call.callee().and_then(|callee| self.usual.get(&callee));
        let parts = usual.into_iter().flat_map(|(_, usual)| usual.parts.iter().enumerate());
        parts.filter(|&(place, part)| call.parts.len() > 1 && call.parts[place] != *part).map(
            |(place, part)| {
                let mut mended = call.clone();
                mended.parts[place] = part.clone();
                mended
            },
        )
    }

    /// `text` is how the result of a call prints.
    pub fn note_form(&mut self, call: &Value, text: Vec<u8>) {
        let is_parsed =
            matches!(&call.parts[..], [Value { shape: Shape::Text(given), .. }] if *given != text);
        let Some(callee) = call.callee().filter(|_| is_parsed) else { return };
        let Ok(text) = String::from_utf8(text) else { return };
        let forms = self.forms.entry(callee).or_default();
        if forms.len() < 16 && !forms.iter().any(|form| outline(form).eq(outline(&text))) {
            forms.push(text);
        }
    }

    pub fn zero(&self, kind: usize) -> Value {
        let shape = match self.kinds()[kind].form {
            Form::Bool => Shape::Bool(false),
            Form::Int | Form::Uint => Shape::Int(0),
            Form::Float => Shape::Float(0),
            Form::Complex => Shape::Complex(0, 0),
            Form::String => Shape::Text(Vec::new()),
            _ => Shape::Zero,
        };
        Value::leaf(kind, shape)
    }

    /// Its texts, less those that have the form of a request.
    pub fn prose<'v>(&self, value: &'v Value) -> Vec<&'v str> {
        match &value.shape {
            Shape::Text(text) => Vec::from_iter(str::from_utf8(text)),
            _ if self.is_wire(value) || self.is_transport(value) => Vec::new(),
            _ => value.parts.iter().flat_map(|part| self.prose(part)).collect(),
        }
    }

    pub fn set_fields<'v>(
        &self,
        record: &'v Value,
    ) -> impl Iterator<Item = (&'a Field, &'v Value)> {
        self.kind(record).fields.iter().zip(&record.parts).filter(|(_, part)| !part.is_zero())
    }

    /// The site of a value's part. The part need not be there yet.
    pub fn inside(&self, value: &Value, part: usize, site: Site<'a>) -> Site<'a> {
        let name = |callee, at: usize| self.callee(callee).names.get(at).map_or("", String::as_str);
        let name = match value.shape {
            Shape::Call(callee) => name(callee, part),
            Shape::Step(callee) => name(callee, part + 1),
            Shape::Record => &self.kind(value).fields[part].name,
            Shape::Path { .. } => CONTENT,
            _ => site.name,
        };
        let own = value.callee().and_then(|callee| self.declared.get(&callee));
        let is_wrapper = matches!(value.shape, Shape::Pointer | Shape::Used | Shape::Boxed);
        let depth = site.depth + usize::from(!is_wrapper || site.depth > 1);
        let function = own.copied().unwrap_or(site.function);
        let is_wire =
            self.is_wire(value) || value.shape == Shape::Record && self.is_transport(value);
        let root = if site.depth == 0 { function } else { site.root };
        Site { function, root, name, depth, is_wire }
    }

    /// Keeps the objects in a call that has worked, and its result.
    pub fn keep(&mut self, call: &Value) {
        for value in call.all().into_iter().skip(1) {
            let is_made = matches!(value.shape, Shape::Call(_) | Shape::Used | Shape::Record);
            if is_made || value.shape == Shape::Pointer {
                self.keep_one(value.clone());
            }
        }
        let Some(callee) = call.callee() else { return };
        for kind in 0..self.kinds().len() {
            if self.makers[kind].contains(&callee) {
                self.keep_one(Value { kind, ..call.clone() });
            }
        }
        // A method that has worked may have left its receiver in a new state.
        if let Some((receiver, arguments)) = call.parts.split_first()
            && self.changers[receiver.kind].contains(&callee)
        {
            let step = Value { parts: arguments.to_vec(), ..receiver.with(Shape::Step(callee)) };
            self.keep_one(used(receiver.clone(), step));
        }
    }

    fn keep_one(&mut self, value: Value) {
        let kept = &mut self.kept[value.kind];
        if value.size() <= 24 && !kept.contains(&value) {
            // The first are the plainest, so they stay.
            if kept.len() == MOST_KEPT {
                kept.remove(MOST_KEPT / 3);
            }
            kept.push(value);
        }
    }

    pub fn note_output(&mut self, text: Vec<u8>) {
        if (2..80).contains(&text.len()) && !self.outputs.contains(&text) {
            if self.outputs.len() == MOST_OUTPUTS {
                self.outputs.remove(MOST_OUTPUTS / 3);
            }
            self.outputs.push(text);
        }
    }
}

/// A value after one more call of a method.
pub fn used(mut value: Value, step: Value) -> Value {
    if value.shape != Shape::Used {
        value = Value { kind: value.kind, shape: Shape::Used, parts: vec![value] };
    }
    value.parts.push(step);
    value
}
