//! The rules of the loop, with fakes for the plugins, the model and the validator.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use async_trait::async_trait;

use super::select::{Known, select};
use super::trail::Origin;
use super::*;
use crate::domain::{
    Action, Advice, FailureKind, Function, Line, Message, Prompt, Role, Section, Turn,
};
use crate::language::{Candidate, Pinned};
use crate::plugin::Rendered;

/// A prompt is its function's name and its sections' kinds, as in `f+a+b`. An answer is tests
/// joined by `|`. A test passes if it starts with `pass`, and reaches the lines that it names.
struct World {
    /// Each adds the section of its own name, once.
    refiners: &'static [&'static str],
    answer: fn(&str, &Request) -> String,
    /// How long each request takes, in turns of the executor.
    delays: RefCell<fastrand::Rng>,
    asked: RefCell<Vec<String>>,
    validated: RefCell<Vec<String>>,
    offered: RefCell<Vec<String>>,
    gains: RefCell<Vec<u32>>,
    /// Requests in flight: now, and at the most.
    flying: RefCell<(usize, usize)>,
}

impl Plugins for World {
    async fn start(&self, bare: Prompt) -> Result<Prompt> {
        Ok(bare)
    }

    fn minds(&self, _: Stage) -> bool {
        true
    }

    /// At the stage `choosing`, a refiner asks for a title as often as it can, and takes each.
    async fn consult(&self, turn: &Turn) -> Result<Vec<Advice>> {
        let with = |name: &str| {
            let (mut next, kind) = (turn.prompt.clone(), name.to_owned());
            next.lineage.push(kind.clone());
            let section = Section { kind, title: "".into(), text: "".into(), is_code: false };
            next.sections.insert(section).then_some(next)
        };
        let mut advice = Advice { refiner: "r".into(), ..Advice::default() };
        match turn.stage {
            Stage::Failed => {
                self.offered.borrow_mut().extend(turn.attempt.clone().map(|one| one.source));
                advice.prompts.extend(self.refiners.iter().filter_map(|name| with(name)));
            }
            Stage::Gaps => advice.prompts.extend(with("gaps")),
            Stage::Passed => self.gains.borrow_mut().push(turn.gain),
            Stage::Choosing => {
                let messages = vec![Message { role: Role::User, text: "title".into() }];
                let reply = turn.reply.clone();
                advice
                    .actions
                    .extend(reply.map(|(_, one)| Action::Retitle { id: 0, title: one.text }));
                advice.actions.push(Action::Ask { topic: "".into(), messages, one_line: true });
            }
            _ => {}
        }
        Ok(vec![advice])
    }

    async fn render(&self, prompt: &Prompt) -> Result<Option<Rendered>> {
        let kinds = prompt.sections.iter().map(|section| format!("+{}", section.kind));
        let text = prompt.function.path.clone() + &kinds.collect::<String>();
        Ok(Some(Rendered {
            template: "t".into(),
            messages: vec![Message { role: Role::User, text }],
        }))
    }

    async fn extract(&self, _: &Prompt, answer: &str) -> Result<Vec<String>> {
        Ok(answer.split_terminator('|').map(String::from).collect())
    }
}

impl Model for World {
    async fn ask(&self, request: &Request) -> Result<Answer> {
        let prompt = &request.messages[0].text;
        self.asked.borrow_mut().push(format!("{prompt}@{}", request.temperature));
        self.flying.replace_with(|&mut (now, most)| (now + 1, most.max(now + 1)));
        let delay = self.delays.borrow_mut().u8(1..20);
        for _ in 0..delay {
            tokio::task::yield_now().await;
        }
        self.flying.borrow_mut().0 -= 1;
        let text = (self.answer)(prompt, request);
        ensure!(text != "error", "the model is gone");
        Ok(Answer { text, ..Answer::default() })
    }
}

#[async_trait(?Send)]
impl Tester for World {
    fn repair(&self, _: &Function, code: &str) -> Vec<Candidate> {
        let refusal = match code {
            "" => Some(Outcome::refused(FailureKind::Empty, "empty")),
            "(" => Some(Outcome::refused(FailureKind::Syntax, "syntax")),
            _ => None,
        };
        vec![Candidate { source: code.to_owned(), refusal }]
    }

    fn title(&self, _: &str) -> String {
        String::new()
    }

    fn retitle(&self, _: &str, title: &str) -> Option<String> {
        Some(format!("pass {title}"))
    }

