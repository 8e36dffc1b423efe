//! Makes a value of any type, at random.

use fastrand::Rng;

use super::kinds::{Form, Kind, Style};
use super::supply::{CONTENT, ROOT, Site, Supply, used};
use super::value::{Body, Shape, Value};

/// Below this depth, a value is one that has no parts.
const DEEPEST: usize = 4;

impl<'a> Supply<'a> {
    /// A call of a function, which is given by its place in the package.
    pub fn generate(&self, function: usize, random: &mut Rng) -> Option<Value> {
        let callee =
            self.package.analysis.functions[function].callee.filter(|&one| self.can_test(one))?;
        let mut call = self.call(0, callee, ROOT, random);
        if let Some(served) = self.package.analysis.functions[function].served {
            let around = |inner: Value, outer: usize, random: &mut Rng| {
                let kinds = &self.callee(outer).parameters;
                let mut whole =
                    self.call(0, outer, Site { function, root: function, ..ROOT }, random);
                whole.parts[0] = Value { kind: kinds[0], ..inner };
                whole
            };
            let steps = served.adapter.into_iter().chain([served.callee]);
            call = steps.fold(call, |inner, outer| around(inner, outer, random));
        }
        if random.bool() && !call.parts.iter().any(|part| self.is_request(part.kind)) {
            call.echo(random);
        }
        Some(call)
    }

    pub fn draw(&self, number: usize, site: Site<'a>, random: &mut Rng) -> Value {
        let kind = &self.kinds()[number];
        let is_deep = site.depth >= DEEPEST;
        if self.is_request(number)
            && let Some(request) = self.request(number, site, random)
        {
            return request;
        }
        let is_needed = kind.form == Form::Chan || self.kinds()[self.base(number)].fake.is_some();
        if !kind.is_basic() && !is_needed && random.u8(..16) == 0 {
            return self.zero(number);
        }
        if let Some(kept) = random.choice(&self.kept[number]).filter(|_| is_deep || random.bool()) {
            return kept.clone();
        }
        if site.depth
            >= DEEPEST + 3 * usize::from(is_needed || kind.form == Form::Interface && !kind.open)
            && !kind.is_basic()
        {
            return self.zero(number);
        }
        // A method makes a value only from another, so functions come first.
        let maker = (0..3).filter_map(|_| random.choice(&self.makers[number]).copied());
        let maker = maker.min_by_key(|&maker| self.callee(maker).style == Style::Method);
        let is_foreign = !self.kinds()[self.base(number)].own && kind.form != Form::Interface;
        let mut value = match maker {
            // Another package's type is more than its bytes or its fields.
            Some(maker) if is_foreign && !kind.is_basic() || !is_deep && random.u8(..10) < 6 => {
                self.call(number, maker, site, random)
            }
            _ => self.literal(number, site, random),
        };
        while site.depth < 3
            && random.u8(..3) == 0
            && let Some(step) = self.step(number, site, random)
        {
            value = used(value, step);
        }
        value
    }

    fn fill(&self, mut value: Value, kinds: &[usize], site: Site<'a>, random: &mut Rng) -> Value {
        for (place, &kind) in kinds.iter().enumerate() {
            value.parts.push(self.draw(kind, self.inside(&value, place, site), random));
        }
        value
    }

    fn call(&self, kind: usize, callee: usize, site: Site<'a>, random: &mut Rng) -> Value {
        self.fill(
            Value::leaf(kind, Shape::Call(callee)),
            &self.callee(callee).parameters,
            site,
            random,
        )
    }

    pub fn step(&self, kind: usize, site: Site<'a>, random: &mut Rng) -> Option<Value> {
        let method = *random.choice(&self.changers[kind])?;
        let parameters = &self.callee(method).parameters[1..];
        Some(self.fill(Value::leaf(kind, Shape::Step(method)), parameters, site, random))
    }

