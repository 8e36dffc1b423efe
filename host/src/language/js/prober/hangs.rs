//! A run that uses up its fuel may only be slow. Before it counts as a hang, it gets far more.

use std::collections::HashMap;

use anyhow::Result;

use super::Probe;
use super::program::Program;
use super::worker::Look;
use crate::domain::FindingKind;
use crate::language::Trace;

/// A function that was only slow so many times is not tried again.
const MOST_ALARMS: u8 = 5;

/// By function: the cost of its plainest hang, and how often it was only slow.
#[derive(Default)]
pub struct Hangs(HashMap<usize, (Option<u32>, u8)>);

impl Probe<'_> {
    /// Takes away a finding of a hang, unless it is the plainest yet and more fuel bears it out.
    pub(super) async fn check_hang(&mut self, program: &Program, trace: &mut Trace) -> Result<()> {
        if trace.finding.take_if(|finding| finding.kind == FindingKind::Hang).is_none() {
            return Ok(());
        }
        let (mut plainest, mut alarms) = *self.hangs.0.entry(trace.function).or_default();
        if alarms < MOST_ALARMS && plainest.is_none_or(|cost| trace.cost < cost) {
            let again = self.execute(std::slice::from_ref(program), Look::Patient).await?;
            trace.finding = again.into_iter().find_map(|(again, _)| again.finding);
            match trace.finding {
                Some(_) => plainest = Some(trace.cost),
                None => alarms += 1,
            }
            self.hangs.0.insert(trace.function, (plainest, alarms));
        }
        Ok(())
    }
}