    async fn validate(&self, source: &str) -> Result<Outcome> {
        self.validated.borrow_mut().push(source.to_owned());
        tokio::task::yield_now().await;
        let reaches = |line: u32| (line, source.contains(&line.to_string()).into());
        Ok(match source.starts_with("pass") {
            true => Outcome {
                coverage: Coverage::of_lines(&[1, 2, 3].map(reaches)),
                ..Outcome::default()
            },
            false => Outcome::refused(FailureKind::Assertion, source.replace(" at ", "\nat line ")),
        })
    }

    /// `guess` pins to a test that passes, and `blunder` to one that does not.
    async fn pin(&self, source: &str) -> Result<Option<Pinned>> {
        let source =
            [("guess", "pass"), ("blunder", "fail")].into_iter().find(|(one, _)| *one == source);
        Ok(source.map(|(_, source)| Pinned { source: source.into(), disagreements: Vec::new() }))
    }
}

fn plan() -> Plan {
    Plan {
        temperatures: vec![0.0],
        samples: 1,
        seed: 0,
        max_answer_tokens: None,
        room: None,
        max_requests: None,
        max_tokens: None,
        max_cost: None,
        max_executions: None,
        concurrency: 1,
        pins: false,
        asks_about_all: false,
        has_model: true,
    }
}

impl World {
    fn new(refiners: &'static [&'static str], answer: fn(&str, &Request) -> String) -> Self {
        Self {
            refiners,
            answer,
            delays: fastrand::Rng::with_seed(0).into(),
            asked: RefCell::default(),
            validated: RefCell::default(),
            offered: RefCell::default(),
            gains: RefCell::default(),
            flying: RefCell::default(),
        }
    }

    /// Each letter of `functions` names one.
    fn attempt(&self, functions: &str, plan: Plan) -> (Vec<Trail>, Option<anyhow::Error>) {
        let named =
            |name: char| Function { path: name.into(), title: name.into(), ..Function::default() };
        self.go_on(
            functions.chars().map(named).map(Arc::new).map(Trail::new).collect(),
            Stage::Start,
            plan,
        )
    }

    /// The probe has finished `z`, and `u` has uncovered code.
    fn go_on(
        &self,
        trails: Vec<Trail>,
        stage: Stage,
        plan: Plan,
    ) -> (Vec<Trail>, Option<anyhow::Error>) {
        let evidence = Evidence {
            uncovered: vec![Line { number: 1, text: "".into() }],
            ..Evidence::default()
        };
        let briefs = [
            ("z".to_owned(), Brief { is_finished: true, ..Brief::default() }),
            ("u".to_owned(), Brief { evidence, ..Brief::default() }),
        ];
        let progress: Progress = Arc::new(|_| {});
        let generator = Generator {
            plugins: self,
            model: self,
            tester: self,
            plan: &plan,
            brake: &Brake::default(),
            progress: &progress,
            stage,
            briefs: &SetOnce::new_with(Some(briefs.into())),
        };
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(generator.run(trails))
    }

    fn run(&self, functions: &str, plan: Plan) -> Vec<Trail> {
        let (trails, error) = self.attempt(functions, plan);
        assert!(error.is_none());
        trails
    }
}

fn failing(prompt: &str, _: &Request) -> String {
    format!("fail {prompt}")
}

#[test]
fn the_bare_prompt_goes_first_and_then_the_newest_proposal() {
    let world = World::new(&["a", "b"], failing);
    world.run("f", plan());
    assert_eq!(world.asked.take(), ["f@0", "f+b@0", "f+a+b@0", "f+a@0"]);
}

#[test]
fn a_prompt_that_is_reached_twice_is_sent_once_and_records_both_ways() {
    let trails = World::new(&["a", "b"], failing).run("f", plan());
    let origins = |prompt: usize| &trails[0].prompts[prompt].origins;
    let from = |prompt, lineage: &[&str]| Origin {
        parent: Some((prompt, prompt)),
        lineage: lineage.iter().map(ToString::to_string).collect(),
    };
    assert_eq!(origins(0), &[Origin { parent: None, lineage: Vec::new() }]);
    assert_eq!(origins(1), &[from(0, &["b"])]);
    assert_eq!(origins(2), &[from(1, &["b", "a"]), from(3, &["a", "b"])]);
    assert_eq!(trails[0].prompts.len(), 4);
}

#[test]
fn each_sample_is_a_request_with_a_seed_of_its_own() {
    let world = World::new(&[], |_, request| format!("pass {}", request.seed));
    let sample = |seed| {
        let trails = world.run("f", Plan { temperatures: vec![0.5], samples: 3, seed, ..plan() });
        assert_eq!((trails[0].prompts.len(), trails[0].prompts[0].answers.len()), (1, 3));
        world.validated.take()
    };
    assert_eq!(sample(1).len(), 3);
    assert_eq!(sample(1), sample(1));
    assert_ne!(sample(1), sample(2));
}