    fn literal(&self, number: usize, site: Site<'a>, random: &mut Rng) -> Value {
        let kind = &self.kinds()[number];
        let count = [0, 1, 1, 2, 2, 2, 3, 3, 4][random.usize(..9)];
        let (shape, parts) = match kind.form {
            Form::Bool => (Shape::Bool(random.bool()), Vec::new()),
            Form::Int if site.is_wire => (Shape::Int(Self::wire_number(random)), Vec::new()),
            Form::String if site.is_wire => (Shape::Text(self.wire_text(site, random)), Vec::new()),
            Form::Struct if kind.fake.is_some() => return self.answers(number, site, random),
            Form::Int | Form::Uint => (Shape::Int(self.integer(kind, site, random)), Vec::new()),
            Form::Float => (Shape::Float(self.float(kind.size, site, random)), Vec::new()),
            Form::Complex => {
                let [real, imaginary] = [(); 2].map(|()| self.float(kind.size / 2, site, random));
                (Shape::Complex(real, imaginary), Vec::new())
            }
            Form::String if self.is_for_path(kind, site, random) => {
                let is_folder =
                    random.u8(..8) < if site.name.to_lowercase().contains("dir") { 6 } else { 1 };
                (Shape::Path { is_folder }, vec![number; usize::from(random.u8(..4) > 0)])
            }
            _ if self.is_text(kind) => (Shape::Text(self.text(kind, site, random)), Vec::new()),
            Form::Slice => (Shape::List, vec![kind.element; count]),
            Form::Array => (Shape::List, vec![kind.element; kind.size.min(4)]),
            Form::Map => (Shape::Map, [kind.key, kind.element].repeat(count.min(3))),
            Form::Struct => return self.record(number, site, random),
            Form::Pointer => (Shape::Pointer, vec![kind.element]),
            Form::Chan => {
                let closed = random.u8(..10) < if kind.receives { 9 } else { 2 };
                (Shape::Channel { closed }, vec![kind.element; count])
            }
            Form::Func => match self.body(number, random) {
                Body::Fixed => (Shape::Callback(Body::Fixed), kind.results.clone()),
                body => (Shape::Callback(body), Vec::new()),
            },
            Form::Interface => match self.occupant(number, site, random) {
                Some(occupant) => (Shape::Boxed, vec![occupant]),
                None => (Shape::Zero, Vec::new()),
            },
            Form::String | Form::Opaque => (Shape::Zero, Vec::new()),
        };
        self.fill(Value::leaf(number, shape), &parts, site, random)
    }

    fn is_for_path(&self, kind: &Kind, site: Site, random: &mut Rng) -> bool {
        let functions = &self.package.analysis.functions;
        let is_named = || {
            let name = site.name.to_lowercase();
            ["file", "path", "dir", "name", "source", "src", "dst"]
                .iter()
                .any(|word| name.contains(word))
        };
        (functions[site.function].uses_files || functions[site.root].uses_files)
            && kind.name == "string"
            && site.name != CONTENT
            && random.u8(..8) < if is_named() { 5 } else { 1 }
    }

    fn record(&self, number: usize, site: Site<'a>, random: &mut Rng) -> Value {
        let (fields, mut record) =
            (&self.kinds()[number].fields, Value::leaf(number, Shape::Record));
        let (kind, functions) = (&self.kinds()[number], &self.package.analysis.functions);
        let pries = !self.has_surface || !kind.label.starts_with(char::is_uppercase);
        for (place, field) in fields.iter().enumerate() {
            let is_read = [site.function, site.root]
                .iter()
                .any(|&one| functions[one].fields.contains(&field.name));
            let is_chosen = random.usize(..fields.len().max(4)) < 3 || is_read && random.bool();
            let is_set = (field.exported || pries) && is_chosen;
            record.parts.push(match is_set {
                true => self.draw(field.kind, self.inside(&record, place, site), random),
                false => self.zero(field.kind),
            });
        }
        record
    }

    fn body(&self, number: usize, random: &mut Rng) -> Body {
        let kind = &self.kinds()[number];
        let is_ordered = |one: usize| {
            self.kinds()[one].open
                || matches!(
                    self.kinds()[one].form,
                    Form::Int | Form::Uint | Form::Float | Form::String
                )
        };
        match (&kind.parameters[..], &kind.results[..]) {
            _ if kind.variadic || random.u8(..3) == 0 => Body::Fixed,
            ([one, other], [result])
                if one == other && is_ordered(*one) && self.kinds()[*result].name == "bool" =>
            {
                Body::Less
            }
            ([first, ..], [result]) if first == result => Body::Same,
            _ => Body::Fixed,
        }
    }

    /// The type of a value for an interface to hold.
    fn occupant(&self, number: usize, site: Site, random: &mut Rng) -> Option<usize> {
        let (kind, analysis) = (&self.kinds()[number], &self.package.analysis);
        let [own, root] = [site.function, site.root].map(|one| &analysis.functions[one].asserted);
        let seeker = if own.is_empty() || random.bool() { root } else { own };
        let sought = random.choice(seeker).copied();
        let sought = sought.filter(|one| kind.open || kind.implementers.contains(one));
        let chosen = match random.u8(..10) {
            0..6 if sought.is_some() => sought,
            _ if !kind.open => random.choice(&kind.implementers).copied(),
            _ => random.choice(&analysis.basics).copied(),
        };
        chosen.filter(|&one| self.kinds()[one].form != Form::Opaque && !self.kinds()[one].open)
    }
}
