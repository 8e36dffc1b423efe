//! What the package declares of its functions, as the TypeScript checker has it.

use std::collections::HashMap;

use anyhow::Result;
use serde::Deserialize;

use super::Probe;
use super::author::FRESH_WORDS;
use super::code::{self, Names};
use super::knowledge::{Knowledge, RESERVED};
use super::parameter::Parameter;
use super::program::{Program, Step};
use super::types::{Type, Types};
use super::value::{Text, Value};
use crate::language::js::imports::{self, Import, What};

/// One overload.
#[derive(Deserialize)]
pub struct Form {
    parameters: Vec<Stated>,
    pub result: Type,
    /// What it resolves to, if it gives a promise.
    pub promised: Option<Type>,
    /// For a hook, the functions in its result by the keys that lead to them.
    #[serde(default)]
    pub actions: Vec<(Text, Vec<Form>)>,
}

#[derive(Deserialize)]
struct Stated {
    name: String,
    #[serde(rename = "type")]
    ty: Type,
    optional: bool,
    rest: bool,
}

#[derive(Default, Deserialize)]
pub struct Declared {
    /// By path.
    pub functions: HashMap<String, Vec<Form>>,
    pub named: Types,
    pub labels: HashMap<String, (String, Option<(String, String)>)>,
    /// By name, those of objects that only a call gives.
    pub methods: Vec<(Text, Vec<Form>)>,
}

impl Form {
    fn types_mut(&mut self) -> Vec<&mut Type> {
        let inner = self.actions.iter_mut().flat_map(|(_, forms)| forms).flat_map(Self::types_mut);
        let stated = self.parameters.iter_mut().map(|one| &mut one.ty);
        stated.chain(&mut self.promised).chain(inner).collect()
    }

    pub fn is_stated(&self) -> bool {
        self.result != Type::Any || self.parameters.iter().any(|one| one.ty != Type::Any)
    }

    /// `written` are the function's parameters as its code has them, with our guesses.
    pub fn parameters(&self, written: &[Parameter]) -> Vec<Parameter> {
        let each = self.parameters.iter().enumerate().map(|(place, stated)| {
            let Stated { name, ty, optional, rest } = stated;
            let own = written.get(place).filter(|one| one.rest == *rest).cloned();
            let mut parameter = match own.filter(|one| one.name == *name || *ty == Type::Any) {
                Some(own) => own,
                None => Parameter::named(name, *rest),
            };
            parameter.optional |= optional;
            if *ty != Type::Any {
                parameter
                    .declare(if *optional { ty.clone().defined() } else { ty.clone() }, *optional);
            }
            parameter
        });
        each.collect()
    }
}

impl Declared {
    /// Gives the imports that its enums need. One whose name is taken is written as its values.
    pub fn settle(&mut self, taken: impl Fn(&Import) -> bool) -> Vec<Import> {
        let forms = self.functions.values_mut().chain(self.methods.iter_mut().map(|(_, all)| all));
        let stated = forms.flatten().flat_map(Form::types_mut);
        let (mut next, mut imports) =
            (Vec::from_iter(stated.chain(self.named.0.values_mut())), Vec::<Import>::new());
        while let Some(ty) = next.pop() {
            match ty {
                Type::Member(module, name, _, value) => {
                    let import = Import::new(module, What::Named(name.clone()), name);
                    let is_rival = |one: &Import| one.local == import.local && *one != import;
                    if taken(&import)
                        || RESERVED.contains(&name.as_str())
                        || imports.iter().any(is_rival)
                    {
                        *ty = Type::Exactly(value.clone());
                    } else if !imports.contains(&import) {
                        imports.push(import);
                    }
                }
                Type::Record(fields) => {
                    for (_, one, _) in fields.iter_mut().filter(|(.., optional)| *optional) {
                        *one = one.clone().defined();
                    }
                }
                _ => {}
            }
            next.extend(ty.parts_mut());
        }
        imports
    }
}

impl Knowledge {
    /// On one line, as the body of a function.
    fn for_checker(&self, program: &Program) -> String {
        let (shared, mut program) = code::declared(&program.with_fresh(FRESH_WORDS[0]));
        // A mock function suits any type.
        for site in program.stubs().into_iter().rev() {
            *program.at(&site) = Value::code("Function", "(null as any)");
        }
        // With its children among its props, a call is checked as an element would be.
        let whole = |props: &mut Value| *props = Value::code("Object", &Names::NONE.value(props));
        for step in &mut program.0 {
            let is_render = step.act() == Some(super::outside::Act::Render);
            for argument in step.arguments.iter_mut().filter(|one| one.stands_alone()) {
                argument.change(&mut |one| {
                    if let Value::Element { props, .. } = one {
                        whole(props)
                    }
                });
                is_render.then(|| whole(argument));
            }
        }
        let results = Vec::from_iter((0..program.0.len()).map(|step| format!("${step}")));
        let names = Names { results: &results, done: "(...given: any[]) => {}" };
        // A test may say that a result is there.
        let steps = results.iter().enumerate().map(|(step, result)| {
            format!("const {result} = ({})!;", self.expression(&program, step, &names))
        });
        format!(
            "void async function () {{ {}{} }};\n",
            shared.unwrap_or_default(),
            String::from_iter(steps).replace('\n', " ")
        )
    }
}

impl Probe<'_> {
    /// For each program, whether the checker refuses it.
    pub(super) async fn refused_by_checker(&self, programs: &[&Program]) -> Result<Vec<bool>> {
        let all = self.known.imports.values().cloned().chain(super::layout::of_node(true));
        let start = imports::print(&all.map(|one| self.js.as_typed(one)).collect(), true)
            + "declare const calls: unknown[], folder: string, element: any, children: any, Broken: () => never;\n";
        let first = start.lines().count();
        // Types that refuse a function's example are wrong, which matters only to typed tests.
        let mut examples = Vec::from_iter(self.known.examples.iter().filter(|one| {
            !self.js.package.style.typescript
                && programs.iter().any(|other| other.last().callee == one.last().callee)
        }));
        examples.sort_by_cached_key(|one| {
            (one.last().target(), self.known.read(one, &[]).cost, self.known.for_checker(one))
        });
        examples.dedup_by_key(|one| one.last().target());
        let all = programs.iter().chain(&examples).map(|one| self.known.for_checker(one));
        let lines = self.js.type_errors(&(start + &String::from_iter(all))).await?;
        let refused = (first + programs.len()..).zip(examples).filter(|(at, _)| lines.contains(at));
        let untyped = Vec::from_iter(refused.filter_map(|(_, one)| one.last().target()));
        let is_typed = |one: &Program| {
            // No types say what a route takes.
            !one.does(super::outside::Act::Request)
                && one.0.iter().filter_map(Step::target).all(|one| !untyped.contains(&one))
                && (self.js.package.style.typescript || !self.known.examples.contains(one))
        };
        Ok((first..).zip(programs).map(|(at, one)| lines.contains(&at) && is_typed(one)).collect())
    }
}