#[test]
fn an_empty_or_broken_answer_fails_without_running() {
    let world = World::new(&["a"], |prompt, _| if prompt == "f" { "" } else { "(" }.into());
    let trails = world.run("f", plan());
    let kinds = trails[0].tests.iter().map(|test| test.outcome.failure.clone().unwrap().kind);
    assert_eq!(Vec::from_iter(kinds), [Some(FailureKind::Empty), Some(FailureKind::Syntax)]);
    assert!(world.validated.take().is_empty());
    assert_eq!(world.offered.take(), ["", "("]);
}

#[test]
fn a_known_test_is_not_validated_again_whichever_prompt_or_function_gives_it() {
    let world = World::new(&["a"], |_, _| "fail|fail".into());
    let trails = world.run("fg", Plan { temperatures: vec![0.0, 1.0], concurrency: 2, ..plan() });
    assert_eq!(world.validated.take(), ["fail"]);
    for trail in trails {
        assert_eq!(trail.tests.len(), 1);
        assert_eq!(trail.tests[0].prompts, [0, 1, 2, 3]);
    }
}

#[test]
fn only_tests_that_failed_are_offered_to_the_refiners() {
    let world = World::new(&[], |_, _| "pass|fail 1|fail 2".into());
    world.run("f", plan());
    assert_eq!(world.offered.take(), ["fail 1", "fail 2"]);
}

#[test]
fn tests_that_fail_for_one_reason_are_offered_once() {
    let world = World::new(&[], |_, _| "fail at 1|fail at 2|other at 1".into());
    world.run("f", plan());
    assert_eq!(world.offered.take(), ["fail at 1", "other at 1"]);
}

#[test]
fn a_test_that_the_model_says_shows_a_bug_is_not_asked_about_again() {
    let world = World::new(&["a"], |_, _| "// Bug: it is off by one.".into());
    let trails = world.run("f", plan());
    assert!(matches!(trails[0].tests[0].basis, Basis::Disputed(_)));
    assert_eq!(world.asked.take(), ["f@0"]);
}

#[test]
fn refiners_hear_what_each_passing_answer_gains() {
    let world = World::new(&[], |_, request| {
        ["pass 12", "pass 2", "pass 23"][request.seed as usize].into()
    });
    world.run("f", Plan { samples: 3, ..plan() });
    assert_eq!(world.gains.take(), [2, 0, 1]);
}

#[test]
fn questions_are_held_to_the_budget_and_come_to_an_end() {
    for (max_requests, has_model, asked) in [(Some(3), true, 2), (None, true, 32), (None, false, 0)]
    {
        let world =
            World::new(&[], |prompt, _| if prompt == "f" { "pass" } else { "\nnew\nmore" }.into());
        let later = Plan { max_requests, has_model, ..plan() };
        let (trails, _) = world.go_on(world.run("f", plan()), Stage::Choosing, later);
        assert_eq!((world.asked.take().len(), trails[0].answers().count()), (1 + asked, 1 + asked));
        assert_eq!(trails[0].tests[0].source, if has_model { "pass new" } else { "pass" });
    }
}

#[test]
fn with_no_pass_the_next_temperature_starts_again_from_the_bare_prompt() {
    let world = World::new(&["a"], failing);
    world.run("f", Plan { temperatures: vec![0.0, 0.5], ..plan() });
    assert_eq!(world.asked.take(), ["f@0", "f+a@0", "f@0.5", "f+a@0.5"]);
}

#[test]
fn after_a_pass_the_worklist_is_finished_and_no_other_temperature_is_tried() {
    let world = World::new(&["a", "b"], |prompt, request| {
        if prompt == "f+b" && request.temperature > 0.0 { "pass" } else { "fail" }.into()
    });
    let trails = world.run("f", Plan { temperatures: vec![0.0, 0.5, 1.0], ..plan() });
    assert_eq!(world.asked.take()[4..], ["f@0.5", "f+b@0.5", "f+a@0.5", "f+a+b@0.5"]);
    assert_eq!(trails[0].ending, Ending::Complete);
}

#[test]
fn a_function_that_the_probe_has_finished_is_not_asked_about() {
    let world = World::new(&[], failing);
    world.run("fzg", plan());
    assert_eq!(world.asked.take(), ["f@0", "g@0"]);
}

