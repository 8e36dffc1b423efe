//! How coverage grew over a run.

use std::cell::RefCell;
use std::time::Instant;

use serde::Serialize;

use super::results::Percentages;
use crate::domain::Coverage;

pub struct Timeline {
    began: Instant,
    so_far: RefCell<(Coverage, Vec<Point>)>,
}

#[derive(Clone, Serialize)]
pub struct Point {
    seconds: f64,
    #[serde(flatten)]
    coverage: Percentages,
}

impl Timeline {
    pub fn new(began: Instant) -> Self {
        Self { began, so_far: RefCell::default() }
    }

    pub fn add(&self, when: Instant, more: &Coverage) {
        let (coverage, points) = &mut *self.so_far.borrow_mut();
        if coverage.gain(more) > 0 {
            coverage.add(more);
            let seconds = ((when - self.began).as_secs_f64() * 10.0).round() / 10.0;
            points.pop_if(|last| last.seconds == seconds);
            points.push(Point { seconds, coverage: Percentages::of(coverage) });
        }
    }

    pub fn points(&self) -> Vec<Point> {
        self.so_far.borrow().1.clone()
    }
}
