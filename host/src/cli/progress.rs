//! Shows how a run is going: with a bar on a terminal, and in plain lines elsewhere.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use console::style;
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{paragraph, plain, say};
use crate::domain::text::count;
use crate::domain::{Event, Progress};

#[derive(Default)]
struct Display {
    verbose: bool,
    quiet: bool,
    bar: Option<ProgressBar>,
    /// The last transfer, and how many tenths of it have been reported.
    transfer: Option<(String, u64)>,
    run: Option<Run>,
}

struct Run {
    began: Instant,
    functions: usize,
    finished: usize,
    answers: usize,
    passed: usize,
    time_left: Option<Duration>,
    max_requests: Option<usize>,
}

pub fn progress(verbose: bool, quiet: bool) -> Progress {
    let display = Mutex::new(Display { verbose, quiet, ..Display::default() });
    Arc::new(move |event| display.lock().unwrap_or_else(PoisonError::into_inner).show(event))
}

impl Display {
    fn show(&mut self, event: Event) {
        match event {
            Event::Warning(text) => self.line(&format!(
                "{} {}",
                style("warning:").for_stderr().yellow().bold(),
                paragraph(&text, 4)
            )),
            Event::Detail(text) if self.verbose => self.line(&paragraph(&text, 4)),
            Event::Detail(_) => {}
            _ if self.quiet => {}
            Event::Note(text) => self.line(&plain(&text)),
            Event::Transfer { name, done, total } => self.transfer(plain(&name), done, total),
            Event::Started { functions: 0, .. } => {}
            Event::Started { task, functions, time_left, max_requests } => {
                self.line(&format!("{task} {}", count(functions, "function")));
                self.run = Some(Run {
                    began: Instant::now(),
                    functions,
                    finished: 0,
                    answers: 0,
                    passed: 0,
                    time_left,
                    max_requests,
                });
                self.open_bar(
                    "{spinner} {bar:24} {pos}/{len} functions done  {wide_msg}",
                    functions as u64,
                );
            }
            Event::Answered { function, passed, tried, spend } => {
                let Some(run) = &mut self.run else { return };
                (run.answers, run.passed) = (run.answers + 1, run.passed + passed);
                let (line, left) = (
                    format!("{}: {passed} of {tried} passed", plain(&function)),
                    format!("{}; {spend}", run.estimate()),
                );
                match &self.bar {
                    Some(bar) => {
                        bar.set_message(format!("{} passed, {left}", count(run.passed, "test")))
                    }
                    None => {
                        return say(&format!(
                            "[{}/{}] {line}; {left}",
                            run.finished, run.functions
                        ));
                    }
                }
                self.line(&format!("  {line}"));
            }
            Event::Finished => {
                self.run.iter_mut().for_each(|run| run.finished += 1);
                self.bar.iter().for_each(|bar| bar.inc(1));
            }
            Event::Ended => self.close_bar(),
        }
    }

    fn transfer(&mut self, name: String, done: u64, total: u64) {
        if self.transfer.as_ref().is_none_or(|(last, _)| *last != name) {
            self.open_bar(
                "{msg} {bar:24} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
                total,
            );
            self.bar.iter().for_each(|bar| bar.set_message(name.clone()));
        }
        let tenths = done * 10 / total.max(1);
        let reported = self.transfer.replace((name.clone(), tenths));
        match &self.bar {
            Some(_) if done >= total => self.close_bar(),
            Some(bar) => bar.set_position(done),
            None if total > 20_000_000 && reported != self.transfer => {
                say(&format!("{name}: {}% of {} MB", tenths * 10, total / 1_000_000))
            }
            None => {}
        }
    }

    fn open_bar(&mut self, template: &str, length: u64) {
        self.close_bar();
        let look =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar = Some(ProgressBar::new(length).with_style(look)).filter(|bar| !bar.is_hidden());
        self.bar.iter().for_each(|bar| bar.enable_steady_tick(Duration::from_millis(250)));
    }

    fn close_bar(&mut self) {
        self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
    }

    fn line(&self, line: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| say(line)),
            None => say(line),
        }
    }
}

impl Run {
    fn estimate(&self) -> String {
        // Until some have finished, a function is taken to need three answers.
        let each = self.answers.checked_div(self.finished).unwrap_or(3).clamp(1, 6);
        let wanted = (self.functions - self.finished) * each;
        let answers =
            self.max_requests.map_or(wanted, |most| wanted.min(most.saturating_sub(self.answers)));
        let elapsed = self.began.elapsed();
        let needed = elapsed.mul_f64(answers as f64 / self.answers as f64);
        match self
            .time_left
            .map_or(needed, |limit| needed.min(limit.saturating_sub(elapsed)))
            .as_secs()
        {
            seconds @ 0..90 => format!("about {seconds} s left"),
            seconds => format!("about {} min left", (seconds + 30) / 60),
        }
    }
}