#[test]
fn a_strong_model_gets_one_prompt_even_for_a_finished_function() {
    let world = World::new(&["a"], failing);
    world.run("fz", Plan { temperatures: vec![0.0, 1.0], asks_about_all: true, ..plan() });
    assert_eq!(
        Vec::from_iter(world.asked.take().into_iter().filter(|one| one.starts_with('z'))),
        ["z@0"]
    );
}

#[test]
fn the_second_pass_asks_only_about_gaps_with_what_is_left_of_the_budget() {
    for (most, asked) in [(3, &["f@0", "u@0", "u+gaps@0"][..]), (2, &["f@0", "u@0"])] {
        let (world, plan) =
            (World::new(&[], failing), || Plan { max_requests: Some(most), ..plan() });
        let (trails, _) = world.go_on(world.run("fu", plan()), Stage::Gaps, plan());
        assert_eq!(world.asked.take(), asked);
        assert_eq!(trails[1].prompts.len(), most - 1);
    }
}

#[test]
fn a_pinned_test_takes_the_place_of_a_wrong_guess_only_if_it_passes() {
    let world = World::new(&[], |_, _| "guess|blunder".into());
    let trails = world.run("f", Plan { pins: true, ..plan() });
    let tests = trails[0].tests.iter().map(|test| (test.source.as_str(), test.basis.clone()));
    assert_eq!(
        Vec::from_iter(tests),
        [
            ("pass", Basis::Pinned { original: "guess".into(), disagreements: Vec::new() }),
            ("blunder", Basis::Expected)
        ]
    );
    assert_eq!(world.offered.take(), ["blunder"]);
    assert_eq!(world.run("f", plan())[0].tests[0].source, "guess");
}

#[test]
fn functions_proceed_together_up_to_the_concurrency() {
    let world = World::new(&["a"], failing);
    world.run("fghij", Plan { concurrency: 3, ..plan() });
    assert_eq!(world.flying.take(), (0, 3));
}

#[test]
fn a_request_budget_is_spread_over_the_functions_whatever_the_timing() {
    for seed in 0..200 {
        let world = World::new(&["a", "b"], |prompt, request| {
            if prompt == "g" { "pass".into() } else { failing(prompt, request) }
        });
        world.delays.replace(fastrand::Rng::with_seed(seed));
        let concurrency = 1 + seed as usize % 5;
        let trails = world.run("fghi", Plan { max_requests: Some(9), concurrency, ..plan() });
        let spent = trails.iter().map(|trail| trail.prompts.len());
        assert_eq!(Vec::from_iter(spent), [3, 1, 3, 2], "{seed}");
        assert_eq!(trails[0].ending, Ending::OutOfRequests);
    }
}

#[test]
fn an_execution_budget_is_shared_evenly() {
    let world = World::new(&[], |prompt, _| format!("{prompt}1|(|{prompt}2|{prompt}3"));
    let trails = world.run("fg", Plan { max_executions: Some(3), ..plan() });
    assert_eq!(world.validated.take(), ["f1", "f2", "g1"]);
    assert!(trails.iter().all(|trail| trail.ending == Ending::OutOfExecutions));
}

#[test]
fn an_error_of_the_model_stops_the_run_and_keeps_what_passed() {
    let world = World::new(&[], |prompt, _| if prompt == "f" { "pass" } else { "error" }.into());
    let (trails, error) = world.attempt("fgh", plan());
    assert_eq!(error.unwrap().to_string(), "the model is gone");
    assert!(trails[0].tests[0].outcome.keepable());
    assert_eq!(world.asked.take(), ["f@0", "g@0"]);
    assert_eq!(trails[2].ending, Ending::Stopped);
}

#[test]
fn selection_keeps_a_few_distinct_tests_and_all_that_reach_new_code() {
    let answer = |_: &str, _: &Request| {
        "pass 1a|PASS|pass 1A|pass 1b|pass 1c|pass 1d|pass 1e|pass 1f|pass 12|pass 2".into()
    };
    let trails = World::new(&[], answer).run("f", plan());
    let chosen = |known| {
        Vec::from_iter(
            select(&trails, known, str::to_lowercase, |_| None, |_, _| {})
                .iter()
                .map(|test| test.source),
        )
    };
    assert_eq!(
        chosen(Known::default()),
        ["pass 1a", "pass 1b", "pass 1c", "pass 1d", "pass 1e", "pass 12"]
    );
    let coverage = Coverage::of_lines(&[(1, 1), (2, 0), (3, 0)]);
    assert_eq!(chosen(Known { coverage, hand_written: true, ..Known::default() }), ["pass 12"]);
}
